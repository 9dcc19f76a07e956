"""The sites that were counted, and those that change between conditions."""

import numpy as np
import pandas as pd

from regunits.count_model import PROMOTER_SITE, SITE, WEAK
from regunits.errors import counted
from regunits.marks import PROMOTER
from regunits.plan.dynamics import ALL_SITES, CHANGED_ENHANCERS
from regunits.plan.study import COMPARISONS
from regunits.report.blocks import Choice, Number, Section, Table, listed, menu_of, pick
from regunits.report.explorer import SITES
from regunits.report.glossary import NEAREST_GENE, Term, mean_terms
from regunits.report.results import Results
from regunits.report.sections import changes

_NAMED = 3  # sites on the first screen
_TERMS = {
    "gene_name": NEAREST_GENE,
    "comparison": Term("comparison", "The one in which the site changes most clearly."),
    "q_value": Term(
        "q", "The share of false calls among changes this clear, over all comparisons.", "low"
    ),
}


def section(results: Results) -> Section | None:
    if ALL_SITES not in results:
        return None
    sites, noun = results.sites, results.noun
    total = int((sites["kind"] != WEAK).sum())
    made = Section("enhancers", f"{noun.capitalize()}s", [Number(total, noun, results.doubtful)])
    if not total:
        made.headlines.append(f"No {noun} was found in any sample.")
    if CHANGED_ENHANCERS in results:
        _add_changes(made, results)
    made.headlines += _about_kinds(results)
    if weak := len(sites) - total:
        made.notes.append(_about_weak(weak, sites))
    if len(sites):
        made.blocks.append(_table(results))
    return made


def _about_weak(weak: int, sites: pd.DataFrame) -> str:
    text = f"The tests also cover {counted(weak, 'weak site')} without a peak"
    changed = sites["q_value"][sites["kind"] == WEAK].count() if "q_value" in sites else 0
    return f"{text}, which make up {changed:,} of the changes." if changed else f"{text}."


def _about_kinds(results: Results) -> list[str]:
    kinds = results.sites["kind"].value_counts()
    if SITE in kinds:
        given = results.options["regions"] or results.options["counts"]
        lacking = "--gtf" if given else f"--gtf or {PROMOTER}"
        return [
            f"Without {lacking}, enhancers cannot be told from promoters, so both are counted "
            "and called active sites."
        ]
    if PROMOTER_SITE in kinds:
        return [
            f"Of the regions that were given, {kinds[PROMOTER_SITE]:,} lie at promoters. The "
            "others are taken for enhancers, and both kinds are called active sites."
        ]
    return []


def _add_changes(made: Section, results: Results) -> None:
    changed, noun, (pairs, _) = results[CHANGED_ENHANCERS], results.noun, results.tests
    made.numbers.append(Number(len(changed), f"changed {noun}", results.doubtful))
    if not pairs:
        made.headlines.append("Nothing was compared: fewer than two conditions have a good sample.")
        return
    if changed.empty:
        claim = f"No {noun} differs significantly between the conditions."
        made.headlines.append(results.negative(claim, f"changed {noun}s"))
    else:
        made.headlines.append(_headline(results, changed))
        first = results.sites.head(min(len(changed), _NAMED))
        names = zip(first["id"], changes.site_names(first), strict=True)
        made.leads += [("site", id, name) for id, name in names]
        made.blocks.append(changes.heatmap(results))
    if len(results.mean_columns) == results.counts.shape[1]:
        made.headlines.append("Without replicates, only large differences can be found.")
    if len(pairs) < len(results[COMPARISONS]):
        made.notes.append("Conditions without a good sample were not compared.")
    if len(results.sites):
        made.blocks.append("comparisons")
        made.files += changes.scatter_plots(results)


def _headline(results: Results, changed: pd.DataFrame) -> str:
    (first, second), *others = results.tests[0]
    verb = "changes" if len(changed) == 1 else "change"
    text = f"{counted(len(changed), results.noun)} {verb}"
    text += f" in {results.signal}" if results.mark else ""
    if others:
        sizes = changed["cluster"].value_counts()
        largest = listed((f"{name} ({n:,})" for name, n in sizes.head(3).items()), 3)
        text += (
            f". {'The largest clusters' if len(sizes) > 3 else 'They'} are highest in {largest}."
        )
    else:
        up = int((changed["log2_fold_change"] > 0).sum())
        text += f": {up:,} up and {len(changed) - up:,} down in {second} against {first}."
    if dynamic := int(changed["dynamic"].sum()):
        verb = "is dynamic: it switches" if dynamic == 1 else "are dynamic: they switch"
        text += f" Of the {len(changed):,}, {dynamic:,} {verb} on or off."
    return text


def _table(results: Results) -> Table:
    sites, means = results.sites, results.mean_columns
    rows = pick(
        sites,
        *("id", "gene_id", "gene_name", "log2_fold_change", "q_value", "comparison", "cluster"),
        *("dynamic", "chrom", "start", "end", "summit", "distance", "kind", *means.values()),
    )
    shown = []
    if "cluster" in rows:
        dynamic = np.any(rows["dynamic"].dropna())
        shown = [Choice("Changed", "cluster", "≠", "")]
        shown += [Choice("Dynamic only", "dynamic", "=", "yes")] * int(dynamic)
        shown += [Choice("All sites")]
        rows = rows if dynamic else rows.drop(columns="dynamic")
    return Table(
        SITES,
        f"{results.noun.capitalize()}s",
        rows,
        ALL_SITES,
        terms=_TERMS | mean_terms(means),
        menus=[shown, menu_of(rows, "cluster", "Any cluster"), menu_of(rows, "kind", "Any kind")],
        keys={"gene": "gene_name", "place": "chrom"},
    )
