import os
from pathlib import Path

import pytest

from regunits.cli.run import run
from regunits.simulate.demo import OPTIONS
from studies import ROOT

# A long file that started last would leave the other cores idle.
SLOWEST_FIRST = ("pipeline/test_example", "inputs/", "pipeline/", "csre/", "enhancers/", "cli/")


def pytest_collection_modifyitems(items):
    def rank(item):
        starts = (item.nodeid.startswith(f"tests/{prefix}") for prefix in SLOWEST_FIRST)
        return [*starts, True].index(True)

    items.sort(key=rank)


@pytest.fixture(scope="session")
def data():
    """The folder of reference data. Tests that need it skip without it, but never in CI."""
    folder = Path(os.environ.get("REGUNITS_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no reference data in {folder}")
    return folder


@pytest.fixture(scope="session")
def demo_results(tmp_path_factory):
    """The results of the bundled example."""
    outdir = tmp_path_factory.mktemp("demo")
    run({option: ROOT / "assets/demo" / file for option, file in OPTIONS.items()}, outdir)
    return outdir
