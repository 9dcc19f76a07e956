"""Peaks and clusters of peaks from a probability per bin (Ramisch 2019, §5.8)."""

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.genome import BIN_SIZE, Genome

_NEARBY = 3  # bins within which a summit is the highest; set on simulations


def off_limits(genome: Genome, blacklist: pd.DataFrame | None, flank: int) -> np.ndarray:
    """The bins within `flank` bins of a sequence's end or of a blacklisted region."""
    offsets = genome.offsets()
    mask = np.zeros(offsets[-1], bool)
    if blacklist is not None:
        margin = flank * BIN_SIZE
        wider = blacklist.assign(start=blacklist["start"] - margin, end=blacklist["end"] + margin)
        mask = intervals.bin_mask(wider, genome)
    ends = (offsets[:, None] + np.arange(-flank, flank)).ravel()
    mask[ends[(ends >= 0) & (ends < len(mask))]] = True
    return mask


def find_summits(probability: np.ndarray, cutoff: float, flank: int, recipe: str) -> np.ndarray:
    """The summits of a whole track. See `choose_summits`."""
    bins = np.flatnonzero(probability >= cutoff)
    return bins[choose_summits(bins, probability[bins], flank, recipe)]


def choose_summits(bins: np.ndarray, heights: np.ndarray, flank: int, recipe: str) -> np.ndarray:
    """Which of the sorted `bins` are taken: by falling height, leftmost first, without overlap.

    That rule alone puts a peak on each slope of a wide element. Unless the `recipe` is the paper's,
    a summit must also be the highest bin nearby.
    """
    rows = np.flatnonzero(is_highest(bins, heights, 0 if recipe == "paper" else _NEARBY))
    # Gaps that no window spans are closed up, so that `taken` need not cover the genome.
    places = np.cumsum(np.minimum(np.diff(bins[rows], prepend=0), 2 * flank + 1))
    window = b"\1" * (4 * flank + 1)
    taken, chosen = bytearray(places.max(initial=0) + len(window)), []
    order = np.argsort(-heights[rows], kind="stable")
    for row, place in zip(rows[order].tolist(), places[order].tolist(), strict=True):
        if not taken[place + 2 * flank]:
            taken[place : place + len(window)] = window
            chosen.append(row)
    return np.sort(np.array(chosen, np.int64))


def is_highest(bins: np.ndarray, heights: np.ndarray, reach: int, ties: bool = True) -> np.ndarray:
    """Whether each of the sorted `bins` has none higher within `reach`.

    Without `ties`, only the leftmost of equal neighbours counts.
    """
    highest = np.ones(len(bins), bool)
    for k in range(1, reach + 1):
        apart, left, right = bins[k:] - bins[:-k] > reach, heights[:-k], heights[k:]
        highest[:-k] &= apart | (left >= right)
        highest[k:] &= apart | (right >= left if ties else right > left)
    return highest


def peak_table(
    summits: np.ndarray, probability: np.ndarray, genome: Genome, flank: int
) -> pd.DataFrame:
    """BED6 in genome order, then each summit's `probability`."""
    return _as_bed(around(summits, genome, flank), "peak", probability)


def around(summits: np.ndarray, genome: Genome, flank: int) -> pd.DataFrame:
    """`chrom start end` of the bins within `flank` of each summit."""
    chrom, position = genome.locate(summits)
    start, end = position - flank * BIN_SIZE, position + (flank + 1) * BIN_SIZE
    return pd.DataFrame({"chrom": chrom, "start": start, "end": end})


def cluster_table(peaks: pd.DataFrame, distance: int) -> pd.DataFrame:
    """Chains of `peaks` less than `distance` apart: BED6, best `probability`, number of `peaks`."""
    chains = intervals.merge(peaks, distance - 1)
    best = peaks["probability"].groupby(intervals.cluster(peaks, distance - 1)).max().to_numpy()
    several = chains["count"].to_numpy() > 1
    clusters = _as_bed(chains.loc[several, ["chrom", "start", "end"]], "cluster", best[several])
    return clusters.assign(peaks=chains["count"][several])


def _as_bed(regions: pd.DataFrame, kind: str, probability: np.ndarray) -> pd.DataFrame:
    return regions.assign(
        name=[f"{kind}_{i + 1}" for i in range(len(regions))],
        score=np.rint(1000 * probability).astype(int),
        strand=".",
        probability=probability,
    )
