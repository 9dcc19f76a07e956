"""Checks motifs, the genome's FASTA and gene sets, and plans the enrichment tests."""

import logging
from contextlib import suppress

from regunits.errors import InputError
from regunits.genome import Genome, plain_name
from regunits.options.dynamics import Significance
from regunits.options.enrichment import GeneSets, Motifs
from regunits.plan.dynamics import ALL_SITES, CHANGED_ENHANCERS, COUNT_TESTS, SITE_COUNTS
from regunits.plan.expression import EXPRESSION
from regunits.plan.genes import GENES, annotation_of
from regunits.plan.study import GENOME, SAMPLES, Study
from regunits.plan.targets import CANDIDATE_GENES, ENHANCER_GENES, UNITS
from regunits.plan.task import File, Out

log = logging.getLogger(__name__)

FACTORS = File("enrichment/factors.tsv")
FACTOR_ACTIVITY = File("enrichment/factor_activity.tsv")
FACTOR_TARGETS = File("enrichment/factor_targets.tsv")
MOTIFS = File("enrichment/motifs.tsv")
MOTIF_FAMILIES = File("enrichment/motif_families.tsv")
MOTIF_HITS = File("enrichment/motif_hits.tsv")
MOTIF_MATRICES = File("enrichment/motif_matrices.tsv")
GENE_SETS = File("enrichment/gene_sets.tsv")
_MOTIF_SITES = File("scratch/motif_sites.npz")  # see `io.motif_sites`


def plan(study: Study) -> None:
    if study.file("gene_sets"):  # here for every analysis that uses them
        with study.checking():
            _check_gene_sets(study)
    if study.file("fasta") and study.product(SITE_COUNTS):  # its GC content is used in any case
        with study.checking():
            _check_fasta(study)
    if study.product(CHANGED_ENHANCERS):
        _plan_motifs(study)
        _plan_gene_sets(study)
    elif study.file("motifs"):
        study.skip("Motif enrichment", "It needs a comparison of two or more conditions.")


def _plan_motifs(study: Study) -> None:
    if study.file("motifs"):
        from regunits.io.motifs import read_motifs

        with study.checking():
            read_motifs(study.staged["motifs"])
    if not study.file("fasta"):
        study.skip("Motif enrichment", "Give the genome with --fasta.")
        return
    study.add(
        "enrich_motifs",
        "motifs",
        enhancers=CHANGED_ENHANCERS,
        sites=ALL_SITES,
        fasta=study.file("fasta"),
        motifs=study.file("motifs"),
        genome=GENOME if study.exact_lengths else None,
        enrichment=Out(MOTIFS),
        hits=Out(MOTIF_HITS),
        matrices=Out(MOTIF_MATRICES),
        families=Out(MOTIF_FAMILIES),
        motif_sites=Out(_MOTIF_SITES),
        options=study.options(Motifs),
    )
    study.add(
        "find_factors",
        "all",
        motif_sites=_MOTIF_SITES,
        counts=SITE_COUNTS,
        count_tests=COUNT_TESTS,
        samples=SAMPLES,
        expression=study.product(EXPRESSION),
        genes=study.product(EXPRESSION) and study.product(GENES),
        units=study.product(UNITS),
        factors=Out(FACTORS),
        activity=Out(FACTOR_ACTIVITY),
        targets=Out(FACTOR_TARGETS),
        significance=study.options(Significance),
    )


def _plan_gene_sets(study: Study) -> None:
    units = study.product(UNITS)
    if not (units and study.file("gene_sets")):
        remedy = "Give --gene_sets as GMT." if units else "It needs --gtf and --gene_sets."
        study.skip("Gene sets of target genes", remedy)
        return
    study.add(
        "enrich_gene_sets",
        "gene_sets",
        enhancers=CHANGED_ENHANCERS,
        units=units,
        candidates=CANDIDATE_GENES,
        links=ENHANCER_GENES,
        gene_sets=study.file("gene_sets"),
        enrichment=Out(GENE_SETS),
        options=study.options(GeneSets),
    )


def _check_gene_sets(study: Study) -> None:
    from regunits.enrichment.gene_sets import check_match
    from regunits.io.gmt import read_gmt

    sets, options = read_gmt(study.staged["gene_sets"]), study.options(GeneSets)
    if options.min_set_size > options.max_set_size:
        raise InputError("--min_set_size must not be above --max_set_size.")
    annotation = None
    with suppress(InputError):  # the planner of genes has reported it
        annotation = annotation_of(study)
    if annotation:
        log.info(check_match(sets, annotation.genes, study.texts["gene_sets"]))


def _check_fasta(study: Study) -> None:
    """One sequence of known length tells assemblies apart. A table of counts has none such."""
    from regunits.io.fasta import sequence_lengths

    lengths, ours = {}, {plain_name(name) for name in study.genome.names}
    for name, length in sequence_lengths(study.staged["fasta"]):
        lengths[name] = length
        if plain_name(name) in ours and not study.file("counts"):
            break
    if study.exact_lengths:
        study.genome.check_assembly(Genome.of(lengths), study.texts["fasta"])
        return
    if not study.genome.names:  # as the file that names them was refused
        return
    spellings = study.genome.spellings(lengths, study.texts["fasta"])
    short = {
        own: lengths[name]
        for name, own in spellings.items()
        if lengths[name] < study.genome.sizes[own]
    }
    if short and study.file("counts"):
        _check_starts(study, short)


def _check_starts(study: Study, lengths: dict[str, int]) -> None:
    """Starts and not ends, as a window about a summit may overhang its sequence."""
    from regunits.io.counts import read_counts

    regions, _ = read_counts(study.staged["counts"], [sample.name for sample in study.samples])
    beyond = regions[regions["start"] >= regions["chrom"].map(lengths)]
    if len(beyond):
        chrom, start = beyond["chrom"].iloc[0], beyond["start"].iloc[0]
        raise InputError(
            f"{chrom} has only {lengths[chrom]:,} bp here, but a region of --counts starts at "
            f"{chrom}:{start + 1:,}. Use the genome that the reads were aligned to.",
            study.texts["fasta"],
        )
