"""Find the families of transcription factors whose motifs predict how the sites change."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.dynamics.comparison import testable
from regunits.enrichment import FDR
from regunits.enrichment.activity import activities, activity_table, with_replicates
from regunits.enrichment.factors import LEAST_SITES, factor_table
from regunits.enrichment.members import factor_targets, with_members
from regunits.errors import a_few, counted
from regunits.findings import note
from regunits.io.dynamics import read_count_tests
from regunits.io.genes import read_genes
from regunits.io.motif_sites import read_motif_sites
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_samples, read_table, write_table
from regunits.options.dynamics import Significance
from regunits.sample_names import condition_of
from regunits.steps import CountTestsFile, ExpressionFile, Output, SamplesFile, SiteCountsFile

log = logging.getLogger(__name__)


def run(
    *,
    motif_sites: Annotated[Path, "The motifs of every site, from enrich_motifs"],
    counts: SiteCountsFile,
    count_tests: CountTestsFile,
    samples: SamplesFile,
    expression: ExpressionFile | None = None,
    genes: Annotated[Path | None, "Genes, for the symbols of the expression's rows"] = None,
    units: Annotated[Path | None, "Regulatory units, from link_genes"] = None,
    factors: Annotated[Output, "A row per comparison and family of motifs"],
    activity: Annotated[Output, "Each family's activity in each sample"],
    targets: Annotated[Output, "From factor to enhancer to gene"],
    significance: Significance,
) -> None:
    found, sites = read_motif_sites(motif_sites), read_site_counts(counts)
    pairs, tests = read_count_tests(count_tests)
    rows, names = found.sites.index.to_numpy(), [pair.name for pair in pairs]
    design, _, _ = testable(sites, pairs)
    normalised = sites.by_site.rows(rows).normalised()
    means = dict(zip(design.levels, design.means(normalised).T, strict=True))
    mean = np.array([(means[pair.first] + means[pair.second]) / 2 for pair in pairs])
    change = tests["log2_fold_change"][:, rows]

    by_sample = activities(found, design.adjusted(np.log2(normalised + 1)))
    by_sites = factor_table(found, names, change, mean)
    table = with_replicates(by_sites, by_sample, design, pairs)
    if expression:
        by_condition = _expression(expression, genes, read_samples(samples))
        table = with_members(table, found.motifs, pairs, by_condition)
    differs = tests["q_value"][:, rows] <= significance.dynamic_fdr
    changes = dict(zip(names, change * differs, strict=True))
    links = read_table(units) if units else None

    write_table(table, factors)
    write_table(activity_table(table, by_sample, design.samples), activity, digits=4)
    write_table(factor_targets(table, found, sites.sites.iloc[rows], changes, links), targets)
    if len(found.independent) < LEAST_SITES:
        few = counted(len(found.independent), "site")
        note("sequence", "factors", f"Factors need {LEAST_SITES} sites with their DNA, not {few}.")
    best, doubtful = (own["family"][own["q_value"] <= FDR].unique() for own in (table, by_sites))
    if len(doubtful) and not len(best):
        message = (
            f"The motifs of {a_few(doubtful)} go with how these samples differ, but the replicates "
            "are too few or too unlike to show that the conditions are the cause."
        )
        note("unconfirmed_factors", a_few(doubtful), message)
    log.info(f"Families of motifs that predict a change: {a_few(best) if len(best) else 'none'}.")


def _expression(
    path: Path, genes: Path | None, conditions: dict[str, str]
) -> dict[str, pd.DataFrame]:
    """Each condition's columns, by gene symbol."""
    values = read_table(path).set_index("gene_id")
    if genes:
        named = read_genes(genes).genes
        values = values.rename(index=dict(zip(named["gene_id"], named["gene_name"], strict=True)))
    columns: dict[str, list[str]] = {}
    for column in values.columns:
        if condition := conditions.get(column) or condition_of(column, set(conditions.values())):
            columns.setdefault(condition, []).append(column)
    return {condition: values[own] for condition, own in columns.items()}
