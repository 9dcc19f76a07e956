"""BED files and their kin (narrowPeak, broadPeak), as tools and spreadsheets save them."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.io.delimiters import sniff, split
from regunits.io.numbers import MAX_POSITION, THOUSANDS, parse_position
from regunits.io.places import column, coordinate_columns, named_columns, places
from regunits.io.text import data_lines

_COLUMNS = ("chrom", "start", "end", "name", "score", "strand")
_MAX_TITLE_LINES = 100
# What a table calls BED's fourth column: an id, or better a symbol, such as UCSC's `name2`.
_NAMES = (
    r"(gene|peak|interval|region|se|variant|rs|snp|ensembl.gene)?.?(stable.)?(id|name)( \(.*)?",
    "name2|(external.|associated.)?gene.?name|((gene|hgnc|mgi).?)?symbol|gene",
)


def read_bed(path: Path, columns: int = 3) -> pd.DataFrame:
    """`chrom start end`, then up to `columns` in all as text: `name score strand`, `7`, `8`, …

    A header, if there is one, says which column is which.
    """
    named = path.is_file() and named_columns(path)  # a pipe can be read only once
    if not named:
        return read_by_position(path, columns)
    # In lower case, lest a BED under `CHR START END` be taken for DiffBind's, which counts from 1.
    text = named[0].rename(columns=str.lower)
    table = places(text, named[1], path)
    fourth_fits = {"width", "score", "strand"}.isdisjoint(text.columns[3:4])
    in_order = fourth_fits and coordinate_columns(list(text)) == [0, 1, 2]
    for i, name in enumerate(_column_names(columns)[3:], 3):
        table[name] = text.iloc[:, i] if in_order and i < text.shape[1] else ""
        for pattern in _NAMES if name == "name" and not in_order else [name]:
            if (cells := column(text, pattern)) is not None:
                table[name] = cells.where(cells != "", table[name])
    if (is_super := column(text, "issuper")) is not None:  # ROSE lists the other enhancers too
        table = table[is_super != "0"].reset_index(drop=True)
    return table


def _column_names(columns: int) -> list[str]:
    return [*_COLUMNS, *map(str, range(7, columns + 1))][:columns]


def read_by_position(path: Path, columns: int) -> pd.DataFrame:
    """`read_bed`, with the columns in BED's order whatever a header calls them."""
    names = _column_names(columns)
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


def _is_interval(fields: list[str], delimiter: str = " ") -> bool:
    """Between spaces both positions must be numbers, or a title would pass. Else one will do."""
    plain = (THOUSANDS.sub("", field) for field in fields[1:3])
    numbers = [bool(re.fullmatch(r"-?\d[\d.,e+]*", field, re.I)) for field in plain]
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
