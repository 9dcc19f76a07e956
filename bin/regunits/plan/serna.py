"""Checks the inputs of the super-enhancer analysis, and plans it for enhancer RNA and H3K27ac."""

import logging
from collections import Counter
from typing import TYPE_CHECKING, Any

from regunits.errors import InputError, a_few
from regunits.options.dynamics import CountTest
from regunits.options.enrichment import GeneSets
from regunits.options.serna import CellStates, Classification, SuperEnhancers
from regunits.options.study import Scope
from regunits.plan.dynamics import SITE_COUNTS
from regunits.plan.expression import EXPRESSION
from regunits.plan.genes import GENES, annotation_of
from regunits.plan.samples import compared_samples
from regunits.plan.study import COMPARISONS, GENOME, SAMPLES, Study
from regunits.plan.task import File, Out

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_PREVIEW_CELLS = 2_000_000  # a larger table is read to its end only once, by its step


def plan(study: Study) -> None:
    if not study.allowed("serna"):
        return
    erna, acetylation = study.file("erna"), study.product(SITE_COUNTS)
    if not erna and not acetylation:
        remedy = "Give enhancer RNA with --erna, or ChIP-seq with --analyses crup,serna."
        if study.requested("serna"):
            raise InputError(f"--analyses serna has nothing to start from. {remedy}")
        study.skip("Super-enhancers and cell states", remedy)
        return
    for check in (_check_markers, _check_known):
        with study.checking():
            check(study)
    if erna:
        # A sheet without files is there to pick and label the table's columns.
        select = bool(study.samples) and not any(s.chip or s.rna or s.hic for s in study.samples)
        _plan_signal(
            study,
            "serna",
            _check_erna(study, select),
            erna=erna,
            samples=SAMPLES,
            select=select or None,
            genome=GENOME,
            exclude_sequences=study.texts.get("exclude_sequences"),
            blacklist=study.file("blacklist"),
        )
    if acetylation:
        _plan_signal(
            study,
            "super_enhancers" if erna else "serna",
            [sample.condition for sample in compared_samples(study)],
            acetylation=acetylation,
            pairs=COMPARISONS,
        )


def _plan_signal(study: Study, folder: str, conditions: list[str], **source: Any) -> None:
    """Everything that follows from one kind of signal. `conditions` has an entry per sample."""

    def out(name: str) -> Out:
        return Out(f"{folder}/{name}.tsv")

    genes, expression = study.product(GENES), study.product(EXPRESSION)
    known, seed = study.file("known_super_enhancers"), study.options(Scope).seed
    loci, samples, signal = out("super_enhancers"), out("samples"), f"scratch/{folder}/signal.npz"
    stitched = {"loci": File(loci), "samples": File(samples), "signal": File(signal)}
    study.add(
        "stitch_enhancers",
        folder,
        **source,
        genes=genes,
        expression=genes and expression,
        known=known,
        loci=loci,
        bed=Out(f"{folder}/super_enhancers.bed"),
        signal=out("signal"),
        all_signal=Out(signal),
        sample_table=samples,
        comparisons=out("comparisons") if len(set(conditions) - {""}) > 1 else None,
        known_overlap=known and out("known_overlap"),
        options=study.options(SuperEnhancers),
        test=study.options(CountTest),
    )
    tables = ("sample_states", "condition_states", "state_scan", "state_loci")
    study.add(
        "find_cell_states",
        folder,
        **stitched,
        **{name: out(name) for name in tables},
        correlation=out("sample_correlation"),
        tree=out("sample_tree"),
        options=study.options(CellStates),
        seed=seed,
    )
    if markers := study.file("marker_genes"):
        inputs = {"marker_genes": markers, "genes": genes, "expression": expression}
        study.add("trace_markers", folder, **stitched, **inputs, markers=out("markers"))
    if len(conditions) < 3:
        if folder == "serna":
            study.skip("Cell states", "They need at least three samples.")
        return
    if genes and (gene_sets := study.file("gene_sets")):
        study.add(
            "enrich_states",
            folder,
            loci=File(loci),
            state_loci=File(out("state_loci")),
            genes=genes,
            gene_sets=gene_sets,
            enrichment=out("gene_sets"),
            options=study.options(GeneSets),
        )
    elif "erna" in source:
        study.skip("Gene sets of cell states", "Give --gtf and --gene_sets.")
    svm = study.options(Classification)
    if sum(n >= svm.svm_min_samples for name, n in Counter(conditions).items() if name) > 1:
        result = out("classification")
        study.add(
            "classify_cell_types", folder, **stitched, classification=result, options=svm, seed=seed
        )
    elif "erna" in source:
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
    named = set(samples["sample"])
    if idle := [s.name for s in study.samples if not (s.chip or s.rna or s.hic or s.name in named)]:
        raise InputError(f"the sheet's {a_few(idle)}: neither a file nor a column here.", source)
    if len(samples) < len(columns):
        log.info("The sheet names %d of the %d samples of --erna.", len(samples), len(columns))
    elif study.samples and (unnamed := list(samples["sample"][samples["condition"] == ""])):
        log.warning("The sheet gives no condition for these samples of --erna: %s.", a_few(unnamed))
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
