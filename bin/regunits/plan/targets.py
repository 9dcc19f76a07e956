"""Domains, and the links from enhancers to genes and variants."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any

from regunits.errors import InputError, a_few
from regunits.findings import note
from regunits.genome import Genome
from regunits.marks import ACCESSIBILITY, ACTIVITY, REPRESSIVE
from regunits.options.study import Scope
from regunits.options.targets import Contacts, Domains, Linking
from regunits.plan.dynamics import CHANGED_ENHANCERS, COUNT_TESTS, SITE_COUNTS
from regunits.plan.enhancers import compared_mark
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
    if study.allowed("crup"):
        _plan_genes(study)
    if study.file("variants"):
        _plan_variants(study)


def _plan_genes(study: Study) -> None:
    for check in (_check_tads, _check_maps, _check_loops):
        with study.checking():
            check(study)
    maps = {
        condition: files
        for condition, samples in study.conditions.items()
        if (files := sorted({library.file for sample in samples for library in sample.hic}))
    }
    _plan_domains(study, sorted({file for files in maps.values() for file in files}))
    if not study.product(SITE_COUNTS):
        return
    if not study.file("gtf"):
        study.skip("Target genes", "Give the genes with --gtf.")
    elif (mark := compared_mark(study)) in REPRESSIVE:
        study.skip("Target genes", f"They need a mark of active sites, which {mark} is not.")
    else:
        _plan_links(study, maps)


def _plan_links(study: Study, maps: dict[str, list[File]]) -> None:
    changed, units = study.product(CHANGED_ENHANCERS), {}
    if changed:
        paths = UNITS, UNITS_BEDPE, UNITS_INTERACT, UNITS_SUMMARY, CANDIDATE_GENES
        names = "units", "bedpe", "interact", "summary", "candidates"
        units = dict(zip(names, map(Out, paths), strict=True))
        if not study.product(EXPRESSION):
            study.skip("Correlation of enhancers with genes", "Add RNA rows or give --expression.")
        if not study.product(TADS):
            study.skip("Domains", "Give --tads or --hic. Until then genes are sought in a window.")
    mark = compared_mark(study)
    study.add(
        "link_genes",
        "all",
        genome=GENOME,
        samples=SAMPLES,
        counts=SITE_COUNTS,
        mark=mark or None,
        activity=_tracks(study, [ACTIVITY] if mark in ACCESSIBILITY else [mark]),
        accessibility=_tracks(study, [mark] if mark in ACCESSIBILITY else ACCESSIBILITY),
        changed=changed,
        genes=GENES,
        expression=study.product(EXPRESSION),
        tads=study.product(TADS),
        hic=study.file("hic"),
        condition_maps=maps,
        loops=study.file("loops"),
        enhancer_genes=Out(ENHANCER_GENES),
        **units,
        linking=study.options(Linking),
        contacts=study.options(Contacts),
        seed=study.options(Scope).seed,
    )


def _tracks(study: Study, marks: Sequence[str]) -> dict[str, list[File]]:
    """Each sample's tracks of these marks. A table of counts stands in place of all reads."""
    if study.file("counts"):
        return {}
    return {s.name: [t for m in marks for t in s.tracks().get(m, [])] for s in study.samples}


def _plan_variants(study: Study) -> None:
    from regunits.io.variants import variant_blocks

    if not study.product(SITE_COUNTS):
        study.skip("Variants", "They need enhancers from reads, or --regions or --counts.")
        return
    rows, last_starts = Counter[str](), dict[str, int]()
    for block in variant_blocks(study.staged["variants"]):
        for chrom, starts in block.groupby("chrom", sort=False)["start"]:
            rows[name := str(chrom)] += len(starts)
            last_starts[name] = max(last_starts.get(name, 0), starts.max())
    if not rows:
        note("variants", source := study.texts["variants"], f"{source} holds no variants.")
    _check_starts(study, last_starts, "variants", rows)
    study.add(
        "place_variants",
        "all",
        variants=study.file("variants"),
        genome=GENOME,
        counts=SITE_COUNTS,
        enhancer_genes=study.product(ENHANCER_GENES),
        count_tests=study.product(COUNT_TESTS),
        changed=study.product(CHANGED_ENHANCERS),
        placed=Out(VARIANTS),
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


def _check_starts(
    study: Study, last_starts: dict[str, int], option: str, rows: dict[str, int] | None = None
) -> None:
    """Starts and not ends, which are often rounded up to a whole bin."""
    if not study.genome.names:
        return
    spellings = study.genome.spellings(rows or last_starts, study.texts[option])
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
