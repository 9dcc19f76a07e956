"""The QC tables as MultiQC custom content: a JSON file per section."""

import html
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from regunits.marks import ACTIVITY

Section = dict[str, Any]


def write_section(name: str, table: pd.DataFrame, path: Path) -> None:
    """`name` is that of the table: libraries, samples, fingerprints, correlation or pca."""
    title, description, draw = _SECTIONS[name]
    # MultiQC puts names into its page as they are.
    table = table.map(lambda cell: html.escape(cell, False) if isinstance(cell, str) else cell)
    content = draw(table) if len(table) else {}
    if not content.get("data"):
        content = {"plot_type": "html", "data": "<p>Nothing to show for this study.</p>"}
    section = {
        "id": f"regunits_{name}",
        "parent_id": "regunits",
        "parent_name": "regunits",
        "section_name": title,
        "description": description,
        **content,
        "pconfig": {"id": f"regunits_{name}_plot", "title": title, **content.get("pconfig", {})},
    }
    path.write_text(json.dumps(section, allow_nan=False) + "\n")


def _by_row(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each row by its index label, without its missing values."""
    rows = json.loads(table.to_json(orient="index", double_precision=4))
    return {key: {k: v for k, v in row.items() if v is not None} for key, row in rows.items()}


def _libraries(table: pd.DataFrame) -> Section:
    reads = table.dropna(subset="records").drop_duplicates("library").set_index("library")
    lost = reads.filter(like="lost_").rename(columns=lambda c: c.removeprefix("lost_"))
    lost.insert(0, "kept", reads["records"] - lost.sum(axis=1))
    return {"plot_type": "bargraph", "pconfig": {"ylab": "Reads"}, "data": _by_row(lost)}


def _samples(table: pd.DataFrame) -> Section:
    rows = table.set_index(table["sample"] + " " + table["mark"])
    shares = ("enriched_share", "fingerprint_area", "replicate_correlation")
    headers: Section = {name: {} for name in ("condition", "verdict", "reason")}
    headers |= {"fragments": {"format": "{:,.0f}"}}
    headers |= {name: {"format": "{:.2f}", "min": 0, "max": 1} for name in shares}
    return {"plot_type": "table", "headers": headers, "data": _by_row(rows[list(headers)])}


def _fingerprints(table: pd.DataFrame) -> Section:
    curves = table.groupby(table["sample"] + " " + table["mark"], sort=False)
    return {
        "plot_type": "linegraph",
        "pconfig": {"xlab": "Share of windows, weakest first", "ylab": "Share of signal"},
        "data": {
            name: curve[["windows_share", "signal_share"]].round(4).to_numpy().tolist()
            for name, curve in curves
        },
    }


def _one_mark(table: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    mark = ACTIVITY if (table["mark"] == ACTIVITY).any() else table["mark"].iloc[0]
    return mark, table[table["mark"] == mark]


def _correlation(table: pd.DataFrame) -> Section:
    mark, rows = _one_mark(table)
    samples = rows["sample"].unique().tolist()
    square = rows.pivot(index="sample", columns="other", values="correlation").loc[samples, samples]
    return {
        "plot_type": "heatmap",
        "pconfig": {"title": f"Correlation in {mark}", "max": 1},
        "xcats": samples,
        "ycats": samples,
        "data": json.loads(square.to_json(orient="values", double_precision=4)),
    }


def _pca(table: pd.DataFrame) -> Section:
    mark, rows = _one_mark(table)
    labels = {
        f"{a}lab": f"PC{n} ({rows[f'pc{n}_share'].iloc[0]:.0%})" for n, a in enumerate("xy", 1)
    }
    return {
        "plot_type": "scatter",
        "pconfig": {"title": f"Principal components of {mark}", **labels},
        "data": _by_row(rows.set_index("sample")[["pc1", "pc2"]].set_axis(["x", "y"], axis=1)),
    }


_SECTIONS: dict[str, tuple[str, str, Callable[[pd.DataFrame], Section]]] = {
    "libraries": ("Read filters", "Reads kept, and reads lost to each filter.", _libraries),
    "samples": ("ChIP verdicts", "Whether each ChIP worked and looks like its mark.", _samples),
    "fingerprints": (
        "Fingerprints",
        "The further a curve sags below its control's, the better the ChIP.",
        _fingerprints,
    ),
    "correlation": ("Sample correlation", "Pearson's r in the strongest windows.", _correlation),
    "pca": ("Principal components", "Replicates should lie together.", _pca),
}
