"""Lists of marker genes, as users type them or save them from a spreadsheet."""

import re
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.io.delimiters import Rows, sniff, split
from regunits.io.numbers import decimal_marks
from regunits.io.text import text_lines

MAX_MARKERS = 1_000
_MARKER_HEADING = re.compile(r"(official )?((marker|gene|symbol|name|id)s?[ _.]?)+", re.IGNORECASE)
_GROUP_HEADING = re.compile(
    r"(group|cluster|cell.?(type|state|name)|state|lineage)s?", re.IGNORECASE
)


def read_markers(path: Path) -> pd.DataFrame:
    """`gene group` from a list with a gene on each line, and perhaps its group beside it."""
    lines = [line for line in text_lines(path) if not line.lstrip('" ').startswith("#")]
    delimiter = sniff(lines, lambda rows: sum(len(row) > 1 for row in rows)) or "\t"
    # Line by line, lest a quote that is left open take in the genes below it.
    rows = [row for line in lines if any(row := split(line, delimiter))]
    headings = [i for i, row in enumerate(rows[:10]) if _is_header(row)]
    if headings:
        rows = _genes_and_groups(rows[headings[0]], rows[headings[0] + 1 :])
    else:
        rows = [[*filter(None, row)] for row in rows]
        if len(rows) == 1 and len(rows[0]) > 2:
            rows = [[name] for name in rows[0]]  # all typed on one line
    pairs = [(row[0], "".join(row[1:2])) for row in rows if row[0]]
    if not 0 < len(pairs) <= MAX_MARKERS:
        raise InputError(f"lists {len(pairs):,} genes, but 1 to {MAX_MARKERS:,} are needed.", path)
    return pd.DataFrame(pairs, columns=["gene", "group"]).drop_duplicates(ignore_index=True)


def _is_header(row: list[str]) -> bool:
    """Seurat's FindMarkers gives the genes as row names, under no heading."""
    return "p_val" in row or any(map(_MARKER_HEADING.fullmatch, row))


def _genes_and_groups(header: list[str], rows: Rows) -> Rows:
    """Without a column named as a group, the first other that holds no statistic serves."""
    is_wider = all(len(row) == len(header) + 1 and row[-1] for row in rows)
    if is_wider and len(header) > 2:  # R writes no name above the row names
        header = ["", *header]
    columns = [*zip_longest(header, *rows, fillvalue="")]
    gene = next((i for i, name in enumerate(header) if _MARKER_HEADING.fullmatch(name)), 0)
    named = [cells for cells in columns if _GROUP_HEADING.fullmatch(cells[0])]
    others = [
        cells
        for i, cells in enumerate(columns)
        if (cells[0] or i > gene) and not _MARKER_HEADING.fullmatch(cells[0])
        if not cells[0].startswith("p_val") and not any(map(_is_fraction, cells))
    ]
    return [list(row) for row in zip(columns[gene], *[*named, *others][:1], strict=True)][1:]


def _is_fraction(cell: str) -> bool:
    return "." in cell and bool(decimal_marks(cell))
