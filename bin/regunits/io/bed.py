"""BED files and their kin (narrowPeak, broadPeak), as tools and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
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
    delimiter, titles = "", 0
    for number, line in enumerate(text_lines(path), 1):
        line = line.strip()
        if not line.strip('\t,;"') or line.startswith(("#", "track ", "browser ")):
            continue
        if not delimiter and not (delimiter := _delimiter(line)):
            titles += 1
            if titles > _MAX_TITLE_LINES:
                break
            continue
        if (row := _split(line, delimiter))[0].lower() != "total":  # a spreadsheet's sums
            yield number, row
    if titles and not delimiter:
        raise InputError("no line holds a sequence name, a start and an end. Is this BED?", path)


def _delimiter(line: str) -> str:
    """What separates the fields, if the line looks like an interval and not like a heading."""
    for delimiter in "\t;, ":
        fields = _split(line, delimiter)
        if len(fields) > 2 and any(re.fullmatch(r"-?\d[\d.,e+]*", f, re.I) for f in fields[1:3]):
            return (
                delimiter if delimiter != " " or fields[1].isdigit() == fields[2].isdigit() else ""
            )
    return ""


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return [field.strip('"') for field in line.split()]
    fields = next(csv.reader([line], delimiter=delimiter)) if '"' in line else line.split(delimiter)
    return [field.strip() for field in fields]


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
