"""Checks the inputs of the super-enhancer analysis, and plans it for RNA and for chromatin."""

import logging
from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from regunits.errors import InputError, a_few
from regunits.findings import note
from regunits.options.dynamics import Comparisons, CountTest
from regunits.options.enhancers import PromoterZone
from regunits.options.enrichment import GeneSets
from regunits.options.serna import CellStates, Classification, SuperEnhancers
from regunits.options.study import Scope
from regunits.plan.dynamics import SITE_COUNTS
from regunits.plan.enhancers import compared_mark
from regunits.plan.expression import EXPRESSION
from regunits.plan.genes import GENES, annotation_of
from regunits.plan.samples import compared_samples
from regunits.plan.study import COMPARISONS, GENOME, SAMPLES, Study
from regunits.plan.task import SCRATCH, File, Out

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

FOLDERS = ("serna", "super_enhancers")  # the second is for chromatin, if the first holds RNA
_PREVIEW_CELLS = 2_000_000  # a larger table is read to its end only once, by its step


class Products(NamedTuple):
    """The files of one kind of signal; `products` puts them in their folder."""

    loci: File = File("super_enhancers.tsv")
    bed: File = File("super_enhancers.bed")
    browser_bed: File = File("chromatin_super_enhancers.bed")
    signal: File = File("signal.tsv")
    samples: File = File("samples.tsv")
    comparisons: File = File("comparisons.tsv")
    known_overlap: File = File("known_overlap.tsv")
    sample_states: File = File("sample_states.tsv")
    condition_states: File = File("condition_states.tsv")
    state_scan: File = File("state_scan.tsv")
    state_loci: File = File("state_loci.tsv")
    state_enhancers: File = File("state_enhancers.tsv")
    correlation: File = File("sample_correlation.tsv")
    tree: File = File("sample_tree.tsv")
    markers: File = File("markers.tsv")
    gene_sets: File = File("gene_sets.tsv")
    classification: File = File("classification.tsv")


def products(folder: str) -> Products:
    """IGV tells files by their base names, so the second folder has a copy of its BED for it."""
    made = Products(*(File(f"{folder}/{name}") for name in Products()))
    return made._replace(browser_bed=made.bed) if folder == FOLDERS[0] else made


def plan(study: Study) -> None:
    if not study.allowed("serna"):
        return
    erna, counts = study.file("erna"), study.product(SITE_COUNTS)
    if not erna and not counts:
        remedy = (
            "Give enhancer RNA with --erna, a table with --counts, or reads with "
            "--analyses crup,serna."
        )
        if study.requested("serna"):
            raise InputError(f"--analyses serna has nothing to start from. {remedy}")
        study.skip("Super-enhancers and cell states", remedy)
        return
    for check in (_check_markers, _check_known):
        with study.checking():
            check(study)
    if erna:
        # A sheet without files is there to pick and label the table's columns.
        has_files = study.file("counts") or any(s.chip or s.rna or s.hic for s in study.samples)
        select = bool(study.samples) and not has_files
        _plan_signal(
            study,
            FOLDERS[0],
            _check_erna(study, select),
            erna=erna,
            samples=SAMPLES,
            select=select or None,
            genome=GENOME,
            exclude_sequences=study.texts.get("exclude_sequences"),
            blacklist=study.file("blacklist"),
        )
    if counts:
        conditions = [sample.condition for sample in compared_samples(study)]
        mark = compared_mark(study) or "counts"
        _plan_signal(study, FOLDERS[bool(erna)], conditions, counts=counts, mark=mark)


def _plan_signal(study: Study, folder: str, conditions: list[str], **source: Any) -> None:
    """Everything that follows from one kind of signal. `conditions` has an entry per sample."""
    made, all_signal = products(folder), File(f"{SCRATCH}{folder}/signal.npz")
    genes, expression = study.product(GENES), study.product(EXPRESSION)
    known, chosen = study.file("known_super_enhancers"), study.options(Comparisons)
    study.add(
        "stitch_enhancers",
        folder,
        **source,
        pairs=COMPARISONS if chosen.reference or chosen.contrasts else None,
        genes=genes,
        expression=genes and expression,
        known=known,
        loci=Out(made.loci),
        bed=Out(made.bed),
        browser_bed=Out(made.browser_bed) if made.browser_bed != made.bed else None,
        signal=Out(made.signal),
        all_signal=Out(all_signal),
        sample_table=Out(made.samples),
        comparisons=Out(made.comparisons) if len(set(conditions) - {""}) > 1 else None,
        known_overlap=known and Out(made.known_overlap),
        options=study.options(SuperEnhancers),
        zone=study.options(PromoterZone),
        test=study.options(CountTest),
    )
    stitched = {"loci": made.loci, "samples": made.samples, "signal": all_signal}
    tables = ("sample_states", "condition_states", "state_scan", "state_loci", "state_enhancers")
    study.add(
        "find_cell_states",
        folder,
        **stitched,
        covariates=SAMPLES,
        **{name: Out(getattr(made, name)) for name in (*tables, "correlation", "tree")},
        options=study.options(CellStates),
        seed=study.options(Scope).seed,
    )
    if markers := study.file("marker_genes"):
        inputs = {"marker_genes": markers, "genes": genes, "expression": expression}
        study.add("trace_markers", folder, **stitched, **inputs, markers=Out(made.markers))
    if len(conditions) >= 3:
        _interpret_states(study, folder, conditions, stitched, "erna" in source)
    elif folder == FOLDERS[0]:
        study.skip("Cell states", "They need at least three samples.")


def _interpret_states(
    study: Study, folder: str, conditions: list[str], stitched: dict[str, File], of_rna: bool
) -> None:
    made, svm = products(folder), study.options(Classification)
    if study.product(GENES) and (gene_sets := study.file("gene_sets")):
        study.add(
            "enrich_states",
            folder,
            loci=made.loci,
            state_loci=made.state_enhancers,
            genes=GENES,
            gene_sets=gene_sets,
            enrichment=Out(made.gene_sets),
            options=study.options(GeneSets),
        )
    elif of_rna:
        lacking = (f"--{name}" for name in ("gtf", "gene_sets") if not study.file(name))
        study.skip("Gene sets of cell states", f"Give {' and '.join(lacking)}.")
    if sum(n >= svm.svm_min_samples for name, n in Counter(conditions).items() if name) > 1:
        study.add(
            "classify_cell_types",
            folder,
            **stitched,
            classification=Out(made.classification),
            options=svm,
            seed=study.options(Scope).seed,
        )
    elif of_rna:
        study.skip(
            "Classification of cell types",
            f"It needs two conditions of {svm.svm_min_samples} samples each (--svm_min_samples).",
        )


def _check_markers(study: Study) -> None:
    if "marker_genes" in study.staged:
        from regunits.io.markers import read_markers
        from regunits.serna.genes import find_markers

        markers = read_markers(study.staged["marker_genes"])
        if not study.file("gtf") and not study.product(EXPRESSION):
            raise InputError("--marker_genes needs --gtf, expression, or best both.")
        if annotation := annotation_of(study):
            find_markers(markers, annotation.genes)


def _check_known(study: Study) -> None:
    if source := study.texts.get("known_super_enhancers"):
        from regunits.io.bed import read_bed

        known = read_bed(study.staged["known_super_enhancers"])
        if known.empty:
            raise InputError("it holds no regions.", source)
        if study.genome.names:
            study.genome.spellings(known["chrom"].unique(), source)


def _check_erna(study: Study, select: bool) -> list[str]:
    """The condition of each column that will be analysed."""
    from regunits.io.erna import read_erna
    from regunits.serna.levels import settle_unit
    from regunits.serna.samples import choose_samples

    path, source = study.staged["erna"], study.texts["erna"]
    rows = _PREVIEW_CELLS // len(read_erna(path, rows=1)[1])
    enhancers, columns, values = read_erna(path, rows)
    whole = len(enhancers) < rows
    with study.checking():
        _check_sequences(study, enhancers, whole)
    with study.checking():
        if whole or values.min() < 0:
            settle_unit(values, study.options(SuperEnhancers).erna_unit, source)
    samples = choose_samples(columns, {s.name: s.condition for s in study.samples}, select, source)
    named = {*samples["sample"], *(sample.name for sample in study.samples if study.file("counts"))}
    if idle := [s.name for s in study.samples if not (s.chip or s.rna or s.hic or s.name in named)]:
        raise InputError(f"the sheet's {a_few(idle)}: neither a file nor a column here.", source)
    if len(samples) < len(columns):
        log.info("The sheet names %d of the %d samples of --erna.", len(samples), len(columns))
    elif study.samples and (unnamed := list(samples["sample"][samples["condition"] == ""])):
        names = a_few(unnamed)
        note("no_condition", names, f"The sheet gives no condition for {names} of --erna.")
    return list(samples["condition"])


def _check_sequences(study: Study, enhancers: "pd.DataFrame", whole: bool) -> None:
    """Against the other files. That no name is shared can only be told of the `whole` table."""
    from regunits.io.bed import read_bed
    from regunits.serna.loci import extents

    ours, source = extents(enhancers), study.texts["erna"]
    if study.genome.names:
        spellings = study.genome.spellings(ours.names, source if whole else None)
        if study.exact_lengths:
            study.genome.check_reach("an enhancer ends", ours.sizes, spellings, source)
    elif whole:
        if annotation := annotation_of(study):
            annotation.spellings(ours, study.texts["gtf"])
        for option in ("known_super_enhancers", "blacklist"):
            if option in study.staged:
                regions = read_bed(study.staged[option])
                ours.spellings(regions["chrom"].unique(), study.texts[option])
