"""Drawing a `Figure` as SVG, PDF or PNG, with matplotlib."""

import io
import math
import warnings
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from regunits.report.blocks import short
from regunits.report.figures import (
    GREY,
    INK,
    LONGEST_LABEL,
    Axis,
    Figure,
    Heat,
    Marks,
    Panel,
    boxes,
)

# What would differ from run to run, by format.
_NO_DATES: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
FORMATS = tuple(_NO_DATES)
# In place of a figure that was planned before its data were known.
NOTHING = b"""<svg xmlns="http://www.w3.org/2000/svg" width="360" height="40">
<text x="10" y="25" font-family="sans-serif">This run has nothing to show here.</text>
</svg>
"""

_PIXELS_PER_INCH, _POINTS_PER_PIXEL = 100, 0.72
_WIDE, _HALF = 1000, 520  # pixels
_LABEL_HEIGHT, _LETTER_WIDTH = 14, 7.5  # pixels
_MOST_SHAPES = 500  # more points than this are drawn as an image, to keep the file small
_MOST_KEYS = 14
_STYLE: dict[Any, Any] = {
    **{"font.size": 9, "axes.titlesize": 9.5, "legend.frameon": False, "axes.titley": 1.0},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": GREY},
    **{"text.color": INK, "axes.labelcolor": INK, "xtick.color": INK, "ytick.color": INK},
    **{"svg.fonttype": "none", "svg.hashsalt": "regunits", "pdf.fonttype": 42},  # editable text
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,  # a name may hold a dollar sign
}


def draw(figure: Figure, format: str = "svg", dpi: int = 130) -> bytes:
    """The same figure always gives the same bytes, whatever the user's own settings."""
    style, stream = {**mpl.rcParamsDefault, **_STYLE, "backend": "svg"}, io.BytesIO()
    columns = min(len(figure.panels), figure.columns)
    rows, width = math.ceil(len(figure.panels) / columns), _WIDE if figure.wide else _HALF
    with mpl.rc_context(style), warnings.catch_warnings():
        # Text stays text, so the viewer supplies any glyph that our font lacks.
        warnings.filterwarnings("ignore", "Glyph|Tight layout")
        inches = width / _PIXELS_PER_INCH, rows * figure.height / _PIXELS_PER_INCH
        canvas = matplotlib.figure.Figure(inches, _PIXELS_PER_INCH)
        for number, panel in enumerate(figure.panels, 1):
            ax = canvas.add_subplot(rows, columns, number)
            _panel(ax, panel, 0.8 * width / columns, figure.height - 50)
        if figure.legend:
            _legend(canvas.axes[columns - 1], figure)
        canvas.tight_layout(pad=0.6)
        canvas.set_layout_engine(None)
        canvas.savefig(stream, format=format, dpi=dpi, metadata=_NO_DATES[format])
    return stream.getvalue()


def _panel(ax: Axes, panel: Panel, width: float, height: float) -> None:
    for layer in panel.layers:
        if isinstance(layer, Heat):
            _heat(ax, layer)
        else:
            _marks(ax, layer)
    ax.autoscale_view()
    ax.locator_params(nbins=4)
    ax.set(title=panel.title, xlabel=panel.x.title, ylabel=panel.y.title)
    ax.set(xlim=panel.x.limits, ylim=panel.y.limits)
    if panel.x.ticks is not None:
        ticks, labels = _thinned(panel.x, width, LONGEST_LABEL)
        crowded = len(labels) * max(map(len, labels), default=0) * _LETTER_WIDTH > width
        turned: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(ticks, labels, fontsize=8, **turned if crowded else {})
        ax.spines["bottom"].set_visible(bool(ticks))
    if panel.y.ticks is not None:
        ax.set_yticks(*_thinned(panel.y, height, 48), fontsize=8)
        ax.spines["left"].set_visible(False)


def _thinned(axis: Axis, pixels: float, letters: int) -> tuple[list[float], list[str]]:
    """The ticks and labels that have room."""
    step = math.ceil(len(axis.labels) * _LABEL_HEIGHT / pixels) or 1
    return list(axis.ticks or ())[::step], [short(text, letters) for text in axis.labels[::step]]


def _heat(ax: Axes, heat: Heat) -> None:
    colours = LinearSegmentedColormap.from_list("", list(heat.colours))
    image = ax.imshow(heat.values, colours, aspect="auto", interpolation="none", clim=heat.limits)
    ax.tick_params(length=0)
    ax.figure.colorbar(image, ax=ax, label=heat.scale, fraction=0.04, pad=0.02, aspect=25)


def _marks(ax: Axes, marks: Marks) -> None:
    x, y = np.asarray(marks.x, float), np.asarray(marks.y, float)
    colours, size = np.broadcast_to(marks.colour, x.shape), marks.size * _POINTS_PER_PIXEL
    if marks.kind == "text":
        for at, up, name, colour in zip(x, y, marks.names, colours, strict=True):
            ax.text(at, up, name, color=colour, size=size or 8, ha=marks.align, va="center")
        return
    for colour in [marks.colour] if isinstance(marks.colour, str) else dict.fromkeys(colours):
        own = slice(None) if isinstance(marks.colour, str) else colours == colour
        if marks.kind == "points":
            many = len(x) > _MOST_SHAPES
            ax.plot(x[own], y[own], "o", color=colour, ms=size or 6, mew=0, rasterized=many)
        elif marks.kind == "line":
            ax.plot(x, y, color=colour, linewidth=size or 1.1)
        elif marks.kind == "area":
            _fill(ax, x, y, colour)
        else:
            base = np.broadcast_to(np.asarray(marks.base, float), x.shape)[own]
            _fill(ax, *boxes(x[own] - 0.4, x[own] + 0.4, base, base + y[own]), colour=colour)


def _fill(ax: Axes, x: np.ndarray, y: np.ndarray, colour: str) -> None:
    """One path for all the outlines, as an object for each would be slow."""
    known = ~np.isnan(x + y)
    if known.any():
        codes = np.where(np.r_[False, known[:-1]], Outline.LINETO, Outline.MOVETO)[known]
        corners = np.column_stack([x, y])[known]
        ax.add_artist(PathPatch(Outline(corners, codes), facecolor=colour, linewidth=0))
        ax.update_datalim(corners)


def _legend(ax: Axes, figure: Figure) -> None:
    shown = list(figure.legend.items())[:_MOST_KEYS]
    keys = [Line2D([], [], color=colour, marker="s", linestyle="") for _, colour in shown]
    labels = [short(name, 24) for name, _ in shown]
    spacing = {"handletextpad": 0.1, "labelspacing": 0.25, "borderaxespad": 0}
    ax.legend(keys, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, **spacing)
