"""The permutation test of two conditions' enhancer probabilities (Ramisch 2019, §5.9).

Group means can differ by some amount only in a bin where a sample reaches that amount. Such bins
are few, so both the data and the shuffle are looked at there alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regunits.design import Design, pseudo_inverse
from regunits.dynamics.shuffle import Histogram, shuffle
from regunits.options.dynamics import PermutationTest
from regunits.track import Track

_LEAST_ERROR = 1e-6  # the paper's stand-in for a standard error of zero
_ROUNDING = 1e-9  # so that 0.7 − 0.2 reaches 0.5
_FLANK_SHARE = 0.5  # of w0, asked of the bins on either side of a difference
_PEAK_REACH = 5  # bins from a summit to the edge of its peak


class Differences(NamedTuple):
    """Bins in genome order. `difference` is the second mean minus the first."""

    bins: np.ndarray
    difference: np.ndarray
    p_value: np.ndarray


@dataclass(frozen=True)
class Contrast:
    """Per bin, the mean of each condition and the pooled standard error of their difference."""

    first: np.ndarray
    second: np.ndarray
    error: np.ndarray

    @classmethod
    def of(cls, columns: Iterable[np.ndarray], design: Design) -> "Contrast":
        """By least squares, one sample at a time. Covariates count as in `Design.adjusted`."""
        within, centres = design.within_conditions()
        basis, lengths, _ = np.linalg.svd(within, full_matrices=False)
        basis = basis[:, lengths > 1e-8].astype(np.float32)  # of what the covariates can explain
        leverage = (centres[1] - centres[0]) @ pseudo_inverse(within)
        explained: Any = 0
        imbalance: Any = 0

        def recorded() -> Iterator[np.ndarray]:
            nonlocal explained, imbalance
            for column, along, weight in zip(columns, basis, leverage, strict=True):
                explained += np.outer(along, column.astype(np.float32))
                imbalance += weight * column if abs(weight) > 1e-9 else 0
                yield column

        rest = recorded() if design.covariates else iter(columns)
        sizes = design.members.sum(axis=0)
        (first, first_squares), (second, second_squares) = (_moments(rest, n) for n in sizes)
        squares = np.maximum(first_squares + second_squares - np.sum(explained**2, axis=0), 0)
        variance = squares / max(sum(sizes) - 2 - basis.shape[1], 1)
        error = np.sqrt(variance * (1 / sizes[0] + 1 / sizes[1]))
        return cls(first + imbalance / 2, second - imbalance / 2, np.maximum(error, _LEAST_ERROR))

    def reversed(self) -> "Contrast":
        return Contrast(self.second, self.first, self.error)

    def t_statistic(self, w0: float) -> tuple[np.ndarray, np.ndarray]:
        """The rows where the second mean exceeds the first by w0, and T there."""
        surplus = self.second - self.first - w0
        rows = np.flatnonzero(surplus >= -_ROUNDING)
        return rows, np.maximum(surplus[rows], 0) / self.error[rows]


def compare_probabilities(
    load: Callable[[int], Track], design: Design, options: PermutationTest, seed: int
) -> Differences:
    """The bins where one condition has an enhancer and the other has none.

    `load(i)` gives sample i of the design, whose first condition's samples come first.
    One track is held at a time.
    """
    least = options.min_difference * _FLANK_SHARE - _ROUNDING
    samples, sizes = range(len(design.samples)), design.members.sum(axis=0).tolist()
    histograms, bins, offsets = _survey(map(load, samples), least)
    observed = Contrast.of((t.values[bins] * t.scale for t in map(load, samples)), design)
    null = Contrast.of(shuffle(histograms, sizes, least, np.random.default_rng(seed)), design)

    # With room between sequences, no window can cross from one to the next.
    places = bins + offsets.searchsorted(bins, "right") * _PEAK_REACH
    total = offsets[-1]
    gains = _gains(observed, null, places, total, sizes[1], options)
    losses = _gains(observed.reversed(), null.reversed(), places, total, sizes[0], options)
    p_value = np.fmin(gains, losses)
    found = ~np.isnan(p_value)
    return Differences(bins[found], (observed.second - observed.first)[found], p_value[found])


def _gains(
    observed: Contrast,
    null: Contrast,
    places: np.ndarray,
    total: int,
    replicates: int,
    options: PermutationTest,
) -> np.ndarray:
    """The p-value of each bin that the second condition gains, and NaN for the rest."""
    w0, flank = options.min_difference, options.significant_flank
    # A shuffle parts replicates, but leaves a lone sample's enhancers as many and as high as they
    # were. So a lone sample need only be as unusual as each of two replicates.
    cutoff = options.permutation_p ** (1 / 2 if replicates == 1 else 1)
    p_value = _p_values(observed, null, total, w0)
    agreeing = places[_p_values(observed, null, total, w0 * _FLANK_SHARE) <= cutoff]
    # An enhancer that merely grows differs on its flanks, but is plain in the first condition too.
    shared = places[observed.first > 1 - w0 * _FLANK_SHARE + _ROUNDING]
    rows = np.flatnonzero(p_value <= cutoff)
    rows = rows[
        (_count_near(agreeing, places[rows], flank) == 2 * flank + 1)
        & (_count_near(shared, places[rows], _PEAK_REACH) == 0)
    ]
    gains = np.full(len(places), np.nan)
    gains[rows] = p_value[rows]
    return gains


def _p_values(observed: Contrast, null: Contrast, total: int, w0: float) -> np.ndarray:
    """The share of the `total` shuffled bins with a greater T. NaN where the gain is under w0."""
    rows, t = observed.t_statistic(w0)
    shuffled = np.sort(null.t_statistic(w0)[1])
    greater = len(shuffled) - shuffled.searchsorted(t + _ROUNDING * (1 + t), "right")
    p_value = np.full(len(observed.error), np.nan)
    p_value[rows] = (greater + 1) / (total + 1)
    return p_value


def _count_near(members: np.ndarray, places: np.ndarray, reach: int) -> np.ndarray:
    return members.searchsorted(places + reach, "right") - members.searchsorted(places - reach)


def _moments(columns: Iterator[np.ndarray], n: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the next n columns and the sum of squares about it, by Welford's updates."""
    mean = next(columns).astype(float)
    squares = np.zeros(len(mean))
    for seen in range(2, n + 1):
        step = next(columns) - mean
        mean += step / seen
        squares += step**2 * (1 - 1 / seen)
    return mean, squares


def _survey(
    tracks: Iterable[Track], least: float
) -> tuple[list[Histogram], np.ndarray, np.ndarray]:
    """Each track's histogram, the bins where any reaches `least`, and the sequences' offsets."""
    histograms: list[Histogram] = []
    for track in tracks:
        if not histograms:
            high = np.zeros(len(track.values), bool)
        levels = np.arange(int(track.values.max(initial=0)) + 1) * track.scale
        some = track.values[track.values > 0]  # few, and bincount widens its input to 64 bits
        counts = np.bincount(some, minlength=len(levels))
        counts[0] = len(high) - len(some)
        histograms.append(Histogram(levels[counts > 0], counts[counts > 0]))
        high |= track.values >= int(levels.searchsorted(least))
    return histograms, np.flatnonzero(high), track.genome.offsets()
