"""Sequence logos."""

from typing import Any

import numpy as np
import pandas as pd

from regunits.plan.enrichment import FACTORS, MOTIF_MATRICES
from regunits.report.figures import HIDDEN, Axis, Marks, Panel
from regunits.report.results import Results

_LEAST_BITS = 0.03  # a lower letter would be a mere line
_ROOM = 20  # positions, so that logos side by side have letters of one width


def _ring(first: float, last: float, radius: float) -> list[tuple[float, float]]:
    """An arc about the middle of the unit square, between two angles in degrees."""
    angles = np.radians(np.linspace(first, last, 20))
    return list(zip(0.5 + radius * np.cos(angles), 0.5 + radius * np.sin(angles), strict=True))


# The colour of each base, and its letter as one outline in the unit square.
_LETTERS = {
    "A": (
        "#009E73",
        [
            *[(0, 0), (0.4, 1), (0.6, 1), (1, 0), (0.79, 0), (0.69, 0.25), (0.31, 0.25)],
            *[(0.38, 0.42), (0.62, 0.42), (0.5, 0.74), (0.21, 0)],
        ],
    ),
    "C": ("#0072B2", [*_ring(35, 325, 0.5), *_ring(325, 35, 0.3)]),
    "G": (
        "#E69F00",
        [*_ring(35, 360, 0.5), (0.55, 0.5), (0.55, 0.35), *_ring(330, 35, 0.3)],
    ),
    "T": (
        "#D55E00",
        [(0, 1), (1, 1), (1, 0.82), (0.6, 0.82), (0.6, 0), (0.4, 0), (0.4, 0.82), (0, 0.82)],
    ),
}
GLYPHS = [
    {"colour": colour, "x": np.array(outline, float)[:, 0], "y": np.array(outline, float)[:, 1]}
    for colour, outline in _LETTERS.values()
]


def letters(matrices: pd.DataFrame) -> pd.DataFrame:
    """`id position base bottom height`: each letter is as high as its share of the information."""
    shares = matrices[list(_LETTERS)].to_numpy(float)
    bits = shares * (2 + (shares * np.log2(np.maximum(shares, 1e-9))).sum(axis=1, keepdims=True))
    bases = bits.argsort(axis=1, kind="stable")
    heights = np.take_along_axis(bits, bases, axis=1)
    stacked = {"base": bases, "bottom": heights.cumsum(axis=1) - heights, "height": heights}
    places = matrices[["id", "position"]].iloc[np.arange(len(matrices)).repeat(len(_LETTERS))]
    table = places.assign(**{name: values.ravel() for name, values in stacked.items()})
    return table[table["height"] > _LEAST_BITS]


def logo(own: pd.DataFrame, title: str) -> Panel:
    """Of one motif's `letters`."""
    layers = []
    for base, rows in own.groupby("base"):
        glyph: dict[str, Any] = GLYPHS[base]
        position, bottom, height = (
            rows[["position", "bottom", "height"]].to_numpy(float).T[..., None]
        )
        x = position + 0.92 * np.append(glyph["x"], np.nan)
        y = bottom + height * np.append(glyph["y"], np.nan)
        layers.append(Marks("area", x.ravel(), y.ravel(), glyph["colour"]))
    x_axis = Axis(limits=(0.5, max(own["position"].max(), _ROOM) + 1), ticks=HIDDEN.ticks)
    return Panel(layers, x_axis, Axis("bits", (0, 2)), title)


def letters_by_family(results: Results) -> pd.DataFrame | None:
    """The `letters` of each family's best motif, with the columns `family` and `motif`."""
    if results[FACTORS].empty:
        return None
    best = results[FACTORS].drop_duplicates("family").set_index("motif_id")[["family", "motif"]]
    matrices = results[MOTIF_MATRICES]
    found = letters(matrices[matrices["id"].isin(best.index)]).join(best, on="id")
    return found.round({"bottom": 2, "height": 2})
