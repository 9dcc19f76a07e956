"""Figures of the changes between conditions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regunits.plan.dynamics import ALL_SITES
from regunits.report import charts
from regunits.report.blocks import short
from regunits.report.figures import DIVERGING, GREY, INK, Axis, Figure, Heat, Marks, Panel, segments
from regunits.report.results import Results

_MOST_ROWS, _MOST_CELLS = 1500, 60_000  # of the heatmap
_LEAST_LABELLED = 1 / 25  # of its rows; a smaller cluster has no room for its name
_MOST_PANELS = 8  # comparisons in a saved figure
_UNCHANGED = "#b9c1c9"


def heatmap(results: Results) -> Figure:
    changed = results.sites.dropna(subset="q_value")
    changed = changed.iloc[_by_profile(changed, list(results.mean_columns.values()))]
    most = min(_MOST_ROWS, _MOST_CELLS // results.counts.shape[1])
    shown = changed.iloc[charts.evenly(len(changed), most)]
    counts = results.counts.loc[shown.index].to_numpy(float)
    mean = counts.mean(axis=1, keepdims=True)
    folds = np.log2(np.maximum(counts, mean / 16) / np.where(mean > 0, mean, np.nan))
    ids, samples = shown["id"].to_numpy(), list(results.counts)
    names = shown["id"] + (" near " + shown["gene_name"]).where(shown["gene_name"] != "", "")
    scale = "log2 fold over the row's mean"
    heat = Heat(folds, scale, names.to_numpy(), samples, (-2, 2), DIVERGING, "site", ids)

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
    volcanoes, ma_plots = [], []
    for number, pair in enumerate(pairs[:_MOST_PANELS]):
        change, q = (tests[name][number] for name in ("log2_fold_change", "q_value"))
        mean = sites[[results.mean_columns[name] for name in pair]].to_numpy(float).mean(axis=1)
        side = np.sign(np.nan_to_num(change)) * (q <= results.options["dynamic_fdr"])
        colours = {0: _UNCHANGED, -1: results.colours[pair.first], 1: results.colours[pair.second]}
        title = f"{short(pair.second, 16)} vs {short(pair.first, 16)}"
        title += f"\n{(side > 0).sum():,} up, {(side < 0).sum():,} down"
        by_change, by_mean = Axis("log2 fold change"), Axis("log2 mean")
        points = _points(change, charts.minus_log10(q), side, colours)
        volcanoes.append(Panel(points, by_change, Axis("−log10 q"), title))
        strength = np.log2(mean + 1)
        level = Marks("line", [strength.min(), strength.max()], [0, 0], INK, size=0.8)
        points = _points(strength, change, side, colours)
        ma_plots.append(Panel([*points, level], by_mean, by_change, title))
    for name, panels in {"volcanoes": volcanoes, "ma_plots": ma_plots}.items():
        yield Figure(name, "", "", panels, wide=len(panels) > 1)


def _points(x: np.ndarray, y: np.ndarray, side: np.ndarray, colours: dict[int, str]) -> list[Marks]:
    layers = []
    for sign, colour in colours.items():
        own = side == sign
        layers.append(Marks("points", x[own], y[own], colour, size=3 if len(x) > 1000 else 6))
    return layers
