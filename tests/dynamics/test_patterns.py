import numpy as np
import pandas as pd
import pytest

from regunits.dynamics import patterns
from regunits.dynamics.permutation import Differences
from regunits.enhancers import catalogue
from regunits.genome import Genome
from regunits.options.dynamics import Patterns
from regunits.track import Track

GENOME = Genome.of({"chr1": 20_050, "chr2": 20_000})


def intervals(*rows):
    return pd.DataFrame(rows, columns=["chrom", "start", "end"])


def test_sites_are_the_union_of_peaks_and_the_weak_peaks_that_are_no_promoters():
    peaks = [
        intervals(("chr2", 0, 600), ("chr1", 1000, 2100)),
        intervals(("chr1", 1500, 2600), ("chr1", 19_400, 20_050), ("chr2", 5000, 10_000)),
    ]
    weak = intervals(("chr1", 2500, 3600), ("chr1", 6100, 7200), ("chr1", 10_100, 11_200))
    h3k4me3 = np.where(np.arange(20) == 5, 30, 1)
    assert catalogue.sites_to_test(peaks, weak, h3k4me3, GENOME).to_numpy().tolist() == [
        ["chr1", 1000, 3600, True],
        ["chr1", 6100, 7200, False],
        ["chr1", 19_400, 20_000, True],
        ["chr2", 0, 600, True],
        ["chr2", 5000, 7500, True],
        ["chr2", 7500, 10_000, True],
    ]


@pytest.mark.parametrize(
    ("fold_change", "q_value", "backed"),
    [(2, 0.01, True), (2, 0.03, False), (-2, 0.01, False), (0.9, 0.01, False)],
)
def test_counts_must_back_a_difference(fold_change, q_value, backed):
    differences = Differences(np.array([12, 13, 40]), np.full(3, 0.8), np.array([2e-3, 1e-3, 1e-5]))
    pair = patterns.Pair(0, 1, differences, np.array([fold_change]), np.array([q_value]))
    evidence = patterns.backed_differences([pair], 3, np.array([10]), np.array([21]), Patterns())
    assert evidence.to_numpy().tolist() == [[0, 1, 0, 12, 14, 1e-3, 0.01]] * backed


def test_untested_conditions_join_the_nearer_side_and_failed_ones_stay_unknown():
    evidence = pd.DataFrame({"enhancer": [7], "higher": [0], "lower": [1]})
    probability = np.array([[0.9, 0.0, 0.45, 0.45, np.nan]])
    acetylation = np.array([[100, 5, 80, 10, np.nan]])
    assert patterns.activity_patterns(evidence, probability, acetylation) == ["1010?"]


def test_regions_join_by_pattern_within_the_gap_or_by_overlap():
    rows = [
        (10, 15, "10", 0.01),
        (35, 40, "10", 0.001),  # 2,000 bp on
        (61, 66, "10", 0.01),  # 2,100 bp on
        (70, 75, "01", 0.01),
        (74, 80, "10", 0.002),  # overlaps, and is the more significant
        (195, 200, "10", 0.01),
        (200, 205, "10", 0.01),  # on the next sequence
    ]
    found = pd.DataFrame(rows, columns=["first", "stop", "pattern", "p_value"]).assign(q_value=0)
    regions = patterns.regions(found, patterns.join_neighbours(found, GENOME, 2000))
    assert list(regions[["first", "stop", "pattern"]].itertuples(index=False, name=None)) == [
        (10, 40, "10"),
        (61, 66, "10"),
        (70, 80, "10"),
        (195, 200, "10"),
        (200, 205, "10"),
    ]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [("010000", "b"), ("110100", "a+b+d"), ("111010", "all but d+f"), ("1111?0", "a+b+c+d")],
)
def test_cluster_names(pattern, name):
    assert patterns.cluster_name(pattern, list("abcdef")) == name


def test_weak_peaks_are_local_maxima_within_a_sequence():
    one, other = np.zeros((2, 400), np.uint16)
    one[[50, 58, 100, 199]], other[[58, 200]] = [10, 12, 4, 90], [30, 20]
    tracks = [Track(GENOME, values, "probability", 0.01) for values in (one, other)]
    assert catalogue.weak_peaks(tracks, GENOME, 0.05)[["chrom", "start"]].to_numpy().tolist() == [
        ["chr1", 5300],
        ["chr1", 19_400],
        ["chr2", 0],
    ]
