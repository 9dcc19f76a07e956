"""What a sample of a library's fragments tells: their size, and how many repeat another.

The sample is all fragments of some windows of the genome, so it does not depend on their order.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from regunits.jit import kernel

# A fragment is one integer: the position of its read's 5′ end, with the sequences end to end; then
# a bit for the strand; then its size, or 0 for a single read.
MAX_SIZE, REVERSE_BIT, POSITION_SHIFT = (1 << 12) - 1, 1 << 12, 13

_CAPACITY = 500_000  # fragments; sorting them takes a few ms
_WINDOW_SHIFT = POSITION_SHIFT + 15  # 32 kb
_RANKS = 1 << 16
_MAX_LAG, _SMOOTHING = 1000, 31  # bp, chosen by judgement


@kernel(inline="always")
def pack(position: int, reverse: bool, size: int) -> int:
    return position << POSITION_SHIFT | REVERSE_BIT * reverse | min(size, MAX_SIZE)


class FragmentSample:
    """Windows have scrambled ranks. Whenever the sample is full, the upper half of them goes."""

    def __init__(self) -> None:
        self._ranks, self._size = _RANKS, 0
        self._parts = [np.empty(0, np.int64)]

    def add(self, fragments: np.ndarray) -> None:
        if len(chosen := self._choose(fragments)):
            self._parts.append(chosen)
            self._size += len(chosen)
        while self._size > _CAPACITY:
            self._ranks //= 2
            self._parts = [self._choose(np.concatenate(self._parts))]
            self._size = len(self._parts[0])

    def _choose(self, fragments: np.ndarray) -> np.ndarray:
        ranks = ((fragments >> _WINDOW_SHIFT) + 1) * 40503 & _RANKS - 1  # Fibonacci hashing
        return fragments[ranks < self._ranks]

    def repeated_share(self) -> float:
        """The share of fragments whose place, strand and size an earlier one has too."""
        return 1 - len(distinct(np.concatenate(self._parts))) / self._size if self._size else 0.0

    def fragment_size(self) -> int | None:
        """The median size of pairs; for single reads an estimate, if they allow one."""
        fragments = np.concatenate(self._parts)
        sizes = fragments & MAX_SIZE
        if 2 * np.count_nonzero(sizes) > len(sizes):
            return round(np.median(sizes[sizes > 0]))
        ends = distinct(fragments & ~MAX_SIZE)
        position, reverse = ends >> POSITION_SHIFT, ends & REVERSE_BIT > 0
        return _peak(_cross_correlation(position[~reverse], position[reverse]))


def distinct(values: np.ndarray) -> np.ndarray:
    """`np.unique` of values that are not negative. It hashes them first, which is far slower."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) != 0]


def _cross_correlation(forward: np.ndarray, reverse: np.ndarray) -> np.ndarray:
    """For each size, the pairs of a forward and a reverse end that would make such a fragment."""
    pairs = np.zeros(_MAX_LAG, np.int64)
    reverse = np.append(reverse, np.iinfo(np.int64).max // 2)
    forward = forward[:: max(1, len(forward) // 100_000)]
    partner = reverse.searchsorted(forward)
    while len(forward):
        size = reverse[partner] - forward + 1
        near = size < _MAX_LAG
        pairs += np.bincount(size[near], minlength=_MAX_LAG)
        forward, partner = forward[near], partner[near] + 1
    return pairs


def _peak(pairs: np.ndarray) -> int | None:
    """The middle of the top of the curve, unless it is flat or has no top.

    A running median removes the narrow false peak that mappability causes at the read length.
    """
    curve = np.median(sliding_window_view(pairs, _SMOOTHING), axis=1)
    curve = sliding_window_view(curve, _SMOOTHING).mean(axis=1)
    top, floor = curve.max(), curve.min()
    excess = np.maximum(curve - (0.75 * top + 0.25 * floor), 0)
    noise = np.sqrt(max(top, 1) / _SMOOTHING)
    if top - floor < 10 * noise or not 0 < curve.argmax() < len(curve) - 1:
        return None
    return round(np.average(np.arange(len(curve)), weights=excess)) + _SMOOTHING - 1
