"""The tab-separated tables that regunits itself writes and reads back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regunits.genome import Genome
from regunits.io.columns import TEXT_COLUMNS, escape, unescape

_CELLS_AT_ONCE = 200_000  # that are held as Python objects
_NEEDS_QUOTES = re.compile(r'[\t"\n\r]')
_NOT_PLAIN = re.compile(r"""[\t"\n\r]|\0[-+=@']""")  # in texts that each follow a zero byte


def write_table(table: pd.DataFrame, path: Path, header: bool = True, digits: int = 6) -> None:
    """Six significant digits; a missing value is an empty field.

    Names that a spreadsheet would run as formulas are escaped. Files without a header, such as
    BED, are for genome browsers and keep them as they are.

    The text is that of pandas' `to_csv`, which formats each number by a call of its own and so
    takes several times as long.
    """
    cell = partial(_cell, escape if header else str, '""' if table.shape[1] == 1 else "")
    with path.open("w", encoding="utf-8", newline="") as stream:
        if header:
            stream.write("\t".join(map(cell, table.columns)) + "\n")
        for lines in _lines(table, cell, digits, "\n"):
            stream.write("".join(lines))


def write_joined(
    tables: Sequence[pd.DataFrame], blocks: Iterable[Sequence[np.ndarray]], path: Path
) -> None:
    """What `write_table` makes of tables side by side. A block has the rows to take of each.

    A row's text is made once however often it is taken, as a site or a gene is among links.
    """
    cell, ends = partial(_cell, escape, ""), ["\t"] * (len(tables) - 1) + ["\n"]
    texts = [
        np.array(list(chain.from_iterable(_lines(table, cell, 6, end))), object)
        for table, end in zip(tables, ends, strict=True)
    ]
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write("\t".join(cell(name) for table in tables for name in table) + "\n")
        for block in blocks:
            for first in range(0, len(block[0]), step := _CELLS_AT_ONCE // len(tables)):
                taken = [
                    t[rows[first : first + step]] for t, rows in zip(texts, block, strict=True)
                ]
                stream.write("".join(np.column_stack(taken).ravel().tolist()))


def _cell(protect: Callable[[str], str], empty: str, value: object) -> str:
    """`empty` stands for no text, as a table of one column must not have blank lines."""
    text = protect(value) if isinstance(value, str) else str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text or empty


def _lines(
    table: pd.DataFrame, cell: Callable[[object], str], digits: int, end: str
) -> Iterator[Iterator[str]]:
    """The text of the rows, a block of them at a time."""
    step = _CELLS_AT_ONCE // max(table.shape[1], 1) + 1
    columns = [_as_array(column) for _, column in table.items()]
    for first in range(0, len(table) if columns else 0, step):
        parts = [_cells(c[first : first + step], f"%.{digits}g", cell) for c in columns]
        row = "\t".join(form for form, _ in parts) + end
        yield map(row.__mod__, zip(*(c for _, c in parts), strict=True))


def _as_array(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    if column.dtype.kind == "f":
        return column.to_numpy(float, na_value=np.nan)
    return column.astype(object).to_numpy()


def _cells(values: np.ndarray, number: str, cell: Callable[[object], str]) -> tuple[str, list[Any]]:
    """A format, and the values that fill it."""
    if values.dtype.kind in "iub":
        return "%s", values.tolist()
    if values.dtype.kind == "f":
        if not np.isnan(values).any():
            return number, values.tolist()
        missing = cell("")
        return "%s", [number % x if x == x else missing for x in values.tolist()]
    values = np.where(pd.isna(values), "", values).tolist()
    if set(map(type, values)) != {str}:
        return "%s", list(map(cell, values))
    if "" not in values and not _NOT_PLAIN.search("\0" + "\0".join(values)):
        return "%s", values
    changed = {text: new for text in set(values) if (new := cell(text)) != text}
    return "%s", [changed.get(text, text) for text in values] if changed else values


def read_table(path: Path, text: Iterable[str] = ()) -> pd.DataFrame:
    """What `write_table` wrote. `text` names further columns to keep as text."""
    [table] = table_blocks(path, text, rows=2**62)
    return table


def table_blocks(
    path: Path, text: Iterable[str] = (), rows: int = 500_000
) -> Iterator[pd.DataFrame]:
    """`read_table`, so many `rows` at a time. An empty table gives one block."""
    names = [*TEXT_COLUMNS, *text]
    with pd.read_csv(
        path,
        sep="\t",
        dtype=dict.fromkeys(map(escape, names), str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,  # or a column's type would be guessed anew for each chunk
        chunksize=rows,
    ) as blocks:
        for block in blocks:
            table = block.rename(columns=unescape)
            for name in table.select_dtypes(exclude=["number", "bool"]):
                if any(isinstance(x, str) and x[0] == "'" for x in table[name].unique().tolist()):
                    table[name] = table[name].map(unescape, na_action="ignore")
            yield table.fillna({name: "" for name in names if name in table})


def read_genome(path: Path) -> Genome:
    """A chrom.sizes file: name and length, no header."""
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return Genome.of({name: int(length) for name, length, *_ in rows})


def read_samples(path: Path) -> dict[str, str]:
    """Each sample's condition, in the order in which results show them."""
    table = read_table(path)
    return dict(zip(table["sample"], table["condition"], strict=True))
