"""The cell states behind super-enhancers, and how well these tell cell types apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regunits.palette import state_colours
from regunits.plan.serna import products
from regunits.report import charts
from regunits.report.blocks import Choice, Section, Table, listed, menu_of, pick
from regunits.report.figures import DIVERGING, GREY, INK, Axis, Figure, Marks, Panel, rows_high
from regunits.report.glossary import LOCUS_TERMS, Term, prefixed_means
from regunits.report.results import Results

_IN_SHEET_ORDER = 60  # samples; more are drawn state by state
_TERMS = LOCUS_TERMS | {"rank": Term("rank", "Within the state; 1 has the greatest lead.", "low")}


def add_states(made: Section, results: Results) -> dict[str, str]:
    """Returns what the page calls each state, by its column in the tables."""
    paths = products(made.id)
    by_sample, by_condition = results[paths.sample_states], results[paths.condition_states]
    columns = [name for name in by_sample if name.startswith("state_")]
    if by_sample.empty:
        return {}
    if len(columns) < 2:
        made.notes.append("No more than one cell state was found.")
        return {}
    conditions = results[paths.samples].set_index("sample")["condition"]
    states = by_sample["state"].groupby(by_sample["sample"].map(conditions), sort=False)
    members = states.value_counts(normalize=True, sort=False)
    names = {column: _name(column, members) for column in columns}
    colours = state_colours(names.values())
    made.headlines.append(
        f"By these loci, the {len(by_sample):,} samples fall into {len(names)} cell states."
    )
    if len(by_sample) > _IN_SHEET_ORDER:
        by_sample = by_sample.sort_values("state", kind="stable")
    shares = by_sample.set_index("sample")[columns].rename(columns=names)
    panel = charts.stacked_bars(shares, colours, Axis("Share of each state", (0, 1)))
    reading = "A sample is a mixture of states; one between two states has both colours."
    made.blocks.append(
        Figure(f"{made.id}_states", "Cell states", reading, [panel], colours, 380, len(shares) > 12)
    )
    if len(by_condition) > 2:
        shares = by_condition.set_index("condition")[columns].rename(columns=names)
        made.blocks.append(_over_conditions(shares, colours, made.id))
    made.blocks += _loci(results, made.id, names)
    return names


def _name(column: str, members: pd.Series) -> str:
    """`State 1 (stem)`, with the conditions that have most of their samples in it."""
    number = int(column.removeprefix("state_"))
    leads = [name for name, state in members.index[members > 0.5] if name and state == number]
    return f"State {number} ({listed(leads, 2)})" if leads else f"State {number}"


def _over_conditions(shares: pd.DataFrame, colours: dict[str, str], folder: str) -> Figure:
    x = np.arange(len(shares))
    layers = [Marks("line", x, shares[state], colour) for state, colour in colours.items()]
    layers += [Marks("points", x, shares[state], own, state, 8) for state, own in colours.items()]
    panel = Panel(layers, Axis.columns(shares.index), Axis("Share of each state", (-0.04, 1.04)))
    reading = "The mean of each condition. In a time course, one state gives way to the next."
    title = "States over the conditions"
    return Figure(f"{folder}_condition_states", title, reading, [panel], colours, 380)


def _loci(results: Results, folder: str, names: dict[str, str]) -> Iterator[Table]:
    paths = products(folder)
    loci = results[paths.state_enhancers]
    if loci.empty:
        return
    means = prefixed_means(results[paths.samples]["condition"].unique())
    rows = pick(
        loci.assign(state=("state_" + loci["state"].astype(str)).map(names)),
        *("state", "rank", "chrom", "start", "end", "gene_id", "gene_name", "is_super"),
        *("log2_fold", *means),
    )
    kinds = [Choice("Super-enhancers", "is_super", "=", "yes"), Choice("Typical loci too")]
    yield Table(
        f"{folder}_states",
        "Each state's own loci",
        rows,
        paths.state_enhancers,
        terms=_TERMS | means,
        menus=[kinds if rows["is_super"].any() else [], menu_of(rows, "state", "Any state")],
        keys={"gene": "gene_name"},
    )


def cell_type_figures(results: Results, folder: str) -> Iterator[Figure]:
    paths = products(folder)
    if len(markers := results[paths.markers]):
        yield _markers(markers, folder)
    if len(accuracy := results[paths.classification]):
        yield _classification(accuracy, folder)


def _markers(markers: pd.DataFrame, folder: str) -> Figure:
    measure = "expression" if markers["expression"].notna().any() else "signal"
    time = markers["condition"].where(markers["condition"] != "", markers["sample"])
    means = markers.groupby(["gene_name", time], sort=False)[measure].mean().unstack(sort=False)
    scores = means.sub(means.mean(axis=1), axis=0).div(means.std(axis=1), axis=0)
    scale, genes = f"{measure.capitalize()} (z-score)", scores.index.tolist()
    panel = charts.heatmap(scores, scale, (-2, 2), DIVERGING, opens="gene", keys=genes)
    reading, height = "Red where a marker gene is above its own mean.", rows_high(len(genes), 130)
    return Figure(f"{folder}_markers", "Marker genes over time", reading, [panel], height=height)


def _classification(accuracy: pd.DataFrame, folder: str) -> Figure:
    sizes, colours = accuracy["loci"].unique(), {"super": INK, "typical": GREY}
    layers = [
        layer
        for shift, (kind, colour) in zip((-0.15, 0.15), colours.items(), strict=True)
        for layer in charts.quartiles(accuracy[accuracy["kind"] == kind], "", shift, colour)
    ]
    panel = Panel(layers, Axis("Accuracy"), Axis.rows(sizes, "Loci drawn"))
    reading = "Further right, the loci tell cell types apart better: quartiles of random draws."
    title, height = "Telling cell types apart", rows_high(2 * len(sizes))
    return Figure(f"{folder}_classification", title, reading, [panel], colours, height)
