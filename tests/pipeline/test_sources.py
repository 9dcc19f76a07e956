"""The pipeline's own files, without running a step."""

import csv
import json
import os
import re
import runpy
import tomllib
from pathlib import Path

import jsonschema
import pytest
from packaging.requirements import Requirement

from nextflow_runs import ROOT, call, missing, nextflow, tool
from regunits import __version__
from regunits.options.groups import OPTIONS

STEPS = sorted(path.stem for path in ROOT.glob("bin/regunits/steps/[!_]*.py"))


def test_generated_files_are_current():
    files = runpy.run_path(str(ROOT / "scripts/generate.py"))["generated"]()
    stale = [name for name, text in files.items() if (ROOT / name).read_text("utf-8") != text]
    assert not stale, "run `make generate`"


def test_every_step_has_a_script_and_a_process():
    assert sorted(path.stem for path in ROOT.glob("modules/steps/*.nf")) == STEPS
    assert [step for step in STEPS if not os.access(ROOT / f"bin/{step}.py", os.X_OK)] == []


def test_the_strict_parser_accepts_every_file(tmp_path):
    jars = ROOT / ".tools/nextflow/parser"
    if not jars.is_dir():
        missing("the strict parser")
    faulty = tmp_path / "faulty.nf"
    faulty.write_text("workflow { println(undefined) }")
    patterns = ("*.nf", "*.config", "modules/**/*.nf", "conf/*.config", "tests/pipeline/*.nf")
    files = [path for pattern in patterns for path in ROOT.glob(pattern)]
    parser = ROOT / "tests/pipeline/StrictParser.java"
    report = call(tool("java"), "-cp", jars / "*", parser, faulty, *files).output
    assert set(re.findall(r"^(/\S+):", report, re.MULTILINE)) == {str(faulty)}, report


def test_bin_fits_the_limits_of_cloud_executors():
    files = [p for p in ROOT.glob("bin/**/*") if p.is_file() and p.parent.name != "__pycache__"]
    sizes = [path.stat().st_size for path in files]
    assert max(sizes) < 1e6
    assert sum(sizes) < 5e6


def test_the_pipeline_has_the_version_of_the_library():
    assert f"version = '{__version__}'" in (ROOT / "nextflow.config").read_text()


def test_the_locks_hold_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for lock, needs in {
        "containers/requirements.txt": project["project"]["dependencies"],
        "tests/requirements.txt": project["dependency-groups"]["dev"],
    }.items():
        pins = dict(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / lock).read_text(), re.MULTILINE))
        for need in map(Requirement, needs):
            assert need.specifier.contains(pins[need.name]), "run `make lock`"


def test_nf_core_accepts_the_schema(project, tmp_path):
    env = {
        "PATH": f"{Path(tool('nextflow')).parent}:{os.environ['PATH']}",
        "NFCORE_NO_VERSION_CHECK": "1",
        "HOME": str(tmp_path),
        "COLUMNS": "200",
    }
    lint = (tool("nf-core"), "pipelines", "schema", "lint", project / "nextflow_schema.json")
    report = call(*lint, folder=project, env=env).output
    assert "Pipeline schema looks valid" in report
    assert "Default parameters match schema validation" in report


def test_the_sheet_schema_accepts_the_example():
    schema = json.loads((ROOT / "assets/schema_input.json").read_text())
    rows = list(csv.DictReader((ROOT / "assets/demo/samples.csv").read_text().splitlines()))
    jsonschema.validate(rows, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate([{"sample": "a", "condition": "b", "mark": "RNA"}], schema)


def test_help_lists_every_option_and_writes_nothing(tmp_path):
    run = nextflow(tmp_path, ROOT, "--help")
    assert set(OPTIONS) | {"outdir"} <= set(re.findall(r"^  --(\w+)", run.output, re.MULTILINE))
    assert not run.tasks()
    assert not (tmp_path / "results").exists()


def test_an_unknown_option_is_refused(tmp_path):
    words = ("--gene_set", "x", "--site", "x", "--ignore_params", "site")
    (tmp_path / "params.yml").write_text("genome: hg38\n")
    words += ("-params-file", "params.yml")
    config = "params.min_corelation = 0.5\nparams.account = 'lab'"
    run = nextflow(tmp_path, ROOT, "-profile", "test", *words, config=config, check=False)
    assert run.code
    assert "Unknown option --gene_set. Did you mean --gene_sets?" in run.output
    refused = re.findall(r"Unknown option --(\w+)", run.output)
    assert set(refused) == {"gene_set", "genome", "min_corelation"}
    assert not run.tasks()
