"""Domains, and the links from dynamic enhancers to genes."""

import logging
from typing import Any

from regunits.errors import InputError, a_few
from regunits.genome import Genome
from regunits.options.study import Scope
from regunits.options.targets import Contacts, Domains, Linking
from regunits.plan.dynamics import DYNAMIC_ACTIVITY, DYNAMIC_ENHANCERS
from regunits.plan.expression import EXPRESSION
from regunits.plan.genes import GENES
from regunits.plan.study import GENOME, SAMPLES, Study
from regunits.plan.task import File, Out

log = logging.getLogger(__name__)

TADS = File("targets/tads.bed")
ENHANCER_GENES = File("targets/enhancer_genes.tsv")
UNITS = File("targets/regulatory_units.tsv")
UNITS_BEDPE = File("targets/regulatory_units.bedpe")
UNITS_INTERACT = File("targets/regulatory_units.interact")
UNITS_SUMMARY = File("targets/summary.tsv")
CANDIDATE_GENES = File("scratch/candidate_genes.tsv")
VARIANTS = File("targets/variants.tsv")


def plan(study: Study) -> None:
    if not study.allowed("crup"):
        return
    for check in (_check_tads, _check_maps, _check_loops):
        with study.checking():
            check(study)
    maps = {
        condition: files
        for condition, samples in study.conditions.items()
        if (files := sorted({library.file for sample in samples for library in sample.hic}))
    }
    _plan_domains(study, sorted({file for files in maps.values() for file in files}))
    if not study.product(DYNAMIC_ENHANCERS):
        return
    if not study.file("gtf"):
        study.skip("Target genes", "Give the genes with --gtf.")
        return
    if not study.product(EXPRESSION):
        study.skip("Correlation of enhancers with genes", "Add RNA rows or give --expression.")
    if not study.product(TADS):
        study.skip("Domains", "Give --tads or --hic. Until then genes are sought in a window.")
    study.add(
        "link_genes",
        "all",
        genome=GENOME,
        samples=SAMPLES,
        enhancers=DYNAMIC_ENHANCERS,
        activity=DYNAMIC_ACTIVITY,
        genes=GENES,
        expression=study.product(EXPRESSION),
        tads=study.product(TADS),
        hic=study.file("hic"),
        condition_maps=maps,
        loops=study.file("loops"),
        units=Out(UNITS),
        bedpe=Out(UNITS_BEDPE),
        interact=Out(UNITS_INTERACT),
        summary=Out(UNITS_SUMMARY),
        candidates=Out(CANDIDATE_GENES),
        linking=study.options(Linking),
        contacts=study.options(Contacts),
        seed=study.options(Scope).seed,
    )


def _plan_domains(study: Study, sheet_maps: list[File]) -> None:
    source: dict[str, Any] = {"given": study.file("tads")}
    if not study.file("tads"):
        maps = [hic] if (hic := study.file("hic")) else sheet_maps
        if not maps:
            return
        source = {
            "maps": maps,
            "contacts": study.options(Contacts),
            "domains": study.options(Domains),
        }
    study.add("find_tads", "all", genome=GENOME, tads=Out(TADS), **source)


def _check_tads(study: Study) -> None:
    if "tads" in study.staged:
        from regunits.io.domains import read_domains

        tads = read_domains(study.staged["tads"])
        _check_starts(study, tads.groupby("chrom", sort=False)["start"].max().to_dict(), "tads")


def _check_loops(study: Study) -> None:
    if "loops" in study.staged:
        from regunits.io.bedpe import read_bedpe

        first, _ = read_bedpe(study.staged["loops"])
        _check_starts(study, first.groupby("chrom", sort=False)["start"].max().to_dict(), "loops")


def _check_starts(study: Study, last_starts: dict[str, int], option: str) -> None:
    """Starts and not ends, which are often rounded up to a whole bin."""
    if not study.genome.names:
        return
    spellings = study.genome.spellings(last_starts, study.texts[option])
    if study.exact_lengths:
        reach = {name: start + 1 for name, start in last_starts.items()}
        study.genome.check_reach("an interval starts", reach, spellings, study.texts[option])


def _check_maps(study: Study) -> None:
    in_sheet = {library.file: library.header for s in study.samples for library in s.hic}
    if not in_sheet and "hic" not in study.staged:
        return
    from regunits.io.contacts import choose_resolution, read_map_header

    headers: dict[str, dict[str, Any]] = {str(file): header for file, header in in_sheet.items()}
    if "hic" in study.staged:
        headers[study.texts["hic"]] = read_map_header(study.staged["hic"])
    wanted, sizes = study.options(Contacts).hic_resolution, {}
    for file, header in headers.items():
        sequences = Genome.of(header["map_sequences"])
        if study.exact_lengths:
            study.genome.check_assembly(sequences, file)
        elif study.genome.names:
            study.genome.spellings(sequences.sizes, file)
        sizes[file] = choose_resolution(header["resolutions"], wanted)[1]
        if sizes[file] != wanted:
            log.info(f"{file}: using bins of {sizes[file]:,} bp, as it cannot give {wanted:,} bp.")
    if len({sizes[file] for file in in_sheet}) > 1:
        found = a_few(f"{sizes[file]:,} bp in {file}" for file in in_sheet)
        raise InputError(
            f"The contact maps differ in their bins ({found}). Set --hic_resolution to a size "
            "that all of them have, or to a multiple of it."
        )
