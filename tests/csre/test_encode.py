"""Known biology in ENCODE's cell lines."""

import pytest

import csre_runs
from regunits.io.regions import read_elements
from regunits.io.tables import read_table


def analyse(rows, folder, **settings):
    lines = [f"{cell},{cell},{mark},{path}\n" for cell, mark, path in rows]
    (folder / "sheet.csv").write_text("sample,condition,mark,file\n" + "".join(lines))
    return csre_runs.analyse(folder / "sheet.csv", folder / "out", **settings)


def peak_rows(data):
    paths = sorted(data.glob("csre/encode_5cells_peaks/*.bed.gz"))
    return [(*path.name.removesuffix(".bed.gz").split("_"), path) for path in paths]


def folds(out):
    """Observed over expected overlaps of all of a cell type's elements, by held-out mark."""
    overlap = read_table(out / "peak_overlap.tsv").groupby(["cell_type", "mark"])
    totals = overlap[["observed", "expected"]].sum().loc[["GM12878", "K562"]]
    return totals["observed"] / totals["expected"]


@pytest.fixture(scope="module")
def whole_genome(data, tmp_path_factory):
    paths = sorted(data.glob("csre/encode_3cells/*"))
    rows = [(path.name.split("_")[0].removesuffix("hesc"), "", path) for path in paths]
    rows += [
        r for r in peak_rows(data) if r[0] in ("GM12878", "K562") and r[1] in ("DNase", "EP300")
    ]
    return analyse(
        rows,
        tmp_path_factory.mktemp("encode"),
        gtf=data / "annotation/hg19.refGene.txt.gz",
        gene_sets=data / "gene_sets/human.GO_BP_5to500.symbols.gmt.gz",
    )


def test_each_cell_type_has_specific_states(whole_genome):
    states = read_table(whole_genome / "states.tsv").query("kind == 'specific'")
    assert states["cell_types"].value_counts().to_dict() == {"GM12878": 8, "H1": 6, "K562": 6}


def test_gm12878s_proximal_genes_are_a_lymphocytes(whole_genome):
    sets = read_table(whole_genome / "gene_sets.tsv")
    best = sets[sets["name"].str.contains("lymphocyte")].sort_values("q_value").head(10)
    assert best["group"].str.startswith("GM12878").all()
    assert best["q_value"].max() < 0.01  # the paper's cut-off
    assert best["q_value"].min() < 1e-10


def test_pou5f1s_promoter_lies_in_an_h1_element(whole_genome):
    elements, _ = read_elements(whole_genome / "elements.bed", whole_genome / "states.tsv")
    [name] = elements.query("chrom == 'chr6' and start <= 31_138_450 < end")["name"]
    assert name.startswith("H1_")


def test_elements_hold_their_cell_types_own_dnase_and_ep300_peaks(whole_genome):
    assert folds(whole_genome).gt([5, 9, 5, 3]).tolist() == [True] * 4


def test_peak_files_of_two_callers_with_a_mark_missing(data, tmp_path, caplog):
    out = analyse(peak_rows(data), tmp_path, csre_tolerance=1e-3)
    assert folds(out).gt(1.5).tolist() == [True] * 4
    assert "H3K27me3 covers 8 times as much in GM12878 as in HUVEC" in caplog.text
    columns = set(read_table(out / "emissions.tsv"))
    assert "K562:H3K36me3" in columns
    assert "NHEK:H3K36me3" not in columns
