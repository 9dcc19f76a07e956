"""Running the pipeline as a user would, and reading what came of it."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import warm_steps

ROOT = Path(__file__).resolve().parent.parent
CHECKS = {"LIST_FILES", "READ_HEADER", "CHECK_INPUTS", "SHARE_PLAN"}
# Tasks find this Python first.
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "NXF_ANSI_LOG": "false",
}
# They and the polling behind them are a sixth of a small run's time.
NO_REPORTS = "".join(f"{kind}.enabled = false\n" for kind in ("report", "timeline", "trace", "dag"))
_NEXTFLOW_REPORT = re.compile(r"pipeline_info/(execution_|pipeline_dag_)")


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}; see .ci/run")


def tool(name):
    """A program on PATH, or else the one under .tools."""
    own = ROOT / ".tools" / name.removesuffix("-strict") / "bin"
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:{own}") or missing(name)


def copy_project(folder):
    shutil.copytree(ROOT / "bin", folder / "bin", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("modules", "conf", "assets"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("main.nf", "nextflow.config", "nextflow_schema.json", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@dataclass
class Run:
    code: int
    output: str

    def tasks(self, fate="Submitted"):
        """(process, tag) of the tasks that were `Submitted`, `Re-submitted` or `Cached`."""
        return re.findall(rf"{fate} process > (?:\w+:)*(\w+) \((.*)\)$", self.output, re.MULTILINE)

    @property
    def processes(self):
        return {process for process, _ in self.tasks()}


def call(*words, folder=None, env=None, check=True):
    done = subprocess.run(
        [*map(str, words)],
        cwd=folder,
        env=ENVIRONMENT | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
    )
    assert not (check and done.returncode), done.stdout
    return Run(done.returncode, done.stdout)


def nextflow(folder, project, *words, config=None, under=(), engine="nextflow", **how):
    """`nextflow run` from `folder`, where results/ and work/ then are."""
    folder.mkdir(exist_ok=True)
    if config:
        (folder / "site.config").write_text(config)
        words = (*words, "-c", "site.config")
    return call(*under, tool(engine), "run", project, *words, folder=folder, **how)


def briskly(folder, project, *words, config="", env=None, **how):
    """The same, without Nextflow's reports, and with steps that need not start Python."""
    env = {"PATH": f"{warm_steps.scripts()}:{ENVIRONMENT['PATH']}"} | (env or {})
    config = f"{NO_REPORTS}executor.pollInterval = '20ms'\n{config}"
    return nextflow(folder, project, *words, config=config, env=env, **how)


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", str(value))]


def results(outdir):
    """Every file's bytes, but for Nextflow's own reports."""
    files = {str(path.relative_to(outdir)): path for path in outdir.rglob("*") if path.is_file()}
    return {name: p.read_bytes() for name, p in files.items() if not _NEXTFLOW_REPORT.match(name)}


def differences(ours, theirs):
    """The names of the files that differ between two `results`."""
    assert any(name.endswith(".peaks.bed") and theirs[name] for name in theirs)
    return sorted(name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name))
