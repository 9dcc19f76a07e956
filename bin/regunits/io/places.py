"""The place on the genome of each row of a user's table."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.errors import InputError
from regunits.io.bed import MAX_POSITION, data_lines, parse_position
from regunits.io.delimiters import sniff, split
from regunits.io.text import text_lines

# chr1:100-400, chr1:1,000–4,000(+), FANTOM5's chr1:100..400,+ and chr1_100_400.
_LOCATION = re.compile(
    r"(\S+?) ?[:_.-] ?(\d[\d,]*) ?(?:[-–_:.]|\.\.) ?(\d[\d,]*\d|\d)(?:[,:_;]?[-+.*]|\([-+.*]\))?"
)
_COORDINATES = (
    "(chr(om(osome)?)?|seq)(.?names?)?",
    "(chrom.?)?start(.?position)?|from.coord",
    "(chrom.?)?(end|stop)(.?position)?|to.coord",
)
# Columns that give away a format that counts from 1: SAF, Bioconductor's GRanges and HOMER.
_FROM_ONE = ({"geneid", "chr", "strand"}, {"seqnames"}, {"peakid", "chr", "strand"})
_DIFFBIND = {"CHR", "START", "END"}  # which does too
_HEADER_LINES = 100  # that are searched for a header; MACS writes some 30 comments above its own
_SAF = ["GeneID", "Chr", "Start", "End", "Strand"]


def column(text: pd.DataFrame, pattern: str) -> pd.Series | None:
    """The first column whose name fits, in any case."""
    named = (i for i, name in enumerate(text) if re.fullmatch(pattern, name, re.IGNORECASE))
    return next((text.iloc[:, i] for i in named), None)


def named_columns(path: Path) -> tuple[pd.DataFrame, list[int]] | None:
    """The cells and line numbers of a table with a header, of SAF or of ids; None of a BED."""
    top = [line.lstrip("# ") for line in islice(text_lines(path), _HEADER_LINES)]
    signs = "\t;, "
    if delimiter := sniff(top, lambda rows: any(map(_names_coordinates, rows)), signs):
        headings = enumerate((split(line, delimiter) for line in top), 1)
        above, header = next(found for found in headings if _names_coordinates(found[1]))
    elif delimiter := sniff(top[:10], lambda rows: all(map(_is_saf, rows)), signs):
        header, above = _SAF, 0
    elif ids := [i for i, line in enumerate(top) if _LOCATION.fullmatch(line.strip('" \r\n'))]:
        header, above, delimiter = ["id"], ids[0], "\t"
    else:
        return None
    rows = {n: split(line, delimiter) for n, line in data_lines(path) if n > above}
    rows = {n: row for n, row in rows.items() if row != header and row[0].lower() != "total"}
    if not rows:
        raise InputError("it holds no regions.", path)
    if all(len(cells) == len(header) + 1 and cells[-1] for cells in rows.values()):
        header = ["", *header]  # R writes no name above the row names
    padded = [(row + [""] * len(header))[: len(header)] for row in rows.values()]
    return pd.DataFrame(padded, columns=header, dtype=str), list(rows)


def _is_saf(row: list[str]) -> bool:
    return len(row) == len(_SAF) and (row[2] + row[3]).isdecimal() and row[4] in ("+", "-", ".")


def _names_coordinates(header: Sequence[str]) -> bool:
    return all(any(re.fullmatch(p, name, re.IGNORECASE) for name in header) for p in _COORDINATES)


def places(text: pd.DataFrame, lines: Sequence[int] | np.ndarray, path: Path) -> pd.DataFrame:
    """`chrom start end`, 0-based and half-open: from columns of such names, or from ids."""
    columns = [c for pattern in _COORDINATES if (c := column(text, pattern)) is not None]
    table = _plain_spans(*columns) if len(columns) == len(_COORDINATES) else None
    if table is None:
        cells = zip(*columns, strict=True) if len(columns) == len(_COORDINATES) else _from_ids(text)
        spans = [_span(row, path, line) for row, line in zip(cells, lines, strict=True)]
        table = pd.DataFrame(spans, columns=["chrom", "start", "end"])
    # nf-core copies BED's starts into SAF, so that a start of 0 can occur there too.
    return table.assign(start=(table["start"] - _counts_from_one(table, text)).clip(lower=0))


def _plain_spans(chrom: pd.Series, first: pd.Series, last: pd.Series) -> pd.DataFrame | None:
    """The usual case, at once. Anything else is for `_span` to read or to refuse."""
    with suppress(ValueError, OverflowError):
        start, end = (cells.to_numpy(object).astype(np.int64) for cells in (first, last))
        if ((start >= 0) & (start <= end) & (end < MAX_POSITION)).all() and all(chrom.unique()):
            return pd.DataFrame({"chrom": chrom, "start": start, "end": end})
    return None


def _from_ids(text: pd.DataFrame) -> Iterable[tuple[str, ...]]:
    holds_ids = [bool(_LOCATION.fullmatch(cell)) for cell in text.iloc[0]]
    ids = text.iloc[:, int(np.argmax(holds_ids))]
    return (found.groups() if (found := _LOCATION.fullmatch(id)) else (id,) for id in ids)


def _span(cells: tuple[str, ...], path: Path, line: int) -> tuple[str, int, int]:
    with suppress(ValueError):
        chrom, start, end = cells[0], *map(parse_position, cells[1:])
        if chrom and 0 <= start <= end < MAX_POSITION:
            return chrom, start, end
    raise InputError(
        f"{' '.join(cells)[:80]!r} is not the place of an enhancer or region. Use ids such as "
        "chr1:100-400, or columns named chrom, start and end, with positions in plain digits.",
        path,
        line,
    )


def _counts_from_one(table: pd.DataFrame, text: pd.DataFrame) -> bool:
    """A column of lengths shows whether both ends are included; failing that, the header does."""
    if (lengths := column(text, "length|width")) is not None:
        with suppress(ValueError, OverflowError):
            excess = lengths.to_numpy(object).astype(float) - (table["end"] - table["start"])
            if (excess == 0).all() or (excess == 1).all():
                return bool(excess.iloc[0])
    names = {re.sub(r"\(.*|[\W_]", "", name.lower()) for name in text.columns}
    return set(text.columns) >= _DIFFBIND or any(signs <= names for signs in _FROM_ONE)
