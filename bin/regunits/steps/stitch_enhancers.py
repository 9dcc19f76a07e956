"""Stitch enhancers into loci that all samples share, rank them, and call super-enhancers.

The signal is enhancer RNA (--erna), or a mark in the study's sites (--counts).
"""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pandas as pd

from regunits.annotation import Annotation
from regunits.count_model import PLACE
from regunits.design import Design
from regunits.errors import InputError
from regunits.genome import Genome, not_excluded
from regunits.intervals import covered
from regunits.io.bed import read_bed
from regunits.io.design import read_comparisons, read_design
from regunits.io.erna import read_erna, write_matrix, write_signal
from regunits.io.genes import read_genes
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_genome, read_table, write_table
from regunits.marks import ACTIVITY
from regunits.options.dynamics import CountTest
from regunits.options.enhancers import PromoterZone
from regunits.options.serna import SuperEnhancers
from regunits.options.study import Scope
from regunits.serna import comparison
from regunits.serna.genes import expression_in, gene_correlations
from regunits.serna.levels import settle_unit
from regunits.serna.loci import at_start_sites, extents, match_known, respelled, stitch, with_genes
from regunits.serna.ranking import rank_loci
from regunits.serna.samples import choose_samples, condition_means, groups_of
from regunits.serna.signal import ChromatinSignal, RnaSignal, Signal
from regunits.serna.testable import testable_in_chromatin, testable_in_rna
from regunits.steps import BlacklistFile, ExpressionFile, GenesFile, Output

log = logging.getLogger(__name__)

_COLUMNS = [
    *(*PLACE, "rank", "is_super", "gene_name", "score", "signal", "strongest_in", "super_in"),
    *("times_super", "enhancers", "gene_id", "distance", "proximal_genes", "correlation", "known"),
]


def run(
    *,
    erna: Annotated[Path | None, "Enhancer × sample expression table"] = None,
    counts: Annotated[Path | None, "Sites × samples, in place of --erna"] = None,
    mark: Annotated[str, "What --counts holds"] = ACTIVITY,
    pairs: Annotated[Path | None, "Table of the conditions to compare (default: all)"] = None,
    samples: Annotated[Path | None, "Table of sample, condition and covariates, for --erna"] = None,
    select: Annotated[bool, "Leave out the columns of --erna that --samples does not name"] = False,
    genome: Annotated[Path | None, "Sequence sizes, whose spelling the results follow"] = None,
    exclude_sequences: Annotated[str, "Sequences to leave out"] = Scope.exclude_sequences,
    blacklist: BlacklistFile | None = None,
    genes: GenesFile | None = None,
    expression: ExpressionFile | None = None,
    known: Annotated[Path | None, "Known super-enhancers, as BED"] = None,
    loci: Annotated[Output, "Every stitched locus, by rank"],
    bed: Annotated[Output, "The super-enhancers as BED"],
    browser_bed: Annotated[Output, "A copy, for a genome browser that needs distinct names"],
    signal: Annotated[Output, "Normalised signal of super-enhancers × samples"],
    all_signal: Annotated[Output, "The same of all loci, as an array file for later steps"],
    sample_table: Annotated[Output, "Each sample's depth and cut-off"],
    comparisons: Annotated[Output, "Tests between conditions"],
    known_overlap: Annotated[Output, "Each known super-enhancer, with ours that match it"],
    options: SuperEnhancers,
    zone: PromoterZone,
    test: CountTest,
) -> None:
    wanted, bounds = read_comparisons(pairs) if pairs else None, None
    table: Signal
    if erna:
        sheet = read_design(samples) if samples else Design([], [])
        table = _read_erna(erna, sheet, select, exclude_sequences, blacklist, options.erna_unit)
        design, wanted = testable_in_rna(table, sheet, wanted)
    elif counts:
        table = ChromatinSignal.of(sites := read_site_counts(counts), mark)
        design, wanted, bounds = testable_in_chromatin(sites, wanted)
    else:
        raise InputError("Give --erna or --counts.")
    if genome:
        table = replace(table, enhancers=respelled(table.enhancers, read_genome(genome), erna))
    enhancers, sequences = table.enhancers, extents(table.enhancers)
    annotation = _read_genes(genes, sequences, must_share=bool(erna)) if genes else None
    if annotation and not options.super_promoters:
        enhancers = _without_promoters(enhancers, annotation, zone.promoter_distance)

    stitched, members = stitch(enhancers, options.stitch_distance, annotation and annotation.genes)
    classes = comparison.size_classes(members, table.strengths())
    values, totals, model = table.summed(members)
    described = table.samples[["sample", "condition"]].assign(
        source=table.source, unit=table.unit, total=totals, detection_limit=table.limits
    )
    ranking = rank_loci(values, table.limits, groups_of(described), options.super_min_reads)
    stitched, source = stitched.join(ranking.of_loci()), table.source
    del table  # the largest array

    tests = comparison.no_comparisons()
    if model and wanted:
        model = comparison.of_samples(model, described["sample"].isin(design.samples).to_numpy())
        model = comparison.aligned_on_strongest(model, design) if erna else model
        tests = comparison.compare_conditions(
            model, classes, ranking, design, wanted, test.unreplicated_cv, bounds
        )
    if annotation:
        stitched = with_genes(stitched, annotation.genes, options.proximal_distance)
    if annotation and expression:
        shared = expression_in(read_table(expression).set_index("gene_id"), described["sample"])
        stitched["correlation"] = gene_correlations(values, stitched["gene_id"], shared)
    theirs = pd.DataFrame(columns=[*PLACE[:3], "name", "super_enhancers"])
    if known:
        listed = respelled(read_bed(known, 4), sequences, erna and known)
        stitched["known"], theirs = match_known(stitched, listed, options.min_known_overlap)
        _log_overlap(stitched[stitched["is_super"]], theirs)

    stitched = stitched.reindex(columns=_COLUMNS).join(comparison.clearest(tests))
    stitched = stitched.join(condition_means(values, described)).sort_values("rank")
    supers, named = stitched[stitched["is_super"]], [*PLACE, "gene_name"]
    write_table(stitched, loci)
    for path in bed, browser_bed:
        write_table(supers[PLACE], path, header=False)
    write_matrix(supers["id"], described["sample"], values[supers.index], signal)
    write_signal(values[stitched.index], all_signal)
    write_table(described.join(ranking.of_samples(groups_of(described))), sample_table)
    write_table(stitched.loc[tests.index, named].assign(**tests.to_dict("list")), comparisons)
    write_table(theirs, known_overlap)
    log.info(
        f"Ranked by {source}. Enhancers: {len(enhancers)}, samples: {len(described)}, "
        f"stitched loci: {len(stitched)}, super-enhancers: {len(supers)}."
    )


def _read_erna(
    path: Path, sheet: Design, select: bool, exclude: str, blacklist: Path | None, unit: str
) -> RnaSignal:
    enhancers, columns, values = read_erna(path)
    conditions = dict(zip(sheet.samples, sheet.conditions, strict=True))
    kept = enhancers["chrom"].isin(not_excluded(enhancers["chrom"].unique(), exclude))
    if blacklist:
        listed = respelled(read_bed(blacklist), extents(enhancers), blacklist)
        kept &= covered(enhancers, listed) == 0
    unit = settle_unit(values, unit, path)
    samples = choose_samples(columns, conditions, select, path)
    table = RnaSignal.of(enhancers, samples, values, unit, kept.to_numpy())
    if table.samples.empty:
        raise InputError("no enhancer has a signal, outside excluded sequences and regions.", path)
    how = "counts, and are normalised for depth" if table.counted else "normalised already"
    log.info("The values of --erna are taken to be %s (see --erna_unit).", how)
    return table


def _read_genes(path: Path, sequences: Genome, must_share: bool) -> Annotation:
    annotation = read_genes(path)
    # The check step cannot see every sequence of a very large table.
    unmatched = must_share and not annotation.spellings(sequences)
    return annotation.on(sequences, "--gtf" if unmatched else None)


def _without_promoters(enhancers: pd.DataFrame, genes: Annotation, distance: int) -> pd.DataFrame:
    promoters = at_start_sites(enhancers, genes.start_sites(), distance)
    if promoters.any():
        log.info(f"Not stitched, as they lie at start sites: {promoters.sum():,} elements.")
    return enhancers[~promoters]


def _log_overlap(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    log.info(
        "%d of our %d super-enhancers match a known one, and %d of the %d known ones match ours.",
        *(ours["known"].sum(), len(ours), (theirs["super_enhancers"] != "").sum(), len(theirs)),
    )
