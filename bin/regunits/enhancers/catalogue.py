"""Every enhancer of any sample."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.dynamics.parts import cut
from regunits.enhancers.levels import WINDOW
from regunits.genome import BIN_SIZE, Genome
from regunits.track import Track

_MAX_BINS = 40  # a longer chain of peaks is several enhancers
_PEAK_REACH = 5  # bins from a summit to the edge of its peak
_MAX_H3K4ME3 = 2  # at a weak site, in times that of the median enhancer


def weak_peaks(probabilities: Iterable[Track], genome: Genome, least: float) -> pd.DataFrame:
    """Windows on the local maxima, from `least` up, of the highest probability in any sample."""
    offsets = genome.offsets()
    highest, scale = np.zeros(offsets[-1], np.uint16), 1.0
    for track in probabilities:
        np.maximum(highest, track.values, out=highest)
        scale = track.scale
    summits = np.flatnonzero(highest >= max(round(least / scale), 1))
    for distance in range(1, 2 * _PEAK_REACH + 1):
        sequence, height = offsets.searchsorted(summits, "right"), highest[summits]
        left, right = summits - distance, summits + distance
        summits = summits[
            ((left < offsets[sequence - 1]) | (height > highest.take(left, mode="clip")))
            & ((right >= offsets[sequence]) | (height >= highest.take(right, mode="clip")))
        ]
    chrom, start = genome.locate(summits)
    flank = _PEAK_REACH * BIN_SIZE
    return pd.DataFrame(
        {"chrom": chrom, "start": np.maximum(start - flank, 0), "end": start + BIN_SIZE + flank}
    )


def sites_to_test(
    peaks: Iterable[pd.DataFrame], weak: pd.DataFrame, h3k4me3: np.ndarray, genome: Genome
) -> pd.DataFrame:
    """`chrom start end called`: the union of all peaks, weak or called, and which hold the latter.

    `h3k4me3` is per window. It tells which probabilities are weak because the site is a promoter.
    """
    called = weak[:0]
    for table in peaks:
        called = intervals.merge(pd.concat([called, table]))
    if called.empty:
        return weak[:0].assign(called=False)

    def methylation(table: pd.DataFrame) -> np.ndarray:
        first, stop = intervals.bin_ranges(table, genome)
        return np.maximum(h3k4me3[first // WINDOW], h3k4me3[(stop - 1) // WINDOW])

    distal = methylation(weak) <= _MAX_H3K4ME3 * np.median(methylation(called))
    chains = intervals.merge(pd.concat([called, weak[distal]])).drop(columns="count")
    sites = cut(intervals.in_genome_order(chains, genome), genome, _MAX_BINS).reset_index(drop=True)
    return sites.assign(called=intervals.covered(sites, called) > 0)
