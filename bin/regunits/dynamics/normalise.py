"""H3K27ac at enhancers, made comparable between libraries.

A library's count in a region is `background × bins + efficiency × activity`. Sequencing deeper
raises both factors; a better ChIP raises only the second.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regunits.enhancers.levels import WINDOW
from regunits.genome import BIN_SIZE
from regunits.quality.coverage import combine

FACTORS = ("signal_per_fragment", "background", "efficiency")
_MIN_WINDOWS = 25  # with reads; an excerpt of a few kb has no background to measure
_PRIOR_PROMOTERS = 3  # the weight of the guess that libraries differ only in depth
_MIN_ENHANCERS = 20
_SIGMAS = 6
_MAX_SHIFT = np.log(1.5)  # how far promoters and unchanged enhancers may disagree
_BANDWIDTH = 0.15  # of the density of log ratios


@dataclass(frozen=True)
class Acetylation:
    """`counts` is enhancers × samples, `bins` is per enhancer, and the rest per sample."""

    counts: np.ndarray
    bins: np.ndarray
    background: np.ndarray
    efficiency: np.ndarray

    @classmethod
    def from_tables(cls, counts: pd.DataFrame, normalisation: pd.DataFrame) -> "Acetylation":
        """From the two tables of `count_enhancers`, with the samples of the second."""
        unit, background, efficiency = (normalisation[name].to_numpy(float) for name in FACTORS)
        fragments = counts[normalisation["sample"]].to_numpy(float) / unit
        bins = (counts["end"] - counts["start"]).to_numpy(np.int64) // BIN_SIZE
        return cls(fragments, bins, background, efficiency)

    def of(self, samples: np.ndarray) -> "Acetylation":
        return Acetylation(
            self.counts[:, samples], self.bins, self.background[samples], self.efficiency[samples]
        )

    @property
    def excess(self) -> np.ndarray:
        return self.counts - np.outer(self.bins, self.background)

    def above_background(self) -> np.ndarray:
        """Whether the samples together rise beyond noise."""
        return self.excess.sum(axis=1) > _SIGMAS * np.sqrt(self.bins * self.background.sum())

    def normalised(self) -> np.ndarray:
        """The counts that a library of average depth and efficiency would have given."""
        if not self.counts.size:
            return self.counts
        scaled = self.excess * (self.efficiency.mean() / self.efficiency)
        return np.maximum(scaled + self.bins[:, None] * self.background.mean(), 0)

    def expected(self, in_second: np.ndarray) -> np.ndarray:
        """The counts to expect if no enhancer differed between two groups of samples."""
        excess = self.excess
        activity = excess / self.efficiency
        shift = _shift(activity[:, ~in_second].mean(axis=1), activity[:, in_second].mean(axis=1))
        efficiency = self.efficiency * np.exp(shift * in_second)
        shared = np.maximum(excess.sum(axis=1), 1) / efficiency.sum()
        return np.outer(self.bins, self.background) + np.outer(shared, efficiency)


def calibrate(
    counts: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    windows: list[np.ndarray],
    h3k4me3: np.ndarray,
    conditions: list[str],
) -> Acetylation:
    """Measure each library's background and efficiency.

    The enhancers span bins `first` to `stop`. `windows` holds each library's H3K27ac per
    window, and `h3k4me3` that mark in all samples, as `combine` gives it.
    """
    bins, samples = stop - first, len(windows)
    combined = combine(windows)
    if np.count_nonzero(combined) < _MIN_WINDOWS:
        return Acetylation(counts, bins, np.zeros(samples), np.ones(samples))
    quiet = (combined > 0) & (combined <= 2)
    background = np.array([sums[quiet].mean(dtype=float) for sums in windows]) / WINDOW
    excess = counts - np.outer(bins, background)

    promoters = _promoters(h3k4me3, first, stop)
    promoters = promoters[combined[promoters] >= 3]
    anchors = np.column_stack([sums[promoters] for sums in windows]) - background * WINDOW
    if not len(anchors) and len(counts) >= _MIN_ENHANCERS:
        anchors = excess
    depth = np.array([max(sums.sum(dtype=float), 1) for sums in windows])
    trust = len(anchors) / (len(anchors) + _PRIOR_PROMOTERS)
    efficiency = depth * (_median_ratios(anchors, depth) / depth) ** trust
    efficiency /= efficiency.mean()

    # Replicates share their enhancers, so among them those are the better yardstick.
    for condition in dict.fromkeys(conditions) if len(counts) >= _MIN_ENHANCERS else ():
        own = np.array([name == condition for name in conditions])
        efficiency[own] = _median_ratios(_stronger_half(excess[:, own]), efficiency[own])
    return Acetylation(counts, bins, background, efficiency)


def _promoters(enrichment: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """Windows that top a sharp peak of H3K4me3 away from any enhancer.

    Promoters hold steady when enhancers change wholesale.
    """
    padded = np.pad(enrichment, 3)
    peaks = np.flatnonzero(
        (enrichment >= 5)
        & (enrichment > padded[2:-4])
        & (enrichment >= padded[4:-2])
        & (enrichment >= 2 * np.maximum(padded[:-6], padded[6:]))
    )
    begun = first.searchsorted((peaks + 1) * WINDOW)
    ended = stop.searchsorted(peaks * WINDOW, "right")
    return peaks[begun == ended]


def _median_ratios(signal: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Each column's median ratio to the mean of all, on the scale of `guess`."""
    factors = guess
    for _ in range(2):
        mean = (signal / factors).mean(axis=1)
        if not (mean > 0).any():
            return guess
        ratios = np.median(signal[mean > 0] / mean[mean > 0, None], axis=0)
        factors = np.maximum(ratios, guess / 100)
    return factors * np.exp(np.log(guess / factors).mean())


def _stronger_half(signal: np.ndarray) -> np.ndarray:
    total = signal.sum(axis=1)
    return signal[total >= np.median(total)]


def _shift(first: np.ndarray, second: np.ndarray) -> float:
    """The commonest log ratio between two conditions' enhancers, if it is near 0.

    Near the promoters' ratio it marks the unchanged enhancers. Far from it, most have changed.
    """
    both = np.column_stack([first, second])[(first > 0) & (second > 0)]
    if len(both) < 2 * _MIN_ENHANCERS:
        return 0.0
    ratios = np.diff(np.log(_stronger_half(both)))
    numbers, edges = np.histogram(ratios, 1201, (-6.005, 6.005))
    kernel = np.exp(-0.5 * (np.arange(-60, 61) * 0.01 / _BANDWIDTH) ** 2)
    mode = edges[np.convolve(numbers, kernel, "same").argmax()] + 0.005
    return float(mode) if abs(mode) <= _MAX_SHIFT else 0.0
