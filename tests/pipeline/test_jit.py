"""Compiled kernels are shared between copies of the library, but never when that is unsafe."""

import os
import shutil
import sys

import pytest

from nextflow_runs import ROOT, call

OUTER = """
from regunits import inner
from regunits.jit import kernel

@kernel
def outer():
    return inner.constant()
"""
INNER = "import numpy as np\nfrom regunits.jit import kernel\n@kernel\ndef constant(): return {}\n"
# It allocates, calls BLAS, draws and hashes text.
NEEDY = "int(np.ones(2) @ np.ones(2) + np.random.random() / 2) + 0 * hash(str(np.ones(1).size))"


@pytest.fixture
def run_copy(tmp_path):
    """Calls a kernel in a new copy of a library. Returns its value, and whether it was cached."""

    def run(name, value, cache=tmp_path / "cache", under=()):
        library = tmp_path / name / "regunits"
        library.mkdir(parents=True)
        for module in ("jit.py", "sources.py"):
            shutil.copy(ROOT / "bin/regunits" / module, library)
        sources = {"__init__": "", "outer": OUTER, "inner": INNER.format(value)}
        for module, text in sources.items():
            (library / f"{module}.py").write_text(text)
        code = "from regunits.outer import outer; print(outer(), len(outer.stats.cache_hits))"
        env = {"XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}
        output = call(*under, sys.executable, "-Bc", code, folder=library.parent, env=env).output
        assert not list(library.rglob("*.nb?"))
        return tuple(map(int, output.split()))

    return run


def test_copies_share_kernels_until_an_imported_one_changes(run_copy):
    assert run_copy("first", 1) == (1, False)
    assert run_copy("second", 1) == (1, True)
    assert run_copy("edited", 2) == (2, False)


def test_a_folder_that_others_can_write_is_not_used(run_copy, tmp_path):
    folder = tmp_path / f"cache/regunits-{os.getuid()}"
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    assert run_copy("first", 1) == (1, False)
    assert not list(folder.iterdir())


def test_kernels_run_without_a_folder(run_copy, tmp_path):
    (tmp_path / "file").touch()
    assert run_copy("first", 1, cache=tmp_path / "file") == (1, False)


def test_a_loaded_kernel_finds_all_that_it_calls(run_copy):
    assert run_copy("first", NEEDY) == (2, False)
    assert run_copy("second", NEEDY) == (2, True)


@pytest.mark.parametrize("size", [0, 2000])
def test_a_full_disk_does_not_matter(run_copy, size):
    """With room for no file, or for the index alone."""
    assert run_copy("first", 1, under=("prlimit", f"--fsize={size}")) == (1, False)
    assert run_copy("second", 1) == (1, False)
