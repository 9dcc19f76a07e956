"""A track's values around chosen bins. Beyond a bin's own sequence they count as 0."""

from collections.abc import Iterator

import numpy as np

from regunits.binned import CHUNK, Values
from regunits.enhancers.rings import REACH, RING_BINS
from regunits.jit import kernel


def windows_around(values: Values, bins: np.ndarray, reach: int, offsets: np.ndarray) -> np.ndarray:
    """A column for each of the sorted `bins`, with the 2 × `reach` + 1 values around it."""
    windows = np.empty((2 * reach + 1, len(bins)), np.float32)
    for columns, stretch, at in _stretches(values, bins, reach, offsets):
        _gather(stretch, at, windows, columns.start)
    return windows


def ring_means(values: Values, bins: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A column for each of the sorted `bins`, with the mean in each ring of `rings.RADII`."""
    sums = np.empty((len(RING_BINS), len(bins)), np.float32)
    for columns, stretch, at in _stretches(values, bins, REACH, offsets):
        _sum_rings(stretch, at, sums, columns.start)
    return sums / RING_BINS


def running_sum(values: np.ndarray, reach: int) -> np.ndarray:
    """The sum within `reach` of each value that has so many neighbours."""
    sums = np.zeros(max(len(values) - 2 * reach, 0), np.float32)
    _add_neighbours(values.astype(np.float32, copy=False), 2 * reach + 1, sums)
    return sums


def _stretches(
    values: Values, bins: np.ndarray, reach: int, offsets: np.ndarray
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Groups of nearby bins of one sequence, their values, and where each one's window starts."""
    first = 0
    while first < len(bins):
        sequence = offsets.searchsorted(bins[first], "right")
        stop = bins.searchsorted(min(offsets[sequence], bins[first] + CHUNK))
        left, right = bins[first] - reach, bins[stop - 1] + reach + 1
        low, high = max(left, offsets[sequence - 1]), min(right, offsets[sequence])
        stretch = np.zeros(right - left, np.float32)
        stretch[low - left : high - left] = values[int(low) : int(high)]
        yield slice(first, stop), stretch, (bins[first:stop] - bins[first]).astype(np.uint32)
        first = int(stop)


@kernel
def _gather(stretch: np.ndarray, at: np.ndarray, windows: np.ndarray, first: int) -> None:
    for k in range(len(windows)):
        row, shifted = windows[k, first:], stretch[k:]
        for i in range(len(at)):
            row[i] = shifted[at[i]]


@kernel
def _sum_rings(stretch: np.ndarray, at: np.ndarray, sums: np.ndarray, first: int) -> None:
    # A ring that ends in the middle of a bin takes half of it. The centre is bin 20.
    for i in range(len(at)):
        w, column = stretch[at[i] :], first + i
        at_1, at_5 = (w[19] + w[21]) / 2, (w[15] + w[25]) / 2
        at_10, at_20 = (w[10] + w[30]) / 2, (w[0] + w[40]) / 2
        from_6, from_11 = np.float32(0), np.float32(0)
        for k in range(4):
            from_6 += w[11 + k] + w[26 + k]
        for k in range(9):
            from_11 += w[1 + k] + w[31 + k]
        sums[0, column] = w[20] + at_1
        sums[1, column] = at_1 + w[18] + w[22]
        sums[2, column] = w[16] + w[17] + w[23] + w[24] + at_5
        sums[3, column] = at_5 + from_6 + at_10
        sums[4, column] = at_10 + from_11 + at_20


@kernel
def _add_neighbours(values: np.ndarray, width: int, sums: np.ndarray) -> None:
    for start in range(0, len(sums), 2048):  # so many sums stay in the first-level cache
        block = sums[start : start + 2048]
        for k in range(width):
            shifted = values[start + k :]
            for i in range(len(block)):
                block[i] += shifted[i]
