"""Lists of marker genes, as users type them or save them from a spreadsheet."""

import re
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.io.delimiters import sniff, split
from regunits.io.text import text_lines

MAX_MARKERS = 1_000
_MARKER_HEADING = re.compile(r"((marker|gene|symbol|name|id)s?[ _.]?)+", re.IGNORECASE)


def read_markers(path: Path) -> pd.DataFrame:
    """`gene group` from a list with a gene on each line, and perhaps its group beside it."""
    lines = [line for line in text_lines(path) if not line.lstrip('" ').startswith("#")]
    delimiter = sniff(lines, lambda rows: sum(len(row) > 1 for row in rows)) or "\t"
    # Line by line, lest a quote that is left open take in the genes below it.
    rows = [filled for line in lines if (filled := [*filter(None, split(line, delimiter))])]
    headings = [i for i, row in enumerate(rows[:10]) if any(map(_MARKER_HEADING.fullmatch, row))]
    gene, group = 0, 1
    if headings:
        names_gene = [bool(_MARKER_HEADING.fullmatch(name)) for name in rows[headings[0]]]
        gene, group = names_gene.index(True), [*names_gene, False].index(False)
        rows = rows[headings[0] + 1 :]
    elif len(rows) == 1 and len(rows[0]) > 2:
        rows = [[name] for name in rows[0]]  # all typed on one line
    pairs = [(row[gene], "".join(row[group : group + 1])) for row in rows if len(row) > gene]
    if not 0 < len(pairs) <= MAX_MARKERS:
        raise InputError(f"lists {len(pairs):,} genes, but 1 to {MAX_MARKERS:,} are needed.", path)
    return pd.DataFrame(pairs, columns=["gene", "group"]).drop_duplicates(ignore_index=True)
