import numpy as np
import pytest
from scipy.stats import spearmanr

from benchmarks.edger import edger
from nextflow_runs import tool
from regunits.count_model import CountModel
from regunits.design import Comparison, Design
from regunits.dynamics.count_test import CountComparison, compare, count_test, per_region

B_VS_A = Comparison("A", "B")


def simulate(replicates, cv=0.2, mean=80, changed=0.0, features=10_000, seed=11):
    """Counts whose dispersion varies between features; the first `changed` rise fourfold."""
    rng = np.random.default_rng(seed)
    in_second = np.arange(sum(replicates)) >= replicates[0]
    sizes = rng.uniform(0.3, 1.7, len(in_second))
    differs = np.arange(features) < changed * features
    means = (
        mean * rng.lognormal(0, 0.8, (features, 1)) * sizes * 4.0 ** np.outer(differs, in_second)
    )
    shape = 1 / (cv * rng.lognormal(0, 0.25, (features, 1))) ** 2
    return rng.poisson(rng.gamma(shape, means / shape)), sizes, in_second, differs


@pytest.mark.parametrize("replicates", [(2, 2), (2, 1), (3, 5)])
@pytest.mark.parametrize(("cv", "mean"), [(0.01, 80), (0.2, 80), (0.5, 80), (0.3, 3)])
def test_null_p_values_hold_their_level(replicates, cv, mean):
    result = count_test(*simulate(replicates, cv, mean)[:3])
    assert 0.02 < np.mean(result.p_value < 0.05) < 0.07
    assert np.sum(result.q_value < 0.05) <= 1


def test_without_replicates_it_is_conservative_but_sees_large_changes():
    assert np.mean(count_test(*simulate((1, 1))[:3]).p_value < 0.05) < 0.025
    result = count_test(np.array([[30, 400], [100, 150]]), np.ones(2), np.array([False, True]))
    assert result.q_value[0] < 0.001 < 0.3 < result.q_value[1]


def test_it_agrees_with_edger(tmp_path):
    counts, sizes, in_second, differs = simulate((2, 2), changed=0.2, features=4000)
    tool("Rscript")
    theirs, _ = edger(tmp_path, counts, sizes, Design(list("abcd"), list("AABB")), B_VS_A)
    ours = count_test(counts, sizes, in_second)
    called, they_called = ours.q_value <= 0.05, theirs.q_value <= 0.05
    assert np.corrcoef(ours.log2_fold_change, theirs.log2_fold_change)[0, 1] > 0.999
    assert spearmanr(ours.p_value, theirs.p_value).statistic > 0.99
    assert np.sum(called & they_called) / np.sum(called | they_called) > 0.95
    assert np.mean(~differs[called]) < 0.06
    assert np.mean(called[differs]) > 0.9


def test_swapping_the_groups_flips_only_the_sign():
    counts, sizes, in_second, _ = simulate((2, 3), changed=0.2, features=500)
    forth, back = count_test(counts, sizes, in_second), count_test(counts, sizes, ~in_second)
    assert forth.log2_fold_change == pytest.approx(-back.log2_fold_change)
    assert forth.p_value == pytest.approx(back.p_value)


@pytest.mark.parametrize("features", [0, 1, 100])
@pytest.mark.parametrize("value", [0, 7])
def test_identical_counts_are_never_significant(features, value):
    result = count_test(np.full((features, 4), value), np.ones(4), np.arange(4) > 1)
    assert result.q_value == pytest.approx(np.ones(features))
    assert not result.log2_fold_change.any()


def test_regions_get_simes_p_value_and_the_best_fold_change():
    p_value = np.array([0.5, 0.9, 0.01, 0.03, 0.031])
    result, _ = per_region(
        CountComparison(np.arange(5.0), p_value, p_value), np.array([0, 1, 1, 2, 2])
    )
    assert result.p_value == pytest.approx([0.5, 0.02, 0.031])
    assert result.log2_fold_change.tolist() == [0, 2, 3]


def confounding(design, effects, features=3000, seed=12):
    """Counts without a change between conditions. `effects` scales each covariate column's."""
    rng = np.random.default_rng(seed)
    matrix = design.covariate_matrix()
    logs = rng.normal(0, effects, (features, matrix.shape[1])) @ matrix.T
    means = rng.lognormal(3.5, 1, (features, 1)) * np.exp(logs)
    return rng.poisson(rng.gamma(25, means / 25))


@pytest.mark.parametrize(
    "covariates",
    [
        {"batch": np.array(list("xxxxyxyyyy"))},
        {"donor": np.array(list("abcdeabcde")), "batch": np.array(list("xxxyyxyyyy"))},
        {"age": np.array([20.0, 25, 31, 44, 50, 41, 48, 55, 60, 72])},
    ],
)
def test_uneven_covariates_keep_the_level_and_agree_with_edger(tmp_path, covariates):
    design = Design(list("0123456789"), list("AAAAABBBBB"), covariates)
    counts, sizes = confounding(design, 0.7, 1500), np.ones(10)
    [ours] = compare(CountModel.plain(counts, sizes), design, [B_VS_A], 0.3)
    assert 0.03 < np.mean(ours.p_value < 0.05) < 0.07
    tool("Rscript")
    theirs, _ = edger(tmp_path, counts, sizes, design, B_VS_A)
    assert spearmanr(ours.p_value, theirs.p_value).statistic > 0.99


def test_sites_that_are_off_do_not_differ_by_their_background():
    """The third condition has them on, and the second has four times the first one's noise."""
    rng, design = np.random.default_rng(13), Design(list("012345"), list("AABBCC"))
    background, efficiency = np.array([1, 1, 4, 4, 1, 1.0]), np.array([1, 1, 0.3, 0.3, 1, 1])
    activity = rng.gamma(16, 1 / 16, (2000, 6)) * [0, 0, 0, 0, 200, 200]
    counts = rng.poisson(10 * background + efficiency * activity)
    model = CountModel(counts, np.ones(counts.shape), np.full(2000, 10), background, efficiency)
    off, on = compare(model, design, [B_VS_A, Comparison("B", "C")], 0.3)
    assert np.mean(off.p_value < 0.05) < 0.05
    assert np.mean(on.q_value < 0.05) > 0.9


def test_a_range_of_no_change_keeps_only_what_lies_beyond_it():
    folds = np.tile([1, 3, 20, 1 / 3], 200)
    counts = np.random.default_rng(14).poisson(300 * folds[:, None] ** [0, 0, 0, 1, 1, 1])
    model, design = CountModel.plain(counts, np.ones(6)), Design(list("012345"), list("AAABBB"))
    [result] = compare(model, design, [B_VS_A], 0.3, np.log([[1, 5]]))
    called = (result.q_value <= 0.001).reshape(-1, 4).mean(axis=0)
    assert called == pytest.approx([0, 0, 1, 1], abs=0.02)
