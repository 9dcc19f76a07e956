import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.optimize import nnls
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import NMF
from sklearn.metrics import silhouette_score

from regunits.design import Design
from regunits.options.enrichment import GeneSets
from regunits.options.serna import CellStates, Classification
from regunits.serna.classification import compare_kinds
from regunits.serna.clustering import cluster_samples
from regunits.serna.functions import enriched_sets
from regunits.serna.nmf import factorise, regress, silhouette
from regunits.serna.specific_loci import beyond_noise, leading_loci
from regunits.serna.states import States, find_states, mixtures
from serna_cases import planted_levels

QUICK = CellStates(nmf_starts=20)


def design(conditions, **covariates):
    return Design([f"s{i}" for i in range(len(conditions))], list(map(str, conditions)), covariates)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("states", "replicates"), [(2, 3), (5, 20)])
def test_the_fit_is_as_good_as_scikit_learns(states, replicates):
    levels, _ = planted_levels(states, replicates)
    ours = factorise(levels, states, 200, seed=1)
    theirs = NMF(states, init="random", random_state=0).fit(levels).reconstruction_err_
    assert min(ours.profiles.min(), ours.weights.min()) >= 0
    assert np.linalg.norm(levels - ours.profiles.T @ ours.weights) <= 1.002 * theirs


def test_threads_do_not_change_the_result():
    levels, _ = planted_levels(4, 5, loci=3000)
    one, two = (factorise(levels, 4, 40, seed=1, threads=n) for n in (1, 2))
    assert np.array_equal(one.weights, two.weights)


def test_silhouette_and_regression_agree_with_the_libraries():
    rng = np.random.default_rng(0)
    points, labels = rng.random((40, 3)), np.r_[rng.integers(0, 3, 39), 7]
    assert silhouette(points, labels) == pytest.approx(silhouette_score(points, labels), abs=1e-3)
    target = rng.normal(0.3, 1, (40, 1))
    assert regress(target, points.T)[:, 0] == pytest.approx(nnls(points, target[:, 0])[0], abs=1e-6)


@pytest.mark.parametrize("states", [2, 3, 4, 5, 6])
@pytest.mark.parametrize("case", [{}, {"loci": 60}, {"depth_range": 70}, {"fold": 3}])
def test_planted_states_are_found_unaided_and_in_order(states, case):
    levels, groups = planted_levels(states, 3, seed=states, **case)
    found = find_states(levels, design(groups), QUICK, seed=1)
    assert found.shares.shape[1] == states
    assert list(found.shares.argmax(axis=1)) == list(groups)


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_a_time_point_between_two_states_is_a_mixture_not_a_state(scale):
    levels, groups = planted_levels(3, mixture=scale)
    shares = find_states(levels, design(groups), QUICK, seed=1).shares
    assert mixtures(shares) == [""] * 6 + ["2+3"] * 2
    assert shares[-2:, 1:] == pytest.approx(np.full((2, 2), 0.5), abs=0.12)


def test_states_are_numbered_by_the_first_condition_that_they_lead():
    levels, groups = planted_levels(3, 3)
    order = [0, 3, 4, 6, 7, 8, 1, 2, 5]  # the first sample is not of its condition's state
    shares = find_states(levels[:, order], design(np.arange(9) // 3), QUICK, 1).shares
    assert list(shares.argmax(axis=1)) == list(np.array([2, 0, 1])[groups[order]])


@pytest.mark.parametrize(("states", "donors"), [(2, 2), (2, 4), (3, 3), (1, 4)])
def test_with_donors_the_states_are_the_conditions(states, donors):
    conditions = max(states, 2)
    levels, groups = planted_levels(states, donors * conditions // states, fold=3)
    donor = np.tile(np.arange(donors), conditions)
    levels = levels + np.random.default_rng(1).normal(0, 1.5, (len(levels), donors))[:, donor]
    paired = design(np.arange(len(donor)) // donors, donor=donor.astype(str))
    levels = paired.adjusted(levels)
    found = find_states(levels - levels.min(), paired, QUICK, seed=1)
    assert list(found.shares.argmax(axis=1)) == list(groups)


def test_replicates_of_one_state_are_one_state():
    levels, _ = planted_levels(1, 8)
    found = find_states(levels, design(np.arange(8) // 4), QUICK, seed=1)
    assert found.shares.tolist() == [[1]] * 8
    assert leading_loci(levels, found, 1.5).empty


def weak_patterns(samples, seed):
    """Levels of people who differ at a few loci each, and in a little that some of them share."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(0, rng.lognormal(-1.2, 0.5, (70, 1)), (70, samples))
    return 5 + noise + rng.normal(0, 0.15, (70, 2)) @ rng.normal(size=(2, samples))


@pytest.mark.parametrize("samples", [6, 10])
def test_weak_patterns_among_replicates_are_no_states(samples):
    halves = design(np.arange(samples) * 2 // samples)
    found = [find_states(weak_patterns(samples, seed), halves, QUICK, 1) for seed in range(20)]
    assert sum(states.scan["supported"].sum() > 1 for states in found) >= 5
    assert sum(states.shares.shape[1] > 1 for states in found) <= 2


def test_clear_subgroups_of_one_condition_are_states():
    levels, groups = planted_levels(3, 4)
    state = find_states(levels, design(["tumour"] * 12), QUICK, 1).shares.argmax(axis=1)
    assert list(pd.factorize(state)[0]) == list(groups)


def test_one_odd_replicate_is_no_state():
    levels, _ = planted_levels(3, 2)
    found = find_states(levels[:, [0, 2, 4, 5]], design([0, 0, 1, 1]), QUICK, 1)
    assert np.bincount(found.shares.argmax(axis=1)).min() > 1


def test_the_subgroups_of_medulloblastoma_are_found_without_their_labels(data):
    folder = data / "replicates/medulloblastoma"
    levels = pd.read_csv(folder / "enhancers.H3K27ac.hg19.tsv.gz", sep="\t").iloc[:, 3:].to_numpy()
    known = pd.read_csv(folder / "samples.tsv", sep="\t").iloc[:, 1]
    found = find_states(levels - levels.min(), design(["tumour"] * 25), QUICK, 1)
    agreement = pd.crosstab(found.shares.argmax(axis=1), known)
    assert set(agreement.idxmax(axis=1)) == set(known)
    assert agreement.max(axis=1).sum() >= 23


@pytest.mark.parametrize(("asked", "given"), [(1, 1), (2, 2), (4, 4), (6, 6), (50, 6)])
def test_asked_states_are_given_or_capped_with_the_reason(asked, given):
    levels, groups = planted_levels(3)
    found = find_states(levels, design(groups), CellStates(serna_states=asked), seed=1)
    assert found.shares.shape[1] == given
    assert ("hold no more" in found.scan["reason"][given - 1]) == (asked > given)


def test_top_loci_lead_every_other_state():
    levels = np.array([[5, 1, 1], [5, 5, 1], [1, 1, 4], [9, 1, 2], [1, 1.2, 1]])
    top = leading_loci(levels, States(np.eye(3), np.eye(3), None), 1.5)
    assert list(top["state"].items()) == [(3, 1), (0, 1), (2, 3)]


def test_noise_makes_few_loci_specific():
    rng, members = np.random.default_rng(0), np.eye(2).repeat(2, axis=0)
    levels = rng.normal(5, 0.7, (2000, 4))
    levels[:100, :2] += 4
    states = States(members, members / 2, None)
    leading = leading_loci(levels, states, 1.5)
    specific = leading.index[beyond_noise(leading, levels, states, design([0, 0, 1, 1]))]
    assert np.sum(leading.index >= 100) > 600
    assert np.sum(specific >= 100) < 12
    assert np.sum(specific < 100) > 95


def test_genes_with_many_loci_do_not_pass_for_enrichment():
    genes = [f"G{i}" for i in range(1000)]
    loci = pd.DataFrame({"gene_name": genes[:30] * 19 + genes}).rename(index="L{}".format)
    loci = loci.rename_axis("id").reset_index()
    loci["gene_id"] = loci["gene_name"]
    annotated = pd.DataFrame({"gene_id": genes, "gene_name": genes, "chrom": genes, "tss": 0})
    planted = loci[loci["gene_name"].isin(genes[500:520])]
    top = pd.concat([loci.sample(100, random_state=0).assign(state=1), planted.assign(state=2)])
    sets = pd.DataFrame(
        {"id": ["deserts", "true"], "name": "", "genes": [genes[:30], genes[500:530]]}
    )
    q_values = enriched_sets(top, loci, annotated, sets, GeneSets()).set_index(["group", "id"])[
        "q_value"
    ]
    assert q_values["state_1", "deserts"] > 0.1
    assert q_values["state_2", "true"] < 1e-10
    assert enriched_sets(top[:0], loci[:0], annotated, sets, GeneSets()).empty


def test_the_tree_is_scipys_single_linkage():
    levels, _ = planted_levels(4, 5)
    order, correlation, tree = cluster_samples(levels)
    assert correlation == pytest.approx(np.corrcoef(levels.T[order]), abs=1e-5)
    expected = hierarchy.cophenet(hierarchy.linkage(pdist(correlation), "single"))
    ours = tree.to_numpy(float)
    assert squareform(hierarchy.cophenet(ours)) == pytest.approx(squareform(expected), abs=1e-6)
    assert list(hierarchy.leaves_list(ours)) == list(range(20))


def test_the_svm_finds_the_kind_that_carries_the_signal():
    levels, groups = planted_levels(3, 8, loci=15)
    noise = np.random.default_rng(0).random((15, 24))
    arguments = np.r_[levels, noise], np.arange(30) < 15, groups, Classification(svm_draws=15), 1
    table = compare_kinds(*arguments)
    assert table.equals(compare_kinds(*arguments, threads=2))
    ten = table[table["loci"] == 10].set_index("kind")
    assert ten["mean"]["super"] > 0.9 > 0.55 > ten["mean"]["typical"]
    assert ten["u"].tolist() == [225, 0]
    assert ten["p_value"].max() < 1e-4
