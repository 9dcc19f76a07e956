"""What a library's numbers mean: its background, its strong peaks and its noise.

All three come from the values alone, so read counts and signal on any scale are treated alike.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from regunits.binned import Binned, chunks
from regunits.quality.noise import fragment_unit
from regunits.track import Track

# The numbers here are chosen by judgement.
WINDOW = 20  # bins in the windows that levels are measured on
BLOCK = 10  # windows in the blocks that count as sequenced or not
_STRAY = 0.01  # a block with less than this share of a typical block's reads is not sequenced
_STRONG_SHARE = 0.01  # of windows; their geometric mean is steadier than any one quantile
_NOISE_BLOCKS, _NOISE_STRETCHES = 30, 200  # noise is measured on so many stretches of 600 kb
_MOST_UNEVEN = 1.2  # times more noise over 1 kb than 500 bp; any more is peaks of a sparse track
_LEAST_BACKGROUND = 0.01  # fragments per bin
_LOCAL_REACH = 5  # blocks on each side that give a local background
_LOCAL_FOLDS = (1.2, 3.0)  # at which a local background begins to count, and counts in full


@dataclass(frozen=True)
class Levels:
    """In the track's own unit. Each is a number, or an array with a row per site."""

    background: Any  # the mean of a bin outside peaks
    strong: Any  # the mean of a bin in a 2 kb window on a strong peak
    fragment: Any  # what one independent fragment adds: the variance of a sum over its mean

    def poisson_z(self, mean: Any, bins: Any, expected: Any = 1.0) -> np.ndarray:
        """Standard deviations by which a `mean` over `bins` exceeds `expected` × background."""
        depth = bins / self.fragment
        return 2 * (np.sqrt(mean * depth) - np.sqrt(expected * self.background * depth))

    def mean_at(self, z: float, bins: int) -> Any:
        """The mean over `bins` that has this `poisson_z`."""
        return (np.sqrt(self.background) + z / 2 * np.sqrt(self.fragment / bins)) ** 2

    def bias(self, mean: np.ndarray, bins: Any) -> np.ndarray:
        """How many times too many reads a control has. Noise (up to 3 SD) leaves it at 1."""
        trust = 1 - 9 / np.maximum(self.poisson_z(mean, bins), 3) ** 2
        return 1 + trust * (mean / self.background - 1)


def half_windows(track: Binned) -> np.ndarray:
    """The mean of each half of each window: shape (windows, 2). The last block is padded."""
    half, length = WINDOW // 2, len(track.values)
    means = np.zeros(-(-length // (WINDOW * BLOCK)) * BLOCK * 2, np.float32)
    for bins in chunks(length - length % half):
        values = track.values[bins].astype(np.float32, copy=False).reshape(-1, half)
        means[bins.start // half : bins.stop // half] = np.einsum("ij->i", values) / half
    return means.reshape(-1, 2)


def sequenced(libraries: Iterable[np.ndarray]) -> np.ndarray:
    """Which windows lie where the libraries have reads: not in gaps, nor outside a slice."""
    blocks = [halves.reshape(-1, 2 * BLOCK).sum(axis=1, dtype=float) for halves in libraries]
    share = np.sum([block / (block.sum() or 1) for block in blocks], axis=0)
    if not share.any():
        return np.zeros(len(share) * BLOCK, bool)
    # Weighting by the root keeps both stray reads and huge pile-ups from passing for typical.
    typical = np.quantile(share, 0.5, weights=np.sqrt(share), method="inverted_cdf")
    return np.repeat(share > _STRAY * typical, BLOCK)


def fragment_of(track: Binned, halves: np.ndarray) -> float:
    """What one independent fragment adds to the track, from its noise where it has reads."""
    covered, length, parts = sequenced([halves]), _NOISE_BLOCKS * BLOCK, [track.values[:0]]
    starts = np.flatnonzero(covered)[::length]
    for first in starts[:: len(starts) // _NOISE_STRETCHES + 1]:
        part = track.values[first * WINDOW : (first + length) * WINDOW]
        parts.append(part[covered[first : first + length].repeat(WINDOW)[: len(part)]])
    values = np.concatenate(parts)
    # Pairs of bins show the noise over 1 kb, an enhancer's scale, with the background's unevenness.
    pairs = values[:-1:2].astype(np.float32) + values[1::2]
    fine, wide = (fragment_unit(Track(track.genome, own, "signal")) for own in (values, pairs))
    unit = min(wide, _MOST_UNEVEN * fine)
    return max(unit, 1.0) if track.unit == "fragments" else unit


def measure_levels(windows: np.ndarray, fragment: float) -> Levels:
    """From the mean of each window of the sequenced genome, and `fragment_of` the track."""
    if not windows.any():
        return Levels(1.0, 1.0, 1.0)
    ranked = np.sort(windows)
    median, top = ranked[len(ranked) // 2], ranked[int((1 - _STRONG_SHARE) * len(ranked)) :]
    # The median of shallow counts moves in steps, so take the mean of the windows around it.
    background = ranked[ranked <= 2 * median + 3 * fragment / WINDOW].mean(dtype=float)
    strong = np.exp(np.log(top[top > 0]).mean(dtype=float))
    return Levels(*map(float, (max(background, _LEAST_BACKGROUND * fragment), strong, fragment)))


def library_levels(track: Binned) -> Levels:
    """Of one library by itself."""
    halves = half_windows(track)
    return measure_levels(halves.mean(axis=1)[sequenced([halves])], fragment_of(track, halves))


def raised_background(windows: np.ndarray, background: float) -> np.ndarray:
    """Per block, how many times the `background` the 220 kb around it clearly have; at least 1.

    Medians ignore peaks, and keep the edges of an amplified region sharp.
    """
    blocks = np.sort(windows.reshape(-1, BLOCK))[:, BLOCK // 2 - 1 : BLOCK // 2 + 1].sum(axis=1) / 2
    if not len(blocks):
        return blocks
    nearby = sliding_window_view(np.pad(blocks, _LOCAL_REACH, "reflect"), 2 * _LOCAL_REACH + 1)
    fold = np.sort(nearby)[:, _LOCAL_REACH] / background
    return np.maximum(fold / np.interp(fold, _LOCAL_FOLDS, (_LOCAL_FOLDS[0], 1)), 1).astype(
        np.float32
    )
