"""CsreHMM: calls per cell type, one specificity matrix, a model per size and start, elements."""

from collections import defaultdict
from dataclasses import replace

from regunits.errors import InputError
from regunits.marks import CONTROL
from regunits.options.csre import (
    CsreCalling,
    CsreContrast,
    CsreDesign,
    CsreGenes,
    CsreNaming,
    CsreShuffles,
    CsreTraining,
)
from regunits.options.enrichment import GeneSets
from regunits.options.study import Scope
from regunits.plan.cell_types import (
    PART,
    Cells,
    binary_files,
    check_model,
    check_settings,
    held_out_marks,
    incomplete_sequences,
    marks_of,
    state_counts,
)
from regunits.plan.dynamics import COUNT_TESTS, SITE_COUNTS
from regunits.plan.enhancers import compared_mark
from regunits.plan.expression import EXPRESSION
from regunits.plan.genes import GENES
from regunits.plan.quality import assessment_of
from regunits.plan.study import GENOME, SAMPLES, SPIKE_IN_LEVELS, Sample, Study
from regunits.plan.task import File, Out, file_name

MAX_MODELS = 1000  # a limit of time

ELEMENTS = File("csre/elements.tsv")
ELEMENTS_BED = File("csre/elements.bed")
STATES = File("csre/states.tsv")
EMISSIONS = File("csre/emissions.tsv")
MARKS = File("csre/marks.tsv")
MODEL = File("csre/model.npz")
MODEL_SELECTION = File("csre/model_selection.tsv")
RECOVERY = File("csre/recovery.tsv")
FEATURES = File("csre/features.tsv")
TSS_DISTANCE = File("csre/tss_distance.tsv")
PROXIMAL_GENES = File("csre/proximal_genes.tsv")
EXPRESSION_SPECIFICITY = File("csre/expression.tsv")
GENE_SETS = File("csre/gene_sets.tsv")
PEAK_OVERLAP = File("csre/peak_overlap.tsv")
_MATRIX, _PEAKS = File("scratch/csre/matrix.npz"), File("scratch/csre/specific_peaks.tsv")
_SEGMENTATION = {
    "elements": ELEMENTS_BED,
    "states": STATES,
    "spans": File("scratch/csre/spans.tsv"),
}


def plan(study: Study) -> None:
    if not study.allowed("csre"):
        return
    cells = {
        condition: measured
        for condition, samples in study.conditions.items()
        if (measured := [sample for sample in samples if sample.chip])
    }
    asked = study.requested("csre") or "csre_model" in study.texts
    with study.checking():
        if len(cells) >= (2 if asked else 3):
            _plan(study, cells)
        elif asked:
            raise InputError(
                "Cell type-specific elements need marks from at least two conditions, but the "
                f"sheet has {len(cells)}."
            )
        else:
            study.skip(PART, "Give reads, signal or peaks of three or more conditions.")


def _plan(study: Study, cells: Cells) -> None:
    design, calling = study.options(CsreDesign), study.options(CsreCalling)
    marks = {cell: marks_of(samples) for cell, samples in cells.items()}
    held_out = held_out_marks(design, set().union(*marks.values()))
    max_cells = design.csre_max_cells or (2 if len(cells) >= 5 else 1)
    if saved := study.file("csre_model"):
        max_cells, bin_size = check_model(study, marks, held_out)
        calling = replace(calling, csre_bin_size=bin_size)
    check_settings(cells, marks, max_cells, calling.csre_bin_size)
    if not study.genome.offsets(calling.csre_bin_size)[-1]:
        raise InputError("The sheet's files are empty: they hold no peak, and not one whole bin.")

    calls = {cell: _binarise(study, cell, samples, calling) for cell, samples in cells.items()}
    spike_in = study.product(SPIKE_IN_LEVELS)
    compared = {name for pair in study.comparisons for name in pair}
    all_compared = study.product(COUNT_TESTS) and compared >= set(cells)
    study.add(
        "find_specific_marks",
        "csre",
        genome=GENOME,
        calls=calls,
        max_cells=max_cells,
        held_out=held_out,
        leave_out=incomplete_sequences(study, cells, held_out),
        blacklist=study.file("blacklist"),
        spike_in=spike_in,
        spiked_mark=spike_in and compared_mark(study),
        samples=spike_in and SAMPLES,
        note_copies=None if study.product(SITE_COUNTS) else True,  # or that step notes them
        noted_mark=compared_mark(study) if all_compared else None,
        matrix=Out(_MATRIX),
        marks=Out(MARKS),
        peaks=Out(_PEAKS),
        options=study.options(CsreContrast),
    )
    models = [saved] if saved else _train(study, design)
    study.add(
        "segment_genome",
        "csre",
        matrix=_MATRIX,
        models=models,
        samples=SAMPLES,
        emissions=Out(EMISSIONS),
        selection=Out(MODEL_SELECTION),
        recovery=Out(RECOVERY) if len(models) > 1 else None,
        model=Out(MODEL),
        options=study.options(CsreNaming),
        **{name: Out(path) for name, path in _SEGMENTATION.items()},
    )
    study.add(
        "describe_elements",
        "csre",
        elements=ELEMENTS_BED,
        states=STATES,
        marks=MARKS,
        calls=calls,
        genome=GENOME,
        genes=study.product(GENES),
        table=Out(ELEMENTS),
    )
    _interpret(study, any(sum(mark in own for own in marks.values()) > 1 for mark in held_out))


def _binarise(study: Study, cell: str, samples: list[Sample], options: CsreCalling) -> File:
    tracks, quality = {}, {}
    peaks: dict[str, list[File]] = defaultdict(list)
    for sample in samples:
        controls = sorted({file for pool in sample.control_tracks().values() for file in pool})
        for mark, pool in (sample.tracks() | {CONTROL: controls}).items():
            tracks[f"{sample.name}/{mark}"] = pool
        for mark, libraries in sample.chip.items():
            peaks[mark] += [library.file for library in libraries if library.format == "peaks"]
        quality[sample.name] = study.product(assessment_of(sample.name))
    calls = f"scratch/csre/calls/{file_name(cell)}.npz"
    study.add(
        "binarise_marks",
        cell,
        genome=GENOME,
        tracks=tracks,
        peaks=peaks,
        binary=[library.file for library in binary_files(samples)],
        quality=quality,
        blacklist=study.file("blacklist"),
        calls=Out(calls),
        options=options,
    )
    return File(calls)


def _train(study: Study, design: CsreDesign) -> list[File]:
    runs = [
        (k, r) for k in state_counts(design.csre_states) for r in range(design.csre_restarts + 1)
    ]
    if len(runs) > MAX_MODELS:
        raise InputError(f"--csre_states and --csre_restarts ask for over {MAX_MODELS:,} models.")
    folder = "csre/models" if len(runs) > 1 else "scratch/csre"
    models = []
    for states, restart in runs:
        name = f"{states}_states." + (f"random_{restart}" if restart else "entropy")
        models.append(File(f"{folder}/{name}.npz"))
        study.add(
            "train_hmm",
            name,
            matrix=_MATRIX,
            states=states,
            restart=restart,
            seed=study.options(Scope).seed if restart else None,
            model=Out(models[-1]),
            options=study.options(CsreTraining),
        )
    return models


def _interpret(study: Study, has_held_out: bool) -> None:
    seed = study.options(Scope).seed
    if has_held_out:
        study.add(
            "overlap_specific_peaks",
            "csre",
            peaks=_PEAKS,
            seed=seed,
            overlap=Out(PEAK_OVERLAP),
            options=study.options(CsreShuffles),
            **_SEGMENTATION,
        )
    else:
        study.skip(
            f"{PART} against open chromatin",
            "Add DNase, ATAC or EP300 rows for two or more conditions.",
        )
    if not study.file("gtf"):
        study.skip(f"Genes of {PART.lower()}", "Give the genes with --gtf.")
        return
    expression, gene_sets = study.product(EXPRESSION), study.file("gene_sets")
    study.add(
        "relate_elements_to_genes",
        "csre",
        genome=GENOME,
        samples=SAMPLES,
        genes=GENES,
        expression=expression,
        gene_sets=gene_sets,
        seed=seed,
        features=Out(FEATURES),
        distances=Out(TSS_DISTANCE),
        proximal=Out(PROXIMAL_GENES),
        specificity=expression and Out(EXPRESSION_SPECIFICITY),
        enrichment=gene_sets and Out(GENE_SETS),
        options=study.options(CsreGenes),
        set_options=study.options(GeneSets),
        **_SEGMENTATION,
    )
