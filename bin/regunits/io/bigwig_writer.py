"""Writing a binned track as bigWig (Kent et al. 2010), straight from its array.

Libraries take one Python tuple per interval, which for a genome's probabilities costs more than
predicting them.
"""

import struct
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import deflate
import numpy as np

from regunits.intervals import expand_ranges
from regunits.jit import kernel
from regunits.track import Track

_BIGWIG, _NAME_TREE, _BLOCK_TREE = 0x888FFC26, 0x78CA8C91, 0x2468ACE0  # magic numbers
_HEADER, _ZOOM_HEADER, _TOTALS = map(struct.Struct, ("<IHHQQQHHQQIQ", "<IIQQ", "<Qdddd"))
_ITEMS = 1024  # in a compressed block
_STEPS = 8000  # bins in a block of fixed steps, which is then no larger than one of summaries
_CHILDREN = 256  # of a tree's node
_ZOOMS = [128 * 4**level for level in range(5)]  # bins that one summary spans

_SECTION = struct.Struct("<IIIIIBBH")  # sequence, start, end, step, span, type, unused, items
_RUNS, _FIXED_STEPS = 1, 3  # types of section

_SPAN = [("start", "<u4"), ("end", "<u4")]
_RUN = np.dtype([*_SPAN, ("value", "<f4")])
_SUMMARY = np.dtype([("sequence", "<u4"), *_SPAN, ("bases", "<u4"), ("statistics", "<f4", 4)])
_INDEX_ENTRY = np.dtype([("first", "<u4", 2), ("last", "<u4", 2), ("place", "<u8", 2)])

Block = tuple[tuple[int, int], tuple[int, int], bytes]  # from and to (sequence, position); content


def write_bigwig(track: Track, path: Path, dense: bool = False) -> None:
    """Every bin gets a value, and each run of equal bins is one interval.

    `dense` suits tracks in which few bins equal the last: each is then stored by itself.
    """
    zooms = list(_summaries(track))
    with path.open("wb") as file:
        totals = file.seek(_HEADER.size + len(zooms) * _ZOOM_HEADER.size)
        file.write(_TOTALS.pack(*_totals(zooms[-1])))
        names = file.tell()
        file.write(_name_tree(track.genome.sizes, names))
        data = _write_indexed(file, _step_blocks(track) if dense else _run_blocks(track))
        places = [_write_indexed(file, _summary_blocks(zoom), len(zoom)) for zoom in zooms]
        file.write(struct.pack("<I", _BIGWIG))
        file.seek(0)
        buffer = _ITEMS * _SUMMARY.itemsize
        file.write(_HEADER.pack(_BIGWIG, 4, len(zooms), names, *data, 0, 0, 0, totals, buffer, 0))
        for bins, place in zip(_ZOOMS, places, strict=True):
            file.write(_ZOOM_HEADER.pack(bins * track.bin_size, 0, *place))


def _run_blocks(track: Track) -> Iterator[Block]:
    for sequence, (first, stop) in enumerate(pairwise(track.genome.offsets(track.bin_size))):
        values = track.values[first:stop]
        breaks = np.ones(len(values) + 1, bool)
        breaks[1:-1] = values[1:] != values[:-1]
        edges = np.flatnonzero(breaks)
        runs = np.empty(len(edges) - 1, _RUN)
        runs["start"], runs["end"] = edges[:-1] * track.bin_size, edges[1:] * track.bin_size
        runs["value"] = values[edges[:-1]] * track.scale
        for part in _parts(runs, _ITEMS):
            start, end = part["start"][0], part["end"][-1]
            heading = _SECTION.pack(sequence, start, end, 0, 0, _RUNS, 0, len(part))
            yield (sequence, start), (sequence, end), heading + part.tobytes()


def _step_blocks(track: Track) -> Iterator[Block]:
    size = track.bin_size
    for sequence, (first, stop) in enumerate(pairwise(track.genome.offsets(size))):
        for i, part in enumerate(_parts(track.values[first:stop], _STEPS)):
            start, end = i * _STEPS * size, (i * _STEPS + len(part)) * size
            heading = _SECTION.pack(sequence, start, end, size, size, _FIXED_STEPS, 0, len(part))
            values = (part * np.float32(track.scale)).astype("<f4", copy=False)
            yield (sequence, start), (sequence, end), heading + values.tobytes()


def _summaries(track: Track) -> Iterator[np.ndarray]:
    """Each zoom level's minimum, maximum, sum and sum of squares, made from the level below."""
    offsets, size = track.genome.offsets(track.bin_size), track.bin_size
    factors = [track.scale, track.scale, track.scale * size, track.scale**2 * size]
    below = None
    for bins in _ZOOMS:
        sequence, k = expand_ranges(0 * offsets[1:], -(-np.diff(offsets) // bins))
        first = offsets[sequence] + k * bins
        if below is None:
            columns = list(_summarise(track.values, np.append(first, offsets[-1])))
        else:
            groups = below.searchsorted(first)
            columns = [by.reduceat(c, groups) for by, c in zip(_REDUCTIONS, columns, strict=True)]
        below = first
        zoom = np.empty(len(first), _SUMMARY)
        zoom["sequence"], zoom["start"] = sequence, k * bins * size
        zoom["bases"] = np.diff(first, append=offsets[-1]) * size
        zoom["end"] = zoom["start"] + zoom["bases"]
        zoom["statistics"] = np.column_stack(columns) * factors
        yield zoom


_REDUCTIONS = (np.minimum, np.maximum, np.add, np.add)


@kernel(fastmath=True)
def _summarise(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The four statistics of the values between each two `edges`, with no copy of the track."""
    found = np.empty((4, len(edges) - 1), np.float32)
    for group in range(len(edges) - 1):
        part = values[edges[group] : edges[group + 1]]
        low, high, total, squares = part[0], part[0], np.float32(0), np.float32(0)
        for i in range(len(part)):
            low, high, value = min(low, part[i]), max(high, part[i]), np.float32(part[i])
            total, squares = total + value, squares + value * value
        found[0, group], found[1, group], found[2, group], found[3, group] = (
            low,
            high,
            total,
            squares,
        )
    return found


def _totals(zoom: np.ndarray) -> tuple[float, ...]:
    low, high, total, squares = zoom["statistics"].astype(float).T
    extremes = (low.min(), high.max()) if len(zoom) else (0, 0)
    return zoom["bases"].sum(), *extremes, total.sum(), squares.sum()


def _summary_blocks(zoom: np.ndarray) -> Iterator[Block]:
    for part in _parts(zoom, _ITEMS):
        first, last = part[0], part[-1]
        yield (first["sequence"], first["start"]), (last["sequence"], last["end"]), part.tobytes()


def _write_indexed(file: BinaryIO, blocks: Iterator[Block], count: int = 0) -> tuple[int, int]:
    """Where the blocks and their index begin. They start with `count`, or else their number."""
    data, entries = file.tell(), []
    file.seek(data + (4 if count else 8))
    for first, last, content in blocks:
        packed = deflate.zlib_compress(content, 1)
        entries.append((first, last, (file.tell(), len(packed))))
        file.write(packed)
    index, leaves = file.tell(), np.array(entries, _INDEX_ENTRY)
    file.seek(data)
    file.write(struct.pack("<I", count) if count else struct.pack("<Q", len(leaves)))
    file.seek(index)
    file.write(struct.pack("<IIQ", _BLOCK_TREE, _CHILDREN, len(leaves)) + _bounds(leaves))
    file.write(struct.pack("<QII", index, _ITEMS, 0))
    file.write(_tree(leaves, _bounds, file.tell()))
    return data, index


def _bounds(entries: np.ndarray) -> bytes:
    return (entries["first"][:1].tobytes() + entries["last"][-1:].tobytes()).ljust(16, b"\0")


def _name_tree(sizes: dict[str, int], position: int) -> bytes:
    rows = sorted((name.encode(), i, length) for i, (name, length) in enumerate(sizes.items()))
    width = max(len(name) for name, _, _ in rows)
    leaves = np.array(rows, [("name", f"S{width}"), ("id", "<u4"), ("length", "<u4")])
    heading = struct.pack("<IIIIQQ", _NAME_TREE, _CHILDREN, width, 8, len(rows), 0)
    return heading + _tree(leaves, lambda part: part["name"][:1].tobytes(), position + len(heading))


def _tree(
    leaves: np.ndarray, key: Callable[[np.ndarray], bytes], position: int, per_child: int = 0
) -> bytes:
    """A search tree to be written at `position`. A node lists each child's `key` and position."""
    if not per_child:
        per_child = 1
        while per_child * _CHILDREN < len(leaves):
            per_child *= _CHILDREN
    if per_child == 1:
        return struct.pack("<BBH", 1, 0, len(leaves)) + leaves.tobytes()
    parts = _parts(leaves, per_child)
    node, children = struct.pack("<BBH", 0, 0, len(parts)), []
    position += len(node) + len(parts) * (len(key(leaves)) + 8)
    for part in parts:
        node += key(part) + struct.pack("<Q", position)
        children.append(_tree(part, key, position, per_child // _CHILDREN))
        position += len(children[-1])
    return node + b"".join(children)


def _parts(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[i : i + size] for i in range(0, len(items), size)]
