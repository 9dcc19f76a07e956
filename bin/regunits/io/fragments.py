"""Reads as BED: fragment files, BEDPE, tagAlign, and what `bedtools bamtobed` and Chromap write."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import numpy as np

from regunits.alignments import FIRST_MATE, PAIRED, PROPER_PAIR, REVERSE, SECOND_MATE
from regunits.errors import InputError
from regunits.io.checks import check_size
from regunits.io.fragment_lines import NO_MAPQ, Lines, parse_lines
from regunits.io.lines import line_chunks

_NAMED_AS_READS = re.compile(r"(fragments?|frags?|tagalign)(\.(bed|tsv))?(\.b?gz)?$", re.IGNORECASE)

# The numbers below were chosen by judgement.
_LONGEST_TYPICAL = 600  # bp; the median fragment of any short-read library is shorter
_FULL_LENGTH_SHARE = 0.1  # of reads, even trimmed ones, are as long as the longest
_MATE_DISTANCE, _PAIRED_SHARE = 2000, 0.9  # bp; of single reads, half have opposite neighbours
_USUAL_MAPQ = 20  # a quarter of mapping qualities reach it; counts of copies and zeros do not
_CHUNKS_SEEN = 32  # of a million characters, to tell reads from peaks
_MOST_PEAKS = 400_000
_RUN, _RUN_SPAN = 50, 50_000  # so many reads lie within so many bp, but hardly ever peaks
_DENSE_SHARE, _OVERLAPPING_SHARE = 0.1, 0.01


class FragmentFile:
    """One pass over a file. `reach` is where the reads so far end on each sequence."""

    def __init__(self, path: Path) -> None:
        self._path, self._index, self._size = path, dict[str, int](), 0
        self.reach: dict[str, int] = {}

    def reads(self) -> Iterator[np.ndarray]:
        """Batches of `alignments.READ`. A whole fragment comes as the first read of a pair."""
        chunks = self._chunks()
        if (top := next(chunks, None)) is None:
            raise InputError("no line holds a sequence name, a start and an end.", self._path)
        adjacent, has_mapq, done = _mates_adjoin(top), _has_mapq(top), 0
        whole = not adjacent and _are_fragments(top)
        for lines in chain([top], chunks):
            reads = lines.reads
            if whole:
                reads["flag"] = PAIRED | PROPER_PAIR | FIRST_MATE
                reads["template_length"] = np.maximum(reads["end"] - reads["start"], 1)
            elif adjacent:
                _pair_up(reads, done)
                done += len(reads)
            if not has_mapq:
                reads["mapq"] = NO_MAPQ
            yield reads

    def holds_reads(self) -> bool:
        """Whether the intervals are reads and not peaks: short, and on both strands or piled up."""
        with closing(self._chunks(strict=False)) as chunks:
            seen = list(islice(chunks, _CHUNKS_SEEN))
        if not seen:
            return False
        reads = np.concatenate([lines.reads for lines in seen])
        if np.median(reads["end"] - reads["start"]) > _LONGEST_TYPICAL:
            return False
        stranded = sum(lines.stranded for lines in seen) == len(reads)
        reverse = np.mean(reads["flag"] & REVERSE > 0)
        return (stranded and len(reads) > _RUN and 1 / 3 < reverse < 2 / 3) or _piled_up(reads)

    def _chunks(self, strict: bool = True) -> Generator[Lines, None, None]:
        """Those that hold intervals, with sequences numbered as in `reach`."""
        above = 0

        def on_fault(line: int, message: str) -> None:
            if strict:
                raise InputError(message, self._path, above + line)

        for text in line_chunks(self._path, "BED"):
            lines = parse_lines(text, bool(self.reach), on_fault)
            above += lines.count
            if len(lines.reads):
                self._number_sequences(lines)
                check_size(self._size * strict, self._path)
                yield lines

    def _number_sequences(self, lines: Lines) -> None:
        sequence, ends = lines.reads["sequence"], np.zeros(len(lines.names), np.int64)
        np.maximum.at(ends, sequence, lines.reads["end"])
        for name, end in zip(lines.names, ends.tolist(), strict=True):
            growth = max(end - self.reach.setdefault(name, 0), 0)
            self.reach[name] += growth
            self._size += growth
        codes = [self._index.setdefault(name, len(self._index)) for name in lines.names]
        sequence[:] = np.array(codes)[sequence]


def named_as_reads(path: Path) -> bool:
    return bool(_NAMED_AS_READS.search(path.name))


def _are_fragments(lines: Lines) -> bool:
    """Reads have strands, and many have the full length. Chromap gives fragments strands too."""
    if 2 * lines.stranded < len(lines.reads):
        return True
    sizes = lines.reads["end"] - lines.reads["start"]
    full = np.abs(sizes - np.quantile(sizes, 0.99, method="lower")) <= 1
    return bool(full.mean() < _FULL_LENGTH_SHARE and not (lines.reads["flag"] & PAIRED).any())


def _mates_adjoin(lines: Lines) -> bool:
    """Whether each two lines are a pair, as in ENCODE's tagAlign: near, and on opposite strands."""
    first, second = lines.reads[:-1:2], lines.reads[1::2]
    opposite = (first["flag"] ^ second["flag"]) == REVERSE
    near = np.abs(first["start"] - second["start"]) < _MATE_DISTANCE
    return bool(len(first) > _RUN and np.mean(opposite & near) > _PAIRED_SHARE)


def _pair_up(reads: np.ndarray, above: int) -> None:
    pair, second = np.divmod(np.arange(above, above + len(reads), dtype=np.uint64), 2)
    reads["flag"] |= PAIRED | PROPER_PAIR | np.where(second, SECOND_MATE, FIRST_MATE).astype("u2")
    reads["pair_key"] = pair + 1


def _has_mapq(lines: Lines) -> bool:
    return bool(lines.stranded and np.quantile(lines.reads["mapq"], 0.75) >= _USUAL_MAPQ)


def _piled_up(reads: np.ndarray) -> bool:
    """Peaks of pooled replicates overlap too, but are neither as many nor as dense as reads."""
    origin = reads["sequence"].astype(np.int64) << 32
    starts, first = np.unique(origin + reads["start"], return_index=True)
    overlapping = starts[1:] < (origin + reads["end"])[first[:-1]]
    dense = starts[_RUN:] - starts[:-_RUN] < _RUN_SPAN
    many = len(starts) > _MOST_PEAKS or dense.sum() > _DENSE_SHARE * len(starts)
    return bool(many and overlapping.mean() > _OVERLAPPING_SHARE)
