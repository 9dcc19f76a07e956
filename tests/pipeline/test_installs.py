"""The product away from its checkout."""

import re
import shutil
import site
import sys
import venv
from pathlib import Path

import pytest

from example_files import DEMO, saved, sheet_of
from nextflow_runs import ROOT, briskly, call, differences, flags, nextflow, results, tool
from studies import analyse


@pytest.fixture(scope="module")
def url(project, tmp_path_factory):
    """Of a bare clone."""
    bare = tmp_path_factory.mktemp("git") / "regunits.git"
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in ("init -b master", "add .", "commit -m pipeline", f"clone --bare . {bare}"):
        call(*git, *words.split(), folder=project)
    return f"file:{bare}"


def install(source, folder):
    """The `regunits` command of a new environment, which borrows this one's dependencies."""
    venv.create(folder)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed")
    call(folder / "bin/python", "-m", "pip", "install", *options, source)
    assert (packages / "regunits/cli/main.py").exists()
    return folder / "bin/regunits"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_a_study_and_the_demo(source, project, url, small, tmp_path):
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, folder=project)
    sources = {"wheel": next(tmp_path.glob("*.whl")), "git": url.replace("file:", "git+file://")}
    regunits = install(sources[source], tmp_path / "venv")
    how = {"folder": tmp_path, "env": {"PYTHONPATH": ""}}
    call(regunits, "run", *flags(small[0]), "--outdir", "results", "--cpus", 1, **how)
    assert differences(results(tmp_path / "results"), small[1]) == []
    call(regunits, "demo", "--cpus", 1, **how)
    assert (tmp_path / "regunits-demo/report.html").stat().st_size


def test_nextflow_runs_a_git_url(url, small, tmp_path):
    briskly(tmp_path, url, *flags(small[0]), env={"NXF_ASSETS": str(tmp_path / "assets")})
    assert differences(results(tmp_path / "results"), small[1]) == []


def test_nextflow_runs_a_read_only_checkout_with_a_params_file(project, small, tmp_path):
    (tmp_path / "params.yml").write_text(f"input: {small[0]['input']}\nanalyses: [crup]\nseed: 1\n")
    read_only = (tool("bwrap"), "--dev-bind", "/", "/", "--ro-bind", project, project)
    nextflow(tmp_path, project, "-params-file", "params.yml", under=read_only)
    assert differences(results(tmp_path / "results"), small[1]) == []


def test_another_pipeline_hands_over_its_files(project, tmp_path):
    shutil.copytree(project, tmp_path / "regunits")
    shutil.copytree(project / "bin", tmp_path / "bin")
    script = (ROOT / "tests/pipeline/including.nf").read_text()
    (tmp_path / "main.nf").write_text(script.replace("../../", "./regunits/"))
    run = briskly(tmp_path, ".", "--reads", DEMO, engine="nextflow-strict")
    made = dict(re.findall(r"^(\S+) is at (.*)$", run.output, re.MULTILINE))
    expected = analyse(saved(sheet_of("stem_1"), tmp_path), tmp_path / "expected", analyses="crup")
    for name in ("enhancers/stem_1.peaks.bed", "qc/libraries.tsv"):
        assert Path(made[name]).read_bytes() == (expected / name).read_bytes()
