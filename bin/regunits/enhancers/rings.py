"""The default recipe's features: each mark's mean in rings around a bin, on a common scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from regunits.enhancers.levels import WINDOW, Levels
from regunits.genome import BIN_SIZE
from regunits.marks import ACCESSIBILITY, ACTIVITY, PROMOTER
from regunits.model import CORE_MARKS, OPEN, role_of

RADII = np.array([100, 250, 500, 1000, 2000])  # bp from the middle of the bin
REACH = int(RADII[-1]) // BIN_SIZE
RING_BINS = (2 * np.diff(RADII, prepend=0) / BIN_SIZE).astype(np.float32)[:, None]
_MIDDLES = np.append(RADII - np.diff(RADII, prepend=0) / 2, 1.5 * RADII[-1])  # and one ring more
LEVELS = np.arange(256)  # a feature is a byte, and is its own value

# The scale's floor. A mark's strong peaks are taken to be at least this many times its
# background, and this many standard deviations above it, so noise is never stretched into peaks.
# These and the next two were set on simulations, and are part of every trained model.
_LEAST_FOLD = {ACTIVITY: 8.0, PROMOTER: 15.0, **dict.fromkeys(ACCESSIBILITY, 8.0)}
_LEAST_FOLD_OF_OTHERS = 4.0
_LEAST_Z = 8.0

_PSEUDO_SIGNAL = 0.03  # of a strong peak
_SHALLOW_ALLOWANCE = 0.9  # standard errors added to the main mark, lest few reads lose an enhancer
_STEPS_PER_DOUBLING = 10


def _ring_weights() -> np.ndarray:
    distance = np.abs(np.arange(-REACH, REACH + 1))
    inside = np.clip(RADII[:, None] / BIN_SIZE + 0.5 - distance, 0, 1)
    return np.diff(inside, axis=0, prepend=0).astype(np.float32)


_WEIGHTS = _ring_weights()  # the share of each bin that lies in each ring


@dataclass(frozen=True)
class Rings:
    """One mark around some bins. `means` has a row per ring and a column per bin.

    The background there is `raised` so many times, as by extra copies of the region.
    """

    means: np.ndarray
    levels: Levels
    raised: np.ndarray | float = 1.0

    def at(self, sites: np.ndarray) -> "Rings":
        levels = (x[sites] if np.ndim(x) else x for x in vars(self.levels).values())
        return Rings(self.means[:, sites], Levels(*levels))

    def within(self, radius: int) -> tuple[np.ndarray, int]:
        """The mean up to one of the `RADII`, and the number of bins that it spans."""
        rings, bins = np.count_nonzero(radius >= RADII), 2 * radius // BIN_SIZE
        return (self.means[:rings] * RING_BINS[:rings]).sum(axis=0) / bins, bins

    def poisson_z(self, radius: int, expected: np.ndarray | float = 1.0) -> np.ndarray:
        return self.levels.poisson_z(*self.within(radius), expected)

    def fold(self, radius: int) -> np.ndarray:
        return self.within(radius)[0] / (self.levels.background * self.raised)

    def seen_from(self, distance: np.ndarray) -> "Rings":
        """The rings `distance` bp beside each site, if its signal is symmetric and then fades."""
        faded = np.minimum(self.means[-1], self.levels.background)
        bins = np.abs(BIN_SIZE * np.arange(-REACH, REACH + 1)[:, None] + distance)
        tents = np.eye(len(_MIDDLES))
        windows = sum(
            np.interp(bins, _MIDDLES, tent) * means
            for tent, means in zip(tents, [*self.means, faded], strict=True)
        )
        return Rings(_WEIGHTS @ windows / RING_BINS, self.levels)

    def excess(self) -> np.ndarray:
        """Of a control, per ring: a pile-up in that ring, or extra copies of them all."""
        copies = self.levels.bias(*self.within(int(RADII[-1])))
        return np.maximum(copies, self.levels.bias(self.means, RING_BINS))


def ramp(x: np.ndarray, between: tuple[float, float], lowest: float) -> np.ndarray:
    """A weight that rises from `lowest` to 1 as `x` goes from one of `between` to the other."""
    low, high = between
    return lowest + (1 - lowest) * np.clip((x - low) / (high - low), 0, 1)


def span(mark: str, levels: Levels) -> np.ndarray:
    """From the mark's background to its strong peaks, but no less than the floor."""
    by_fold = _LEAST_FOLD.get(mark, _LEAST_FOLD_OF_OTHERS) * levels.background
    by_noise = levels.mean_at(_LEAST_Z, WINDOW)
    return np.maximum(levels.strong, np.maximum(by_fold, by_noise)) - levels.background


def features(sample: Mapping[str, Rings]) -> dict[str, np.ndarray]:
    """Log signal per ring and per window, differences between marks, and each mark's shape.

    The first mark is the main one.
    """
    logs = {role_of(m): _log_signal(m, own, i == 0) for i, (m, own) in enumerate(sample.items())}
    found = {f"{mark} {part}": log for mark in logs for part, log in logs[mark].items()}
    related = [mark for mark in (OPEN, *CORE_MARKS) if mark in logs]
    for a, b in combinations(related, 2):
        found |= {f"{a}/{b} {part}": logs[a][part] - logs[b][part] for part in _COMPARED}
    for mark in related:
        found |= {f"{mark} {a}/{b}": logs[mark][a] - logs[mark][b] for a, b in _SHAPES}
    return {name: (log + 128).astype(np.uint8) for name, log in found.items()}


_PARTS = ("0-100", "100-250", "250-500", "500-1000", "1000-2000", "0-500", "0-1000")
_PART_BINS = np.vstack([RING_BINS, [[10], [20]]]).astype(np.float32)
_COMPARED = ("0-500", "500-1000", "0-1000")
_SHAPES = (("0-100", "0-500"), ("0-500", "500-1000"), ("0-500", "1000-2000"))


def _log_signal(mark: str, rings: Rings, is_main: bool) -> dict[str, np.ndarray]:
    means = np.vstack([rings.means, rings.within(500)[0], rings.within(1000)[0]])
    if is_main:
        means = means + _SHALLOW_ALLOWANCE * np.sqrt(means * rings.levels.fragment / _PART_BINS)
    scaled = (means - rings.levels.background) / span(mark, rings.levels).astype(np.float32)
    logs = _STEPS_PER_DOUBLING * np.log2(np.clip(scaled, 0, 30) + _PSEUDO_SIGNAL)
    return dict(zip(_PARTS, np.rint(logs).astype(np.int16), strict=True))
