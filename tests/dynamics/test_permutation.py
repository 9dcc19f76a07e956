import numpy as np
import pytest
from scipy.stats import spearmanr

from regunits.design import Design
from regunits.dynamics.permutation import Contrast, compare_probabilities
from regunits.genome import Genome
from regunits.io.tables import read_table
from regunits.options.dynamics import PermutationTest
from regunits.track import Track

SCALE = 1e-4


def groups(sizes, **covariates):
    conditions = ["A"] * sizes[0] + ["B"] * sizes[1]
    return Design(list(map(str, range(len(conditions)))), conditions, covariates)


def compare(columns, sizes, genome=None, seed=1, **options):
    genome = genome or Genome.of({"chr1": 100 * len(columns[0])})
    values = np.rint(np.array(columns) / SCALE).astype(np.uint16)
    tracks = [Track(genome, column, "probability", SCALE) for column in values]
    return compare_probabilities(
        tracks.__getitem__, groups(sizes), PermutationTest(**options), seed
    )


def plateau(start, stop, height=0.9, bins=10_000):
    column = np.zeros(bins)
    column[start:stop] = height
    return column


def signed_t(first, second):
    """The paper's T of second over first, the slow way."""
    n, m = len(first), len(second)
    squares = n * first.var(axis=0) + m * second.var(axis=0)
    error = np.sqrt(squares / max(n + m - 2, 1) * (1 / n + 1 / m))
    return (second.mean(axis=0) - first.mean(axis=0) - 0.5) / np.maximum(error, 1e-6)


@pytest.mark.parametrize("sizes", [(1, 1), (2, 2), (1, 3), (3, 2), (4, 5)])
def test_p_values_are_those_of_shuffling_every_bin(sizes):
    rng = np.random.default_rng(3)
    columns = rng.beta(0.3, 1.2, (sum(sizes), 100_000)).round(2)
    found = compare(columns, sizes, permutation_p=1, significant_flank=0)
    gains = found.difference > 0
    shuffled = np.split(rng.permuted(columns, axis=1), [sizes[0]])
    null = np.sort(signed_t(*shuffled))
    t = signed_t(*np.split(columns[:, found.bins[gains]], [sizes[0]]))
    expected = len(null) - null.searchsorted(t + 1e-7 * (1 + t), "right") + 1
    assert gains.sum() > 100
    assert np.all(np.abs(found.p_value[gains] * len(null) - expected) < 5 * np.sqrt(expected) + 5)


def test_the_shuffle_follows_the_seed():
    columns = np.random.default_rng(4).beta(0.3, 1.2, (4, 20_000))
    once, again, other = (
        compare(columns, (2, 2), seed=seed, permutation_p=1, significant_flank=0).p_value
        for seed in (1, 1, 2)
    )
    assert np.array_equal(once, again)
    assert not np.array_equal(once, other)


@pytest.mark.parametrize(("a", "b"), [(1, 2), (1, 3), (2, 3)])
def test_t_ranks_bins_as_crups_first_version(data, a, b):
    folder = data / "crupr/parity"
    theirs = read_table(folder / "permutation_first_commit.bins.tsv.gz")
    both = theirs.merge(read_table(folder / "prob.tsv.gz"), on=["chrom", "start"])
    contrast = Contrast.of(
        (both[f"cond{c}_{r}"].to_numpy() for c in (a, b) for r in (1, 2)), groups((2, 2))
    )
    rows, t = np.hstack([side.t_statistic(0.5) for side in (contrast, contrast.reversed())])
    reference = both[f"T_{a}_{b}"].to_numpy()
    assert set(np.flatnonzero(reference > 1e-6)) <= set(rows.astype(int))
    assert spearmanr(t, reference[rows.astype(int)]).statistic > 0.99999
    assert len(rows) > 1000


def test_five_bins_in_a_row_are_needed():
    silent = np.zeros(10_000)
    assert compare([silent, plateau(50, 54)], (1, 1)).bins.tolist() == []
    assert compare([silent, plateau(50, 56)], (1, 1)).bins.tolist() == [52, 53]
    assert compare([plateau(50, 55), silent], (1, 1)).difference == pytest.approx([-0.9])


def test_the_minimum_difference_is_hard():
    low = plateau(50, 60, 0.2)
    assert len(compare([low, low, *[plateau(50, 60, 0.69)] * 2], (2, 2)).bins) == 0
    assert len(compare([low, low, *[plateau(50, 60, 0.7)] * 2], (2, 2)).bins) == 6


def test_flanks_need_half_the_difference():
    def around(height):
        return compare([np.zeros(10_000), plateau(50, 55, height) + plateau(52, 53, 0.5)], (1, 1))

    assert around(0.25).bins.tolist() == [52]
    assert around(0.24).bins.tolist() == []


def test_no_window_crosses_the_end_of_a_sequence():
    genome = Genome.of({"chr1": 5_300, "empty": 40, "chr2": 994_700})
    assert compare([np.zeros(10_000), plateau(49, 58)], (1, 1), genome).bins.tolist() == [55]


def test_an_enhancer_that_only_widens_does_not_differ():
    assert len(compare([plateau(55, 60, 0.6), plateau(48, 67)], (1, 1)).bins) > 0
    assert len(compare([plateau(55, 60), plateau(48, 67)], (1, 1)).bins) == 0


def test_a_lone_sample_is_not_held_to_its_top_percent():
    rng = np.random.default_rng(5)
    active = (np.arange(10_000) % 300 < 10) * rng.uniform(0.6, 1, 10_000)
    quiet = rng.uniform(0, 0.05, (2, 10_000))
    assert len(compare([*quiet, active], (2, 1)).bins) == 34 * 6
    assert len(compare([*quiet, active], (2, 1), permutation_p=0).bins) == 0


@pytest.mark.parametrize("height", [0, 1])
def test_constant_tracks_do_not_differ(height):
    assert len(compare([plateau(0, 10_000, height)] * 4, (2, 2)).bins) == 0


def test_a_contrast_is_the_least_squares_fit_with_its_covariates():
    design = groups((3, 4), batch=np.array(list("xxyxyyy")))
    values = np.random.default_rng(3).random((7, 50))
    matrix = np.column_stack([design.members, design.covariate_matrix()[:, 0]])
    fitted, squares, *_ = np.linalg.lstsq(matrix, values)
    contrast = Contrast.of(values, design)
    assert contrast.second - contrast.first == pytest.approx(fitted[1] - fitted[0])
    assert contrast.error == pytest.approx(np.sqrt(squares / 4 * (1 / 3 + 1 / 4)), rel=1e-4)
