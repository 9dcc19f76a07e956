"""FASTA, read as a stream: plain or compressed, with lines of any length, and with no index."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from regunits.errors import InputError
from regunits.genome import BIN_SIZE, Genome, plain_name
from regunits.io.text import MAX_LINE, open_bytes

NO_GC = 255  # in place of the percentage of a bin that is mostly unknown
_CHUNK = 1 << 18  # bytes, which stay in the processor's cache


def sequence_lengths(path: Path) -> Iterator[tuple[str, int]]:
    """Each sequence's name and length. The file is read only as far as they are asked for."""
    for name, pieces in _sequences(path):
        yield name, sum(map(len, pieces))


def read_regions(path: Path, regions: Iterable[tuple[str, int, int]]) -> tuple[list[bytes], Genome]:
    """The bases of each (chrom, start, end), and the file's sequences.

    Names match exactly or else as aliases. What the file does not hold of a region is left out.
    """
    regions = list(regions)
    spans = defaultdict(set)
    for chrom, start, end in regions:
        spans[plain_name(chrom)].add((start, end))
    lengths, cut = {}, {}
    for name, pieces in _sequences(path):
        cut[name], lengths[name] = _cut(pieces, spans.get(plain_name(name), ()))
    genome = Genome.of(lengths)
    theirs = genome.spellings(chrom for chrom, _, _ in regions)
    return [cut[theirs[c]][s, e] if c in theirs else b"" for c, s, e in regions], genome


def read_gc(path: Path, genome: Genome) -> np.ndarray:
    """The percentage of G and C among the known bases of each bin of `genome.offsets()`.

    It is `NO_GC` where under half of the bin is A, C, G or T, and where the file has no sequence.
    """
    wanted = set(map(plain_name, genome.names))
    found = {name: _gc(pieces) for name, pieces in _sequences(path) if plain_name(name) in wanted}
    offsets = genome.offsets()
    percent = np.full(offsets[-1], NO_GC, np.uint8)
    for ours, theirs in Genome.of(dict.fromkeys(found, 0)).spellings(genome.names).items():
        first, stop = offsets[genome.index[ours] : genome.index[ours] + 2]
        bins = found[theirs][: stop - first]
        percent[first : first + len(bins)] = bins
    return percent


def _gc(pieces: Iterable[bytes]) -> np.ndarray:
    def per_bin(is_base: np.ndarray) -> np.ndarray:
        return np.einsum("ij->i", is_base.view(np.uint8).reshape(-1, BIN_SIZE))

    parts, rest = [], b""
    for piece in pieces:
        piece = rest + piece
        whole = len(piece) - len(piece) % BIN_SIZE
        upper, rest = np.frombuffer(piece, np.uint8, whole) & 0xDF, piece[whole:]
        strong = per_bin((upper == ord("G")) | (upper == ord("C")))
        known = strong + per_bin((upper == ord("A")) | (upper == ord("T")))
        percent = np.rint(100.0 * strong / known.clip(min=1))
        parts.append(np.where(known >= BIN_SIZE / 2, percent, NO_GC).astype(np.uint8))
    return np.concatenate(parts)


def _cut(
    pieces: Iterable[bytes], spans: Iterable[tuple[int, int]]
) -> tuple[dict[tuple[int, int], bytes], int]:
    """The bases of each span of one sequence, and its length."""
    waiting = sorted(spans, reverse=True)
    bases = dict.fromkeys(waiting, b"")
    begun: list[tuple[int, int]] = []
    position = 0
    for piece in pieces:
        while waiting and waiting[-1][0] < position + len(piece):
            begun.append(waiting.pop())
        for start, end in begun:
            bases[start, end] += piece[max(start - position, 0) : end - position]
        position += len(piece)
        begun = [span for span in begun if span[1] > position]
    return bases, position


def _sequences(path: Path) -> Iterator[tuple[str, Iterator[bytes]]]:
    for name, pieces in groupby(_pieces(path), itemgetter(0)):
        yield name, map(itemgetter(1), pieces)


def _pieces(path: Path) -> Iterator[tuple[str, bytes]]:
    """The bases, a piece at a time, each with the name of its sequence."""
    name, seen = "", set()
    with open_bytes(path) as stream:
        chunk = stream.read(_CHUNK + len(BOM_UTF8)).removeprefix(BOM_UTF8)
        while chunk:
            if b">" in chunk and chunk.rfind(b">") > chunk.rfind(b"\n"):
                chunk += stream.readline(MAX_LINE)  # the rest of a heading
            at = 0
            while at < len(chunk):
                stop = _find(chunk, b">", at)
                if name:
                    yield name, _letters(chunk[at:stop])
                elif chunk[at:stop].strip():
                    raise InputError("this is not FASTA: it must begin with '>name'.", path)
                at = _find(chunk, b"\n", stop)
                if stop < len(chunk):
                    name = b"".join(chunk[stop + 1 : at].split()[:1]).decode()
                    if not name or name in seen:
                        raise InputError(f"'>{name}' must name a sequence, and only one.", path)
                    seen.add(name)
                    yield name, b""
            chunk = stream.read(_CHUNK)
    if not seen:
        raise InputError("it holds no sequence.", path)


def _find(text: bytes, sign: bytes, start: int) -> int:
    return found if (found := text.find(sign, start)) >= 0 else len(text)


def _letters(lines: bytes) -> bytes:
    bases = lines.replace(b"\n", b"")
    has_blanks = any(blank in bases for blank in (b"\r", b" ", b"\t"))
    return bases.translate(None, b"\r \t") if has_blanks else bases
