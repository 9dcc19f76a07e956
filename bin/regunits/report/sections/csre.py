"""Cell type-specific regulatory elements."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regunits.errors import counted
from regunits.plan import csre
from regunits.report import charts
from regunits.report.blocks import Number, Section, Table, listed, menu_of, pick
from regunits.report.figures import (
    DIVERGING,
    GREY,
    INK,
    RISING,
    Axis,
    Figure,
    Marks,
    Panel,
    rows_high,
)
from regunits.report.gene_sets import add_gene_sets
from regunits.report.glossary import NEAREST_GENE, Term, prefixed_means
from regunits.report.results import Results

_STATE = {"name": Term("state", "A combination of marks that only some cell types have.")}
_ELEMENT_TERMS = _STATE | {
    "id": Term("element"),
    "gene_name": NEAREST_GENE,
    "log2_fold_change": Term("log2 lead", "Its signal in its own cell types over the others."),
}
_PLACE = ("chrom", "start", "end")


def section(results: Results) -> Section | None:
    if csre.STATES not in results:
        return None
    states = results.table(csre.STATES, ["cell_marks"])
    specific = states[states["kind"] == "specific"]
    elements = int(specific["elements"].sum())
    number = Number(elements, "cell type-specific element", results.doubtful)
    made = Section("csre", "Specific elements", [number], [_headline(specific, results)])
    if len(artefacts := states.loc[states["kind"] == "artefact", "name"]):
        made.notes.append(f"States of the control, such as amplified DNA: {listed(artefacts)}.")
    if min(results[csre.EMISSIONS].shape) > 1:
        made.blocks.append(_emissions(results[csre.EMISSIONS], states))
    if elements:
        rows = pick(specific, "name", "cell_types", "marks", "elements", "median_length")
        made.blocks.append(Table("csre_states", "Specific states", rows, csre.STATES, "", _STATE))
    if len(results[csre.FEATURES]):
        made.blocks.append(_features(results[csre.FEATURES]))
    if len(expression := results.table(csre.EXPRESSION_SPECIFICITY, ["cell_type"])):
        made.blocks.append(_expression(expression))
    if elements and csre.PROXIMAL_GENES in results and results[csre.PROXIMAL_GENES].empty:
        made.notes.append(f"No element covers {_covered(results)}, so no state has genes.")
    made.blocks += _tables(results)
    add_gene_sets(made, results, csre.GENE_SETS, "csre_gene_sets", "the genes of")
    if len(models := results[csre.MODEL_SELECTION]) > 1:
        made.blocks.append(_selection(models))
    return made


def _headline(specific: pd.DataFrame, results: Results) -> str:
    if not specific["elements"].sum():
        claim = "The marks show no cell type-specific state."
        return results.negative(claim, "cell type-specific elements")
    sizes = specific.groupby("cell_types")["elements"].sum().nlargest(3)
    most = listed(f"{cells.replace(',', ' + ')} ({n:,})" for cells, n in sizes.items())
    states = counted(len(specific), "cell type-specific state")
    return f"The marks show {states}; the most elements are those of {most}."


def _covered(results: Results) -> str:
    return f"{results.options['csre_proximal'] / 1000:g} kb of a gene or its promoter"


def _tables(results: Results) -> Iterator[Table]:
    if len(genes := results[csre.PROXIMAL_GENES]):
        rows = pick(genes, "name", "gene_id", "gene_name")
        reading = f"One of the state's elements covers {_covered(results)}."
        menus = [menu_of(rows, "name", "Any state")]
        source, title = csre.PROXIMAL_GENES, "Each state's genes"
        yield Table(
            "csre_genes", title, rows, source, reading, _STATE, menus, {"gene": "gene_name"}
        )
    if len(elements := results[csre.ELEMENTS]):
        means = prefixed_means(results.colours)
        columns = ("id", *_PLACE, "name", "gene_id", "gene_name", "distance", "posterior")
        rows = pick(elements, *columns, "log2_fold_change", *means)
        yield Table(
            "csre_elements",
            "Specific elements",
            rows,
            csre.ELEMENTS,
            terms=_ELEMENT_TERMS | means,
            menus=[menu_of(rows, "name", "Any state")],
            keys={"gene": "gene_name", "place": "chrom"},
            track="Specific elements",
        )
    if len(overlap := results.table(csre.PEAK_OVERLAP, ["cell_type"])):
        best = overlap.sort_values(["q_value", "fold"], ascending=[True, False])
        rows = pick(best, "name", "cell_type", "mark", "observed", "expected", "fold", "q_value")
        title = "Overlap with specific peaks"
        yield Table("csre_overlap", title, rows, csre.PEAK_OVERLAP, "", _STATE)


def _emissions(emissions: pd.DataFrame, states: pd.DataFrame) -> Figure:
    values = emissions.drop(columns="state").set_axis(states["name"])
    y, x = np.nonzero([values.columns.isin(own.split(",")) for own in states["cell_marks"]])
    dots = Marks("points", x, y, "#E69F00", size=9)
    panel = charts.heatmap(values, "Probability", (0, 1), RISING, dots)
    reading = "A row is a state, with the chance of each mark; a dot is one that defines it."
    title, height = "The histone code of each state", rows_high(len(values), 170)
    return Figure("csre_emissions", title, reading, [panel], height=height, wide=True)


def _features(features: pd.DataFrame) -> Figure:
    fold = features.pivot_table("fold", "name", "feature", sort=False, dropna=False)
    logs = np.log2(fold.clip(lower=1 / 8))
    panel = charts.heatmap(logs, "log2 fold", (-3, 3), DIVERGING)
    reading = "Red where a state's elements lie more often than random regions do. "
    reading += "A cell is empty if no random region lies there."
    height = rows_high(len(fold), 130)
    return Figure("csre_features", "Where the elements lie", reading, [panel], height=height)


def _expression(expression: pd.DataFrame) -> Figure:
    panel = Panel(
        charts.quartiles(expression, "", -0.15, INK)
        + charts.quartiles(expression, "other_", 0.15, GREY),
        Axis("Expression specificity (z-score)"),
        Axis.rows(f"{row.name} (p = {row.p_value:.1g})" for row in expression.itertuples()),
    )
    reading = "A state's genes should lie right of the other genes. Lines span the quartiles."
    legend, height = {"its genes": INK, "other genes": GREY}, rows_high(len(expression) * 3 // 2)
    return Figure("csre_expression", "Expression of nearby genes", reading, [panel], legend, height)


def _selection(models: pd.DataFrame) -> Figure:
    chosen = models[models["chosen"]]
    colours = {"BIC": INK, "AIC": GREY}
    layers = [Marks("points", chosen["states"], chosen["bic"], "#E69F00", size=16)]
    for name, colour in colours.items():
        best = models.groupby("states")[name.lower()].min()
        layers.append(Marks("line", best.index, best, colour))
        layers.append(Marks("points", models["states"], models[name.lower()], colour, name, 6))
    panel = Panel(layers, Axis("States"), Axis("Criterion"))
    reading = "A point is a fitted model, and lower is better; the ringed one is used."
    return Figure("csre_selection", "Choosing the number of states", reading, [panel], colours)
