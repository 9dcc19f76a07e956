import subprocess

import numpy as np
import pytest
from scipy.stats import spearmanr

from nextflow_runs import tool
from regunits.dynamics.count_test import CountComparison, count_test, per_region

EDGER = """
counts <- read.table("counts.txt")
y <- edgeR::DGEList(counts, lib.size = scan("sizes.txt"))
design <- cbind(1, c(0, 0, 1, 1))
fit <- edgeR::glmQLFit(edgeR::estimateDisp(y, design), design)
table <- edgeR::topTags(edgeR::glmQLFTest(fit), n = Inf, sort.by = "none")$table
write.table(table[c("logFC", "PValue", "FDR")], "edger.txt", row.names = FALSE, col.names = FALSE)
"""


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
    np.savetxt(tmp_path / "counts.txt", counts, "%d")
    np.savetxt(tmp_path / "sizes.txt", sizes * 1e6)
    (tmp_path / "test.R").write_text(EDGER)
    subprocess.run([tool("Rscript"), "test.R"], cwd=tmp_path, check=True, capture_output=True)
    theirs = CountComparison(*np.loadtxt(tmp_path / "edger.txt").T)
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
