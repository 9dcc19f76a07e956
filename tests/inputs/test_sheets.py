"""Sample sheets as people type and save them, in both drivers."""

import shutil

import pytest

from both_drivers import analysed, assert_refused
from example_files import DYNAMIC, GENES, UNITS, read, replace_files, saved, sheet_of
from nextflow_runs import CHECKS, ROOT, call, flags, nextflow
from studies import analyse

NAMES = {"stem_1": "1A-2", "stem_2": "NA", "progenitor_1": "wt.rep 1", "neuron_1": "é'<b>"}
IN_R = {"stem_1": "X1A.2", "stem_2": "NA", "progenitor_1": "wt.rep.1", "neuron_1": "é..b."}


@pytest.fixture(scope="module")
def sheet(demo_results):
    """Unequal replicates, and no control."""
    return sheet_of(*NAMES, results=demo_results).assign(control="")


@pytest.fixture(scope="module")
def clean(sheet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    return analyse(saved(sheet, folder) | GENES, folder / "out", analyses="crup")


@pytest.fixture(scope="module")
def typed(sheet, tmp_path_factory):
    """Odd names, files of one base name in folders of those names, and a table from R."""
    folder = tmp_path_factory.mktemp("typed")

    def move(file):
        sample, mark, _ = file.name.split(".")
        (folder / NAMES[sample]).mkdir(exist_ok=True)
        return shutil.copy(file, folder / NAMES[sample] / f"{mark}.npz").relative_to(folder)

    sheet = replace_files(sheet.assign(control=sheet["file"]), move).drop(columns="control")
    sheet = sheet.replace({"sample": NAMES}).assign(Notes="fine; mostly")
    sheet = sheet.assign(mark=sheet["mark"].str.lower() + " ").rename(columns=str.title)
    text = "\ufeffOur study\r\n\r\n" + sheet.to_csv(sep=";", index=False, lineterminator="\r\n")
    (folder / "our sheet.csv").write_bytes(f"{text};;;;\r\n".encode())
    counts = read(GENES["expression"], index_col=0).rename(columns=IN_R)
    counts.to_csv(folder / "counts.txt", sep="\t", index_label=False)
    options = {"input": folder / "our sheet.csv", "expression": folder / "counts.txt"}
    return analysed(folder, GENES | options | {"analyses": "crup"})


@pytest.mark.parametrize("name", [DYNAMIC, "dynamics/all_enhancers.tsv", "targets/gene_counts.tsv"])
def test_the_results_are_those_of_a_clean_sheet(typed, clean, name):
    wanted = read(clean / name).rename(columns=NAMES)
    assert len(wanted) > 30
    assert typed.table(name)[wanted.columns].equals(wanted)


def test_names_stay_text_in_files_and_on_the_page(typed):
    assert {path.name for path in typed.outdir.glob("enhancers/*.peaks.bed")} == {
        f"{name}.peaks.bed" for name in NAMES.values()
    }
    page = (typed.outdir / "report.html").read_text("utf-8")
    assert "é&#39;&lt;b&gt;" in page
    assert "é'<b>" not in page
    assert len(typed.table(UNITS)) > 30


def test_without_controls_the_log_and_the_report_say_so(typed):
    assert typed.times_said("No control for 1A-2") == 1
    assert "no control for 1A-2" in (typed.outdir / "report.html").read_text("utf-8")


def test_names_that_clash_or_cannot_name_a_file_are_refused_with_their_rows(tmp_path):
    sheet = sheet_of("stem_1", "stem_2", "neuron_1")
    sheet.loc[1, "sample"], sheet.loc[4, "condition"] = "Stem_1", "neuron"
    sheet.loc[6, "sample"] = "a/b"
    assert_refused(
        tmp_path,
        saved(sheet, tmp_path),
        r"line 3.*Stem_1.*case.*line 2",
        r"line 6.*stem_2.*line 5",
        r"line 8.*a/b",
    )


def test_mistakes_in_several_files_are_shown_together(tmp_path):
    (tmp_path / "tads.bed").write_text("NC_1\t0\t1000\n")
    counts = read(GENES["expression"])
    counts.assign(gene_id="X" + counts["gene_id"]).to_csv(tmp_path / "other.csv", index=False)
    sheet = sheet_of("stem_1", "neuron_1").head(5).assign(control="")
    options = {"expression": tmp_path / "other.csv", "tads": tmp_path / "tads.bed"}
    assert_refused(
        tmp_path,
        saved(sheet, tmp_path) | GENES | options,
        "2 problems",
        r"other\.csv.*XSIMG000001",
        r"tads\.bed.*NC_1.*share no name.*chr1",
    )


def test_without_a_utf8_locale_an_accent_is_refused_with_the_remedy(sheet, tmp_path):
    words = flags(saved(sheet.head(1).assign(sample="é", mark="CTCF"), tmp_path))
    strict = {"LC_ALL": "C", "PYTHONUTF8": "0"}  # or else Python would take C for UTF-8
    for run in (
        call("regunits", "run", *words, "--outdir", tmp_path / "out", env=strict, check=False),
        nextflow(tmp_path, ROOT, *words, env={"LC_ALL": "C"}, check=False),
    ):
        assert run.code
        assert "need a UTF-8 locale" in run.output
        assert run.processes <= CHECKS


def test_missing_files_are_named_together(tmp_path):
    sheet = sheet_of("stem_1").head(2).assign(file=["lost.bam", "gone.bam"], control="")
    missing = (f"- {tmp_path}/{name}.bam: no such file" for name in ("lost", "gone"))
    assert_refused(tmp_path, saved(sheet, tmp_path), "^2 problems", *missing)
