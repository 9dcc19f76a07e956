"""Motif matrices in JASPAR, MEME or HOMER format, told apart by content."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from regunits.errors import InputError
from regunits.io.text import text_lines
from regunits.motif import BASES, MAX_MOTIF_LENGTH, Motif

JASPAR_RELEASE = "JASPAR2024"
MAX_MOTIFS = 20_000

Lines = list[tuple[int, str]]


@dataclass
class _Record:
    line: int
    id: str
    name: str
    is_by_position: bool = False  # else the shape tells
    width: int | None = None
    labels: str = ""
    rows: list[list[float]] = field(default_factory=list)


def jaspar_vertebrates() -> list[Motif]:
    """JASPAR's non-redundant CORE collection for vertebrates."""
    from pyjaspar import jaspardb

    database = jaspardb(release=JASPAR_RELEASE)
    with closing(database.conn):
        found = database.fetch_motifs(collection="CORE", tax_group="vertebrates")
    return [
        Motif.of(motif.matrix_id, motif.name, np.array([motif.counts[base] for base in BASES]).T)
        for motif in sorted(found, key=lambda motif: motif.matrix_id)
    ]


def read_motifs(path: Path) -> list[Motif]:
    """The file's motifs in order. An id that comes again gets `_2`, `_3` and so on."""
    stripped = (line.replace('"', "").strip().strip(",;") for line in text_lines(path))
    lines = [(n, line) for n, line in enumerate(stripped, 1) if line and line[0] != "#"]
    is_meme = any(line.startswith("MOTIF") for _, line in lines)
    records = list(_meme(lines, path) if is_meme else _jaspar_or_homer(lines, path))
    if not records:
        raise InputError("no motif found. Give matrices in JASPAR, MEME or HOMER format.", path)
    if len(records) > MAX_MOTIFS:
        raise InputError(f"it has {len(records):,} motifs; the limit is {MAX_MOTIFS:,}.", path)
    copies: Counter[str] = Counter()
    for record in records:
        while copies[record.id]:
            copies[record.id] += 1
            record.id += f"_{copies[record.id]}"
        copies[record.id] = 1
    return [_motif(record, path) for record in records]


def _jaspar_or_homer(lines: Lines, path: Path) -> Iterator[_Record]:
    record = None
    for number, line in lines:
        if line.startswith(">"):
            yield (record := _heading(number, line[1:].strip()))
        elif record:
            label = line[0].upper() if line[0].upper() in BASES else ""
            record.labels += label
            record.rows.append(_numbers(line[len(label) :], path, number))


def _heading(number: int, text: str) -> _Record:
    # HOMER: consensus, name and a threshold. A name reads `Factor(Family)/Experiment/Source`.
    if homer := re.match(r"[ACGTURYSWKMBDHVN]+\s+(.+?)\s+-?\d+(\.\d+)?(\s|$)", text):
        return _Record(number, homer[1], homer[1].split("/")[0], is_by_position=True)
    id, *name = text.split() or [f"motif_{number}"]
    return _Record(number, id, " ".join(name) or id)


def _meme(lines: Lines, path: Path) -> Iterator[_Record]:
    record, in_matrix = None, False
    for number, line in lines:
        if heading := re.match(r"MOTIF\s+(\S+)(?:\s+(?!width\b)(\S+))?", line):
            yield (record := _Record(number, heading[1], heading[2] or heading[1], True))
            in_matrix = False
        elif record and line.startswith("letter-probability"):
            width = re.search(r"\bw *= *(\d{1,9})", line)
            record.width, in_matrix = int(width[1]) if width else None, True
        elif record and in_matrix and re.match(r"-?[\d.]", line):
            record.rows.append(_numbers(line, path, number))
        else:
            in_matrix = False


def _numbers(text: str, path: Path, line: int) -> list[float]:
    try:
        return [float(word) for word in re.sub(r"[][:|]", " ", text).split()]
    except ValueError:
        raise InputError(
            f"expected a row of a motif's matrix, as numbers with decimal points and spaces or "
            f"tabs between them, but found {text[:60]!r}.",
            path,
            line,
        ) from None


def _motif(record: _Record, path: Path) -> Motif:
    def refusal(problem: str) -> InputError:
        return InputError(f"motif {record.id} {problem}.", path, record.line)

    if len({len(row) for row in record.rows}) != 1 or not record.rows[0]:
        raise refusal("has rows of unequal length" if record.rows else "has no matrix")
    counts = np.array(record.rows)
    if record.labels:
        if sorted(record.labels) != list(BASES) or len(counts) != len(BASES):
            raise refusal("needs one row each for A, C, G and T")
        counts = counts[np.argsort(list(record.labels))].T
    elif len(counts) == len(BASES) and not record.is_by_position:
        counts = counts.T
    if counts.shape[1] != len(BASES):
        raise refusal(f"has {counts.shape[1]} letters, where DNA has 4")
    if record.width not in (None, len(counts)):
        raise refusal(f"has {len(counts)} rows but says w= {record.width}")
    if len(counts) > MAX_MOTIF_LENGTH:
        raise refusal(f"has {len(counts)} positions; the limit is {MAX_MOTIF_LENGTH}")
    if not (((counts >= 0) & (counts < 1e15)).all() and counts.any(axis=1).all()):
        raise refusal("needs counts or frequencies at every position, not log-odds or zeros")
    return Motif.of(record.id, record.name, counts)
