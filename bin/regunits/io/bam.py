"""BAM, CRAM and SAM files, read from start to end: in any order, and with no index."""

import gzip
import os
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from tqdm import tqdm

from regunits.alignments import SplicedReads
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io import bgzf
from regunits.io.checks import checked_genome, damaged, open_binary, truncated
from regunits.io.cram import reference_lengths, verify_checksums
from regunits.io.htslib import as_bam

_MAGIC = b"BAM\1"
_FORMATS = {_MAGIC: "bam", b"CRAM": "cram", b"@": "sam"}
_CRAM_END = re.compile(rb"\xe0EOF(.{25}|.{17})\Z", re.DOTALL)  # versions 3 and 2.1
_CRAM_END_SIZE = 38
_NAME, _MAX_NAME_SIZE = re.compile(rb"[^\0\t\n]+\0"), 1 << 16


class AlignmentFile:
    """The `format` and `genome` of an open file, and one pass over its records.

    The walker is imported late, so that reading a header does not wait for numba.
    """

    def __init__(self, batches: Iterator[list[bytearray]], kind: str, path: Path) -> None:
        self._batches, self.format, self._path = batches, kind, path
        self._data, self._at = b"", 0
        self.genome = self._read_header()

    def reads(self) -> Iterator[np.ndarray]:
        """Batches of `alignments.READ`."""
        done = 0
        if self.format == "sam":
            from regunits.io.sam import OddLineError, sam_reads

            with suppress(OddLineError):
                for reads in sam_reads(self._path, self.genome):
                    done += len(reads)
                    yield reads
                return
        for reads, _ in self._walk():
            yield reads[done:]
            done = max(done - len(reads), 0)

    def spliced_reads(self) -> Iterator[SplicedReads]:
        from regunits.io import bam_records

        for reads, starts in self._walk():
            yield bam_records.splice(self._data, reads, starts, self._path)

    def _walk(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        from regunits.io import bam_records

        while True:
            self._data, self._at = self._data[self._at :], 0
            if len(self._data) >= bam_records.MIN_RECORD_SIZE:
                reads, starts = bam_records.walk(self._data, len(self.genome.names), self._path)
                self._at = starts[-1]
                yield reads, starts
            if not self._refill():
                break
        if self._data:
            raise truncated("it ends within a record", self._path)

    def _refill(self) -> bool:
        """Put the next batch behind what is unread, as records may span blocks."""
        batch = next(self._batches, [])
        self._data, self._at = b"".join([self._data[self._at :], *batch]), 0
        return bool(batch)

    def _take(self, size: int) -> bytes:
        while self._at + size > len(self._data):
            if not self._refill():
                raise truncated("it ends within its header", self._path)
        self._at += size
        return self._data[self._at - size : self._at]

    def _number(self) -> int:
        return int.from_bytes(self._take(4), "little")

    def _read_header(self) -> Genome:
        self._take(len(_MAGIC))
        text_size = self._number()
        for done in range(0, text_size, _MAX_NAME_SIZE):  # in pieces, as it can be huge
            self._take(min(text_size - done, _MAX_NAME_SIZE))
        return checked_genome([self._sequence() for _ in range(self._number())], self._path)

    def _sequence(self) -> tuple[str, int]:
        size = self._number()
        if size > _MAX_NAME_SIZE or not _NAME.fullmatch(name := self._take(size)):
            raise damaged("its header holds a malformed sequence name", self._path)
        return name[:-1].decode(errors="replace"), self._number()


@contextmanager
def open_alignments(path: Path, threads: int = 1, tags: bool = False) -> Iterator[AlignmentFile]:
    """`spliced_reads` needs `tags`, which are otherwise not decoded from CRAM."""
    kind = _format(path)
    with closing(_batches(path, kind, threads, tags)) as batches:
        yield AlignmentFile(batches, kind, path)


def _format(path: Path) -> str:
    """From the content. A file that was cut short is refused now, and not once it is read."""
    with open_binary(path) as file:
        start = file.read(_CRAM_END_SIZE)
        file.seek(-len(start), os.SEEK_END)
        end = file.read()
    if bgzf.is_bgzf(start) and not end.endswith(bgzf.END_MARKER):
        raise truncated("it lacks the end-of-file marker", path)
    if start.startswith(b"CRAM") and not _CRAM_END.search(end):
        raise truncated("it lacks the end-of-file container", path)
    if start.startswith(b"@") and not end.endswith(b"\n"):
        raise truncated("its last line has no end", path)
    if start.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as content:
                start = content.read(len(_MAGIC))
        except (OSError, EOFError, zlib.error):
            raise damaged("its first block cannot be inflated", path) from None
    for magic, kind in _FORMATS.items():
        if start.startswith(magic):
            return kind
    raise InputError("this is not BAM, CRAM, or SAM with its header lines.", path)


def _batches(
    path: Path, kind: str, threads: int, tags: bool
) -> Generator[list[bytearray], None, None]:
    with path.open("rb") as file:
        if kind == "bam" and bgzf.is_bgzf(file.peek()):
            size = path.stat().st_size
            with tqdm.wrapattr(file, "read", size, desc=path.name, leave=False, disable=None) as f:
                yield from bgzf.inflate(f, path, threads)
        else:
            references = reference_lengths(path) if kind == "cram" else {}
            with as_bam(path, references, threads, tags) as stream:
                yield from bgzf.inflate(stream, path)
    if kind == "cram":
        verify_checksums(path)
