"""Feature × sample tables, as spreadsheets, R, featureCounts, nf-core and FANTOM5 save them."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.errors import InputError
from regunits.io.layout import Layout, Line, learn_layout
from regunits.io.numbers import decimal_marks, parse_number

_BLOCK = 250_000  # cells parsed at once, which bounds the memory beside the table's own

Block = tuple[np.ndarray, np.ndarray]  # text cells and numbers


@dataclass(frozen=True)
class Matrix:
    text: pd.DataFrame  # every column that is no sample; there is at least one
    samples: list[str]
    values: np.ndarray  # features × samples
    lines: np.ndarray  # where each feature stands in the file, for messages
    unused: list[str]  # columns of numbers that were not chosen


def read_matrix(
    path: Path,
    *,
    rows: int | None = None,
    missing: bool = False,
    dtype: type = np.float64,
    choose: Callable[[list[str]], Iterable[str]] = list,
) -> Matrix:
    """The table, or its first `rows`. Empty and `NA` cells are NaN if `missing`, else an error.

    `choose` picks and orders the samples from the columns of numbers. The others are not read,
    so whatever they hold does no harm.
    """
    layout = learn_layout(path)
    columns = {layout.names[i]: i for i in layout.numeric}
    try:
        samples = list(choose(list(columns)))
    except InputError as error:
        raise InputError(str(error), path) from None
    layout = replace(layout, numeric=[columns.pop(name) for name in samples])
    lines, decimal, numbers, texts = islice(layout.body(), rows), "", [], []
    blocks: list[np.ndarray] = []
    while block := list(islice(lines, _BLOCK // len(layout.names) + 1)):
        try:  # whole numbers are the fastest to read, and spare the search for the decimal mark
            text, values = _parse_plain([line for _, line in block], layout, ".", np.int64)
        except ValueError:
            decimal = decimal or _decimal_mark(layout, rows)
            text, values = _parse_block(block, layout, decimal, missing)
        numbers.append(np.array([number for number, _ in block]))
        texts.append(text)
        blocks.append(values.astype(dtype))
    if not blocks:
        raise InputError("the table has a header but no rows.", path)
    cells = {k: list(map(str.strip, column)) for k, column in enumerate(np.concatenate(texts).T)}
    table = pd.DataFrame(cells, dtype=str).set_axis([layout.names[i] for i in layout.text], axis=1)
    return Matrix(table, samples, _stack(blocks), np.concatenate(numbers), list(columns))


def _decimal_mark(layout: Layout, rows: int | None) -> str:
    """The mark that the first unambiguous number shows. `1,234` alone could be either."""
    signs = ".," if layout.delimiter != "," else '."'
    doubt = None
    for count, (number, line) in enumerate(layout.body()):
        if count == rows and not doubt:
            break
        rest = line.split(layout.delimiter, min(layout.numeric))[-1]
        if not any(sign in rest for sign in signs):
            continue
        cells = layout.cells(number, line)
        for column in (i for i in layout.numeric if "." in cells[i] or "," in cells[i]):
            marks = decimal_marks(cell := cells[column])
            if len(marks) == 1 or (marks and layout.delimiter == "," and "." in cell):
                return marks[0]
            if marks and not doubt:
                doubt = InputError(
                    f"{cell!r} in column {layout.names[column]} may have three decimals or a "
                    "thousands separator. Save the table without thousands separators, or with "
                    "another number of decimals.",
                    layout.path,
                    number,
                )
    if doubt:
        raise doubt
    return "."


def _parse_block(block: list[Line], layout: Layout, decimal: str, missing: bool) -> Block:
    """Text cells and numbers. Whatever numpy's strict parser refuses is read cell by cell."""
    with suppress(ValueError):
        return _parse_plain([line for _, line in block], layout, decimal, np.float64)
    texts, values = [], np.empty((len(block), len(layout.numeric)))
    for row, (number, line) in zip(values, block, strict=True):
        cells = layout.cells(number, line)
        texts.append([cells[i] for i in layout.text])
        for k, i in enumerate(layout.numeric):
            try:
                row[k] = parse_number(cells[i], decimal)
                if not missing and np.isnan(row[k]):
                    raise ValueError(cells[i])
            except ValueError:
                found = f"column {layout.names[i]} holds {cells[i]!r}, which is not a number"
                raise InputError(f"{found}. Correct or remove it.", layout.path, number) from None
    return np.array(texts, object), values


def _parse_plain(lines: list[str], layout: Layout, decimal: str, dtype: type) -> Block:
    delimiter = layout.delimiter
    if any(line.count(delimiter) != len(layout.names) - 1 for line in lines):
        raise ValueError("quoted delimiters, or ragged lines")
    if decimal == "," and delimiter == ",":
        raise ValueError("quoted decimal commas")

    def load(lines: list[str]) -> np.ndarray:
        fields = [("text", object, (len(layout.text),)), ("values", dtype, (len(layout.numeric),))]
        columns = [*layout.text, *layout.numeric]
        # Before 2.3, numpy cuts a fraction down to an integer and only warns.
        with warnings.catch_warnings(action="error", category=DeprecationWarning):
            return np.loadtxt(
                lines, fields, None, delimiter, quotechar='"', usecols=columns, ndmin=1
            )

    plain = lines if decimal == "." else [x.replace(".", "!").replace(",", ".") for x in lines]
    table = load(plain)
    if len(table) != len(lines) or not np.isfinite(table["values"]).all():
        raise ValueError("unclosed quotes, or missing values")
    text = table["text"] if plain is lines else _text_cells(lines, layout)
    return text.copy(), table["values"]


def _text_cells(lines: list[str], layout: Layout) -> np.ndarray:
    return np.loadtxt(
        lines, object, None, layout.delimiter, quotechar='"', usecols=layout.text, ndmin=2
    )


def _stack(blocks: list[np.ndarray]) -> np.ndarray:
    """`np.concatenate` that lets go of each block, so that the table is in memory only once."""
    stop = sum(map(len, blocks))
    values = np.empty((stop, blocks[0].shape[1]), blocks[0].dtype)
    while blocks:
        block = blocks.pop()
        values[stop - len(block) : stop] = block
        stop -= len(block)
    return values
