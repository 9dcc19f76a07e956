import numpy as np
import pandas as pd
import pytest

from regunits import intervals
from regunits.genome import Genome


def random_table(rng):
    n = rng.integers(0, 25)
    start = rng.integers(0, 300, n)
    chrom = rng.choice(["a", "b", "c"], n)
    return pd.DataFrame({"chrom": chrom, "start": start, "end": start + rng.integers(1, 60, n)})


def bases(table):
    return [{(c, p) for p in range(s, e)} for c, s, e in table[["chrom", "start", "end"]].values]


@pytest.mark.parametrize("seed", range(25))
def test_joins_agree_with_sets_of_bases(seed):
    rng = np.random.default_rng(seed)
    a, b = random_table(rng), random_table(rng)
    pairs = [(i, j) for i, x in enumerate(bases(a)) for j, y in enumerate(bases(b)) if x & y]
    assert list(zip(*intervals.overlaps(a, b), strict=True)) == pairs
    union = set().union(*bases(b))
    assert list(intervals.covered(a, b)) == [len(x & union) for x in bases(a)]
    merged = bases(intervals.merge(b))
    assert set().union(*merged) == union
    assert sum(map(len, merged)) == len(union)

    for (chrom, start, end), row, gap in zip(a.values, *intervals.nearest(a, b), strict=True):
        gaps = np.maximum(np.maximum(b["start"] - end, start - b["end"]), 0)[b["chrom"] == chrom]
        assert (gap, gaps.get(row, -1)) == ((gaps.min(),) * 2 if len(gaps) else (-1, -1))


def test_cluster_joins_up_to_the_gap():
    table = pd.DataFrame({"chrom": "a", "start": [41, 0, 20], "end": [50, 10, 30]})
    assert list(intervals.cluster(table, max_gap=10)) == [1, 0, 0]


def test_bins_stay_within_their_sequence():
    table = pd.DataFrame({"chrom": ["a", "b"], "start": [150, -50], "end": [999, 1]})
    mask = intervals.bin_mask(table, Genome.of({"a": 350, "b": 200}))
    assert list(mask) == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("others", "row"),
    [
        ([(25, 30), (0, 5)], 1),  # as far on either side: the earlier
        ([(12, 14), (15, 40), (0, 30)], 1),  # overlapping: the last to end
        ([(20, 30), (19, 20)], 1),  # overlapping before touching
        ([(25, 40), (25, 30), (25, 30)], 1),
    ],
)
def test_ties_for_the_nearest(others, row):
    table = pd.DataFrame([(10, 20), *others], columns=["start", "end"]).assign(chrom="c")
    assert intervals.nearest(table[:1], table[1:])[0].tolist() == [row]


def test_positions_beyond_32_bits():
    start = np.array([0, 5, 2**32, 2**32 + 5, 2**33])
    table = pd.DataFrame({"chrom": "c", "start": start, "end": start + 9})
    assert intervals.cluster(table).tolist() == [0, 0, 1, 1, 2]
    assert intervals.nearest(table[4:], table[:4])[1].tolist() == [2**32 - 14]
