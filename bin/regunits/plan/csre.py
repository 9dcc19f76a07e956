"""CsreHMM: calls per cell type, one specificity matrix, a model per size and start, elements."""

import logging
import re
from collections import defaultdict
from dataclasses import replace

from regunits.chromatin import BINARY_BIN_SIZE, CONTROL
from regunits.errors import InputError, a_few
from regunits.genome import BIN_SIZE
from regunits.io.sheet import canonical_mark
from regunits.options.csre import (
    MAX_STATES,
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
from regunits.plan.expression import EXPRESSION
from regunits.plan.genes import GENES
from regunits.plan.study import GENOME, SAMPLES, Library, Sample, Study
from regunits.plan.task import File, Out, file_name

log = logging.getLogger(__name__)

PART = "Cell type-specific elements"
MAX_CELL_MARKS = 4000
MAX_MODELS = 1000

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

Cells = dict[str, list[Sample]]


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
            study.skip(PART, "Give marks for three or more conditions.")


def _plan(study: Study, cells: Cells) -> None:
    design, calling = study.options(CsreDesign), study.options(CsreCalling)
    marks = {cell: _marks(samples) for cell, samples in cells.items()}
    held_out = _held_out(design, set().union(*marks.values()))
    max_cells = design.csre_max_cells or (2 if len(cells) >= 5 else 1)
    if saved := study.file("csre_model"):
        max_cells, bin_size = _check_model(study, marks, held_out)
        calling = replace(calling, csre_bin_size=bin_size)
    _check_settings(cells, marks, max_cells, calling.csre_bin_size)
    if not study.genome.offsets(calling.csre_bin_size)[-1]:
        raise InputError("The sheet's files are empty: they hold no peak, and not one whole bin.")

    study.add(
        "find_specific_marks",
        "csre",
        genome=GENOME,
        calls={cell: _binarise(study, cell, samples, calling) for cell, samples in cells.items()},
        max_cells=max_cells,
        held_out=held_out,
        leave_out=_incomplete_sequences(study, cells, held_out),
        blacklist=study.file("blacklist"),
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
    _interpret(study, any(sum(mark in own for own in marks.values()) > 1 for mark in held_out))


def _marks(samples: list[Sample]) -> set[str]:
    named = {mark for sample in samples for mark in sample.chip if mark}
    in_files = {mark for library in _binaries(samples) for mark in library.header["marks"]}
    controls = {CONTROL for sample in samples if sample.controls}
    return named | set(map(canonical_mark, in_files)) | controls


def _binaries(samples: list[Sample]) -> list[Library]:
    return list(dict.fromkeys(library for s in samples for library in s.chip.get("", [])))


def _held_out(design: CsreDesign, marks: set[str]) -> list[str]:
    """The marks that `--csre_held_out` names, unless no other mark is left to model."""

    def key(name: str) -> str:
        return re.sub(r"\W|_|seq$", "", canonical_mark(name.strip()).casefold())

    named = set(map(key, design.csre_held_out.split(",")))
    found = sorted(mark for mark in marks if key(mark) in named)
    return found if marks - {CONTROL, *found} else []


def _check_settings(
    cells: Cells, marks: dict[str, set[str]], max_cells: int, bin_size: int
) -> None:
    if max_cells >= len(cells):
        raise InputError(
            f"--csre_max_cells {max_cells} would call a mark specific that all {len(cells)} "
            f"cell types have. Use at most {len(cells) - 1}."
        )
    if bin_size % BIN_SIZE:
        raise InputError(f"--csre_bin_size must be a multiple of {BIN_SIZE}, not {bin_size}.")
    if bin_size != BINARY_BIN_SIZE and any(map(_binaries, cells.values())):
        raise InputError(f"ChromHMM binary files go with --csre_bin_size {BINARY_BIN_SIZE} only.")
    if (cell_marks := sum(map(len, marks.values()))) > MAX_CELL_MARKS:
        raise InputError(
            f"{PART}: {cell_marks:,} combinations of cell type and mark; the limit is "
            f"{MAX_CELL_MARKS:,}. Use fewer, or leave csre out of --analyses."
        )


def _check_model(study: Study, marks: dict[str, set[str]], held_out: list[str]) -> tuple[int, int]:
    """The s and bin size that the saved model was trained with, if it suits the study."""
    from regunits.io.csre import read_fit

    fit, source = read_fit(study.staged["csre_model"]), study.texts["csre_model"]
    if (theirs := {pair.cell_type for pair in fit.cell_marks}) != set(marks):
        raise InputError(
            f"this model is of the cell types {a_few(sorted(theirs), 8)}, but the sheet has "
            f"{a_few(sorted(marks), 8)}. A model suits only the cell types it was trained on.",
            source,
        )
    if lacking := [
        p for p in fit.cell_marks if p.mark in held_out or p.mark not in marks[p.cell_type]
    ]:
        raise InputError(
            f"this model needs {a_few(lacking)}, which the sheet lacks or holds out.", source
        )
    for name, value in {"csre_max_cells": fit.max_cells, "csre_bin_size": fit.bin_size}.items():
        if int(study.texts.get(name, value)) != value:
            raise InputError(f"this model was trained with --{name} {value}. Use that.", source)
    return fit.max_cells, fit.bin_size


def _incomplete_sequences(study: Study, cells: Cells, held_out: list[str]) -> list[str]:
    """Sequences for which some cell type has no binary file, and so no say."""
    known: dict[tuple[str, str], set[str]] = defaultdict(set)
    files = [(cell, file.header) for cell, samples in cells.items() for file in _binaries(samples)]
    spelled = study.genome.spellings(name for _, header in files for name in header["sequences"])
    for cell, header in files:
        for mark in set(map(canonical_mark, header["marks"])).difference(held_out):
            known[cell, mark].update(spelled.get(name, name) for name in header["sequences"])
    lacking = [name for name in study.genome.names if any(name not in k for k in known.values())]
    if lacking and len(lacking) == len(study.genome.names):
        raise InputError("No sequence has a ChromHMM binary file for every cell type and mark.")
    if lacking:
        log.warning(
            "Left out, as not every cell type has a binary file for it: %s.", a_few(lacking)
        )
    return lacking


def _binarise(study: Study, cell: str, samples: list[Sample], options: CsreCalling) -> File:
    tracks, quality = {}, {}
    peaks: dict[str, list[File]] = defaultdict(list)
    for sample in samples:
        controls = sorted({file for pool in sample.control_tracks().values() for file in pool})
        for mark, pool in (sample.tracks() | {CONTROL: controls}).items():
            tracks[f"{sample.name}/{mark}"] = pool
        for mark, libraries in sample.chip.items():
            peaks[mark] += [library.file for library in libraries if library.format == "peaks"]
        quality[sample.name] = study.product(f"scratch/quality/{sample.name}.json")
    calls = f"scratch/csre/calls/{file_name(cell)}.npz"
    study.add(
        "binarise_marks",
        cell,
        genome=GENOME,
        tracks=tracks,
        peaks=peaks,
        binary=[library.file for library in _binaries(samples)],
        quality=quality,
        blacklist=study.file("blacklist"),
        calls=Out(calls),
        options=options,
    )
    return File(calls)


def _state_counts(text: str) -> list[int]:
    words = re.split(r"[,;\s]+", text.strip(",; []"))
    if not all(word.isdecimal() and 2 <= int(word) <= MAX_STATES for word in words):
        raise InputError(
            f"--csre_states takes whole numbers from 2 to {MAX_STATES}, such as 30 or 10,20,30, "
            f"not {text!r}."
        )
    return sorted(set(map(int, words)))


def _train(study: Study, design: CsreDesign) -> list[File]:
    runs = [
        (k, r) for k in _state_counts(design.csre_states) for r in range(design.csre_restarts + 1)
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
