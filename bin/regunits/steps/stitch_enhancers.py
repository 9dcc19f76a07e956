"""Stitch enhancers into loci that all samples share, rank them, and call super-enhancers.

The signal is enhancer RNA (--erna), or H3K27ac in predicted enhancers (--acetylation).
"""

import logging
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.count_model import WEAK, CountModel, SiteCounts
from regunits.design import Comparison, Design
from regunits.dynamics.comparison import no_change, testable
from regunits.errors import InputError, a_few
from regunits.genome import Genome, not_excluded
from regunits.intervals import covered, overlaps
from regunits.io.bed import read_bed
from regunits.io.design import read_comparisons
from regunits.io.erna import read_erna, write_matrix, write_signal
from regunits.io.genes import read_genes
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_genome, read_samples, read_table, write_table
from regunits.options.dynamics import CountTest
from regunits.options.serna import SuperEnhancers
from regunits.options.study import Scope
from regunits.serna.comparison import MAX_CONDITIONS, compare_conditions
from regunits.serna.genes import expression_in, gene_correlations
from regunits.serna.levels import settle_unit, undo_log2
from regunits.serna.loci import extents, match_known, respelled, stitch, with_genes
from regunits.serna.ranking import rank_loci
from regunits.serna.samples import Scaling, choose_samples, groups_of
from regunits.steps import Output

log = logging.getLogger(__name__)

_PLACE = ["chrom", "start", "end", "id"]
_COLUMNS = [
    *(*_PLACE, "rank", "is_super", "gene_name", "score", "signal", "strongest_in", "super_in"),
    *("times_super", "enhancers", "gene_id", "distance", "proximal_genes", "correlation", "known"),
]


@dataclass(frozen=True)
class _Table:
    source: str
    enhancers: pd.DataFrame
    samples: pd.DataFrame
    values: np.ndarray
    scaling: Scaling
    chip: SiteCounts | None = None


def run(
    *,
    erna: Annotated[Path | None, "Enhancer × sample expression table"] = None,
    acetylation: Annotated[Path | None, "Sites × samples, in place of --erna"] = None,
    pairs: Annotated[Path | None, "Table of the conditions to compare in those"] = None,
    samples: Annotated[Path | None, "Table of sample and condition, for --erna"] = None,
    select: Annotated[bool, "Leave out the columns of --erna that --samples does not name"] = False,
    genome: Annotated[Path | None, "Sequence sizes, whose spelling the results follow"] = None,
    exclude_sequences: Annotated[str, "Sequences to leave out"] = Scope.exclude_sequences,
    blacklist: Annotated[Path | None, "Regions to leave out, as BED"] = None,
    genes: Annotated[Path | None, "Gene annotation"] = None,
    expression: Annotated[Path | None, "Variance-stabilised gene × sample table"] = None,
    known: Annotated[Path | None, "Known super-enhancers, as BED"] = None,
    loci: Annotated[Output, "Every stitched locus, by rank"],
    bed: Annotated[Output, "The super-enhancers as BED"],
    signal: Annotated[Output, "Normalised signal of super-enhancers × samples"],
    all_signal: Annotated[Output, "The same of all loci, as an array file for later steps"],
    sample_table: Annotated[Output, "Each sample's depth and cut-off"],
    comparisons: Annotated[Output, "Tests between conditions"],
    known_overlap: Annotated[Output, "Each known super-enhancer, with ours that match it"],
    options: SuperEnhancers,
    test: CountTest,
) -> None:
    if erna:
        conditions = read_samples(samples) if samples else {}
        table = _read_erna(erna, conditions, select, exclude_sequences, blacklist, options)
    elif acetylation:
        table = _read_acetylation(read_site_counts(acetylation))
    else:
        raise InputError("Give --erna or --acetylation.")
    enhancers = respelled(table.enhancers, read_genome(genome) if genome else Genome.of({}), erna)
    sequences = extents(enhancers)
    annotation = _read_genes(genes, sequences, must_share=bool(erna)) if genes else None

    stitched, sums, _ = stitch(enhancers, table.values, options.stitch_distance, annotation)
    table = replace(table, enhancers=stitched, values=sums)  # lets go of the largest array
    scaled = table.scaling.signal(sums)
    groups = groups_of(table.samples)
    ranks, cuts = rank_loci(scaled, table.scaling.limits, groups, options.super_min_reads)
    stitched = stitched.join(ranks)
    if annotation is not None:
        stitched = with_genes(stitched, annotation, options.proximal_distance)
    if annotation is not None and expression:
        shared = expression_in(read_table(expression).set_index("gene_id"), table.samples["sample"])
        stitched["correlation"] = gene_correlations(scaled, stitched["gene_id"], shared)
    theirs = pd.DataFrame(columns=[*_PLACE[:3], "name", "super_enhancers"])
    if known:
        listed = respelled(read_bed(known, 4), sequences, erna and known)
        stitched["known"], theirs = match_known(stitched, listed, options.min_known_overlap)
        _log_overlap(stitched[stitched["is_super"]], theirs)
    write_table(theirs, known_overlap)
    stitched = stitched.reindex(columns=_COLUMNS)
    write_table(
        _compare(stitched, table, read_comparisons(pairs) if pairs else [], test), comparisons
    )

    order = np.argsort(stitched["rank"].to_numpy())
    stitched, scaled = stitched.iloc[order], scaled[order]
    supers = stitched[stitched["is_super"]]
    write_table(stitched, loci)
    write_table(supers[_PLACE], bed, header=False)
    write_matrix(supers["id"], table.samples["sample"], scaled[: len(supers)], signal)
    write_signal(scaled, all_signal)
    write_table(_describe(table, groups, cuts), sample_table)
    counts = len(enhancers), len(table.samples), len(stitched), len(supers)
    log.info(
        "%s. Enhancers: %d, samples: %d, stitched loci: %d, super-enhancers: %d.",
        table.source,
        *counts,
    )


def _read_erna(
    path: Path,
    conditions: dict[str, str],
    select: bool,
    exclude: str,
    blacklist: Path | None,
    options: SuperEnhancers,
) -> _Table:
    enhancers, columns, values = read_erna(path)
    unit = settle_unit(values, options.erna_unit, path)
    samples = choose_samples(columns, conditions, select, path)
    values = undo_log2(values) if unit == "log2" else values
    kept = enhancers["chrom"].isin(not_excluded(enhancers["chrom"].unique(), exclude))
    if blacklist:
        listed = respelled(read_bed(blacklist), extents(enhancers), blacklist)
        kept &= covered(enhancers, listed) == 0
    empty = (kept.to_numpy(np.float32) @ values)[samples["column"]] == 0
    if empty.all():
        raise InputError("no enhancer has a signal, outside excluded sequences and regions.", path)
    if empty.any():
        log.warning("Left out, as they have no signal: %s.", a_few(samples["sample"][empty], 10))
    samples = samples[~empty].reset_index(drop=True)
    values = values[np.ix_(kept, samples["column"])]
    scaling = Scaling.of_counts(values) if unit == "counts" else Scaling.of_normalised(values)
    how = "counts, and are normalised for depth" if unit == "counts" else "normalised already"
    log.info("The values of --erna are taken to be %s (see --erna_unit).", how)
    return _Table("eRNA", enhancers[kept], samples, values, scaling)


def _read_acetylation(chip: SiteCounts) -> _Table:
    called = (chip.sites["kind"] != WEAK).to_numpy()
    samples = pd.DataFrame({"sample": chip.design.samples, "condition": chip.design.conditions})
    sites, values = chip.sites[called].reset_index(drop=True), chip.by_site.normalised()[called]
    return _Table("H3K27ac", sites[_PLACE[:3]], samples, values, Scaling.of_chip(chip.model), chip)


def _read_genes(path: Path, sequences: Genome, must_share: bool) -> pd.DataFrame:
    annotation = read_genes(path)
    # The check step cannot see every sequence of a very large table.
    unmatched = must_share and not annotation.spellings(sequences)
    return annotation.on(sequences, "--gtf" if unmatched else None).genes


def _log_overlap(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    log.info(
        "%d of our %d super-enhancers match a known one, and %d of the %d known ones match ours.",
        *(ours["known"].sum(), len(ours), (theirs["super_enhancers"] != "").sum(), len(theirs)),
    )


def _compare(
    loci: pd.DataFrame, table: _Table, pairs: list[Comparison], test: CountTest
) -> pd.DataFrame:
    if chip := table.chip:
        design, pairs, _ = testable(chip, pairs)
        called = np.flatnonzero(chip.sites["kind"] != WEAK)
        site, locus = overlaps(chip.sites.iloc[called], loci)
        model, bounds = (
            chip.by_site.rows(called[site]).summed(locus),
            no_change(chip, design, pairs),
        )
    else:
        named = table.samples[table.samples["condition"] != ""]
        design, bounds = Design(list(named["sample"]), list(named["condition"])), None
        pairs = [Comparison(*pair) for pair in combinations(design.levels, 2)]
        if pairs and (len(design.levels) > MAX_CONDITIONS or not table.scaling.counted):
            log.info(f"Loci are tested only on counts, and in at most {MAX_CONDITIONS} conditions.")
            pairs = []
        model = table.scaling.model(table.values)
        model = CountModel.plain(model.counts[:, named.index], model.efficiency[named.index])
    is_super = loci["is_super"].to_numpy()
    tests = compare_conditions(model, is_super, design, pairs, test.unreplicated_cv, bounds)
    return tests.join(loci[[*_PLACE, "gene_name"]])[[*_PLACE, "gene_name", *tests]]


def _describe(table: _Table, groups: dict[str, list[int]], cuts: pd.DataFrame) -> pd.DataFrame:
    group = pd.Series({row: name for name, rows in groups.items() for row in rows}, dtype=object)
    return (
        table.samples[["sample", "condition"]]
        .assign(
            source=table.source,
            unit=table.scaling.unit,
            total=table.values.sum(axis=0, dtype=np.float64),
            detection_limit=table.scaling.limits,
            group=group,
        )
        .join(cuts, on="group")
        .drop(columns="group")
    )
