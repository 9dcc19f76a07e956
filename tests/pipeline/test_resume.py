"""Runs that change, fail or are killed. Stubs hash as real tasks do, and cost less."""

import os
import signal
import subprocess

import pytest

from nextflow_runs import (
    CHECKS,
    ENVIRONMENT,
    NO_REPORTS,
    briskly,
    differences,
    flags,
    nextflow,
    results,
    tool,
)
from regunits.cli.run import run
from regunits.errors import InputError


def test_a_new_sample_recounts_its_files_and_an_edit_reruns_the_steps_that_use_it(
    project, write_sheet, tmp_path
):
    words = ("-stub", "-resume", "--input", "sheet.csv", "--analyses", "crup")
    write_sheet(tmp_path / "sheet.csv", {"stem_1": "stem"})
    briskly(tmp_path, project, *words)

    write_sheet(tmp_path / "sheet.csv", {"neuron_1": "neuron", "stem_1": "stem"})
    grown = briskly(tmp_path, project, *words)
    counted = sorted(tag for process, tag in grown.tasks() if process == "COUNT_READS")
    assert counted == ["neuron_1.H3K27ac", "neuron_1.H3K4me1", "neuron_1.H3K4me3"]
    assert ("PREDICT_ENHANCERS", "stem_1") in grown.tasks("Cached")

    with (project / "bin/regunits/report/templates/page.css").open("a") as styles:
        styles.write("\n")
    edited = nextflow(tmp_path, project, *words, config=NO_REPORTS)  # with the edited code
    assert edited.processes - CHECKS == {"WRITE_REPORT"}


def test_a_killed_run_resumes_to_the_same_bytes(project, small, tmp_path):
    options, expected = small
    with subprocess.Popen(
        [tool("nextflow"), "run", project, *flags(options)],
        cwd=tmp_path,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as doomed:
        assert any("PREDICT_ENHANCERS" in line for line in doomed.stdout)
        os.killpg(doomed.pid, signal.SIGSTOP)
        try:
            with pytest.raises(InputError, match="in use by another run"):
                run(options, tmp_path / "results")
        finally:
            os.killpg(doomed.pid, signal.SIGKILL)
    resumed = briskly(tmp_path, project, "-resume", *flags(options))
    assert "PREDICT_ENHANCERS" in resumed.processes
    assert not resumed.processes & CHECKS
    assert differences(results(tmp_path / "results"), expected) == []


def test_a_killed_task_is_retried_once_and_neither_vanishes_nor_costs_results(
    project, small, tmp_path
):
    config = """process {
        withName: COUNT_READS { beforeScript = { task.memory > 2.GB ? '' : 'exit 137' } }
        withName: PREDICT_ENHANCERS { beforeScript = 'exit 1' ; errorStrategy = 'ignore' }
    }"""
    run(small[0], tmp_path / "results")
    failed = briskly(tmp_path, project, "-stub", *flags(small[0]), config=config, check=False)
    assert [process for process, _ in failed.tasks("Re-submitted")] == ["COUNT_READS"] * 3
    assert failed.code
    assert "planned tasks gave no result, among them predict_enhancers (stem_1)" in failed.output
    assert results(tmp_path / "results") == small[1]
