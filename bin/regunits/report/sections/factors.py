"""Transcription factors behind the changes, and motifs in the clusters of changed sites."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from regunits.plan.dynamics import CHANGED_ENHANCERS
from regunits.plan.enrichment import (
    FACTOR_ACTIVITY,
    FACTOR_TARGETS,
    FACTORS,
    MOTIF_FAMILIES,
    MOTIF_HITS,
    MOTIF_MATRICES,
    MOTIFS,
)
from regunits.report import charts
from regunits.report.blocks import Choice, Section, Table, listed, menu_of, pick, short, spoken
from regunits.report.figures import DIVERGING, INK, Figure, Marks, rows_high
from regunits.report.glossary import Term
from regunits.report.logos import letters, logo
from regunits.report.problems import UNCONFIRMED_FACTORS
from regunits.report.results import SIGNIFICANT, Results

_NAMED = 3  # families on the first screen
_MOST_FAMILIES, _MOST_COMPARISONS = 25, 40  # in a figure
_MOST_CLUSTERS, _PER_CLUSTER = 4, 3  # of the logos
_TERMS = {
    "family": Term("family", "Motifs so alike that DNA cannot tell their factors.", opens="factor"),
    "factor": Term("factors", "Members that are expressed and change.", opens="gene", form="list"),
    "motif": Term("best motif", "The one that fits best. Its factor need not be the one at work."),
    "name": Term("motif"),
    "effect": Term("effect", "The log2 change of sites with the motif over like sites without."),
    "replicate_p": Term(
        "p of replicates",
        "A t-test of the family's activity between the conditions. q takes it into account.",
        "low",
    ),
    "sites": Term("sites", "How many have the motif."),
    "explained_by": Term("explained by", "A family that accounts for this one.", opens="factor"),
    "motif_probability": Term("has motif", "The probability that the site holds the motif."),
    "fold_vs_others": Term("fold", "Over unchanged sites of like GC content and length."),
    "q_vs_others": Term("q", "Of that enrichment: the share of false calls to expect.", "low"),
    "score": Term("score", "How well the DNA fits the motif, in log odds."),
    "strand": Term("strand"),
    "id": Term("motif id"),
}


def section(results: Results) -> Section | None:
    if FACTORS not in results and MOTIFS not in results:
        return None
    made = Section("factors", "Factors")
    if FACTORS in results:
        _add_factors(made, results)
    if len(results.table(MOTIFS, ["family"])):
        _add_motifs(made, results)
    return made


def _add_factors(made: Section, results: Results) -> None:
    factors = results.table(FACTORS, ["family", "motif", "motif_id", "factor", "explained_by"])
    found = factors[factors["q_value"] <= SIGNIFICANT]
    if found.empty:
        claim = "No motif family predicts the changes significantly."
        if any(finding.kind == UNCONFIRMED_FACTORS for finding in results.findings):
            claim = "Some motif families go with the changes, but the replicates confirm none."
        claim = results.negative(claim, "driving factors")
        (made.headlines if len(results[CHANGED_ENHANCERS]) else made.notes).append(claim)
    else:
        named = found["factor"].where(found["factor"] != "", found["family"])
        leaders = found[~named.duplicated()].drop_duplicates("family").head(_NAMED)
        made.headlines.append(_headline(leaders))
        made.leads += [("factor", family, family) for family in leaders["family"]]
        made.blocks += [_effects(factors, found, results), *_activity(found, results)]
    if len(factors):
        columns = ("family", "comparison", "factor", "effect", "q_value", "replicate_p", "sites")
        significant = Choice(f"q ≤ {SIGNIFICANT}", "q_value", "≤", SIGNIFICANT)
        menus = [
            [significant, Choice("Any q")] if len(found) else [],
            menu_of(factors, "comparison", "Any comparison"),
        ]
        rows = pick(factors, *columns, "motif", "explained_by")
        made.blocks.append(
            Table("factors", "Factors", rows, FACTORS, "", _TERMS, menus, {"factor": "family"})
        )
    made.blocks += _targets(results)
    if len(members := results.table(MOTIF_FAMILIES, ["family"])):
        rows, title = pick(members, "family", "name", "id"), "Motifs of the family"
        made.lookups.append(
            Table("members", title, rows, MOTIF_FAMILIES, "", _TERMS, keys={"factor": "family"})
        )


def _headline(leaders: pd.DataFrame) -> str:
    """A member is named only where expression singles it out."""
    phrases = []
    for row in leaders.itertuples():
        who = listed(row.factor.split(",")[:2]) if row.factor else f"the {row.family} family"
        change = "gains" if row.effect > 0 else "losses"
        phrases.append(f"{who} ({change} in {spoken(row.comparison)})")
    return f"Motifs that predict the changes are those of {listed(phrases)}."


def _effects(factors: pd.DataFrame, found: pd.DataFrame, results: Results) -> Figure:
    families = found["family"].unique()[:_MOST_FAMILIES].tolist()
    pairs = [pair for pair in results.tests[0] if pair.name in set(found["comparison"])]
    if len(results.tests[0]) == 1:
        best = found.head(_MOST_FAMILIES).sort_values("effect", ascending=False, kind="stable")
        sides = {name: results.colours[name] for name in pairs[0]}
        panel = charts.lollipops(
            best["effect"],
            best["family"],
            [sides[pairs[0].second if gained else pairs[0].first] for gained in best["effect"] > 0],
            "Effect (log2)",
            names=[f"{row.family}: q = {row.q_value:.1g}" for row in best.itertuples()],
            opens="factor",
            keys=best["family"].tolist(),
        )
        reading = "Sites with a family's motif are higher in the condition of its colour."
    else:
        names, sides = [pair.name for pair in pairs[:_MOST_COMPARISONS]], {}
        effects, q = (
            factors.pivot_table(value, "family", "comparison").reindex(families, columns=names)
            for value in ("effect", "q_value")
        )
        y, x = (q <= SIGNIFICANT).to_numpy().nonzero()
        dots, reach = Marks("points", x, y, INK, size=5), effects.abs().max().max()
        panel = charts.heatmap(
            effects,
            "Effect (log2)",
            (-reach, reach),
            DIVERGING,
            dots,
            opens="factor",
            keys=families,
        )
        reading = "In B_vs_A, red means that sites with the motif gain in B. "
        reading += f"A dot marks q ≤ {SIGNIFICANT}."
    height = rows_high(len(families), 200)
    return Figure(
        "factors", "Factors by comparison", reading, [panel], sides, height, len(pairs) > 6
    )


def _activity(found: pd.DataFrame, results: Results) -> Iterator[Figure]:
    table = results.table(FACTOR_ACTIVITY, ["family", "motif"])
    families = found["family"].unique()[:_MOST_FAMILIES].tolist()
    values = table.iloc[:, 2:].set_axis(table["family"]).reindex(families)
    reach = values.abs().max().max()
    panel = charts.heatmap(
        values, "Activity (log2)", (-reach, reach), DIVERGING, opens="factor", keys=families
    )
    reading = "Red where sites with the family's motif are stronger than in the mean sample."
    figure = Figure("factor_activity", "Factors by sample", reading, [panel])
    yield replace(figure, height=rows_high(len(families), 200), wide=values.shape[1] > 12)


def _targets(results: Results) -> Iterator[Table]:
    targets = results.table(FACTOR_TARGETS, ["family", "motif", "factor"])
    if len(targets):
        columns = ("family", "enhancer_id", "comparison", "log2_fold_change", "motif_probability")
        rows = pick(targets, *columns, "gene_id", "gene_name", "probability")
        yield Table(
            "factor_targets",
            "From factor to site to gene",
            rows,
            FACTOR_TARGETS,
            terms=_TERMS,
            menus=[
                menu_of(rows, "family", "Any family"),
                menu_of(rows, "comparison", "Any comparison"),
            ],
            keys={"factor": "family", "site": "enhancer_id", "gene": "gene_name"},
        )


def _add_motifs(made: Section, results: Results) -> None:
    motifs = results[MOTIFS]
    motifs = motifs[motifs["specific"].astype(bool)].sort_values("q_vs_others", kind="stable")
    if motifs.empty:
        claim = "No motif is more common in a cluster than in unchanged sites."
        made.notes.append(results.negative(claim, "motifs of single clusters"))
        return
    rows = pick(motifs, "group", "name", "id", "family", "fold_vs_others", "q_vs_others")
    menus, title = [menu_of(rows, "group", "Any cluster")], "Motifs that stand out in a cluster"
    table = Table("motifs", title, rows, MOTIFS, "", _TERMS, menus, {"factor": "family"})
    made.blocks += [_logos(motifs, results[MOTIF_MATRICES]), table]
    if len(hits := results[MOTIF_HITS]):
        hits = hits.merge(motifs[["group", "id", "family"]])
        rows = pick(
            hits, "enhancer_id", "name", "family", "chrom", "start", "end", "strand", "score"
        )
        title = "Hits of the cluster's motifs"
        made.lookups.append(
            Table("hits", title, rows, MOTIF_HITS, "", _TERMS, keys={"site": "enhancer_id"})
        )


def _logos(motifs: pd.DataFrame, matrices: pd.DataFrame) -> Figure:
    motifs = motifs.drop_duplicates(["group", "family"])
    clusters = motifs["group"].unique()[:_MOST_CLUSTERS]
    panels = [
        logo(
            letters(matrices[matrices["id"] == row.id]),
            f"{short(row.name, 16)} in {short(cluster, 20)}: {row.fold_vs_others:.1f}×",
        )
        for cluster in clusters
        for row in motifs[motifs["group"] == cluster].head(_PER_CLUSTER).itertuples()
    ]
    reading = "The best motif of each leading family, and its fold over unchanged sites."
    return Figure("motifs", "Motifs by cluster", reading, panels, {}, 130, len(panels) > 1, 3)
