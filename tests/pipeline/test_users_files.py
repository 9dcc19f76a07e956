"""Awkward names, mistakes and earlier results, as a task in the cloud would meet them."""

import csv
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from nextflow_runs import ROOT, briskly, differences, flags, nextflow, results, tool
from regunits.cli.run import run

DEMO = ROOT / "assets/demo"
SAMPLES = {"stem_1": ("wt.rep 1 $HOME 'é'", "-/-"), "neuron_1": ('1A-2 "*" [`id`]', "NA;{a=b}")}

# As on AWS Batch, a task has its own folder, with copies of its inputs and of bin/, and no more.
SHELL = """#!/bin/bash
if [[ $1 == *.command.run ]]; then exec bash "$@"; fi
cp -r {project}/bin nextflow-bin
cp "$1" task.sh
export PATH=$PWD/nextflow-bin:$PATH PYTHONPATH= NUMBA_DEBUG_CACHE=1
exec {bwrap} --dev-bind / / {hidden} bash -ue task.sh
"""


@pytest.fixture
def server():
    handler = partial(SimpleHTTPRequestHandler, directory=DEMO)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as serving:
        Thread(target=serving.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{serving.server_port}"
        serving.shutdown()


def write_awkward_study(folder):
    """Every file has one base name, every folder a space and quotes, and `..` follows a link."""
    rows = [("sample", "condition", "mark", "file")]
    for source, names in SAMPLES.items():
        for mark in ("H3K27ac", "H3K4me1", "H3K4me3"):
            file = f'{source} "{mark}"/Ann\'s (ré)ads & more.bam'
            (folder / file).parent.mkdir(parents=True)
            shutil.copy(DEMO / f"{source}.{mark}.bam", folder / file)
            rows.append((*names, mark, f"../{file}"))
    (folder / "sheets").mkdir()
    (folder.parent / "link").symlink_to(folder / "sheets")
    sheet = folder.parent / "link/my sheet.csv"
    with sheet.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows(rows)
    return sheet


def test_awkward_names_in_tasks_that_see_only_their_inputs(project, tmp_path):
    study, launch, shell = tmp_path / "a study", tmp_path / "launch", tmp_path / "shell"
    options = {"input": write_awkward_study(study), "analyses": "crup"}
    run(options, tmp_path / "expected")
    hidden = " ".join(f"--tmpfs '{path}'" for path in (project, study, launch, ROOT / "bin"))
    shell.write_text(SHELL.format(project=project, bwrap=tool("bwrap"), hidden=hidden))
    shell.chmod(0o755)
    config = f"process {{ scratch = true ; stageInMode = 'copy' ; shell = ['{shell}'] }}"
    nextflow(launch, project, *flags(options), "--outdir", "my [results]", config=config)

    assert differences(results(launch / "my [results]"), results(tmp_path / "expected")) == []
    logs = "".join(path.read_text() for path in launch.glob("work/*/*/.command.out"))
    assert "data loaded from" in logs
    assert "data saved to" not in logs  # `regunits run` has compiled every kernel


def test_a_sheet_and_its_files_may_be_urls(project, server, small, tmp_path):
    rows = [f"stem_1,stem,{m},{server}/stem_1.{m}.bam\n" for m in ("H3K27ac", "H3K4me1", "H3K4me3")]
    (tmp_path / "sheet.csv").write_text("".join(["sample,condition,mark,file\n", *rows]))
    words = ("--input", "sheet.csv", "--analyses", "crup", "--gtf", f"{server}/genes.gtf")
    briskly(tmp_path, project, *words)
    peaks = "enhancers/stem_1.peaks.bed"
    assert results(tmp_path / "results")[peaks] == small[1][peaks]


def test_a_path_that_nextflow_would_expand_is_refused(project, tmp_path):
    for name in ("sheet[1].csv", "sheet1.csv"):
        (tmp_path / name).touch()
    failed = nextflow(tmp_path, project, "--input", "sheet[1].csv", check=False)
    assert failed.code
    assert "sheet[1].csv: Nextflow cannot stage" in failed.output


def test_earlier_results_go_and_the_users_files_stay(project, small, write_sheet, tmp_path):
    outdir = tmp_path / "results"
    run({"input": write_sheet(tmp_path / "old.csv", {"neuron_1": "neuron"})}, outdir)
    own = {"notes.txt": b"mine", "enhancers/stem_1.peaks.bed": b"mine too"}
    for name, content in own.items():
        (outdir / name).write_bytes(content)
    before = results(outdir)
    refused = briskly(tmp_path, project, "-stub", *flags(small[0]), check=False)
    assert refused.code
    assert "would overwrite enhancers/stem_1.peaks.bed" in refused.output
    assert results(outdir) == before

    (outdir / "enhancers/stem_1.peaks.bed").rename(outdir / "enhancers/own.bed")
    briskly(tmp_path, project, "-stub", "-resume", *flags(small[0]))
    after = results(outdir)
    assert set(after) == {*small[1], "notes.txt", "enhancers/own.bed"}
    assert after["notes.txt"] == b"mine"
    assert after["pipeline_info/files.txt"] == small[1]["pipeline_info/files.txt"]
