"""A browser-like view of a stretch of the genome, from the published files of a run.

Everything lies in one panel, whose y runs down in pixels. The page draws its own views, from less
data, in `scripts/locus.js`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regunits.io.coverage import read_window
from regunits.plan.coverage import coverage_of
from regunits.plan.study import LIBRARIES
from regunits.plan.targets import UNITS
from regunits.report.blocks import short
from regunits.report.figures import (
    GREY,
    INK,
    PALE,
    Axis,
    Figure,
    Marks,
    Outline,
    Panel,
    boxes,
    segments,
)
from regunits.report.results import Results
from regunits.targets.units import LIKELY

_LEAST_MARGIN = 10_000  # bp around a site and its genes
_PIXELS = 900  # across the panel
_TRACK, _TRACK_GAP, _ARCS, _LANE, _DOMAINS, _FRAME = 38, 20, 50, 28, 24, 80  # pixels of height
_GENE_LANES = 4
_MOST_ARCS = 12  # unless more links are units or likely
_LETTER_WIDTH = 7  # pixels
_HIGHLIGHT = "#fbf3b5"
_BEST_LOCI = 4  # in `figures/loci.svg`


class Window(NamedTuple):
    chrom: str
    start: int
    end: int

    def of(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that reach into it."""
        if table.empty:
            return table
        inside = (table["end"] > self.start) & (table["start"] < self.end)
        return table[inside & (table["chrom"] == self.chrom)]

    @property
    def pixel(self) -> float:
        return (self.end - self.start) / _PIXELS


@dataclass
class Locus:
    """`marked` has the intervals to highlight, and `links` those to draw as arcs."""

    title: str
    window: Window
    marked: pd.DataFrame = field(default_factory=pd.DataFrame)
    links: pd.DataFrame = field(default_factory=pd.DataFrame)


def links_where(results: Results, column: str, values: pd.Series) -> pd.DataFrame:
    """Those with one of the values, best first. A unit stands in for the same pair's link."""
    tables = [results[UNITS], results.links]
    found = [table[table[column].isin(values)] for table in tables if len(table)]
    if not found:
        return pd.DataFrame()
    links = pd.concat(found).drop_duplicates(["enhancer_id", "gene_id"])
    return links.sort_values("probability", ascending=False, kind="stable", ignore_index=True)


def around(results: Results, title: str, subject: pd.DataFrame, links: pd.DataFrame) -> Locus:
    """A site or a gene, as one row, with its units and its best and likely links in view."""
    places = subject[["start", "end"]].to_numpy().ravel().tolist()
    marked = subject if "id" in subject else pd.DataFrame()
    if len(links):
        is_unit = links.reindex(columns=["evidence"])["evidence"].notna()
        chief = links[is_unit | (links["probability"] > LIKELY) | (np.arange(len(links)) == 0)]
        places += chief[["start", "end", "tss"]].to_numpy().ravel().tolist()
        marked, links = chief, links[links.index.isin(chief.index) | (links.index < _MOST_ARCS)]
    chrom, margin = subject["chrom"].iloc[0], max(np.ptp(places) // 4, _LEAST_MARGIN)
    end = min(max(places) + margin, results.genome.sizes.get(chrom, np.inf))
    return Locus(title, Window(chrom, int(max(min(places) - margin, 0)), int(end)), marked, links)


def best_loci(results: Results) -> Iterator[Figure]:
    """The sites of the best units, one below another."""
    units, loci = results[UNITS], []
    for site in units["enhancer_id"].unique()[:_BEST_LOCI] if len(units) else ():
        links = links_where(results, "enhancer_id", pd.Series([site]))
        title = f"{site} and {links['gene_name'].iloc[0]}"
        loci.append(around(results, title, results.sites[results.sites["id"] == site], links))
    if loci:
        yield locus_figure(results, loci, covered_marks(results))


def covered_marks(results: Results) -> list[str]:
    marks = results[LIBRARIES]["mark"].unique()
    return [m for m in marks if any(coverage_of(c, m) in results for c in results.colours)]


def locus_figure(results: Results, loci: list[Locus], marks: list[str]) -> Figure:
    panels = [_panel(results, locus, marks) for locus in loci]
    height = max(panel.y.limits[0] for panel in panels if panel.y.limits)
    return Figure("loci", "", "", panels, height=int(height) + _FRAME, wide=True, columns=1)


def _panel(results: Results, locus: Locus, marks: list[str]) -> Panel:
    window, layers, y = locus.window, [], 0.0
    scale: dict[float, str] = {}
    for heading, outlines in _tracks(results, window, marks):
        top = float(
            f"{max(np.nanmax(heights, initial=0) for _, heights in outlines.values()) or 1:.2g}"
        )
        for condition, (x, heights) in outlines.items():
            y += _TRACK_GAP + _TRACK
            colour, label = results.colours[condition], f"{short(condition, 40)}: {heading}"
            layers += [
                Marks("line", [window.start, window.end], [y, y], PALE, size=0.8),
                Marks("area", x, y - _TRACK * heights / top, colour),
                _label(window, y - _TRACK - 7, label),
            ]
            scale |= {y - _TRACK: f"{top:g}", y: "0"}
    if arcs := [link for link in locus.links.itertuples() if _is_drawn(link, window)]:
        y += _ARCS
        layers += _arcs(arcs, y)
    if len(locus.marked):
        layers.insert(0, Marks("area", *boxes(*_widened(locus.marked, window), 0, y), _HIGHLIGHT))
    if results.annotation:
        genes = list(_genes(results, locus, y + 8))
        layers += genes
        y = max((np.nanmax(layer.y) for layer in genes), default=y) + 10
    if len(domains := window.of(results.domains)):
        y += _DOMAINS
        left, right = domains["start"] + 2 * window.pixel, domains["end"] - 2 * window.pixel
        layers += [Marks("area", *boxes(left, right, y - 7, y), GREY)]
        layers += [_label(window, y - 15, "Domains")]
    unit = "fragments per 100 bp" if marks else "counts"
    y_axis = Axis(f"Normalised {unit}", (y + 6, 0), list(scale), list(scale.values()))
    return Panel(layers, _ruler(window), y_axis, locus.title)


Outlines = dict[str, Outline]  # x and heights, by condition


def _tracks(results: Results, window: Window, marks: list[str]) -> Iterator[tuple[str, Outlines]]:
    """Each mark's coverage or, where there is none, the mean counts of the sites."""
    for mark in marks:
        paths = {name: coverage_of(name, mark) for name in results.colours}
        outlines: Outlines = {}
        for name in (name for name, path in paths.items() if path in results):
            edges, heights = read_window(results.files[paths[name]], *window, _PIXELS // 2)
            outlines[name] = edges.repeat(2), np.r_[0, heights.repeat(2), 0]
        yield mark, outlines
    if not marks and len(results.sites):
        sites = window.of(results.sites)
        means = results.mean_columns.items()
        bars = {name: boxes(*_widened(sites, window), 0, sites[column]) for name, column in means}
        yield "tested sites", bars


def _widened(table: pd.DataFrame, window: Window) -> tuple[pd.Series, pd.Series]:
    """Starts and ends that lie at least a few pixels apart."""
    middle = (table["start"] + table["end"]) / 2
    half = np.maximum((table["end"] - table["start"]) / 2, 1.5 * window.pixel)
    return middle - half, middle + half


def _label(window: Window, y: float, text: str) -> Marks:
    return Marks("text", [window.start + 4 * window.pixel], [y], INK, [text], align="left")


def _is_drawn(link: Any, window: Window) -> bool:
    in_view = all(window.start <= end <= window.end for end in (link.start, link.tss))
    return in_view or link.probability > LIKELY


def _arcs(links: list[Any], y: float) -> Iterator[Marks]:
    angle = np.linspace(0, np.pi, 40)
    for link in reversed(links):
        site = (link.start + link.end) / 2
        x = site + (link.tss - site) * (1 - np.cos(angle)) / 2
        colour, width = INK if link.probability > LIKELY else GREY, 0.6 + 2 * link.probability
        yield Marks("line", x, y - (_ARCS - 8) * np.sin(angle), colour, size=width)


def _genes(results: Results, locus: Locus, top: float) -> Iterator[Marks]:
    """Those that fit without touching, the targets first, with their exons."""
    window, targets = locus.window, set(locus.links.get("gene_name", ())) | {locus.title}
    genes = window.of(results.genes)
    genes = genes.iloc[np.argsort(~genes["gene_name"].isin(targets), kind="stable")]
    assert results.annotation
    exons = results.annotation.exons
    exons = exons[exons["gene"].isin(genes.index)]
    taken: list[list[tuple[float, float]]] = [[] for _ in range(_GENE_LANES)]
    for gene in genes.itertuples():
        label = {"+": "{} →", "-": "← {}"}.get(gene.strand, "{}").format(gene.gene_name)
        left, right = max(gene.start, window.start), min(gene.end, window.end)
        half = (len(label) / 2 + 1) * _LETTER_WIDTH * window.pixel
        middle = min(max((left + right) / 2, window.start + half), window.end - half)
        low, high = min(left, middle - half), max(right, middle + half)
        free = (n for n, own in enumerate(taken) if all(high < a or b < low for a, b in own))
        if (lane := next(free, None)) is None:
            continue
        taken[lane].append((low, high))
        y, own = top + lane * _LANE, exons[exons["gene"] == gene.Index]
        colour = INK if gene.gene_name in targets else GREY
        ends = np.maximum(own["end"], own["start"] + window.pixel)
        yield Marks("line", *segments(left, right, y, y), colour)
        yield Marks("area", *boxes(own["start"], ends, y - 4, y + 4), colour)
        yield Marks("text", [middle], [y + 13], colour, [label])


def _ruler(window: Window) -> Axis:
    """Ticks at round numbers of bases."""
    rough = (window.end - window.start) / 6
    steps = (factor * 10 ** int(np.log10(max(rough, 1))) for factor in (1, 2, 5, 10))
    step = next(step for step in steps if step >= rough)
    ticks = list(range(-(-window.start // step) * step, window.end + 1, step))
    name = f"Chromosome {window.chrom}" if window.chrom.isdigit() else window.chrom
    return Axis(name, window[1:], ticks, [f"{tick:,}" for tick in ticks])
