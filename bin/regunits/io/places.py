"""The place on the genome of each row of a user's table."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.errors import InputError
from regunits.io.delimiters import Rows, sniff, split
from regunits.io.numbers import MAX_POSITION, THOUSANDS, parse_position
from regunits.io.text import data_lines, text_lines

_DIGITS = r"(\d+(?:,\d{3})*)"
# chr1:100-400, chr1:1,000–4,000(+), FANTOM5's chr1:100..400,+ and chr1_100_400.
_LOCATION = re.compile(
    rf"([^\s,;]+?) ?[:_.-] ?{_DIGITS} ?(?:[-–_:.]|\.\.) ?{_DIGITS}(?:[,:_;]?[-+.*]|\([-+.*]\))?"
)
_SEQUENCE = "(se.)?(chr(om(osome)?)?(.scaffold)?|seq)(.?names?)?"
_START = r"start(.?position| .bp.)?|from.coord"
_END = r"(end|stop)(.?position| .bp.)?|to.coord"
# What may stand before `start` and `end`. A table of peaks may give their genes' places too.
_WHOSE = ("(chrom.?)?", "(peak|region|enhancer|se|tad|domain).?", "(gene|tx).?")
# Columns that give away a format that counts from 1: Bioconductor's GRanges and BioMart's.
_FROM_ONE = {"seqnames", "chromosomename", "chromosomescaffoldname"}
_AFTER_ID = ({"geneid", "chr", "strand"}, {"peakid", "chr", "strand"})  # so do SAF and HOMER's
_DIFFBIND = {"CHR", "START", "END"}  # and DiffBind's
_HEADER_LINES = 100  # that are searched for a header; MACS writes some 30 comments above its own
_SIGNS = "\t;, "
_SAF = ["GeneID", "Chr", "Start", "End", "Strand"]


def column(text: pd.DataFrame, pattern: str) -> pd.Series | None:
    """The first column whose name fits, in any case."""
    named = (i for i, name in enumerate(text) if re.fullmatch(pattern, name, re.IGNORECASE))
    return next((text.iloc[:, i] for i in named), None)


def whole_numbers(cells: pd.Series) -> pd.Series:
    """Lengths or positions that may be missing, and are then NaN."""
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.isna().any():
        return pd.to_numeric(cells.str.replace(THOUSANDS, "", regex=True), errors="coerce")
    return numbers


def coordinate_columns(header: Sequence[str]) -> list[int]:
    """Where the sequence, start and end are; empty unless the header names all three."""

    def first(pattern: str) -> list[int]:
        return [i for i, name in enumerate(header) if re.fullmatch(pattern, name, re.I)][:1]

    for whose in _WHOSE if (sequence := first(_SEQUENCE)) else ():
        if len(found := sequence + first(f"{whose}({_START})") + first(f"{whose}({_END})")) == 3:
            return found
    return []


def named_columns(path: Path) -> tuple[pd.DataFrame, list[int]] | None:
    """The cells and line numbers of a table with a header, of SAF or of ids; None of a BED."""
    if not (found := _find_header(path)):
        return None
    header, above, delimiter = found
    # A line of units, which has no digit, may stand under the header.
    lines = dropwhile(lambda x: x[0] <= above or not re.search(r"\d", x[1]), data_lines(path))
    rows = {n: split(line, delimiter) for n, line in lines}
    rows = {n: row for n, row in rows.items() if row != header and row[0].lower() != "total"}
    if not rows:
        raise InputError("it holds no regions.", path)
    first = list(islice(rows.values(), _HEADER_LINES))
    shifted = ["", *header]  # R writes no name above the row names
    is_wider = all(len(cells) == len(shifted) and cells[-1] for cells in rows.values())
    if is_wider and _placed(shifted, first) >= max(_placed(header, first), 1):
        header = shifted
    padded = [(row + [""] * len(header))[: len(header)] for row in rows.values()]
    return pd.DataFrame(padded, columns=header, dtype=str), list(rows)


def _find_header(path: Path) -> tuple[list[str], int, str] | None:
    """The columns' names, the number of the last line above the rows, and the delimiter."""
    numbered = list(islice(data_lines(path), _HEADER_LINES))
    data = [line for _, line in numbered]
    top = list(islice(text_lines(path), _HEADER_LINES))
    for sign in _SIGNS:
        for number, line in enumerate(top, 1):
            if coordinate_columns(header := split(line.lstrip("# "), sign)):
                # A comment may only speak of the columns, and is then no header.
                rows = [split(text, sign) for text in data]
                if not line.startswith("#") or _placed(header, rows):
                    return header, number, sign
    if sign := sniff(data[:10], lambda rows: bool(rows) and all(map(_is_saf, rows)), _SIGNS):
        return _SAF, 0, sign
    if sign := sniff(data, lambda rows: 2 * sum(map(_starts_with_id, rows)) >= len(rows) > 0):
        first = next(number for number, line in numbered if _starts_with_id(split(line, sign)))
        return ["id"], first - 1, sign
    return None


def _placed(header: list[str], rows: Rows) -> int:
    """How many rows have a start, and an end beyond it, where the header says."""
    count = 0
    for row in rows:
        with suppress(ValueError, IndexError):
            _, start, end = coordinate_columns(header)
            count += parse_position(row[start]) <= parse_position(row[end])
    return count


def _is_saf(row: list[str]) -> bool:
    return len(row) == len(_SAF) and row[4] in ("+", "-", ".") and bool(_placed(_SAF, [row]))


def _starts_with_id(row: list[str]) -> bool:
    """Beside numbers it needs a colon, or the sequence `NC_000001.11` of a BED would pass."""
    is_alone = not re.search(r"\d", "".join(row[1:]))
    return bool(_LOCATION.fullmatch(row[0])) and (is_alone or ":" in row[0])


def places(text: pd.DataFrame, lines: Sequence[int] | np.ndarray, path: Path) -> pd.DataFrame:
    """`chrom start end`, 0-based and half-open: from columns of such names, or from ids."""
    columns = [text.iloc[:, i] for i in coordinate_columns(list(text))]
    table = _plain_spans(*columns) if columns else None
    if table is None:
        cells = zip(*columns, strict=True) if columns else _from_ids(text)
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
        excess = whole_numbers(lengths) - (table["end"] - table["start"])
        if (excess == 0).all() or (excess == 1).all():
            return bool(excess.iloc[0])
    names = {re.sub(r"\(.*|[\W_]", "", name.lower()) for name in text.columns}
    as_bed = coordinate_columns(list(text)) == [0, 1, 2]  # which may have such columns too
    has_id = not as_bed and any(signs <= names for signs in _AFTER_ID)
    return has_id or bool(names & _FROM_ONE) or set(text.columns) >= _DIFFBIND
