"""The marks that each cell type has for CsreHMM, and whether the settings suit them."""

import re
from collections import defaultdict

from regunits.chromatin import BINARY_BIN_SIZE
from regunits.errors import InputError, a_few
from regunits.findings import note
from regunits.genome import BIN_SIZE
from regunits.io.sheet import canonical_mark
from regunits.marks import CONTROL
from regunits.options.csre import (
    MAX_STATES,
    CsreDesign,
)
from regunits.plan.study import Library, Sample, Study

PART = "Cell type-specific elements"
MAX_CELL_MARKS = 4000  # a limit of memory

Cells = dict[str, list[Sample]]


def marks_of(samples: list[Sample]) -> set[str]:
    named = {mark for sample in samples for mark in sample.chip if mark}
    in_files = {mark for library in binary_files(samples) for mark in library.header["marks"]}
    controls = {CONTROL for sample in samples if sample.controls}
    return named | set(map(canonical_mark, in_files)) | controls


def binary_files(samples: list[Sample]) -> list[Library]:
    return list(dict.fromkeys(library for s in samples for library in s.chip.get("", [])))


def held_out_marks(design: CsreDesign, marks: set[str]) -> list[str]:
    """The marks that `--csre_held_out` names, unless no other mark is left to model."""

    def key(name: str) -> str:
        return re.sub(r"\W|_|seq$", "", canonical_mark(name.strip()).casefold())

    named = set(map(key, design.csre_held_out.split(",")))
    found = sorted(mark for mark in marks if key(mark) in named)
    return found if marks - {CONTROL, *found} else []


def check_settings(cells: Cells, marks: dict[str, set[str]], max_cells: int, bin_size: int) -> None:
    if max_cells >= len(cells):
        raise InputError(
            f"--csre_max_cells {max_cells} would call a mark specific that all {len(cells)} "
            f"cell types have. Use at most {len(cells) - 1}."
        )
    if bin_size % BIN_SIZE:
        raise InputError(f"--csre_bin_size must be a multiple of {BIN_SIZE}, not {bin_size}.")
    if bin_size != BINARY_BIN_SIZE and any(map(binary_files, cells.values())):
        raise InputError(f"ChromHMM binary files go with --csre_bin_size {BINARY_BIN_SIZE} only.")
    if (cell_marks := sum(map(len, marks.values()))) > MAX_CELL_MARKS:
        raise InputError(
            f"{PART}: {cell_marks:,} combinations of cell type and mark; the limit is "
            f"{MAX_CELL_MARKS:,}. Use fewer, or leave csre out of --analyses."
        )


def check_model(study: Study, marks: dict[str, set[str]], held_out: list[str]) -> tuple[int, int]:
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


def incomplete_sequences(study: Study, cells: Cells, held_out: list[str]) -> list[str]:
    """Sequences for which some cell type has no binary file, and so no say."""
    known: dict[tuple[str, str], set[str]] = defaultdict(set)
    files = [
        (cell, file.header) for cell, samples in cells.items() for file in binary_files(samples)
    ]
    spelled = study.genome.spellings(name for _, header in files for name in header["sequences"])
    for cell, header in files:
        for mark in set(map(canonical_mark, header["marks"])).difference(held_out):
            known[cell, mark].update(spelled.get(name, name) for name in header["sequences"])
    lacking = [name for name in study.genome.names if any(name not in k for k in known.values())]
    if lacking and len(lacking) == len(study.genome.names):
        raise InputError("No sequence has a ChromHMM binary file for every cell type and mark.")
    if lacking:
        message = f"Left out, as not every cell type has a binary file for it: {a_few(lacking)}."
        note("missing_sequence", a_few(lacking), message)
    return lacking


def state_counts(text: str) -> list[int]:
    words = re.split(r"[,;\s]+", text.strip(",; []"))
    if not all(word.isdecimal() and 2 <= int(word) <= MAX_STATES for word in words):
        raise InputError(
            f"--csre_states takes whole numbers from 2 to {MAX_STATES}, such as 30 or 10,20,30, "
            f"not {text!r}."
        )
    return sorted(set(map(int, words)))
