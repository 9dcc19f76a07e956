"""Regulatory units, on planted links and on real data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from planted_links import Planted, plant_links
from regunits.design import Design
from regunits.errors import InputError
from regunits.io.bed import read_bed
from regunits.options.targets import Linking
from regunits.targets import candidates, linker
from regunits.targets.covariation import Covariation, Point, shared_points
from regunits.targets.summary import summarise
from regunits.targets.units import LIKELY

SPARSE = {"conditions": 2, "tads": 1000, "enhancers_per_tad": 0.15, "decoys": 0.01, "nearest": 0.6}
DESIGNS = {
    "2 × 1": SPARSE | {"replicates": 1},
    "2 × 2": SPARSE,
    "2 × 3": SPARSE | {"replicates": 3},
    "3 × 2": {"decoys": 0.3, "nearest": 0.6},
    "5 × 1": {"conditions": 5, "replicates": 1},
    "6 × 2": {"conditions": 6, "decoys": 0.4},
}


def outcomes(design, seeds):
    """All studies' units, with whether each is `true`, and the number of planted links."""
    studies = [plant_links(seed, **design) for seed in seeds]
    tables = [(units := study.units()).assign(true=study.is_true(units)) for study in studies]
    return pd.concat(tables), sum(len(study.truth) for study in studies)


@pytest.mark.parametrize("design", DESIGNS)
def test_confident_and_likely_units_are_mostly_true_and_many(design):
    units, planted = outcomes(DESIGNS[design], range(100, 105))
    confident, likely = (
        units["true"][units["q_value"] <= 0.1],
        units["true"][units["probability"] > LIKELY],
    )
    assert confident.mean() >= 0.89
    assert confident.sum() > 0.4 * planted
    assert likely.mean() >= 0.85
    assert likely.sum() > 0.5 * planted


@pytest.mark.parametrize("design", [{"conditions": 2}, {"conditions": 2, "one_way": True}, {}])
def test_genes_that_only_follow_the_conditions_are_not_claimed(design):
    units, _ = outcomes(design | {"with_target": 0, "decoys": 0.3}, range(100, 103))
    assert len(units) > 300
    assert not (units["q_value"] <= 0.1).any()
    assert (units["probability"] > LIKELY).mean() < 0.05


def test_a_gene_that_fails_to_follow_loses_its_probability():
    study = plant_links(100, conditions=2, nearest=1, with_target=0.5)
    units = study.units(min_correlation=-1)
    close, true = units["score"] > 0.5, study.is_true(units)
    assert units["probability"][close & true].median() > 0.6
    assert units["probability"][close & ~true].median() < 0.2


def test_donors_are_taken_out_of_correlations_and_of_the_null():
    study = plant_links(100, conditions=2, replicates=4, donor=2, with_target=0.4, nearest=0.6)
    paired = replace(study, covariates={"donor": np.array([*"abcd"] * 2, object)})
    assert paired.changed().covariation.freedom == 4
    (plain, plain_true), (adjusted, true) = (
        (u := s.units(), s.is_true(u)) for s in (study, paired)
    )
    assert plain_true[plain["q_value"] <= 0.1].mean() < 0.5
    assert true[adjusted["q_value"] <= 0.1].mean() > 0.85
    assert true[adjusted["probability"] > LIKELY].sum() > 0.4 * len(study.truth)


def test_the_correlation_is_the_partial_one():
    rng, samples = np.random.default_rng(0), [*"abcdefgh"]
    age, (x, y) = rng.random(8), rng.normal(size=(2, 1, 8))
    design = Design(samples, [*"aaaabbbb"], {"age": age})
    points = shared_points(design, dict(zip(samples, design.conditions, strict=True)))
    found = Covariation.of(x, design, pd.DataFrame(y, columns=samples), points)
    left = [v[0] - np.polyval(np.polyfit(age, v[0], 1), age) for v in (x, y)]
    assert found.correlation([0], [0]) == pytest.approx(stats.pearsonr(*left).statistic)
    assert found.freedom == 6


@pytest.mark.parametrize(("batches", "basis"), [("xyz", "direction"), ("xxx", "correlation")])
def test_a_covariate_costs_a_degree_of_freedom_unless_it_is_confounded(batches, basis):
    study = plant_links(conditions=2)
    three = replace(study, expression=study.expression.drop(columns="c1_1"))
    labels = {"xyz": [*"xyxy"], "xxx": [*"xxyx"]}[batches]
    units = replace(three, covariates={"batch": np.array(labels, object)}).units()
    assert units["evidence"].str.startswith(f"{basis},tad").all()


def test_the_top_of_the_table_is_the_surest():
    study = plant_links(100, conditions=2, decoys=0.3, nearest=0.6)
    true = study.is_true(study.units())
    assert true[:100].mean() > 0.8 > 0.4 > true.mean()


def crupr_study(dynamics, expression, tads):
    enhancers = pd.read_csv(dynamics, sep="\t")
    table = pd.read_csv(expression, sep="\t", dtype={"gene_id": str})
    samples = {name: name.split("_")[0] for name in table if name.startswith("cond")}
    enhancers = enhancers.assign(
        id=enhancers["chrom"] + ":" + enhancers["start"].astype(str),
        summit=(enhancers["start"] + enhancers["end"]) // 2,
    )
    enhancers[list(samples)] = (
        2 ** (enhancers[list(samples)] + 5) - 5
    )  # crupR's values as logarithms
    tss = table["start"].where(table["strand"] == "+", table["end"] - 1)
    genes = table.assign(tss=tss, gene_name=table["gene_id"])
    expression = table[["gene_id", *samples]]
    return Planted(enhancers, genes, expression, read_bed(tads), samples)


def test_units_equal_cruprs_but_for_where_a_gene_belongs(data):
    folder = data / "crupr/parity"
    study = crupr_study(*(folder / n for n in ("dynamics.tsv.gz", "expression.tsv.gz", "tads.bed")))
    theirs = pd.read_csv(folder / "units.tsv.gz", sep="\t")
    theirs = theirs.rename(columns={"CORRELATED_GENE": "gene_id"})
    both = study.units(min_correlation=0.9).merge(
        theirs, "outer", on=["chrom", "start", "gene_id"], indicator=True
    )
    shared, only_ours = (both[both["_merge"] == side] for side in ("both", "left_only"))
    assert len(shared) == len(theirs) == 215
    np.testing.assert_allclose(shared["correlation"], shared["CORRELATION"], atol=1e-9)

    # crupR loses genes across a border, and those beyond a sequence's last region.
    genes = study.genes.set_index("gene_id")
    for unit in only_ours.itertuples():
        tads = study.tads[study.tads["chrom"] == unit.chrom]
        borders, gene = tads[["start", "end"]].to_numpy().ravel(), genes.loc[unit.gene_id]
        crosses = ((gene["start"] < borders) & (borders < gene["end"])).any()
        straddles = ((unit.start < borders) & (borders < unit.end_x)).any()
        assert crosses or straddles or gene["end"] > borders.max()


def test_two_samples_give_cruprs_units_without_a_correlation(data):
    names = "paired.dynamics.tsv.gz", "expression_vst.tsv.gz", "mESC_mapq30_KR_all_TADs.bed"
    units = crupr_study(*(data / "crupr/example" / name for name in names)).units()
    assert set(units["gene_id"]) == {"353310", "72316"}
    assert units["correlation"].isna().all()
    assert set(units["evidence"]) == {"direction,tad"}
    assert set(units["nearest_gene"]) == {"72316"}


def test_genes_are_sought_in_domains_and_gaps_or_else_in_a_window():
    tads = pd.DataFrame({"chrom": "a", "start": [100, 150, 400, 600], "end": [300, 200, 600, 700]})
    spans = {10: [0, 100], 160: [100, 300], 300: [300, 400], 595: [400, 700], 800: [700, 1 << 38]}
    enhancers = pd.DataFrame({"chrom": [*"aaaaab"], "start": [*spans, 500]}).eval(
        "end = start + 10"
    )
    found = candidates.search_spans(enhancers, tads, Linking(link_window=50))
    assert found[["start", "end"]].to_numpy().tolist() == [*spans.values(), [450, 560]]
    assert found["in_domain"].tolist() == [True] * 5 + [False]


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(linker, "MAX_PAIRS", 100)
    with pytest.raises(InputError, match="more than 100 enhancer-gene pairs"):
        plant_links().units()


def test_samples_pair_up_by_name_and_otherwise_by_condition():
    design = Design(["a1", "a2", "a3", "b1", "b2", "c1"], [*"aaabbc"])
    assert shared_points(design, {"a2": "a", "a1": "a", "b_r": "b", "b": "b"}) == [
        Point("a", ["a1"], ["a1"]),
        Point("a", ["a2"], ["a2"]),
        Point("b", ["b1", "b2"], ["b", "b_r"]),
    ]
    assert shared_points(design, dict.fromkeys(["a1", "a2", "a3"], "a")) == []


def test_a_column_per_condition_serves_and_is_named_as_evidence():
    study = plant_links(conditions=5)
    means = study.expression.set_index("gene_id").T.groupby(study.conditions).mean().T
    units = replace(study, expression=means.reset_index()).units()
    assert set(units["evidence"]) == {"correlation,condition_means,tad"}
    assert study.is_true(units).sum() > 0.95 * len(study.truth)


def test_the_rna_of_a_sample_without_chip_takes_no_part():
    study = plant_links()
    without = replace(study, conditions={s: c for s, c in study.conditions.items() if s != "c1_0"})
    spoilt = replace(without, expression=study.expression.assign(c1_0=8.0))
    found = [
        one.units(min_correlation=0.9).set_index(["enhancer_id", "gene_id"])
        for one in (without, spoilt)
    ]
    pd.testing.assert_series_equal(*(units["correlation"].sort_index() for units in found))


def test_without_expression_or_domains_links_rest_on_score_in_a_window():
    study = replace(plant_links(nearest=1), expression=None, tads=None)
    units = study.units()
    assert set(units["evidence"]) == {"score,window", "score,window,promoter"}
    assert units[["correlation", "q_value"]].isna().all(axis=None)
    assert units["score"].is_monotonic_decreasing
    assert units["probability"].equals(units["score"])
    assert units["enhancer_id"].nunique() == len(study.enhancers)
    assert (units[units.duplicated("enhancer_id")]["score"] >= 0.1).all()
    assert len(study.units(min_link_score=0)) == len(study.changed().candidates) > len(units)
    assert study.is_true(units).sum() > 0.9 * len(study.truth)


def test_the_summary_adds_up():
    units = plant_links().units()
    counts = summarise(units).set_index(["measure", "class"])["count"]
    assert counts["distance"].sum() == counts["total", "units"] == len(units)
    assert counts["genes per enhancer"].sum() == units["enhancer_id"].nunique()
    assert counts["enhancers per gene", "1"] == (units["gene_id"].value_counts() == 1).sum()
    assert counts["units", "nearest gene"] == (units["gene_name"] == units["nearest_gene"]).sum()


def test_tumours_link_gabra5_and_shuffled_ones_next_to_nothing(data):
    folder = data / "replicates/medulloblastoma"
    names = "enhancers.H3K27ac.hg19.tsv.gz", "genes.rpkm.hg19.tsv.gz", "samples.tsv"
    sites, genes, sheet = (pd.read_csv(folder / name, sep="\t") for name in names)
    samples = dict(zip(sheet["sample"], sheet["Subgroup"], strict=True))
    sites[list(samples)] = 20 * 2 ** sites[list(samples)]
    sites = sites.assign(id=sites["start"].astype(str), summit=(sites["start"] + sites["end"]) // 2)
    genes["tss"] = genes["start"].where(genes["strand"] == "+", genes["end"] - 1)
    levels, tads = np.log2(genes[list(samples)] + 1), read_bed(folder / "tads.chr15.hg19.bed")

    def likely(columns):
        expression = genes[["gene_id"]].join(levels.set_axis(columns, axis=1))
        units = Planted(sites, genes, expression, tads, samples).units()
        return set(units["gene_name"][units["probability"] > LIKELY])

    assert {"GABRA5", "GABRG3"} <= likely(list(samples))
    rng = np.random.default_rng(1)
    assert sum(len(likely(rng.permutation(list(samples)))) for _ in range(10)) <= 6
