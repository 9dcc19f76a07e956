import numpy as np
import pandas as pd
import pytest

from regunits.csre.genes import (
    FEATURES,
    context,
    enriched_sets,
    expression_specificity,
    features_of,
    proximal_genes,
    specificity_scores,
)
from regunits.csre.shuffles import peak_overlap, shuffled, shuffled_overlaps
from regunits.intervals import covered
from regunits.io.genes import read_genes
from regunits.options.csre import CsreGenes
from regunits.options.enrichment import GeneSets

SPANS = pd.DataFrame({"chrom": ["chr1", "chr2"], "start": [500, 0], "end": [400_000, 100_000]})


def regions(*spans, chrom="chr1", name="A_1"):
    table = pd.DataFrame(list(spans), columns=["start", "end"])
    return table.assign(chrom=chrom, name=name)


@pytest.fixture
def annotation(tmp_path):
    """Two coding genes of three exons, one on each strand, and a non-coding one."""
    (path := tmp_path / "genes.bed").write_text(
        "".join(
            f"chr1\t{at}\t{at + 20_000}\t{name}\t0\t{strand}\t{at + first}\t{at + last}\t0\t3\t"
            "5000,1000,5000\t0,9000,15000\n"
            for at, name, strand, first, last in [
                (10_000, "PLUS", "+", 4000, 16_000),
                (110_000, "MINUS", "-", 4000, 16_000),
                (210_000, "LNC", "+", 0, 0),
            ]
        )
    )
    return read_genes(path)


def test_features_in_the_papers_order(annotation):
    expected = {
        (7800, 8001): "promoter",
        (7800, 8000): "intergenic",
        (12_000, 19_500): "promoter",
        (13_000, 27_000): "5'UTR",
        (14_000, 27_000): "3'UTR",
        (16_000, 19_200): "exon",
        (16_000, 17_000): "intron",
        (111_000, 111_200): "3'UTR",
        (126_500, 126_700): "5'UTR",
        (131_000, 131_200): "promoter",
        (210_000, 210_200): "intergenic",
    }
    found = features_of(regions(*expected), annotation, 2000)
    assert [FEATURES[i] for i in found] == list(expected.values())


def test_a_proximal_gene_needs_3_kb_in_a_row_from_one_state(annotation):
    elements = pd.concat(
        [
            regions((0, 11_000), name="promoter and body"),
            regions((0, 10_800), (11_000, 13_800), name="in pieces"),
            regions((129_000, 140_000), (27_200, 40_000), name="upstream only"),
        ]
    )
    found = proximal_genes(elements, annotation, CsreGenes()).join(annotation.genes, on="gene")
    pairs = found[["name", "gene_name"]].to_numpy().tolist()
    assert pairs == [["promoter and body", "PLUS"], ["upstream only", "MINUS"]]


def test_elements_near_genes_are_nearer_than_random_ones(annotation):
    near = regions(*((start, start + 20) for start in range(1000, 7000, 30)))
    features, distances = context(
        near, shuffled(near, SPANS, np.random.default_rng(1)), annotation, 2000
    )
    assert features.set_index("feature")["share"]["intergenic"] == 1
    [row] = distances.itertuples()
    assert row.median == pytest.approx(6000, abs=50)
    assert row.random_median > 50_000
    assert row.p_value < 1e-20


def test_expression_columns_may_be_named_after_cell_types():
    levels = pd.DataFrame(
        {"a_1": [1.0], "B": [2.0], "c_rna_1": [2.0], "c_rna_2": [4.0], "x": [9.0]}
    )
    scores = specificity_scores(levels, {"a_1": "a", "b_1": "b", "c_1": "c"})
    assert scores.iloc[0].to_dict() == {"a": -1, "b": 0, "c": 1}


def test_proximal_genes_are_compared_with_the_cell_types_other_genes():
    levels = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 4)), columns=[*"pqrs"])
    levels.loc[:29, ["p", "q"]] += 5
    levels.loc[299] = 1.0
    scores = specificity_scores(levels, {"p": "A", "q": "A", "r": "B", "s": "C"})
    proximal = {"A_1": set(range(30)), "A_2": set(range(30, 60)), "D_1": {1}}
    table = expression_specificity(proximal, {"A_1": ["A"], "A_2": ["A"], "D_1": ["D"]}, scores)
    assert table["other_genes"].tolist() == [239, 239]
    assert table["median"][0] > 1
    assert table["p_value"][0] < 1e-10 < 0.05 < table["p_value"][1]


def scattered(rng, count, lengths):
    start = rng.integers(1000, 90_000, count)
    table = regions(*zip(start, start + rng.choice(lengths, count), strict=True))
    return table.assign(chrom=rng.choice(["chr1", "chr2"], count))


def test_drawn_overlaps_have_the_distribution_of_real_shuffles():
    rng = np.random.default_rng(2)
    elements, peaks = scattered(rng, 200, [200, 1000, 6000]), scattered(rng, 60, [150, 900])
    peaks = pd.concat([peaks, regions((0, 600), (500_000, 500_100)), regions((0, 9), chrom="chr9")])
    moved = shuffled(pd.concat([elements] * 2000), SPANS, rng)
    slow = (covered(moved, peaks) > 0).reshape(2000, -1).sum(axis=1)
    fast = shuffled_overlaps(elements, peaks, SPANS, 2000, rng)
    assert fast.mean() == pytest.approx(slow.mean(), rel=0.015)
    assert fast.std() == pytest.approx(slow.std(), rel=0.08)


def test_only_elements_placed_on_peaks_are_enriched():
    rng = np.random.default_rng(3)
    peaks = scattered(rng, 60, [150]).assign(cell_type="A", mark="DNase")
    anywhere = shuffled(peaks, SPANS, rng).assign(name="A_2")
    owners = {"A_1": ["A"], "A_2": ["A"], "B_1": ["B"]}
    table = peak_overlap(pd.concat([peaks, anywhere]), owners, peaks, SPANS, 1000, rng)
    assert table["observed"][0] == 60
    assert table["p_value"][0] == 1 / 1001
    assert table["p_value"][1] > 0.05


def test_long_genes_do_not_pass_for_enrichment():
    rng, names = np.random.default_rng(7), np.array([f"G{i}" for i in range(2000)])
    lengths = np.where(np.arange(2000) < 100, 500_000, 20_000)
    genes = pd.DataFrame({"gene_name": names, "chrom": names, "tss": 0, "start": 0, "end": lengths})
    hit = set(rng.choice(names, 300, p=lengths / lengths.sum()))
    sets = pd.DataFrame({"id": ["long", "true"], "name": "", "genes": [names[:100], names[-40:]]})
    table = enriched_sets({"A_1": hit | set(names[-30:])}, genes, sets, GeneSets())
    assert table["id"][table["q_value"] <= 0.05].tolist() == ["true"]
