"""`regunits run` when it is stopped, fails, meets another run or finds no room."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from example_files import DEMO, saved, sheet_of
from nextflow_runs import ENVIRONMENT, call, flags
from regunits.cli.outdir import DRAFTS
from regunits.cli.run import run as run_study
from regunits.errors import InputError
from studies import analyse, files_of


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    options = saved(sheet_of("stem_1"), folder) | {"analyses": "crup"}
    return options, analyse(options, folder / "results")


@pytest.fixture
def outdir(study, tmp_path):
    """With the results of an earlier run."""
    return shutil.copytree(study[1], tmp_path / "results")


def wait_for(condition):
    assert any(condition() or time.sleep(0.01) for _ in range(6000))


def alive(group):
    """The processes of a group, but for those that have ended and await their parent."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, own = stat.read_text().rpartition(")")[2].split()[:3]
            found += [int(stat.parent.name)] * (int(own) == group and state != "Z")
    return found


@contextmanager
def at_work(options, outdir):
    """A run whose workers have begun and are held, until the block ends."""
    words = ["regunits", "run", *flags(options), "--cpus=2", f"--outdir={outdir}"]
    how = {"env": ENVIRONMENT, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    how["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(words, **how) as run:
        wait_for(lambda: any(outdir.glob(f"{DRAFTS}/*/tracks/*.npz")))
        os.killpg(run.pid, signal.SIGSTOP)
        try:
            yield run
        finally:
            os.killpg(run.pid, signal.SIGCONT)
            run.log = run.communicate(timeout=60)[1]
    wait_for(lambda: not alive(run.pid))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_the_earlier_results_and_nothing_else(stop, study, outdir):
    with at_work(study[0] | {"min_mapq": 50}, outdir) as run:
        (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)  # Ctrl-C reaches all
    assert run.returncode == 128 + stop
    assert "Traceback" not in run.log
    assert files_of(outdir) == files_of(study[1])
    assert not list(outdir.rglob(".*"))


def test_a_run_keeps_others_out_until_it_is_killed(study, outdir):
    options, expected = study[0], files_of(study[1])
    with at_work(options | {"min_mapq": 50}, outdir) as run:
        with pytest.raises(InputError, match="in use by another run"):
            analyse(options, outdir)
        run.kill()
    assert files_of(outdir).items() >= expected.items()
    assert files_of(analyse(options, outdir)) == expected
    assert not list(outdir.rglob(".*"))


def test_a_killed_worker_is_named_as_such(study, outdir):
    with at_work(study[0], outdir) as run:
        os.kill(max(set(alive(run.pid)) - {run.pid}), signal.SIGKILL)
    assert "A worker was killed" in run.log
    assert files_of(outdir) == files_of(study[1])


def test_a_damaged_file_costs_no_earlier_result(study, outdir, tmp_path):
    content = bytearray((DEMO / "stem_1.H3K4me3.bam").read_bytes())
    content[-100:-96] = b"oops"
    (tmp_path / "damaged.bam").write_bytes(content)
    sheet = sheet_of("stem_1")
    sheet.loc[2, "file"] = tmp_path / "damaged.bam"
    with pytest.raises(InputError, match="damaged"):
        analyse(saved(sheet, tmp_path), outdir)
    assert files_of(outdir) == files_of(study[1])


def test_a_disk_without_room_gets_a_plain_message(study, outdir):
    words = ("regunits", "run", *flags(study[0]), "--cpus=2", "--outdir", outdir)
    run = call("prlimit", "--fsize=60000", *words, check=False)
    assert run.code == 2
    assert f"{outdir}: the results cannot be written" in run.output
    assert "Traceback" not in run.output
    assert files_of(outdir) == files_of(study[1])


def test_workers_that_are_not_forked_write_the_same_bytes(study, tmp_path, monkeypatch):
    monkeypatch.setattr("regunits.cli.workers.sys", SimpleNamespace(platform="darwin"))
    run_study(study[0], tmp_path, cpus=2)
    assert files_of(tmp_path) == files_of(study[1])
