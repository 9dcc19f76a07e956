"""Joins of interval tables: data frames with `chrom`, `start` and `end`, 0-based and half-open.

Every sequence is laid on one axis, so a join is a few sorted searches however many scaffolds
there are. Results refer to rows by position, not by index label.
"""

from os import PathLike

import numpy as np
import pandas as pd

from regunits.genome import BIN_SIZE, Genome

_STRIDE = 1 << 40  # room on the axis for one sequence


def _on_one_axis(*tables: pd.DataFrame) -> list[tuple[np.ndarray, np.ndarray]]:
    codes, _ = pd.factorize(np.concatenate([t["chrom"].to_numpy(object) for t in tables]))
    origins = np.split(codes * _STRIDE, np.cumsum([len(t) for t in tables[:-1]], dtype=int))
    return [
        (origin + t["start"].to_numpy(np.int64), origin + t["end"].to_numpy(np.int64))
        for origin, t in zip(origins, tables, strict=True)
    ]


def expand_ranges(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (i, k) with first[i] <= k < stop[i]."""
    sizes = np.maximum(stop - first, 0)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (first - np.cumsum(sizes) + sizes)[owner]


def overlaps(a: pd.DataFrame, b: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Rows (i, j) of every pair of overlapping intervals, sorted by i and then j."""
    (a_start, a_end), (b_start, b_end) = _on_one_axis(a, b)
    a_order, b_order = np.argsort(a_start), np.argsort(b_start)
    a_sorted, b_sorted = a_start[a_order], b_start[b_order]
    # Two intervals overlap when one starts inside the other.
    i1, j1 = expand_ranges(b_sorted.searchsorted(a_start), b_sorted.searchsorted(a_end))
    j2, i2 = expand_ranges(a_sorted.searchsorted(b_start, "right"), a_sorted.searchsorted(b_end))
    i, j = np.concatenate([i1, a_order[i2]]), np.concatenate([b_order[j1], j2])
    order = np.lexsort((j, i))
    return i[order], j[order]


def covered(a: pd.DataFrame, b: pd.DataFrame) -> np.ndarray:
    """How many bases of each interval of `a` lie in any interval of `b`."""
    if b.empty:
        return np.zeros(len(a), np.int64)
    (a_start, a_end), (b_start, b_end) = _on_one_axis(a, merge(b))
    order = np.argsort(b_start)
    b_start, b_end = b_start[order], b_end[order]
    total = np.cumsum(b_end - b_start)

    def bases_before(position: np.ndarray) -> np.ndarray:
        last = b_start.searchsorted(position) - 1
        return np.where(last < 0, 0, total[last] - np.maximum(b_end[last] - position, 0))

    return bases_before(a_end) - bases_before(a_start)


def nearest(a: pd.DataFrame, b: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The nearest row of `b` for each of `a`, and the bases between them (0 if they overlap).

    Both are -1 where `b` has nothing on that sequence.
    """
    if b.empty:
        return np.full(len(a), -1), np.full(len(a), -1)
    (a_start, a_end), (b_start, b_end) = _on_one_axis(a, b)
    order = np.lexsort((b_end, b_start))
    b_start, b_end = b_start[order], b_end[order]
    reach = np.maximum.accumulate(b_end)
    right = b_start.searchsorted(a_end)
    left = reach.searchsorted(reach[right - 1])  # of those that start earlier, the last to end
    left_gap = np.where(right > 0, a_start - b_end[left], _STRIDE)
    right_gap = np.where(right < len(b), b_start[right % len(b)] - a_end, _STRIDE)
    row = order[np.where(left_gap <= right_gap, left, right % len(b))]
    gap = np.maximum(np.minimum(left_gap, right_gap), 0)
    found = gap < _STRIDE // 2
    return np.where(found, row, -1), np.where(found, gap, -1)


def cluster(table: pd.DataFrame, max_gap: int = 0) -> np.ndarray:
    """A label per row, shared by chains of intervals at most `max_gap` apart.

    Labels count from 0 along each sequence, sequences in order of first appearance.
    """
    [(start, end)] = _on_one_axis(table)
    order = np.argsort(start, kind="stable")
    breaks = start[order][1:] - np.maximum.accumulate(end[order])[:-1] > max_gap
    labels = np.zeros(len(table), np.int64)
    labels[order[1:]] = np.cumsum(breaks)
    return labels


def merge(table: pd.DataFrame, max_gap: int = 0) -> pd.DataFrame:
    """One row per `cluster`: `chrom start end count`."""
    groups = table.groupby(cluster(table, max_gap))
    spans = groups.agg(
        chrom=("chrom", "first"), start=("start", "min"), end=("end", "max"), count=("end", "size")
    )
    return spans.reset_index(drop=True)


def on_genome(
    table: pd.DataFrame, genome: Genome, source: str | PathLike[str] | None = None
) -> pd.DataFrame:
    """The rows on the genome's sequences, in its spelling. Index labels are kept."""
    rows = table["chrom"].value_counts(sort=False)
    chrom = table["chrom"].map(genome.spellings(rows[rows > 0].to_dict(), source))
    return table.assign(chrom=chrom)[chrom.notna()]


def in_genome_order(table: pd.DataFrame, genome: Genome) -> pd.DataFrame:
    sequence = table["chrom"].map(genome.index).to_numpy(np.int64)
    return table.iloc[np.lexsort((table["end"], table["start"], sequence))].reset_index(drop=True)


def bin_ranges(
    table: pd.DataFrame, genome: Genome, bin_size: int = BIN_SIZE
) -> tuple[np.ndarray, np.ndarray]:
    """The first bin that each interval touches and one past its last, within its sequence."""
    offsets = genome.offsets(bin_size)
    sequence = table["chrom"].map(genome.index).to_numpy(np.int64)
    low, high = offsets[sequence], offsets[sequence + 1]
    first = low + table["start"].to_numpy(np.int64) // bin_size
    stop = low - (-table["end"].to_numpy(np.int64) // bin_size)
    return np.clip(first, low, high), np.clip(stop, low, high)


def bin_mask(table: pd.DataFrame, genome: Genome, bin_size: int = BIN_SIZE) -> np.ndarray:
    """Whether any interval touches each bin."""
    mask = np.zeros(genome.offsets(bin_size)[-1], bool)
    for first, stop in zip(*bin_ranges(merge(table), genome, bin_size), strict=True):
        mask[first:stop] = True
    return mask
