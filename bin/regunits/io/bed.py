"""BED files and their kin (narrowPeak, broadPeak), as tools and spreadsheets save them."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.io.delimiters import sniff, split
from regunits.io.text import text_lines

_COLUMNS = ("chrom", "start", "end", "name", "score", "strand")
MAX_POSITION = 1 << 38
_MAX_TITLE_LINES = 100


def read_bed(path: Path, columns: int = 3) -> pd.DataFrame:
    """`chrom start end`, then up to `columns` in all as text: `name score strand`, `7`, `8`, …"""
    names = [*_COLUMNS, *map(str, range(7, columns + 1))][:columns]
    padding = [""] * columns
    rows = [
        (row[0], *_span(row, path, line), *(row + padding)[3:columns]) for line, row in _rows(path)
    ]
    types = dict.fromkeys(names, str) | {"start": "int64", "end": "int64"}
    return pd.DataFrame(rows, columns=names).astype(types)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line that is not a comment, a blank or a heading above the data."""
    lines = data_lines(path)
    top = list(islice(lines, _MAX_TITLE_LINES))
    texts = [line.strip() for _, line in top]
    delimiter = sniff(texts, lambda rows: sum(map(_is_interval, rows)), "\t;, ")
    # Failing that, a row with one sound position gets the message that names the other.
    delimiter = delimiter or sniff(texts, lambda rows: sum(_is_interval(r, "\t") for r in rows))
    if top and not delimiter:
        raise InputError("no line holds a sequence name, a start and an end. Is this BED?", path)
    rows = ((number, split(line.strip(), delimiter)) for number, line in chain(top, lines))
    for number, row in dropwhile(lambda found: not _is_interval(found[1], delimiter), rows):
        if row[0].lower() != "total":  # a spreadsheet's sums
            yield number, row


def data_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines, but for blank ones, comments and a genome browser's settings."""
    for number, line in enumerate(text_lines(path), 1):
        if line.strip('\t,;" \r\n') and not line.lstrip().startswith(("#", "track ", "browser ")):
            yield number, line


def _is_interval(fields: list[str], delimiter: str = " ") -> bool:
    """Between spaces both positions must be numbers, or a title would pass. Else one will do."""
    numbers = [bool(re.fullmatch(r"-?\d[\d.,e+]*", field, re.I)) for field in fields[1:3]]
    return len(numbers) == 2 and (all if delimiter == " " else any)(numbers)


def _span(row: list[str], path: Path, line: int) -> tuple[int, int]:
    try:
        start, end = parse_position(row[1]), parse_position(row[2])
    except (ValueError, IndexError):
        found = " ".join(row[:3])[:80]
        raise InputError(
            f"expected a sequence name and two positions in plain digits, but found {found!r}.",
            path,
            line,
        ) from None
    if not 0 <= start <= end < MAX_POSITION:
        raise InputError(f"{start} to {end} is not an interval of a sequence.", path, line)
    return start, end


def parse_position(text: str) -> int:
    """Also as R (`1e+05`), pandas (`100000.0`) and genome browsers (`100,000`) write it."""
    if text.isdecimal():
        return int(text)
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        return int(text.replace(",", ""))
    # Not 1.23E+08, which a spreadsheet has rounded, nor 100.000, which may mean either.
    if re.fullmatch(r"\d+\.00?|\d(\.\d+)?e\+\d\d", text):
        return int(float(text))
    return int(text)
