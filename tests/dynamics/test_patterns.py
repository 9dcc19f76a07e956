import numpy as np
import pandas as pd
import pytest

from regunits.dynamics import patterns
from regunits.dynamics.permutation import Differences
from regunits.genome import Genome

GENOME = Genome.of({"chr1": 20_050, "chr2": 20_000})


@pytest.mark.parametrize(
    ("fold_change", "q_value", "backed"),
    [(2, 0.01, True), (2, 0.03, False), (-2, 0.01, False), (0.9, 0.01, False)],
)
def test_counts_must_back_a_difference(fold_change, q_value, backed):
    differences = Differences(np.array([12, 13, 40]), np.full(3, 0.8), np.array([2e-3, 1e-3, 1e-5]))
    pair = patterns.Pair(0, 1, differences, np.array([fold_change]), np.array([q_value]))
    evidence = patterns.backed_differences([pair], np.array([10]), np.array([21]), 0.025, 2)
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
