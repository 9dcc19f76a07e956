"""The formats in which motif databases and finders write matrices, told apart by content.

Biopython reads TRANSFAC and MEME's XML. Its readers of the other formats drop names or line
numbers, and round frequencies to counts.
"""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regunits.errors import InputError
from regunits.motif import BASES

Lines = list[tuple[int, str]]

_TRANSFAC = re.compile(r"P[0O]\s+A\s")
_CISBP = re.compile(r"Pos\s+A\s+C\s+G\s+[TU]$")
_ROW = re.compile(r"([ACGT]\s*[:|]?\s*\[?\s*|\[\s*)?[-\d.][-+\d.eE\s\]]*$", re.IGNORECASE)
_HOMER = re.compile(r"[ACGTURYSWKMBDHVN]+\s+(.+?)\s+-?\d+(\.\d+)?(\s|$)")
_HOCOMOCO = re.compile(r"(.+?)(_HUMAN|_MOUSE)?\.H\d\d[A-Z]+\.")


@dataclass
class Record:
    """A matrix as it stands in a file, not yet checked."""

    path: Path
    line: int
    id: str
    name: str
    is_by_position: bool = False  # else the shape tells
    width: int | None = None
    labels: str = ""
    rows: list[list[float]] = field(default_factory=list)


def parse_motifs(text: list[str], path: Path) -> list[Record]:
    """A matrix without a heading is named after its file."""
    if any(line.lstrip().startswith("<MEME") for line in text):
        return _by_biopython("\n".join(text), "meme", path)
    stripped = (line.replace('"', "").strip().strip(",;") for line in text)
    lines = [(n, line) for n, line in enumerate(stripped, 1) if line and line[0] != "#"]
    if any(line.startswith("MOTIF") for _, line in lines):
        records = list(_meme(lines, path))
    elif any(_TRANSFAC.match(line) for _, line in lines):
        entries = "\n".join(line for _, line in lines).removesuffix("\n//")
        records = _by_biopython(f"{entries}\n//", "transfac", path)
    elif any(_CISBP.match(line) for _, line in lines):
        # CIS-BP leaves the matrix empty where its licence does not let it pass one on.
        records = [record for record in list(_cisbp(lines, path)) if record.rows]
    else:
        records = list(_headed(lines, path))
    for record in records:
        if record.name == record.id and (found := _HOCOMOCO.match(record.id)):
            record.name = found[1]
    return records


def cisbp_names(table: list[str]) -> dict[str, str]:
    """Each motif's factor in `TF_Information.txt`: by preference one that it was measured for."""
    rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
    ranked = sorted(rows, key=lambda row: row.get("TF_Status") != "D")
    return {row.get("Motif_ID", ""): row["TF_Name"] for row in ranked[::-1] if row.get("TF_Name")}


def _stem(path: Path) -> str:
    return re.sub(r"(\.[a-z]{2,8})+$", "", path.name)


def _headed(lines: Lines, path: Path) -> Iterator[Record]:
    """JASPAR, HOMER and HOCOMOCO: a line with `>`, then a row per base or per position."""
    if lines and not any(line.startswith(">") for _, line in lines):
        is_named = not _ROW.match(lines[0][1])
        if not all(_ROW.match(line) for _, line in lines[is_named:]) or len(lines) < len(BASES):
            return
        lines = [(lines[0][0], f">{lines[0][1] if is_named else _stem(path)}"), *lines[is_named:]]
    record = None
    for number, line in lines:
        if line.startswith(">"):
            yield (record := _heading(line[1:].strip(), path, number))
        elif record:
            label = line[0].upper() if line[0].upper() in BASES else ""
            record.labels += label
            record.rows.append(_numbers(line[len(label) :], path, number))


def _heading(text: str, path: Path, number: int) -> Record:
    # HOMER: consensus, name and a threshold. A name reads `Factor(Family)/Experiment/Source`.
    if homer := _HOMER.match(text):
        return Record(path, number, homer[1], homer[1].split("/")[0], is_by_position=True)
    id, *name = text.split() or [f"motif_{number}"]
    return Record(path, number, id, " ".join(name) or id)


def _meme(lines: Lines, path: Path) -> Iterator[Record]:
    record, in_matrix = None, False
    for number, line in lines:
        if heading := re.match(r"MOTIF\s+(\S+)(?:\s+(?!width\b)(\S+))?", line):
            id, second = heading.groups("")
            yield (record := Record(path, number, id, _meme_name(id, second), True))
            in_matrix = False
        elif record and line.startswith("letter-probability"):
            width = re.search(r"\bw *= *(\d{1,9})", line)
            record.width, in_matrix = int(width[1]) if width else None, True
        elif record and in_matrix and re.match(r"-?[\d.]", line):
            record.rows.append(_numbers(line, path, number))
        else:
            in_matrix = False


def _meme_name(id: str, second: str) -> str:
    """Older finders write their own name second, and JASPAR repeats the id there."""
    if second in ("MEME", "DREME", "STREME"):
        return f"{second}-{id}" if id.isdecimal() else id
    return second.removeprefix(f"{id}.") or id


def _cisbp(lines: Lines, path: Path) -> Iterator[Record]:
    """Numbered rows under `Pos A C G T`. A download of several has lines about each above that."""
    record = None
    about: dict[str, str] = {}
    for number, line in lines:
        if _CISBP.match(line):
            id = about.get("Motif", _stem(path))
            yield (record := Record(path, number, id, about.get("TF Name", id), True))
            about = {}
        elif record and line[0].isdigit():
            record.rows.append(_numbers(line, path, number)[1:])
        elif found := re.match(r"(Motif|TF Name)\s+(.+)", line):
            about[found[1]] = found[2]


def _by_biopython(text: str, format: str, path: Path) -> list[Record]:
    from Bio import motifs

    parse: Any = motifs.parse
    try:
        with warnings.catch_warnings(action="ignore"):
            found = parse(io.StringIO(text), format, strict=False)
    except Exception as error:  # it has no kind of its own
        raise InputError(f"this is not a whole {format.upper()} file: {error}", path) from None
    records = []
    for number, motif in enumerate(found, 1):
        names = [motif.get("AC"), motif.get("ID"), motif.get("NA")] if format == "transfac" else []
        names = [*filter(None, names)] or [motif.name or f"{_stem(path)}_{number}"]
        rows = [list(motif.counts[base]) for base in BASES]
        records.append(Record(path, 0, names[0], names[-1], labels=BASES, rows=rows))
    return records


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
