"""What the plan tells Nextflow: its jobs, their meta maps, and the code that each step uses."""

import json
import logging
import pkgutil
import shutil
import sys
from unittest.mock import patch

import pandas as pd
import pytest

from example_files import DEMO, saved, sheet_of
from nextflow_runs import ROOT, call
from regunits import steps
from regunits.cli.step import run_step
from regunits.io import headers
from regunits.plan.study import INPUT_FINDINGS
from regunits.sources import LIBRARY, dependencies

STEPS = [module.name for module in pkgutil.iter_modules(steps.__path__)]


def plan(folder, options, *words):
    words = [*words, *(f"--{name}={value}" for name, value in options.items())]
    run_step("check_inputs", [*words, f"--plan={folder}/plan.json"])
    return json.loads((folder / "plan.json").read_text())


def test_meta_holds_what_all_of_a_tasks_files_share(tmp_path):
    sheet = sheet_of("stem_1", "stem_2", "neuron_1").assign(control=DEMO / "stem_1.Input.bam")
    jobs = plan(tmp_path, saved(sheet, tmp_path))["jobs"]
    metas = {(job["step"], job["meta"].pop("id")): tuple(job["meta"].values()) for job in jobs}
    assert metas["count_reads", "stem_2.H3K4me1"] == ("stem_2", "stem", "H3K4me1")
    assert metas["count_reads", "stem_1.Input"] == (None, None, "Input")
    assert metas["predict_enhancers", "neuron_1"] == ("neuron_1", "neuron", None)
    assert metas["write_report", "all"] == (None, None, None)


@pytest.mark.parametrize("conditions", [2, 32])
def test_a_hundred_samples_of_four_libraries_make_at_most_600_jobs(conditions, tmp_path):
    rows = [
        (f"s{i}", f"c{i % conditions}", mark, tmp_path / f"s{i}.{mark}.bam")
        for i in range(100)
        for mark in ("H3K27ac", "H3K4me1", "H3K4me3", "Input")
    ]
    sheet = pd.DataFrame(rows, columns=["sample", "condition", "mark", "file"])
    header = headers.read_header(DEMO / "stem_1.Input.bam")
    with patch.object(headers, "read_header", return_value=header):
        made = plan(tmp_path, saved(sheet, tmp_path) | {"gtf": DEMO / "genes.gtf"})
    assert len(made["jobs"]) + 3 <= 600  # with the three that come before the plan
    assert sorted(i for job in made["jobs"] for i in job["tasks"]) == [*range(len(made["tasks"]))]
    counting = [job["meta"]["sample"] for job in made["jobs"] if job["step"] == "count_reads"]
    assert sorted(counting) == sorted(set(sheet["sample"]))


def test_doubts_about_a_header_are_the_same_wherever_it_is_read(tmp_path):
    bam, copy = DEMO / "stem_1.H3K27ac.bam", tmp_path / "staged/stem_1.H3K27ac.bam"
    copy.parent.mkdir()
    shutil.copy(bam, copy)
    options = saved(sheet_of("stem_1").head(1).assign(control=""), tmp_path)
    read_header = headers.read_header

    def doubting(path):
        logging.getLogger("regunits").warning("%s is odd.", path)
        return read_header(path)

    with patch.object(headers, "read_header", doubting):
        run_step("read_header", [f"--file={copy}", f"--location={bam}", f"--header={tmp_path}/h"])
        ways = ([], [f"--headers={tmp_path}/h"], [f"--copies={bam}={copy}"])
        found = {plan(tmp_path, options, *way)["files"][INPUT_FINDINGS] for way in ways}
    assert len(found) == 1
    assert f'"{bam} is odd."' in found.pop()


def test_a_tilde_in_the_sheet_is_the_users_home_and_not_the_containers(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/container")
    sheet = saved(sheet_of("stem_1").head(1).assign(file="~/a.bam", control=""), tmp_path)["input"]
    run_step("list_files", [f"--sheet={sheet}", "--home=/home/ann", f"--files={tmp_path}/files"])
    assert json.loads((tmp_path / "files").read_text()) == ["/home/ann/a.bam"]


def test_an_edit_changes_the_digest_of_the_steps_that_use_the_file(tmp_path):
    library = shutil.copytree(LIBRARY, tmp_path / "regunits", ignore=lambda *_: ["__pycache__"])
    code = f"from regunits.sources import step_digest; print(*map(step_digest, {STEPS}))"

    def digests():
        return call(sys.executable, "-c", code, folder=tmp_path).output.split()

    def changed_by(file):
        before = digests()
        with (library / file).open("ab") as stream:
            stream.write(b"\n")
        return {step for step, a, b in zip(STEPS, before, digests(), strict=True) if a != b}

    assert changed_by("report/templates/page.css") == {"write_report"}
    assert changed_by("cli/step.py") == set(STEPS)
    for file in ("enhancers/default_model.npz", "enhancers/predict.py", "options/enhancers.py"):
        changed = changed_by(file)
        assert "predict_enhancers" in changed
        assert "count_reads" not in changed


def test_no_import_escapes_the_digest():
    """Each step is imported anew, as its task would."""
    code = """if True:
        import json, sys, importlib
        loaded = {}
        for step in sys.argv[1:]:
            for name in [name for name in sys.modules if name.startswith("regunits.")]:
                vars(sys.modules["regunits"]).pop(name.split(".")[1], None)
                del sys.modules[name]
            importlib.import_module(f"regunits.steps.{step}")
            ours = [m for name, m in sys.modules.items() if name.startswith("regunits.")]
            loaded[step] = [module.__file__ for module in ours]
        print(json.dumps(loaded))
    """
    loaded = json.loads(call(sys.executable, "-c", code, *STEPS, folder=ROOT / "bin").output)
    for step in set(STEPS) - {"check_inputs"}:  # which -resume reruns after any edit
        known = set(map(str, dependencies(LIBRARY / f"steps/{step}.py")))
        assert not set(loaded[step]) - known, f"{step}: write `from regunits... import ...`"
