"""Column names that mean the same in every result table, and how users' names are kept as text."""

import re

# Columns that hold users' names, which stay text even if they read `NA` or `007`. No sample
# may have one of these names, since tables have a column per sample beside them.
TEXT_COLUMNS = (
    *("chrom", "id", "name", "group", "sample", "condition", "mark", "library", "cluster"),
    *("gene_id", "gene_name", "enhancer_id", "pattern", "active_in", "comparison", "cell_types"),
)

# What a spreadsheet would take for a formula, behind any apostrophes. A lone sign, as of a
# strand, and a negative number are not.
_FORMULA = re.compile(r"'*(?!-(?:\d+\.?\d*(?:e[-+]?\d+)?|inf)\Z)(?:[=@\t\r]|[-+].)", re.DOTALL)


def escape(text: str) -> str:
    """`'+dox` for `+dox`, so that a spreadsheet shows the name. Ordinary text is unchanged."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    """The exact inverse of `escape`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
