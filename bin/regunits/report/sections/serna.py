"""Super-enhancers, from enhancer RNA or from the compared mark."""

import numpy as np
import pandas as pd

from regunits.errors import counted
from regunits.plan.serna import products
from regunits.report import charts
from regunits.report.blocks import Number, Section, Table, listed, menu_of, pick, spoken
from regunits.report.figures import GREY, INK, PALE, Axis, Figure, Marks, Panel, segments
from regunits.report.gene_sets import add_gene_sets
from regunits.report.glossary import LOCUS_TERMS, Term, prefixed_means
from regunits.report.results import Results
from regunits.report.sections import states

_NAMED = 8  # genes on the ranked curve
_MOST_POINTS = 1000  # of the typical loci on that curve
_TERMS = LOCUS_TERMS | {"score": Term("score", "Signal over the cut-off of super-enhancers.")}
_COLUMNS = (
    *("rank", "chrom", "start", "end", "gene_id", "gene_name", "enhancers", "score"),
    *("strongest_in", "comparison", "log2_fold_change", "q_value"),
)


def section(results: Results, folder: str) -> Section | None:
    paths = products(folder)
    if paths.loci not in results:
        return None
    loci = results.table(paths.loci, ["strongest_in", "super_in", "proximal_genes"])
    supers, samples = loci[loci["is_super"].astype(bool)], results[paths.samples]
    noun = f"{source_of(results, folder)} super-enhancer".strip()
    title = f"{noun}s" if source_of(results, folder) else "Super-enhancers"
    made = Section(folder, title, [Number(len(supers), noun)])
    if supers.empty:
        made.notes.append("No locus stands out as a super-enhancer.")
        return made
    if genes := [name for name in supers["gene_name"].unique() if name][:4]:
        made.headlines.append(f"The strongest {noun}s are near {listed(genes)}.")
    if len(tests := results[paths.comparisons]):
        made.headlines.append(_changes(tests, noun, results))
    elif paths.comparisons in results:
        made.notes.append("Changes were not tested, as that takes raw counts of two conditions.")
    made.notes.append("A super-enhancer is a site, or a run of sites, with exceptional signal.")
    if source_of(results, folder) == results.mark:
        made.notes += results.presumption("The name")
    made.blocks.append(_ranked(loci, folder))
    if len(square := results[paths.correlation]) > 2:
        reading = "Samples are in the order of a clustering tree; like samples form dark blocks."
        name, square = f"{folder}_correlation", square.set_index("sample")
        made.blocks.append(charts.correlations(name, "Samples compared", reading, square))
    means = prefixed_means(samples["condition"].unique())
    rows = pick(supers, *_COLUMNS, *means)
    made.blocks.append(
        Table(
            folder,
            title,
            rows,
            paths.loci,
            terms=_TERMS | means,
            menus=[menu_of(rows, "strongest_in", "Strongest anywhere")],
            keys={"gene": "gene_name", "place": "chrom"},
            track=title,
        )
    )
    names = states.add_states(made, results)
    add_gene_sets(made, results, paths.gene_sets, f"{folder}_gene_sets", "the genes of", names)
    made.blocks += states.cell_type_figures(results, folder)
    if len(known := results[paths.known_overlap]):
        found = known["super_enhancers"].notna().sum()
        made.notes.append(
            f"Of {counted(len(known), 'known super-enhancer')}, this run finds {found:,}."
        )
    return made


def source_of(results: Results, folder: str) -> str:
    """What the loci were ranked by, or "" for counts of an unnamed mark."""
    sources = results[products(folder).samples]["source"]
    source = sources.iloc[0] if len(sources) else results.mark
    return "" if source == "counts" else source


def _changes(tests: pd.DataFrame, noun: str, results: Results) -> str:
    """Of one comparison, since the q-values hold within each."""
    changed = tests[tests["q_value"] <= results.options["dynamic_fdr"]]
    if changed.empty:
        claim = f"No {noun} differs significantly between the conditions."
        return results.negative(claim, f"changed {noun}s")
    comparison = changed["comparison"].value_counts().idxmax()
    change = changed.loc[changed["comparison"] == comparison, "log2_fold_change"]
    which = " with the most changes" * (tests["comparison"].nunique() > 1)
    sides = f"{(change > 0).sum():,} up and {(change < 0).sum():,} down"
    return f"The comparison{which} finds {sides} in {spoken(comparison)}."


def _ranked(loci: pd.DataFrame, folder: str) -> Figure:
    supers, typical = loci[loci["is_super"]], loci[~loci["is_super"]]
    typical = typical.iloc[charts.evenly(len(typical), _MOST_POINTS)]
    places = [f"{r.chrom}:{r.start + 1}-{r.end}" for r in supers.itertuples()]
    names = [f"{gene} {place}" for gene, place in zip(supers["gene_name"], places, strict=True)]
    named = supers[supers["gene_name"] != ""].drop_duplicates("gene_name").head(_NAMED)
    last, top = len(loci), supers["score"].max()
    x, y = np.full(len(named), 0.3 * last), top * (1 - 0.08 * np.arange(len(named)))
    layers = [
        Marks("line", [last, 1], [1, 1], PALE),
        Marks("line", *segments(x, named["rank"], y, named["score"]), PALE),
        Marks("text", x, y, INK, named["gene_name"].tolist(), align="right"),
        Marks("points", typical["rank"], typical["score"], GREY, size=4),
        Marks("points", supers["rank"], supers["score"], INK, names, 6, opens="place", keys=places),
    ]
    panel = Panel(
        layers, Axis("Rank", (1.03 * last, -0.03 * last)), Axis("Signal over the cut-off")
    )
    reading = "Loci above the line, where the curve turns upward, are super-enhancers."
    return Figure(f"{folder}_ranking", "Stitched loci by signal", reading, [panel], height=400)
