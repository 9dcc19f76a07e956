"""The sites to test: every enhancer of any sample, and weaker sites that may differ too."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.binned import chunks
from regunits.dynamics.parts import cut
from regunits.enhancers.centring import best_centres
from regunits.enhancers.levels import WINDOW
from regunits.enhancers.peaks import around, is_highest, off_limits
from regunits.enhancers.promoters import Promoters
from regunits.enhancers.signal import Signal
from regunits.enhancers.windows import running_sum
from regunits.genome import BIN_SIZE, Genome
from regunits.marks import ACCESSIBILITY
from regunits.track import Track

_PEAK_REACH = 5  # bins from a summit to the edge of its peak, as in the paper
# The rest are chosen by judgement, unless they say otherwise.
_MAX_BINS = 40  # a longer chain of peaks is several enhancers
# The pooled samples lie so many standard deviations above a background that is uneven by so much.
# On simulations this adds few empty sites.
_ENRICHED_Z, _UNEVEN = 2.5, 1.25
_MARGIN = 3  # bins at a site's ends that are not its summit
# H3K4me3 marks a promoter above so many times that of the median enhancer, and this share of
# what the top 1% of windows reach.
_PROMOTER_FOLD, _PROMOTER_SHARE = 2, 0.1


def likely_summits(probabilities: Iterable[Track], genome: Genome, least: float) -> np.ndarray:
    """The local maxima, from `least` up, of the highest probability in any sample."""
    highest, scale = np.zeros(genome.offsets()[-1], np.uint16), 1.0
    for track in probabilities:
        np.maximum(highest, track.values, out=highest)
        scale = track.scale
    bins = np.flatnonzero(highest >= max(round(least / scale), 1))
    apart = bins + 2 * _PEAK_REACH * genome.offsets().searchsorted(bins, "right")
    return bins[is_highest(apart, highest[bins], 2 * _PEAK_REACH, ties=False)]


def with_enriched(
    likely: np.ndarray, pooled: Signal, genome: Genome, blacklist: pd.DataFrame | None = None
) -> np.ndarray:
    """The summits of the samples' pooled main mark, and the `likely` ones that lie beside none.

    Probabilities are relative to strong peaks, so deep libraries show sites that they leave out.
    """
    mark, barred = pooled.main_mark, off_limits(genome, blacklist, _PEAK_REACH)
    library, radius = pooled.marks[mark], 250 if mark in ACCESSIBILITY else 500
    reach, found = radius // BIN_SIZE, [likely[:0]]
    least = _UNEVEN * library.levels.background * (2 * reach + 1)
    margin = reach + _PEAK_REACH  # so that a chunk's bins see their rivals in the next
    for part in chunks(len(barred) - margin, margin):
        sums = running_sum(library.values[part.start - margin : part.stop + margin], reach)
        at = np.flatnonzero(sums > least)
        bins = at[is_highest(at, sums[at], _PEAK_REACH, ties=False)] + part.start - _PEAK_REACH
        bins = bins[(bins >= part.start) & (bins < part.stop) & ~barred[bins]]
        rings = pooled.rings(bins, (mark,))[mark]
        found.append(bins[rings.poisson_z(radius, _UNEVEN * rings.raised) > _ENRICHED_Z])
    enriched = np.concatenate(found)
    beside = enriched.searchsorted(likely + 2 * _PEAK_REACH, "right")
    alone = beside == enriched.searchsorted(likely - 2 * _PEAK_REACH)
    return np.sort(np.append(enriched, likely[alone]))


def sites_to_test(
    peaks: Iterable[pd.DataFrame],
    weak: np.ndarray,
    genome: Genome,
    h3k4me3: np.ndarray | None = None,
    promoters: Promoters | None = None,
) -> pd.DataFrame:
    """`chrom start end called`: the union of all `peaks` and of windows on the `weak` summits.

    A weak summit is left out where all that is known says promoter: `h3k4me3`, which is per
    window, and the genes. Without any peak there are no sites.
    """
    called = around(weak[:0], genome, 0)
    for table in peaks:
        called = intervals.merge(pd.concat([called, table]))
    if called.empty:
        return called[["chrom", "start", "end"]].assign(called=False)
    windows = around(weak, genome, _PEAK_REACH)
    is_promoter = promoters.hold(weak) if promoters else np.full(len(weak), h3k4me3 is not None)
    if h3k4me3 is not None:
        usual = np.median(_in_windows(h3k4me3, called, genome))
        most = max(_PROMOTER_FOLD * usual, _PROMOTER_SHARE * np.quantile(h3k4me3, 0.99))
        is_promoter &= _in_windows(h3k4me3, windows, genome) > most
    is_new = intervals.covered(around(weak, genome, 0), called) == 0
    chains = intervals.merge(pd.concat([called, windows[is_new & ~is_promoter]]))
    chains = intervals.in_genome_order(chains.drop(columns="count"), genome)
    sites = cut(chains, genome, _MAX_BINS).reset_index(drop=True)
    return sites.assign(called=intervals.covered(sites, called) > 0)


def summits(sites: pd.DataFrame, pooled: Signal | None, genome: Genome) -> np.ndarray:
    """Each site's nucleosome-free centre, as the middle of a bin. Without signal, its middle."""
    if pooled is None or sites.empty:
        return ((sites["start"] + sites["end"]) // 2).to_numpy()
    first, stop = intervals.bin_ranges(sites, genome)
    margin = np.minimum(_MARGIN, (stop - first - 1) // 2)
    site, bins = intervals.expand_ranges(first + margin, stop - margin)
    best = best_centres(pooled, bins, site.searchsorted(np.arange(len(sites))))
    return genome.locate(best)[1] + BIN_SIZE // 2


def _in_windows(values: np.ndarray, table: pd.DataFrame, genome: Genome) -> np.ndarray:
    """The higher value of the windows that each interval starts and ends in."""
    first, stop = intervals.bin_ranges(table, genome)
    return np.maximum(values[first // WINDOW], values[(stop - 1) // WINDOW])
