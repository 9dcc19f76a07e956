"""One study through `regunits run` and through Nextflow, as users start them."""

import re
from dataclasses import dataclass
from pathlib import Path

from example_files import read
from nextflow_runs import CHECKS, ROOT, Run, briskly, call, flags, results


@dataclass
class Both:
    outdir: Path
    command: Run
    pipeline: Run

    def table(self, name, **options):
        return read(self.outdir / name, **options)

    def times_said(self, pattern):
        """How many lines of each log match, which must be the same."""
        counts = {len(re.findall(pattern, run.output)) for run in (self.command, self.pipeline)}
        assert len(counts) == 1, self.command.output + self.pipeline.output
        return counts.pop()


def _start(folder, options):
    """A later study in the same `folder` resumes, and writes over the earlier results."""
    words = flags(options)
    command = call("regunits", "run", *words, "--cpus=1", "--outdir", folder / "out", check=False)
    return command, briskly(folder, ROOT, "-resume", *words, check=False)


def analysed(folder, options):
    """Both drivers must succeed, and write the same bytes."""
    runs = _start(folder, options)
    for run in runs:
        assert run.code == 0, run.output
    ours, theirs = results(folder / "out"), results(folder / "results")
    assert [name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)] == []
    return Both(folder / "out", *runs)


def assert_refused(folder, options, *patterns, early=True):
    """Both drivers must end on a message with every pattern. If `early`, no work is done."""
    command, pipeline = _start(folder, options)
    assert (command.code, bool(pipeline.code)) == (2, True), command.output + pipeline.output
    assert not pipeline.tasks("Re-submitted")
    for run in (command, pipeline):
        assert "Traceback" not in run.output
        message = run.output.rpartition("regunits: error: ")[2]
        assert [p for p in patterns if not re.search(p, message)] == [], message
    if early:
        assert pipeline.processes <= CHECKS
        assert not results(folder / "out")
        assert not results(folder / "results")
