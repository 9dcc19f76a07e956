"""The bundled example through Nextflow, beside `regunits run`."""

import json
import os
import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from nextflow_runs import CHECKS, ROOT, briskly, call, differences, missing, nextflow, results, tool
from regunits.cli.run import run
from regunits.simulate.demo import OPTIONS

PYTHON = re.compile(rb'python[": ]+3[.\d]+', re.IGNORECASE)


@pytest.fixture(scope="module")
def expected(project, tmp_path_factory):
    outdir = tmp_path_factory.mktemp("expected")
    run({name: project / "assets/demo" / file for name, file in OPTIONS.items()}, outdir)
    return results(outdir)


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    return tmp_path_factory.mktemp("launch")


@pytest.fixture(scope="module")
def first(project, launch, expected):
    return nextflow(launch, project, "-profile", "test")


def test_both_drivers_write_the_same_bytes(first, launch, expected):
    assert differences(results(launch / "results"), expected) == []


def test_the_log_says_what_was_left_out_and_ends_with_the_summary(first, launch):
    assert "\nLeft out: " in first.output
    summary = (launch / "results/pipeline_info/summary.txt").read_text()
    assert first.output.rstrip().endswith(f"{summary}Report: {launch}/results/report.html")


def test_nextflow_leaves_its_reports(first, launch):
    for report in ("execution_report", "execution_timeline", "execution_trace", "pipeline_dag"):
        assert any(path.stat().st_size for path in launch.glob(f"results/pipeline_info/{report}*"))


def test_the_graph_shows_what_feeds_what(first, launch):
    graph = next(launch.glob("results/pipeline_info/pipeline_dag*")).read_text()
    names = dict(re.findall(r"(v\d+)\(\[\"?([A-Z_]+)", graph))
    edges = re.findall(r"(v\d+) --> (v\d+)", graph)

    def sources(node):
        before = (a for a, b in edges if b == node)
        return {name for a in before for name in ([names[a]] if a in names else sources(a))}

    feeds = {name: sources(node) - {"SHARE_PLAN"} for node, name in names.items()}
    assert feeds["COUNT_READS"] == set()
    assert feeds["TRAIN_HMM"] == {"FIND_SPECIFIC_MARKS"}
    assert [name for name in feeds if name in feeds[name]] == []


def test_a_later_nextflow_with_the_strict_parser_writes_the_same_bytes(project, expected, tmp_path):
    config = (
        "profiles { test { } }"  # or else 25.04 forgets the profile when it reads a second file
    )
    briskly(tmp_path, project, "-profile", "test", config=config, engine="nextflow-strict")
    assert differences(results(tmp_path / "results"), expected) == []


def test_multiqc_renders_every_file_made_for_it(first, launch, tmp_path):
    options = ("--strict", "--no-version-check", "--no-ai", "--outdir", tmp_path)
    call(tool("multiqc"), launch / "results", *options, folder=tmp_path)
    page = (tmp_path / "multiqc_report.html").read_text()
    sections = [json.loads(path.read_text()) for path in launch.glob("results/qc/*_mqc.json")]
    assert sections
    assert [section["id"] for section in sections if section["id"] not in page] == []
    assert "regunits" in (tmp_path / "multiqc_data/multiqc_software_versions.txt").read_text()


def test_a_second_run_recomputes_nothing(first, project, launch, expected, tmp_path):
    again = briskly(launch, project, "-profile", "test", "-resume", "--outdir", tmp_path)
    assert again.tasks() == []
    assert sorted(again.tasks("Cached")) == sorted(first.tasks())
    assert differences(results(tmp_path), expected) == []


def test_a_link_threshold_reruns_only_what_follows(first, project, launch, tmp_path):
    words = ("-profile", "test", "-resume", "--outdir", tmp_path, "--min_correlation", "0.5")
    rerun = briskly(launch, project, *words).processes - CHECKS
    assert "LINK_GENES" in rerun
    assert rerun <= {"LINK_GENES", "ENRICH_GENE_SETS", "FIND_FACTORS", "WRITE_REPORT"}


def for_any_python(files):
    """Without Python's version, and with archives as checksums, as its releases zip differently."""
    archives = {name: ZipFile(BytesIO(files[name])) for name in files if name.endswith(".npz")}
    files = {name: PYTHON.sub(b"", content) for name, content in files.items()}
    return files | {name: [m.CRC for m in zipped.infolist()] for name, zipped in archives.items()}


def test_apptainer_gives_the_same_results_and_compiles_once(project, expected, tmp_path):
    image = ROOT / "containers/regunits.sif"
    if not image.exists():
        missing("the image")
    (project / "containers").mkdir()
    (project / "containers/regunits.sif").symlink_to(image)
    # As root, Apptainer asks for a capability that a test machine may lack.
    config = "apptainer.runOptions = '--no-privs'\nenv.NUMBA_DEBUG_CACHE = '1'\n"
    # The machine may choose BLAS kernels, which round differently.
    config += "".join(f"env.{k} = '{v}'\n" for k, v in os.environ.items() if "OPENBLAS_" in k)
    env = {"PATH": f"{os.environ['PATH']}:{Path(tool('apptainer')).parent}"}
    nextflow(tmp_path, project, "-profile", "test,apptainer", config=config, env=env)

    assert (
        differences(for_any_python(results(tmp_path / "results")), for_any_python(expected)) == []
    )
    counting = [
        script.with_suffix(".out").read_text()
        for script in tmp_path.glob("work/*/*/.command.sh")
        if "count_reads.py" in script.read_text()
    ]
    compiled = sum("data saved to '/cache/" in log for log in counting)
    assert len(counting) == 24
    assert 1 <= compiled <= os.cpu_count()  # those that started together
