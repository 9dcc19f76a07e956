"""Bringing the two reads of a pair together, however far apart a file holds them."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import DTypeLike

from regunits.alignments import MATE_UNMAPPED, PAIRED, PROPER_PAIR, READ
from regunits.jit import kernel
from regunits.reads.filters import NEVER_COUNTED

_PROPER = PAIRED | PROPER_PAIR


class WaitingMates:
    """What is known of the reads whose mate is yet to come: a hash table with linear probing."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._clear(1 << 16, dtype)

    def _clear(self, slots: int, dtype: DTypeLike) -> None:
        self._keys, self._held, self._size = np.zeros(slots, np.uint64), np.empty(slots, dtype), 0

    def join(self, keys: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The two items of each pair that these reads complete, as a row. The other reads wait."""
        while 4 * (self._size + len(keys)) > 3 * len(self._keys):
            taken = self._keys != 0
            waiting = self._keys[taken], self._held[taken]
            self._clear(2 * len(self._keys), self._held.dtype)
            self.join(*waiting)
        pairs = np.empty((len(items), 2), self._held.dtype)
        n = _join(keys, items, self._keys, self._held, pairs)
        self._size += len(keys) - 2 * n
        return pairs[:n]

    def unmatched(self) -> np.ndarray:
        """The items of reads whose mate was filtered out, or is not in the file."""
        return self._held[self._keys != 0]


def with_template_lengths(batches: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The same READs, where proper pairs that state no length get it from their mates' places."""
    waiting = WaitingMates(READ)
    for reads in batches:
        unsized = _unsized(reads)
        if not unsized.any():
            yield reads
            continue
        yield reads[~unsized]
        pairs = waiting.join(reads["pair_key"][unsized], reads[unsized])
        pairs["template_length"] = (pairs["end"].max(axis=1) - pairs["start"].min(axis=1))[:, None]
        apart = pairs["sequence"][:, 0] != pairs["sequence"][:, 1]
        pairs["flag"][apart] &= ~np.uint16(PROPER_PAIR)
        pairs["template_length"][apart] = 0
        yield pairs.ravel()
    yield waiting.unmatched()


@kernel
def _unsized(reads: np.ndarray) -> np.ndarray:
    found = np.empty(len(reads), np.bool_)
    for i, read in enumerate(reads):
        proper = read["flag"] & (_PROPER | MATE_UNMAPPED | NEVER_COUNTED) == _PROPER
        found[i] = proper and read["template_length"] == 0
    return found


@kernel(inline="always")
def _home(key: int, mask: int) -> np.int64:
    return np.int64(np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & mask


@kernel
def _join(
    keys: np.ndarray, items: np.ndarray, slots: np.ndarray, held: np.ndarray, pairs: np.ndarray
) -> int:
    n, mask = 0, len(slots) - 1
    for i, key in enumerate(keys):
        slot = _home(key, mask)
        while slots[slot] and slots[slot] != key:
            slot = (slot + 1) & mask
        if not slots[slot]:
            slots[slot], held[slot] = key, items[i]
            continue
        pairs[n, 0], pairs[n, 1] = held[slot], items[i]
        n += 1
        # Close the gap with each later key that a search would otherwise stop short of.
        later = (slot + 1) & mask
        while slots[later]:
            if (later - _home(slots[later], mask)) & mask >= (later - slot) & mask:
                slots[slot], held[slot] = slots[later], held[later]
                slot = later
            later = (later + 1) & mask
        slots[slot] = 0
    return n
