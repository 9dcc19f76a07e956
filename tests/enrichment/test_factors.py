import numpy as np
import pandas as pd
import pytest
from scipy import stats

from motif_dna import enhancers_of, random_motif, random_sequences, word_motif
from regunits.design import Comparison, Design
from regunits.enrichment.activity import activities, activity_table, with_replicates
from regunits.enrichment.factors import COLUMNS, factor_table
from regunits.enrichment.families import factors_of, families
from regunits.enrichment.matched import UNCHANGED, MatchedTest
from regunits.enrichment.members import factor_targets, with_members
from regunits.enrichment.survey import survey
from regunits.io.tables import read_table
from regunits.motif import Motif
from regunits.motif_sites import MotifSites
from regunits.options.enrichment import Motifs
from regunits.simulate.demo import FACTORS

AP1, SITES = "ATGACTCAT", 600


def named(name, word):
    return Motif(word, name, word_motif(word).frequencies)


@pytest.fixture(scope="module")
def planted():
    """The first 60 sites of a shuffle have AP-1 inside a longer word, and gain fourfold."""
    rng = np.random.default_rng(1)
    sequences, gained = random_sequences(SITES, 300), rng.permutation(SITES) < 60
    for row in np.flatnonzero(gained):
        tail = "GGCACGGTTC" if rng.random() < 0.6 else "CTAGATACAG"
        sequences[row] = (AP1 + tail).encode() + sequences[row][19:]
    motifs = [named("FOS::JUN", AP1), named("Junb", "TGAGTCAT"), named("ECHO", "GGCACGGTTC")]
    sites = enhancers_of(sequences, None)
    found = survey(sites, motifs + [random_motif(n) for n in range(8, 14)], Motifs()).found
    change = rng.normal(0, 0.4, (1, SITES)) + 2 * gained
    table = factor_table(found, ["B_vs_A"], change, np.full((1, SITES), 50))
    return sites, found, gained, table


def test_a_planted_family_leads_and_explains_its_echo(planted):
    table = planted[3]
    assert table["family"][table["q_value"] <= 0.05].tolist() == ["JUNB"]
    assert table["effect"].iloc[0] == pytest.approx(2, abs=0.3)
    assert table.set_index("family")["explained_by"]["ECHO"] == "JUNB"
    assert set(table["factor"]) == {""}


def test_activity_follows_the_samples(planted):
    _, found, gained, table = planted
    activity = activities(found, 6 + np.outer(gained, [-1, 0, 1]))
    best = activity_table(table, activity, ["a", "b", "c"]).iloc[0]
    assert best[["a", "b", "c"]].tolist() == pytest.approx([-1, 0, 1], abs=0.15)


@pytest.mark.parametrize(
    ("levels", "donors", "believed"),
    [
        ([0, 0.2, -0.2, 2, 1.8, 2.2], False, True),
        ([0, 0.2, -0.2, 6, 0.1, -0.1], False, False),
        ([-2, 0, 2, 0.1, 2, 3.9], False, False),
        ([-2, 0, 2, 0.1, 2, 3.9], True, True),
    ],
)
def test_a_factor_is_believed_only_if_the_replicates_bear_it_out(planted, levels, donors, believed):
    _, found, gained, table = planted
    activity = activities(found, 6 + np.outer(gained, levels))
    covariates = {"donor": np.array(list("xyzxyz"))} if donors else {}
    design = Design(list("012345"), list("AAABBB"), covariates)
    row = with_replicates(table, activity, design, [Comparison("A", "B")]).iloc[0]
    assert (row["family"], row["q_value"] <= 0.05) == ("JUNB", believed)
    t_test = stats.ttest_rel if donors else stats.ttest_ind
    assert row["replicate_p"] == pytest.approx(t_test(*activity[row.name].reshape(2, 3)).pvalue)


def test_without_replicates_the_sites_decide(planted):
    _, found, gained, table = planted
    activity, design = activities(found, 6 + np.outer(gained, [0, 2])), Design([*"ab"], [*"AB"])
    assert with_replicates(table, activity, design, [Comparison("A", "B")]).equals(table)


def test_only_members_that_are_expressed_and_change_are_named(planted):
    _, found, _, table = planted
    genes = ["Fos", "Jun", "Junb", "ECHO", *"abcdefgh"]
    first = pd.DataFrame({"1": [8.0, 9, 0, 5, *range(1, 9)]}, genes)
    expression = {"A": first, "B": first.add([2, 0.1, 0.9, 3, *[0] * 8], axis=0)}
    rows = with_members(table, found.motifs, [Comparison("A", "B")], expression)
    assert rows[["factor", "expressed"]].iloc[0].tolist() == ["Fos", "Fos,Jun"]
    assert set(rows["factor"].iloc[1:]) == {""}


def test_targets_have_the_motif_and_change_its_way(planted):
    sites, found, gained, table = planted
    lost, linked, *others = sites["id"][gained]
    change = np.where(sites["id"] == lost, -1, gained | (sites.index < 5))
    units = pd.DataFrame(
        {"enhancer_id": linked, "gene_id": [*"xyz"], "gene_name": [*"XYZ"]}
    ).assign(probability=[0.1, 0.9, 0.6])
    targets = factor_targets(table, found, sites, {"B_vs_A": change}, units)
    assert set(targets["enhancer_id"]) == {linked, *others}
    assert targets["gene_name"].dropna().tolist() == ["Y", "Z"]


def test_too_few_sites_claim_nothing():
    found = survey(enhancers_of(random_sequences(9, 99), None), [word_motif(AP1)], Motifs()).found
    table = factor_table(found, ["B_vs_A"], np.ones((1, 9)), np.ones((1, 9)))
    assert table.empty
    assert list(table) == COLUMNS
    assert activity_table(table, activities(found, np.ones((9, 1))), ["a"]).empty


def test_overlapping_sites_are_tested_once():
    sites = enhancers_of(random_sequences(5, 100), None).assign(start=[0, 0, 30, 90, 500])
    found = survey(sites.assign(end=sites["start"] + 100), [word_motif(AP1)], Motifs()).found
    assert found.independent.tolist() == [0, 3, 4]


def test_look_alikes_are_one_family_at_any_shift_and_strand():
    words = {"GATA1": "AGATAAGG", "Gata2": "TCTTATCT", "SP1": "GGGGCGGGG", "GATA9": "CACGTGAC"}
    found = families([named(*pair) for pair in words.items()])
    assert found == ["GATA", "GATA", "SP1", "GATA9"]
    assert factors_of("Pou5f1::Sox2") + factors_of("Atf3(bZIP)/GBM") == ["POU5F1", "SOX2", "ATF3"]


@pytest.fixture(scope="module")
def awkward():
    """Motifs that are rare, that follow GC content, or that come in runs of neighbours."""
    rng, sites = np.random.default_rng(2), 2000
    gc = rng.beta(8, 8, sites)
    runs = rng.random((40, sites // 10)).repeat(10, axis=1) < 0.1
    has = np.vstack([rng.random((40, sites)) < 0.004, rng.random((40, sites)) < gc**4, runs])
    described = pd.DataFrame({"gc": gc, "cpg": 0, "log_length": 6, "promoter": 0, "independent": 1})
    names = np.arange(len(has)).astype(str)
    motifs = pd.DataFrame({"id": names, "name": names, "family": names})
    return MotifSites(motifs, described, (has * 255).astype(np.uint8))


@pytest.mark.parametrize("flaw", ["heavy tails", "gc", "domains"])
def test_changes_that_owe_nothing_to_motifs_find_none(awkward, flaw):
    rng, gc = np.random.default_rng(3), awkward.sites["gc"].to_numpy()
    matched, reported = MatchedTest(awkward), np.zeros(2)
    for _ in range(40):
        change = {
            "heavy tails": rng.standard_t(1.5, len(gc)),
            "gc": rng.normal(8 * gc**2, 2 * gc),
            "domains": rng.normal(rng.normal(size=len(gc) // 20).repeat(20), 0.5),
        }[flaw]
        table = factor_table(awkward, ["x"], change[None], np.full((1, len(gc)), 50))
        _, p_values = matched.run(np.where(change > np.quantile(change, 0.9), 0, UNCHANGED), 1)
        reported += (
            table["q_value"].min() <= 0.05,
            stats.false_discovery_control(p_values[0]).min() <= 0.05,
        )
    assert reported.max() <= 4


def test_the_matched_test_is_close_to_fishers_and_no_bolder():
    has = np.arange(2000) % 20 == 0
    sites = pd.DataFrame({"gc": 0, "cpg": 0, "log_length": 0, "promoter": 0}, range(2000))
    order = np.random.default_rng(1).permutation(2000)
    presence = (255 * has[None, order]).astype(np.uint8)
    found = MotifSites(pd.DataFrame({"id": ["m"]}), sites.assign(independent=True), presence)
    cluster = np.full(2000, UNCHANGED)
    cluster[:200:20] = cluster[1:20] = 0
    fold, p_value = MatchedTest(found).run(cluster[order], 1)
    exact = stats.fisher_exact([[10, 19], [90, 1881]], "greater")[1]
    assert exact <= p_value[0, 0] < 10 * exact
    assert fold[0, 0] == pytest.approx(10 / 29 / (90 / 1971), 1e-4)


def test_the_demo_names_its_planted_factors(demo_results):
    table = read_table(demo_results / "enrichment/factors.tsv").query("q_value <= 0.05")
    second, first = table["comparison"].str.split("_vs_", expand=True).to_numpy().T
    gained_in = np.where(table["effect"] > 0, second, first)
    assert set(zip(gained_in, table["factor"], strict=True)) == set(FACTORS.items())
    targets = read_table(demo_results / "enrichment/factor_targets.tsv")
    assert set(targets["factor"][targets["gene_name"] != ""]) == set(FACTORS.values())


def test_a_member_with_stray_reads_or_unlike_replicates_is_not_named(planted):
    _, found, _, table = planted
    genes = ["Fos", "Jun", "Junb", *"abcdefgh"]
    first = pd.DataFrame({"1": [8.0, 6, 0, 0, *range(3, 10)]}, genes)
    first["2"] = first["1"] + 4 * (first.index == "Jun")
    expression = {"A": first, "B": first.add([2, 2, 1, *[0] * 8], axis=0)}
    rows = with_members(table, found.motifs, [Comparison("A", "B")], expression)
    assert rows[["factor", "expressed"]].iloc[0].tolist() == ["Fos", "Fos,Jun"]
