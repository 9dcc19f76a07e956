"""Peaks and clusters of peaks from a probability per bin (5.8)."""

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.genome import BIN_SIZE, Genome

_NEARBY = np.arange(-3, 4)  # bins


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
    """Bins taken by falling probability, leftmost first, unless their windows would overlap.

    That rule alone puts a peak on each slope of a wide element. Unless the `recipe` is the paper's,
    a summit must also be the highest bin nearby.
    """
    candidates = np.flatnonzero(probability >= cutoff)
    if recipe != "paper":
        nearby = probability.take(candidates[:, None] + _NEARBY, mode="clip")
        candidates = candidates[probability[candidates] >= nearby.max(axis=1)]
    taken, window = bytearray(len(probability) + 4 * flank), b"\1" * (4 * flank + 1)
    summits = []
    for summit in candidates[np.argsort(-probability[candidates], kind="stable")].tolist():
        if not taken[summit + 2 * flank]:
            taken[summit : summit + len(window)] = window
            summits.append(summit)
    return np.sort(np.array(summits, np.int64))


def peak_table(
    summits: np.ndarray, probability: np.ndarray, genome: Genome, flank: int
) -> pd.DataFrame:
    """BED6 in genome order, then the summit's `probability`."""
    chrom, position = genome.locate(summits)
    start, end = position - flank * BIN_SIZE, position + (flank + 1) * BIN_SIZE
    peaks = pd.DataFrame({"chrom": chrom, "start": start, "end": end})
    return _as_bed(peaks, "peak", probability[summits])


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
