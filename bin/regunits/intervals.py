"""Joins of interval tables: data frames with `chrom`, `start` and `end`, 0-based and half-open.

pyranges does the joins, nearest and clustering. It works sequence by sequence, so all sequences
are laid on one axis, and thousands of scaffolds cost no more than one chromosome.
Results refer to rows by position, not by index label.
"""

import warnings
from contextlib import AbstractContextManager
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from regunits.genome import BIN_SIZE, Genome

_STRIDE = 1 << 40  # room on the axis for one sequence


def origins(*tables: pd.DataFrame) -> list[np.ndarray]:
    """For each row of each table, where its sequence begins on an axis that the tables share."""
    codes, _ = pd.factorize(np.concatenate([t["chrom"].to_numpy() for t in tables]))
    # Not from 0, since a widened interval may start below it and pyranges would miss it.
    return np.split((codes + 1) * _STRIDE, np.cumsum([len(t) for t in tables[:-1]], dtype=int))


def _on_one_axis(*tables: pd.DataFrame) -> list[tuple[np.ndarray, np.ndarray]]:
    return [
        (origin + t["start"].to_numpy(np.int64), origin + t["end"].to_numpy(np.int64))
        for origin, t in zip(origins(*tables), tables, strict=True)
    ]


def _ranges(start: np.ndarray, end: np.ndarray) -> Any:
    from pyranges import PyRanges

    axis = pd.Categorical.from_codes(np.zeros(len(start), np.int8), pd.Index(["axis"]))
    rows = {"Chromosome": axis, "Start": start, "End": end, "row": np.arange(len(start))}
    return PyRanges({"axis": pd.DataFrame(rows)})


def _without_deprecations() -> AbstractContextManager[None]:
    """pyranges passes pandas 3 some keywords that pandas 4 will drop."""
    return warnings.catch_warnings(action="ignore", category=DeprecationWarning)


def _join(a: Any, b: Any) -> tuple[np.ndarray, np.ndarray]:
    with _without_deprecations():
        pairs = a.join(b, apply_strand_suffix=False)
    if not len(pairs):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    return pairs.row.to_numpy(), pairs.row_b.to_numpy()


def expand_ranges(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (i, k) with first[i] <= k < stop[i]."""
    sizes = np.maximum(stop - first, 0)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (first - np.cumsum(sizes) + sizes)[owner]


def overlaps(a: pd.DataFrame, b: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Rows (i, j) of every pair of overlapping intervals, sorted by i and then j."""
    (a_start, a_end), (b_start, b_end) = _on_one_axis(a, b)
    # An empty interval of `a` lies between two bases; one of `b` stands for the base at its start.
    i, j = _join(
        _ranges(a_start, np.maximum(a_end, a_start)),
        _ranges(b_start, np.maximum(b_end, b_start + 1)),
    )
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

    Both are -1 where `b` has nothing on that sequence. Of equally near rows, one that starts
    before the end of `a` wins, and of those the last to end; then the first in genome order.
    """
    rows, gaps = np.full(len(a), -1), np.full(len(a), -1)
    if a.empty or b.empty:
        return rows, gaps
    (a_start, a_end), (b_start, b_end) = _on_one_axis(a, b)
    # With both ends included, pyranges' distance is the number of bases between.
    others = _ranges(b_start, b_end + 1)
    with _without_deprecations():
        closest = _ranges(a_start, a_end + 1).nearest(others, apply_strand_suffix=False)
    gaps[closest.row.to_numpy()] = closest.Distance.to_numpy()
    gaps[gaps >= _STRIDE // 2] = -1
    # pyranges names any one of equally near rows, so all are listed and one is chosen by the rule.
    reach = gaps.clip(min=0)
    i, j = _join(_ranges(a_start - reach, a_end + 1 + reach), others)
    end_if_before = np.where(b_start[j] < a_end[i], b_end[j], -_STRIDE)
    order = np.lexsort((j, b_end[j], b_start[j], -end_if_before, i))
    found, first = np.unique(i[order], return_index=True)
    rows[found] = j[order][first]
    return rows, gaps


def cluster(table: pd.DataFrame, max_gap: int = 0) -> np.ndarray:
    """A label per row, shared by chains of intervals at most `max_gap` apart.

    Labels count from 0 along each sequence, sequences in order of first appearance.
    """
    labels = np.zeros(len(table), np.int64)
    if len(table):
        [(start, end)] = _on_one_axis(table)
        # pyranges clusters in 32 bits. Only the order of the ends matters, so it gets their ranks.
        _, ranks = np.unique(np.concatenate([start, end + max_gap]), return_inverse=True)
        chains = _ranges(*np.split(ranks, 2)).cluster()
        labels[chains.row.to_numpy()] = chains.Cluster.to_numpy() - 1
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
