"""Figures of the changes between conditions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regunits.plan.dynamics import ALL_SITES
from regunits.report import charts
from regunits.report.blocks import short
from regunits.report.figures import DIVERGING, GREY, INK, Axis, Figure, Heat, Marks, Panel, segments
from regunits.report.results import Results

_MOST_ROWS, _MOST_CELLS = 1500, 60_000  # of the heatmap
_LEAST_LABELLED = 1 / 25  # of its rows; a smaller cluster has no room for its name
_MOST_PANELS = 8  # comparisons in a saved figure
_UNCHANGED = "#b9c1c9"


def site_names(sites: pd.DataFrame) -> np.ndarray:
    genes = sites["gene_name"]
    return (sites["id"] + (" near " + genes).where(genes != "", "")).to_numpy()


def heatmap(results: Results) -> Figure:
    changed = results.sites.dropna(subset="q_value")
    changed = changed.iloc[_by_profile(changed, list(results.mean_columns.values()))]
    most = min(_MOST_ROWS, _MOST_CELLS // results.counts.shape[1])
    shown = changed.iloc[charts.evenly(len(changed), most)]
    counts = results.counts.loc[shown.index].to_numpy(float)
    mean = counts.mean(axis=1, keepdims=True)
    folds = np.log2(np.maximum(counts, mean / 16) / np.where(mean > 0, mean, np.nan))
    ids, samples = shown["id"].to_numpy(), list(results.counts)
    scale = "log2 fold over the row's mean"
    heat = Heat(folds, scale, site_names(shown), samples, (-2, 2), DIVERGING, "site", ids)

    rows = pd.Series(np.arange(len(shown))).groupby(shown["cluster"].to_numpy(), sort=False)
    large = rows.agg(["min", "mean", "max"])[rows.size() >= len(shown) * _LEAST_LABELLED]
    sizes, borders = (
        changed["cluster"].value_counts(),
        np.r_[large["min"] - 0.5, large["max"] + 0.5],
    )
    labels = [f"{sizes[name]:,} in {short(name, 36)}" for name in large.index]
    lines = Marks("line", *segments(-0.5, len(samples) - 0.5, borders, borders), GREY, size=0.6)
    y = Axis(limits=(len(shown) - 0.5, -0.5), ticks=large["mean"].tolist(), labels=labels)
    reading = f"A row is an {results.noun}, red where its {results.signal} is high. "
    reading += "Clusters are named after those conditions."
    if len(shown) < len(changed):
        reading += f" An even choice of {len(shown):,} of the {len(changed):,} is drawn."
    return Figure(
        "changed_enhancers",
        f"Changed {results.noun}s by cluster",
        reading,
        [Panel([heat, lines], Axis.columns(samples), y)],
        height=min(200 + 5 * len(shown), 560),
        wide=True,
    )


def _by_profile(changed: pd.DataFrame, means: list[str]) -> np.ndarray:
    """An order in which clusters that peak in an earlier condition come earlier."""
    levels = changed[means].to_numpy(float) ** 2
    centre = levels @ np.arange(len(means)) / np.maximum(levels.sum(axis=1), 1e-30)
    cluster = pd.factorize(changed["cluster"])[0]
    of_cluster = np.bincount(cluster, centre) / np.bincount(cluster)
    return np.lexsort((cluster, of_cluster[cluster]))


def scatter_plots(results: Results) -> Iterator[Figure]:
    """Volcano and MA plots, to be saved. The page draws its own, of the comparison chosen."""
    (pairs, tests), sites = results.tests, results[ALL_SITES]
    volcanoes, ma_plots, fdr = [], [], results.options["dynamic_fdr"]
    for number, pair in enumerate(pairs[:_MOST_PANELS]):
        change, q = (tests[name][number] for name in ("log2_fold_change", "q_value"))
        mean = sites[[results.mean_columns[name] for name in pair]].to_numpy(float).mean(axis=1)
        side = np.sign(np.nan_to_num(change)) * (q <= fdr)
        colours = {0: _UNCHANGED, -1: results.colours[pair.first], 1: results.colours[pair.second]}
        title = f"{short(pair.second, 16)} vs {short(pair.first, 16)}"
        title += f"\n{(side > 0).sum():,} up, {(side < 0).sum():,} down"
        by_change, by_mean = Axis("log2 fold change"), Axis("log2 mean")
        layers = _layers(change, charts.minus_log10(q), charts.minus_log10(fdr), side, colours)
        volcanoes.append(Panel(layers, by_change, Axis("−log10 q"), title))
        layers = _layers(np.log2(mean + 1), change, 0, side, colours)
        ma_plots.append(Panel(layers, by_mean, by_change, title))
    for name, panels in {"volcanoes": volcanoes, "ma_plots": ma_plots}.items():
        yield Figure(name, "", "", panels, wide=len(panels) > 1)


def _layers(
    x: np.ndarray, y: np.ndarray, level: ArrayLike, side: np.ndarray, colours: dict[int, str]
) -> list[Marks]:
    """The points, and a line across them at `level`."""
    layers = []
    for sign, colour in colours.items():
        own = side == sign
        layers.append(Marks("points", x[own], y[own], colour, size=3 if len(x) > 1000 else 6))
    ends = np.nanmin(x, initial=np.inf), np.nanmax(x, initial=-np.inf)
    return [*layers, Marks("line", *segments(*ends, level, level), INK, size=0.8)]
