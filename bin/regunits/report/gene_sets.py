"""Enriched gene sets, for every analysis that tests them."""

from collections.abc import Mapping

import pandas as pd

from regunits.palette import condition_colours, state_colours
from regunits.report import charts
from regunits.report.blocks import Section, Table, listed, menu_of, pick
from regunits.report.figures import Figure, rows_high
from regunits.report.glossary import Term
from regunits.report.results import SIGNIFICANT, Results

_MOST_SETS, _MOST_GROUPS, _MOST_PER_GROUP = 30, 10, 8  # in the figure
_TERMS = {"name": Term("gene set"), "id": Term("")}
_COLUMNS = ("group", "name", "id", "fold", "q_value", "overlap", "set_size", "genes")


def add_gene_sets(
    made: Section,
    results: Results,
    path: str,
    name: str,
    genes_of: str,
    groups: Mapping[str, str] | None = None,
) -> None:
    """`genes_of` leads up to a group in a sentence, as in "the targets of". `groups` renames."""
    if path not in results:
        return
    sets = results.table(path, ["genes"])
    sets = sets[sets["q_value"] <= SIGNIFICANT].sort_values("p_value", kind="stable")
    if sets.empty:
        made.notes.append(results.negative("No gene set is enriched.", "enriched gene sets"))
        return
    sets = sets.assign(name=_labels(sets), group=sets["group"].replace(groups or {}))
    leaders = sets.drop_duplicates("group").head(2)
    phrases = (f"“{row.name}” among {genes_of} {row.group}" for row in leaders.itertuples())
    made.headlines.append(f"Enriched gene sets include {listed(phrases)}.")
    title, menus = f"Gene sets at q ≤ {SIGNIFICANT}", [menu_of(sets, "group", "Any group")]
    table = Table(name, title, pick(sets, *_COLUMNS), path, "", _TERMS, menus, {"gene": "genes"})
    colours = condition_colours(dict.fromkeys([*results.colours, *sets["group"]]))
    colours |= state_colours((groups or {}).values())
    made.blocks += [_figure(sets, name, colours), table]


def _labels(sets: pd.DataFrame) -> pd.Series:
    """A set's id, unless that is only an accession such as GO:0030098."""
    accession = sets["id"].str.fullmatch(r"[A-Za-z:_-]+\d+(\.\d+)?") & (sets["name"] != "")
    return sets["name"].where(accession, sets["id"]).str.replace("_", " ")


def _figure(sets: pd.DataFrame, name: str, colours: Mapping[str, str]) -> Figure:
    groups = sets["group"].unique()[:_MOST_GROUPS]
    each = min(_MOST_SETS // len(groups), _MOST_PER_GROUP)
    best = pd.concat(sets[sets["group"] == group].head(each) for group in groups)
    panel = charts.lollipops(
        pd.Series(charts.minus_log10(best["q_value"])),
        best["name"],
        best["group"].map(colours).tolist(),
        "−log10 q",
        names=[f"{r.name} in {r.group}: {r.fold:.1f}-fold" for r in best.itertuples()],
    )
    reading = "Each group's best gene sets. The further right, the surer."
    legend = {group: colours[group] for group in groups}
    return Figure(name, "Enriched gene sets", reading, [panel], legend, rows_high(len(best)), True)
