"""Target genes: regulatory units, the links of every site, and variants."""

import pandas as pd

from regunits.count_model import PROMOTER_SITE
from regunits.errors import counted
from regunits.plan.dynamics import CHANGED_ENHANCERS
from regunits.plan.enrichment import GENE_SETS
from regunits.plan.targets import ENHANCER_GENES, TADS, UNITS, UNITS_SUMMARY, VARIANTS
from regunits.report.blocks import Choice, Number, Section, Table, listed, menu_of, pick
from regunits.report.figures import GREY, Axis, Card, Figure, Marks, Panel
from regunits.report.gene_sets import add_gene_sets
from regunits.report.glossary import Term
from regunits.report.results import Results
from regunits.targets.units import LIKELY

_KEYS: dict[Card, str] = {"site": "enhancer_id", "gene": "gene_name", "place": "enhancer_id"}
_NAMED = 5  # genes on the first screen
_LARGE_CHANGE = 1  # log2, of a site that is worth a test at the bench; chosen by judgement
_PLACE = ("chrom", "start", "end")
_BY_PROBABILITY = [
    Choice("Likely and candidates"),
    Choice(f"Likely (above {LIKELY})", "probability", ">", LIKELY),
    Choice("Candidates only", "probability", "≤", LIKELY),
]
_MEASURES = {
    "distance": ("Distance to the gene", "Links"),
    "genes per enhancer": ("Genes per site", "Sites"),
    "enhancers per gene": ("Sites per gene", "Genes"),
}


def section(results: Results) -> Section | None:
    if not any(path in results for path in (UNITS, ENHANCER_GENES, VARIANTS)):
        return None
    made = Section("genes", "Genes")
    if UNITS in results:
        _add_units(made, results)
    add_gene_sets(made, results, GENE_SETS, "gene_sets", "the targets of")
    if VARIANTS in results:
        _add_variants(made, results)
    if len(results.links):
        _add_links(made, results)
    if len(results.domains):
        made.lookups.append(Table("domains", "Domains", results.domains, TADS, track="Domains"))
    return made


def _add_units(made: Section, results: Results) -> None:
    units = results[UNITS]
    likely = units[units["probability"] > LIKELY]
    made.numbers.append(Number(len(likely), "regulatory unit", results.doubtful))
    if units.empty:
        unlinked = f"No changed {results.noun} is linked to a gene."
        unchanged = f"Without a changed {results.noun}, there is no regulatory unit."
        made.notes.append(unlinked if len(results[CHANGED_ENHANCERS]) else unchanged)
        return
    sites = results.sites
    at_promoter = likely["enhancer_id"].isin(sites["id"][sites["kind"] == PROMOTER_SITE])
    first = _worth_testing(likely, at_promoter)
    made.headlines.append(_headline(results, likely, first, len(units) - len(likely)))
    if at_promoter.any():
        made.headlines.append(f"Promoters make up {at_promoter.sum():,} of the units.")
    made.leads += [("gene", row.gene_id, row.gene_name) for row in first.itertuples()]
    made.notes.append(
        f"A regulatory unit is a changed {results.noun} with a gene that it more likely than not "
        "regulates."
    )
    idle = {"dynamic": not units["dynamic"].any(), "score": _by_score_alone(units)}
    rows = pick(
        units.drop(columns=[name for name in idle if idle[name]]),
        *("gene_id", "gene_name", "enhancer_id", *_PLACE, "tss", "probability", "distance"),
        *("cluster", "dynamic", "comparison", "log2_fold_change", "gene_log2_fold_change"),
        *("correlation", "q_value", "score", "evidence"),
    )
    terms = {
        "q_value": Term("q", "The share of false links among those with so high an r.", "low"),
        "chrom": Term(""),
    }
    menus = [_BY_PROBABILITY, menu_of(rows, "cluster", "Any cluster")]
    title = "Regulatory units and candidates"
    made.blocks.append(Table("units", title, rows, UNITS, "", terms, menus, _KEYS))
    made.blocks.append(_pairings(results[UNITS_SUMMARY]))


def _worth_testing(likely: pd.DataFrame, at_promoter: pd.Series) -> pd.DataFrame:
    """The best unit of a few genes. The surest links are promoters', however little they change."""
    dull = at_promoter | (likely["log2_fold_change"].abs() < _LARGE_CHANGE)
    return pd.concat([likely[~dull], likely[dull]]).drop_duplicates("gene_name").head(_NAMED)


def _by_score_alone(units: pd.DataFrame) -> bool:
    return bool(units["evidence"].str.startswith("score").all())


def _headline(results: Results, likely: pd.DataFrame, first: pd.DataFrame, candidates: int) -> str:
    if likely.empty:
        return (
            f"No link from a changed {results.noun} to a gene is more likely true than false. "
            f"That leaves {counted(candidates, 'candidate')}."
        )
    genes, names = likely["gene_id"].nunique(), listed(first["gene_name"])
    text = f"Changed {results.noun}s likely regulate {counted(genes, 'gene')}"
    if _by_score_alone(likely):
        text += ", as predicted from activity and distance alone"
    text += f". Test first: {names}." if genes > _NAMED else f": {names}."
    if candidates:
        text += f" The other links are candidates ({candidates:,})."
    return text


def _pairings(summary: pd.DataFrame) -> Figure:
    panels = []
    for measure, (title, counts) in _MEASURES.items():
        rows = summary[summary["measure"] == measure]
        names = [f"{name}: {n:,}" for name, n in zip(rows["class"], rows["count"], strict=True)]
        bars = Marks("bars", list(range(len(rows))), rows["count"], GREY, names)
        panels.append(Panel([bars], Axis.columns(rows["class"]), Axis(counts), title))
    reading = "Units and candidates together. True links are mostly short; many genes per site "
    reading += "means that the data cannot choose."
    return Figure("links", "How sites and genes pair up", reading, panels, height=300, wide=True)


def _add_links(made: Section, results: Results) -> None:
    links = results.links
    likely = links[links["probability"] > LIKELY]
    if UNITS not in results:
        made.numbers.append(Number(len(likely), "likely gene link"))
    said = made.notes if UNITS in results else made.headlines
    said.append(
        f"Going by activity and distance, {likely['enhancer_id'].nunique():,} of all "
        f"{counted(len(results.sites), 'site')} have a likely target, among "
        f"{counted(likely['gene_id'].nunique(), 'gene')}."
    )
    made.notes += results.presumption("A link's probability")
    columns = ("gene_id", "gene_name", "enhancer_id", "tss", "probability", "distance", "condition")
    terms = {
        "condition": Term("condition", "The one in which the link is likeliest."),
        "probability": Term("probability", "From activity and distance, without expression."),
    }
    title = f"Links of every {results.noun}, changed or not"
    rows = pick(links, *columns)
    made.blocks.append(
        Table(
            "links",
            title,
            rows,
            ENHANCER_GENES,
            "",
            terms,
            [_BY_PROBABILITY],
            _KEYS,
            ranked_by="probability",
        )
    )


def _add_variants(made: Section, results: Results) -> None:
    variants = results.table(VARIANTS, ["variant"])
    inside = counted(variants["variant"].nunique(), "variant")
    made.headlines.append(f"The {results.noun}s hold {inside} of those given.")
    if len(variants):
        rows = pick(
            variants,
            *("variant", *_PLACE, "enhancer_id", "gene_id", "gene_name", "probability"),
            *("comparison", "log2_fold_change", "q_value"),
        )
        made.blocks.append(
            Table("variants", "Variants", rows, VARIANTS, keys=_KEYS, track="Variants")
        )
