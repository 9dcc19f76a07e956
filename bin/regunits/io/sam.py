"""Where the reads of a SAM file lie, straight from its text.

This takes half the time of going through htslib, as it steps over bases and qualities. It knows
only lines as aligners write them, and leaves any other, and every complaint, to htslib.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from regunits.alignments import PAIRED, READ, UNMAPPED
from regunits.genome import Genome
from regunits.io.bam_records import MAX_RECORD_SIZE, ON_READ, ON_REFERENCE
from regunits.io.fields import SPACE, TAB, digits, hashed_word, next_line, next_number, skip_blanks
from regunits.io.read_names import pair_key
from regunits.io.text import open_text
from regunits.jit import kernel

_CHUNK = 1 << 20  # bytes, to stay in the processor's cache
_SHORTEST_LINE = 20
_AT, _STAR, _EQUALS, _MINUS = b"@*=-"
_MAX_FLAG, _MAX_MAPQ, _MAX_POSITION = 0xFFFF, 0xFF, (1 << 31) - 1
_OPERATIONS = np.full(256, -1, np.int64)
_OPERATIONS[list(b"MIDNSHP=X")] = range(9)
_UNKNOWN = -2  # in place of a sequence, where -1 is none


class OddLineError(Exception):
    """The next batch holds a line that is left to htslib."""


def sam_reads(path: Path, genome: Genome) -> Iterator[np.ndarray]:
    """Batches of `alignments.READ`."""
    names = np.frombuffer("".join(f"{name}\n" for name in genome.names).encode(), np.uint8)
    hashes = _hashes(names, len(genome.names))
    order = hashes.argsort()
    hashes = hashes[order]
    with open_text(path) as stream:
        while text := stream.buffer.read(_CHUNK) + stream.buffer.readline(MAX_RECORD_SIZE):
            data = np.frombuffer(text, np.uint8)
            reads = np.empty(len(text) // _SHORTEST_LINE + 1, READ)
            if not text.endswith(b"\n") or (n := _parse(data, hashes, order, reads)) < 0:
                raise OddLineError
            yield reads[:n]


@kernel
def _hashes(names: np.ndarray, n: int) -> np.ndarray:
    hashes, at = np.empty(n, np.int64), 0
    for i in range(n):
        hashes[i], at = hashed_word(names, at)
        at = next_line(names, at)
    return hashes


@kernel(_nrt=False)
def _parse(data: np.ndarray, hashes: np.ndarray, order: np.ndarray, reads: np.ndarray) -> int:
    """How many reads there are, or -1 at an odd line."""
    at = n = 0
    while at < len(data):
        if data[at] != _AT:
            name, name_end = at, hashed_word(data, at)[1]
            flag, at = next_number(data, name_end)
            sequence, at = _sequence(data, at, _UNKNOWN, hashes, order)
            start, at = next_number(data, at)
            mapq, at = next_number(data, at)
            on_read, on_reference, at = _cigar(data, at)
            mate_sequence, at = _sequence(data, at, sequence, hashes, order)
            mate_start, at = next_number(data, at)
            negative = data[skip_blanks(data, at)] == _MINUS
            size, at = next_number(data, at + 2 * negative)
            if (
                min(flag, start, mapq, on_read, mate_start, size, sequence + 1, mate_sequence + 1)
                < 0
                or flag > _MAX_FLAG
                or mapq > _MAX_MAPQ
                or max(start, mate_start, size) > _MAX_POSITION
                or data[at] != TAB
                or n == len(reads)
            ):
                return -1
            at = _skip_bases(data, at, on_read)
            if at < 0:
                return -1
            if sequence < 0 or start == 0 or on_reference == 0:
                flag |= UNMAPPED
            read = reads[n]
            read["sequence"], read["flag"], read["mapq"] = sequence, flag, mapq
            read["start"], read["end"] = start - 1, start - 1 + on_reference
            read["template_length"] = -size if negative else size
            places = sequence, start - 1, mate_sequence, mate_start - 1
            read["pair_key"] = 0
            if flag & PAIRED:
                read["pair_key"] = pair_key(data, name, name_end, places, size)
            n += 1
        at = next_line(data, at)
    return n


@kernel(inline="always")
def _sequence(
    data: np.ndarray, at: int, same: int, hashes: np.ndarray, order: np.ndarray
) -> tuple[int, int]:
    """The sequence that the next field names, where `=` is `same`, and the field's end."""
    name, at = hashed_word(data, skip_blanks(data, at))
    if name in (_STAR, _EQUALS):
        return -1 if name == _STAR else same, at
    low, high = 0, len(hashes) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if hashes[middle] < name else (low, middle)
    return order[low] if hashes[low] == name else _UNKNOWN, at


@kernel(inline="always")
def _cigar(data: np.ndarray, at: int) -> tuple[int, int, int]:
    """The bases of the next field on the read (or else -1) and on the reference, and its end."""
    at = skip_blanks(data, at)
    if data[at] == _STAR:
        return 0, 0, at + 1
    on_read = on_reference = 0
    while data[at] > SPACE:
        length, at = digits(data, at)
        operation = _OPERATIONS[data[at]]
        if operation < 0 or not 0 <= length < 1 << 28:
            return -1, 0, at
        on_read += length * (ON_READ >> operation & 1)
        on_reference += length * (ON_REFERENCE >> operation & 1)
        at += 1
    return on_read, on_reference, at


@kernel(inline="always")
def _skip_bases(data: np.ndarray, tab: int, bases: int) -> int:
    """Where the bases and qualities behind `tab` end; -1 if they are not as long as stated."""
    if data[tab + 1] == _STAR or not bases:
        bases = hashed_word(data, tab + 1)[1] - tab - 1
    tab += 1 + bases
    if tab >= len(data) or data[tab] != TAB:
        return -1
    if data[tab + 1] == _STAR and data[tab + 2] <= SPACE:
        return tab + 2
    end = tab + 1 + bases
    return end if end < len(data) and data[end] <= SPACE < data[end - 1] else -1
