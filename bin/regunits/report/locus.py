"""Browser-like views of the best regulatory units.

A view has the locus, a close-up of the enhancer, and activity against expression. This module
works out where things go, and `templates/locus.svg` draws them: matplotlib would take a hundred
times as long over so many small panels.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regunits.genome import BIN_SIZE
from regunits.intervals import bin_ranges
from regunits.io.bed import read_bed
from regunits.io.genes import read_genes
from regunits.io.tracks import read_pooled, read_track
from regunits.report.results import Results
from regunits.report.templating import render
from regunits.sample_names import condition_of

MOST_VIEWS = 25
_MOST_TARGETS = 6  # of one enhancer
_GENE_LANES = 4
_CLOSE_UP = 4_000  # bp on each side
_PLOT = 170  # side of the scatter plot, in pixels


@dataclass(frozen=True)
class Window:
    """A stretch of a sequence, and the pixels that show it."""

    chrom: str
    start: int
    end: int
    left: int
    width: int

    def x(self, position: float) -> float:
        share = np.clip((position - self.start) / (self.end - self.start), 0, 1)
        return round(self.left + self.width * float(share), 1)

    def of(self, table: pd.DataFrame) -> pd.DataFrame:
        inside = (table["end"] > self.start) & (table["start"] < self.end)
        return table[inside & (table["chrom"] == self.chrom)]


def locus_views(results: Results, units: pd.DataFrame) -> dict[str, str]:
    """SVG by enhancer id, for the enhancers of the first units."""
    first = units[units["enhancer_id"].isin(units["enhancer_id"].unique()[:MOST_VIEWS])]
    links = [rows.head(_MOST_TARGETS) for _, rows in first.groupby("enhancer_id", sort=False)]
    windows = [window for rows in links for window in _windows(rows, results)]
    tracks = {kind: _condition_means(results, windows, kind) for kind in ("probability", "H3K27ac")}
    genes = read_genes(results.files["scratch/genes.npz"]).on(results.genome).genes
    tads = read_bed(results.files["targets/tads.bed"]) if "targets/tads.bed" in results else None
    views = {}
    for i, rows in enumerate(links):
        wide, close = windows[2 * i : 2 * i + 2]
        views[rows["enhancer_id"].iloc[0]] = render(
            "locus.svg",
            links=rows.to_dict("records"),
            wide=wide,
            close=close,
            tracks={
                kind: _outlines(means[2 * i : 2 * i + 2], (wide, close), kind == "probability")
                for kind, means in tracks.items()
            },
            genes=list(_lanes(wide, genes, set(rows["gene_id"]))),
            tads=[] if tads is None else wide.of(tads).to_dict("records"),
            scatter=_scatter(results, rows.iloc[0]),
            colours=results.colours,
        )
    return views


def _windows(links: pd.DataFrame, results: Results) -> Iterator[Window]:
    chrom, start, end = links[["chrom", "start", "end"]].iloc[0]
    low, high = min(start, links["tss"].min()), max(end, links["tss"].max())
    margin, length = max((high - low) // 3, 20_000), results.genome.sizes[chrom]
    yield Window(chrom, max(low - margin, 0), min(high + margin, length), 120, 490)
    yield Window(chrom, max(start - _CLOSE_UP, 0), min(end + _CLOSE_UP, length), 625, 130)


def _condition_means(results: Results, windows: list[Window], kind: str) -> list[pd.DataFrame]:
    """Bins × conditions for each window. Only one sample's track is in memory at a time."""
    spans = list(zip(*bin_ranges(pd.DataFrame(windows), results.genome), strict=True))
    factors = results["dynamics/normalisation.tsv"].set_index("sample")  # lacks failed samples
    pieces = {}
    for sample, factor in factors.iterrows():
        if kind == "probability":
            track = read_track(results.files[f"scratch/probability/{sample}.npz"])
            scale = track.scale
        else:
            track = read_pooled(results.h3k27ac[sample], results.genome)
            scale = 1 / (factor["signal_per_fragment"] * factor["efficiency"])
        pieces[sample] = np.concatenate([track.values[a:b] for a, b in spans]) * scale
    means = pd.DataFrame(pieces).T.groupby(results.samples, sort=False).mean().T
    if kind == "H3K27ac":
        means = means.rolling(300 // BIN_SIZE, min_periods=1, center=True).mean()
    ends = np.cumsum([stop - first for first, stop in spans])
    return [means.iloc[end - (b - a) : end] for end, (a, b) in zip(ends, spans, strict=True)]


def _outlines(
    means: list[pd.DataFrame], windows: tuple[Window, Window], up_to_one: bool
) -> dict[str, str]:
    """An SVG path per condition, 100 units high. Each window has one scale for all conditions."""
    paths = dict.fromkeys(means[0].columns, "")
    for values, window in zip(means, windows, strict=True):
        starts = np.arange(window.width) * len(values) // window.width
        pixels = np.maximum.reduceat(values.to_numpy(), starts)
        heights = np.round(25 * pixels / (1 if up_to_one else pixels.max() or 1)).astype(int) * 4
        for condition, height in zip(paths, heights.T, strict=True):
            steps = np.flatnonzero(np.diff(height, prepend=0))
            moves = zip((window.left + steps).tolist(), height[steps].tolist(), strict=True)
            outline = "".join(f"H{x}V{y}" for x, y in moves)
            paths[condition] += f"M{window.left} 0{outline}H{window.left + window.width}V0Z"
    return paths


def _lanes(window: Window, genes: pd.DataFrame, targets: set[str]) -> Iterator[dict[str, Any]]:
    """The genes that fit without touching, targets first."""
    taken: list[list[tuple[float, float]]] = [[] for _ in range(_GENE_LANES)]
    for gene in sorted(
        window.of(genes).to_dict("records"), key=lambda g: g["gene_id"] not in targets
    ):
        left, right = window.x(gene["start"]), window.x(gene["end"])
        middle, half = (left + right) / 2, 3.4 * (len(gene["gene_name"]) + 2)
        low, high = min(left, middle - half) - 3, max(right, middle + half) + 3
        for lane, spans in enumerate(taken):
            if all(high < a or b < low for a, b in spans):
                spans.append((low, high))
                yield gene | {"lane": lane, "target": gene["gene_id"] in targets}
                break


def _scatter(results: Results, link: pd.Series) -> dict[str, Any] | None:
    """H3K27ac against expression by sample or, where the samples differ, by condition."""
    activity, expression = (
        results["dynamics/normalised_counts.tsv"],
        results["targets/expression.tsv"],
    )
    if expression.empty or not (is_gene := expression["gene_id"] == link["gene_id"]).any():
        return None
    x = activity[activity["id"] == link["enhancer_id"]].iloc[0, 4:].astype(float).dropna()
    y = expression[is_gene].iloc[0, 1:].astype(float).dropna()
    conditions = results.samples | {
        name: condition_of(name, list(results.colours))
        for name in y.index.difference(results.samples)
    }
    if "condition_means" in link["evidence"] or x.index.intersection(y.index).empty:
        x, y = x.groupby(conditions).mean(), y.groupby(conditions).mean()
        conditions = {name: name for name in results.colours}
    points = pd.DataFrame({"x": x, "y": y}).dropna()
    if points.empty:
        return None
    low, high = points.min(), points.max()
    pixels = (8 + (_PLOT - 16) * (points - low) / (high - low)).fillna(_PLOT / 2).round(1)
    return {
        "side": _PLOT,
        "low": low.to_dict(),
        "high": high.to_dict(),
        "points": [(name, conditions[name], x, y) for name, x, y in pixels.itertuples()],
    }
