"""The kinds of chart that several sections share."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from regunits.report.figures import (
    PALE,
    RISING,
    Axis,
    Figure,
    Heat,
    Marks,
    Panel,
    Texts,
    segments,
)

_MOST_COMPARED = 150  # samples in a matrix of correlations; a cell is then 3 pixels wide
_LEAST_Q = 1e-300


def heatmap(
    values: pd.DataFrame,
    scale: str,
    limits: tuple[float, float],
    colours: tuple[str, ...] = RISING,
    *above: Marks,
    **links: Any,
) -> Panel:
    """Rows and columns are labelled as in `values`."""
    rows, columns = Axis.rows(values.index), Axis.columns(values.columns)
    cells = values.to_numpy(float)
    heat = Heat(cells, scale, rows.labels, columns.labels, limits, colours, **links)
    return Panel([heat, *above], columns, rows)


def correlations(name: str, title: str, reading: str, square: pd.DataFrame) -> Figure:
    shown = evenly(len(square), _MOST_COMPARED)
    if len(shown) < len(square):
        reading += f" {len(shown)} of the {len(square):,} samples are drawn."
    square = square.iloc[shown, shown]
    least = min(np.nan_to_num(square.to_numpy(float), nan=1).min(), 0.99)
    panel, large = heatmap(square, "Correlation", (least, 1)), len(square) > 16
    return Figure(name, title, reading, [panel], height=720 if large else 400, wide=large)


def stacked_bars(shares: pd.DataFrame, colours: Mapping[str, str], y: Axis) -> Panel:
    """A bar per row, with a segment per column."""
    bases, x = shares.cumsum(axis=1) - shares, np.arange(len(shares))
    layers = [
        Marks(
            "bars",
            x,
            shares[part],
            colours[part],
            [f"{row}, {part}: {share:.3g}" for row, share in shares[part].items()],
            base=bases[part],
        )
        for part in shares
    ]
    return Panel(layers, Axis.columns(shares.index), y)


def lollipops(
    values: pd.Series, labels: Iterable[str], colours: Texts, title: str, **marks: Any
) -> Panel:
    """A row per value, with a stem from 0."""
    y = np.arange(len(values))
    stems = Marks("line", *segments(0, values, y, y), PALE, size=2)
    heads = Marks("points", values, y, colours, size=11, **marks)
    return Panel([stems, heads], Axis(title), Axis.rows(labels))


def quartiles(table: pd.DataFrame, prefix: str, shift: float, colour: str) -> list[Marks]:
    """A row per row of `table`: its `<prefix>median`, on a line between the quartiles."""
    y, median = np.arange(len(table)) + shift, table[f"{prefix}median"]
    low, high = table[f"{prefix}lower_quartile"], table[f"{prefix}upper_quartile"]
    return [
        Marks("line", *segments(low, high, y, y), colour, size=2.5),
        Marks("points", median, y, colour, [f"median {value:.3g}" for value in median], 9),
    ]


def evenly(items: int, most: int) -> np.ndarray:
    """The numbers of at most `most` of the items, evenly spaced."""
    return np.arange(min(items, most)) * items // max(min(items, most), 1)


def minus_log10(q: Any) -> np.ndarray:
    return -np.log10(np.maximum(np.asarray(q, float), _LEAST_Q))
