"""The walker of inflated BAM records (SAM specification, 4.2).

numba checks no bounds, so every length that a record states is checked before it is used.
"""

from pathlib import Path

import numpy as np

from regunits.alignments import PAIRED, READ, UNMAPPED, SplicedReads
from regunits.io.checks import damaged
from regunits.io.read_names import Places, mix, name_key, pair_key, place_key
from regunits.jit import kernel

MAX_RECORD_SIZE = 1 << 26  # a read of 40 Mb

# What every record starts with. Name, CIGAR, bases, qualities and tags follow.
_HEAD = np.dtype(
    [
        ("size", "<i4"),  # of all that follows this field
        ("sequence", "<i4"),
        ("start", "<i4"),
        ("name_size", "u1"),
        ("mapq", "u1"),
        ("bin", "<u2"),
        ("operations", "<u2"),
        ("flag", "<u2"),
        ("bases", "<i4"),
        ("mate_sequence", "<i4"),
        ("mate_start", "<i4"),
        ("template_length", "<i4"),
    ]
)
_HEAD_SIZE = _HEAD.itemsize
MIN_RECORD_SIZE = _HEAD_SIZE + 1

# Sets of the CIGAR operations MIDNSHP=X, a bit each.
ON_READ = 0b110010011
ON_REFERENCE = 0b110001101
_INTRON, _LAST_OPERATION = 3, 8

# The bytes in a tag's value, by its type. Text (Z, H) and arrays (B) vary.
_VALUE_SIZES = np.zeros(256, np.int64)
_VALUE_SIZES[list(b"AcCsSiIfd")] = 1, 1, 1, 2, 2, 4, 4, 4, 8
_TEXT, _HEX, _ARRAY = b"ZHB"
_NH, _HI, _CG = np.frombuffer(b"NHHICG", "<u2").tolist()

_FAULTS = (
    "",
    "a record is of an impossible size",
    "a record lies on a sequence that the header does not list",
    "a record's CIGAR does not fit its bases",
    "a record's tags are malformed",
)
_SOUND, _BAD_SIZE, _BAD_PLACE, _BAD_CIGAR, _BAD_TAG = range(len(_FAULTS))

# Counting references to arrays, at each call of one kernel by another, would triple the time.
_lean_kernel = kernel(_nrt=False)


def walk(data: bytes, sequences: int, source: Path) -> tuple[np.ndarray, np.ndarray]:
    """The whole records in `data` as READs, and where each starts and the last one ends."""
    reads = np.empty(len(data) // MIN_RECORD_SIZE, READ)
    starts = np.zeros(len(reads) + 1, np.int64)
    n, fault = _walk(*_views(data), sequences, reads, starts)
    if fault:
        raise damaged(_FAULTS[fault], source)
    return reads[:n], starts[: n + 1]


def splice(data: bytes, reads: np.ndarray, starts: np.ndarray, source: Path) -> SplicedReads:
    """What else RNA counting needs of the records that `walk` found in `data`."""
    keys, placements = np.empty(len(reads), np.uint64), np.empty(len(reads), np.int64)
    bounds = np.zeros(len(reads) + 1, np.int64)
    blocks = np.empty((len(data) // 4, 2), np.int64)  # at most one for each CIGAR operation
    if fault := _splice(*_views(data), starts, keys, placements, bounds, blocks):
        raise damaged(_FAULTS[fault], source)
    return SplicedReads(reads, keys, placements, bounds, blocks[: bounds[-1]])


def _views(data: bytes) -> list[np.ndarray]:
    """The byte, the 32-bit word and the record head that start at each offset of `data`."""
    kinds = np.dtype(np.uint8), np.dtype("<u4"), _HEAD
    return [np.ndarray(len(data) - kind.itemsize + 1, kind, data, strides=1) for kind in kinds]


@kernel(inline="always")
def _places(head: np.void) -> Places:
    return head["sequence"], head["start"], head["mate_sequence"], head["mate_start"]


@_lean_kernel
def _walk(
    data: np.ndarray,
    words: np.ndarray,
    heads: np.ndarray,
    sequences: int,
    reads: np.ndarray,
    starts: np.ndarray,
) -> tuple[int, int]:
    n = at = 0
    while at < len(heads):
        head = heads[at]
        cigar = at + _HEAD_SIZE + head["name_size"]
        bases = cigar + 4 * head["operations"]
        tags = bases + (head["bases"] + 1) // 2 + head["bases"]
        end = at + 4 + head["size"]
        if head["name_size"] == 0 or head["bases"] < 0 or not tags <= end <= at + MAX_RECORD_SIZE:
            return n, _BAD_SIZE
        if end > len(data):
            break
        if data[cigar - 1] != 0:
            return n, _BAD_SIZE
        if not (-1 <= head["sequence"] < sequences and -1 <= head["mate_sequence"] < sequences):
            return n, _BAD_PLACE
        on_read = on_reference = 0
        for word in range(cigar, bases, 4):
            length, operation = words[word] >> 4, words[word] & 15
            if operation > _LAST_OPERATION:
                return n, _BAD_CIGAR
            on_read += length * (ON_READ >> operation & 1)
            on_reference += length * (ON_REFERENCE >> operation & 1)
        flag = head["flag"]
        if head["sequence"] < 0 or head["start"] < 0 or on_reference == 0:
            flag |= UNMAPPED
        if not flag & UNMAPPED and head["bases"] and head["bases"] != on_read:
            return n, _BAD_CIGAR
        read = reads[n]
        read["sequence"], read["flag"], read["mapq"] = head["sequence"], flag, head["mapq"]
        read["start"], read["end"] = head["start"], head["start"] + on_reference
        read["template_length"] = head["template_length"]
        name, size = at + _HEAD_SIZE, head["template_length"]
        read["pair_key"] = 0
        if flag & PAIRED:
            read["pair_key"] = pair_key(data, name, cigar - 1, _places(head), size)
        n += 1
        starts[n] = at = end
    return n, _SOUND


@_lean_kernel
def _splice(
    data: np.ndarray,
    words: np.ndarray,
    heads: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
    placements: np.ndarray,
    bounds: np.ndarray,
    blocks: np.ndarray,
) -> int:
    for i in range(len(keys)):
        head, name, limit = heads[starts[i]], starts[i] + _HEAD_SIZE, starts[i + 1]
        cigar = name + head["name_size"]
        cigar_end = cigar + 4 * head["operations"]
        placements[i], hit = 1, 0
        tag = cigar_end + (head["bases"] + 1) // 2 + head["bases"]
        while tag < limit:
            end = _tag_end(data, words, tag, limit)
            if end > limit:
                return _BAD_TAG
            label, size = words[tag] & 0xFFFF, _VALUE_SIZES[data[tag + 2]]
            if label == _NH and 0 < size <= 4:
                placements[i] = words[end - 4] >> 8 * (4 - size)
            elif label == _HI and 0 < size <= 4:
                hit = words[end - 4] >> 8 * (4 - size)
            elif label == _CG and data[tag + 2] == _ARRAY and _VALUE_SIZES[data[tag + 3]] == 4:
                cigar, cigar_end = tag + 8, end  # a CIGAR too long for its own field
            tag = end
        alignment = mix(place_key(_places(head)), hit)
        keys[i] = name_key(data, name, name + head["name_size"] - 1, alignment)
        bounds[i + 1] = _add_blocks(words, cigar, cigar_end, head["start"], blocks, bounds[i])
    return _SOUND


@_lean_kernel
def _add_blocks(
    words: np.ndarray, cigar: int, cigar_end: int, position: int, blocks: np.ndarray, n: int
) -> int:
    """Put a CIGAR's stretches between introns behind the first `n` blocks; return the new `n`."""
    inside = False
    for word in range(cigar, cigar_end, 4):
        length, operation = words[word] >> 4, words[word] & 15
        if operation == _INTRON:
            inside = False
            position += length
        elif length and ON_REFERENCE >> operation & 1:
            if not inside:
                blocks[n, 0], inside = position, True
                n += 1
            position += length
            blocks[n - 1, 1] = position
    return n


@_lean_kernel
def _tag_end(data: np.ndarray, words: np.ndarray, tag: int, limit: int) -> int:
    """Where the tag ends: beyond `limit` if it is malformed."""
    end = limit + 1
    if tag + 4 <= limit:
        kind = data[tag + 2]
        if _VALUE_SIZES[kind]:
            end = tag + 3 + _VALUE_SIZES[kind]
        elif kind in (_TEXT, _HEX):
            end = tag + 4
            while end <= limit and data[end - 1]:
                end += 1
        elif kind == _ARRAY and tag + 8 <= limit and _VALUE_SIZES[data[tag + 3]]:
            end = tag + 8 + _VALUE_SIZES[data[tag + 3]] * np.int64(words[tag + 4])
    return end
