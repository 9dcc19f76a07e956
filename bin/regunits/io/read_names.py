"""Keys that the two mates of a pair share, from their names or their places."""

import numpy as np

from regunits.jit import kernel

Places = tuple[int, int, int, int]  # a read's sequence and start, and its mate's

_SLASH, _POINT, _UNDERSCORE, _COLON, _ONE, _TWO = b"/._:12"


@kernel(inline="always")
def mix(key: np.uint64, value: int) -> np.uint64:
    """One round of a multiplicative hash."""
    key = (key ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return key ^ key >> np.uint64(32)


@kernel(inline="always")
def name_key(data: np.ndarray, start: int, end: int, key: np.uint64) -> np.uint64:
    """`key` mixed with the name in `data[start:end]`, less a mate's number as in `x/1` or `x.2`."""
    numbered = end - start > 2 and data[end - 1] in (_ONE, _TWO)
    if numbered and data[end - 2] in (_SLASH, _POINT, _UNDERSCORE, _COLON):
        end -= 2
    for at in range(start, end):
        key = key * np.uint64(257) + np.uint64(data[at])
    return max(mix(key, 0), np.uint64(1))


@kernel(inline="always")
def place_key(places: Places) -> np.uint64:
    """A hash of both mates' places; 0 for reads that do not state their mate's."""
    sequence, start, mate_sequence, mate_start = places
    if mate_sequence < 0 or mate_start < 0:
        return np.uint64(0)
    own = (np.int64(sequence) << 32) + start
    other = (np.int64(mate_sequence) << 32) + mate_start
    return mix(mix(np.uint64(1), min(own, other)), max(own, other))


@kernel(inline="always")
def pair_key(data: np.ndarray, start: int, end: int, places: Places, size: int) -> np.uint64:
    """That of a READ. The name takes time, so it serves only where the record says too little."""
    key = place_key(places)
    return key if key and size else name_key(data, start, end, key)
