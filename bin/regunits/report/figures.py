"""Figures as data. `drawing` makes files of them, and the page's scripts draw them too."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

INK, GREY, PALE = "#22303c", "#8a949e", "#d5dade"
RISING = ("#ffffff", "#c6dbef", "#6baed6", "#2171b5", "#08306b")  # ColorBrewer's Blues
DIVERGING = ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b")  # and its RdBu
LONGEST_LABEL = 26  # letters under an axis

Card = Literal["", "site", "gene", "factor", "place"]  # a view of the page about one thing
Texts = Sequence[str] | np.ndarray
Outline = tuple[np.ndarray, np.ndarray]  # x and y


@dataclass(frozen=True)
class Axis:
    """Without `limits` it fits the data. `labels` name the places `ticks`."""

    title: str = ""
    limits: tuple[float, float] | None = None
    ticks: Sequence[float] | None = None
    labels: Sequence[str] = ()

    @classmethod
    def columns(cls, labels: Iterable[object], title: str = "") -> "Axis":
        """The places 0, 1, … from the left."""
        names = _told_apart(labels)
        return cls(title, (-0.5, len(names) - 0.5), list(range(len(names))), names)

    @classmethod
    def rows(cls, labels: Iterable[object], title: str = "") -> "Axis":
        """The places 0, 1, … from the top."""
        names = _told_apart(labels)
        return cls(title, (len(names) - 0.5, -0.5), list(range(len(names))), names)


def _told_apart(labels: Iterable[object]) -> list[str]:
    """Names that are too long lose the first words that all share, and not those that differ."""
    names = list(map(str, labels))
    shared = re.match(r".*[._-]", commonprefix(names))  # noqa: RUF071, as these are no paths
    if not shared or len(set(names)) < 2 or max(map(len, names)) <= LONGEST_LABEL:
        return names
    return [f"…{name[shared.end() :]}" for name in names]


HIDDEN = Axis(ticks=[])


@dataclass(frozen=True)
class Marks:
    """Lines and areas break at NaN. An area is a closed outline, and bars rise from `base`.

    `size` is in pixels: of a point, a line's width or a text's height. `names` are the text, or
    else show under the pointer, and a click on a mark `opens` the card of its key. `colour` and
    `names` are one for all, or one for each.
    """

    kind: Literal["points", "line", "area", "bars", "text"]
    x: ArrayLike
    y: ArrayLike
    colour: str | Texts = INK
    names: str | Texts = ""
    size: float = 0
    base: ArrayLike = 0
    align: Literal["left", "center", "right"] = "center"
    opens: Card = ""
    keys: Texts = ()


@dataclass(frozen=True)
class Heat:
    """Rows × columns at the places 0, 1, …. `scale` names the colour bar."""

    values: np.ndarray
    scale: str
    rows: Texts
    columns: Texts
    limits: tuple[float, float]
    colours: Sequence[str] = RISING
    opens: Card = ""
    keys: Texts = ()
    kind: str = "heat"


@dataclass(frozen=True)
class Panel:
    layers: Sequence[Marks | Heat]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""


@dataclass(frozen=True)
class Figure:
    """Saved as `figures/<name>.svg`. `reading` says in one line how to read it.

    Panels stand in rows of `columns`, or fewer on a narrow screen, and each row is `height` pixels
    high. A figure that is not `wide` takes half the page.
    """

    name: str
    title: str
    reading: str
    panels: Sequence[Panel]
    legend: Mapping[str, str] = field(default_factory=dict)
    height: int = 340
    wide: bool = False
    columns: int = 4


def rows_high(rows: int, margin: int = 90) -> int:
    """The pixels that so many labelled rows need. More than 60 are not all labelled."""
    return max(margin + 20 * min(rows, 60), 200)


def segments(x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike) -> Outline:
    """The x and y of one broken line, with a piece from each (x0, y0) to its (x1, y1)."""
    return _broken((x0, x1), (y0, y1))


def boxes(x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike) -> Outline:
    """The x and y of one area that is made of rectangles."""
    return _broken((x0, x1, x1, x0, x0), (y0, y0, y1, y1, y0))


def _broken(x: Sequence[ArrayLike], y: Sequence[ArrayLike]) -> Outline:
    corners = np.broadcast_arrays(*map(np.atleast_1d, (*x, np.nan, *y, np.nan)))
    across, up = np.hsplit(np.column_stack(corners).astype(float), 2)
    return across.ravel(), up.ravel()
