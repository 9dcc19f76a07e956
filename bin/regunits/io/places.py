"""The place on the genome of each row of a user's table."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.errors import InputError
from regunits.io.bed import MAX_POSITION, parse_position

# chr1:100-400, chr1:1,000–4,000(+), FANTOM5's chr1:100..400,+ and chr1_100_400.
LOCATION = re.compile(
    r"(\S+?) ?[:_.-] ?(\d[\d,]*) ?(?:[-–_:.]|\.\.) ?(\d[\d,]*\d|\d)(?:[,:_;]?[-+.*]|\([-+.*]\))?"
)
_COORDINATES = (
    "(chr(om(osome)?)?|seq)(.?names?)?",
    "(chrom.?)?start(.?position)?",
    "(chrom.?)?(end|stop)(.?position)?",
)
# Headers of formats that count from 1: SAF, DiffBind, Bioconductor's GRanges and HOMER.
_FROM_ONE = re.compile(r"GeneID Chr Start End|CHR START END|\bseqnames start end|^PeakID\b")


def column(text: pd.DataFrame, pattern: str) -> pd.Series | None:
    """The first column whose name fits, in any case."""
    named = (i for i, name in enumerate(text) if re.fullmatch(pattern, name, re.IGNORECASE))
    return next((text.iloc[:, i] for i in named), None)


def names_coordinates(header: Sequence[str]) -> bool:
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
    holds_ids = [bool(LOCATION.fullmatch(cell)) for cell in text.iloc[0]]
    ids = text.iloc[:, int(np.argmax(holds_ids))]
    return (found.groups() if (found := LOCATION.fullmatch(id)) else (id,) for id in ids)


def _span(cells: tuple[str, ...], path: Path, line: int) -> tuple[str, int, int]:
    with suppress(ValueError):
        chrom, start, end = cells[0], *map(parse_position, cells[1:])
        if chrom and 0 <= start <= end < MAX_POSITION:
            return chrom, start, end
    raise InputError(
        f"{' '.join(cells)[:80]!r} is not the place of an enhancer or region. Use ids such as "
        "chr1:100-400, or columns named chrom, start and end.",
        path,
        line,
    )


def _counts_from_one(table: pd.DataFrame, text: pd.DataFrame) -> bool:
    """A column of lengths shows whether both ends are included; failing that, the header does."""
    if (lengths := column(text, "length|width")) is not None:
        with suppress(ValueError, OverflowError):
            excess = lengths.to_numpy(object).astype(np.int64) - (table["end"] - table["start"])
            if (excess == 0).all() or (excess == 1).all():
                return bool(excess.iloc[0])
    return bool(_FROM_ONE.search(" ".join(text.columns)))
