"""Choose among trained models, name the specific states, and find their elements."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.chromatin import ARTEFACT, NON_SPECIFIC, SPECIFIC
from regunits.csre.selection import criteria, recovery_table
from regunits.csre.states import name_states, segment
from regunits.findings import note
from regunits.io.csre import read_fit, read_observations, write_fit
from regunits.io.tables import read_samples, write_table
from regunits.options.csre import CsreNaming
from regunits.palette import condition_colours
from regunits.steps import MatrixFile, Output, SamplesFile

log = logging.getLogger(__name__)

_GREY = (153, 153, 153)
_DARKEST = 0.6  # what a cell type's last state loses of its colour, nearly


def run(
    *,
    matrix: MatrixFile,
    models: Annotated[list[Path], "A model from train_hmm, or from an earlier run"],
    samples: SamplesFile,
    elements: Annotated[Output, "The elements as BED, named and coloured by state"],
    states: Annotated[Output, "Each state's name, cell types and marks"],
    emissions: Annotated[Output, "State × cell-mark probabilities"],
    selection: Annotated[Output, "Log-likelihood, AIC and BIC of every model"],
    recovery: Annotated[Output, "How well the other models recover each state"],
    model: Annotated[Output, "The chosen model"],
    spans: Annotated[Output, "The stretch of each sequence that was segmented"],
    options: CsreNaming,
) -> None:
    fits, data = [read_fit(path) for path in models], read_observations(matrix)
    sheet = read_samples(samples)
    conditions = list(dict.fromkeys(sheet.values()))
    scores = criteria(fits, options.csre_min_emission)
    fit, table = name_states(
        fits.pop(int(scores["chosen"].argmax())), conditions, options.csre_min_emission, sheet
    )
    runs = segment(data, fit)
    table = table.join(_sizes(runs), on="state").fillna({"elements": 0, "bases": 0})
    table = table.astype({"elements": int, "bases": int})
    table["colour"] = _colours(table, conditions)

    write_table(_as_bed(runs, table), elements, header=False)
    write_table(table, states)
    probabilities = pd.DataFrame(fit.hmm.emission, columns=list(map(str, fit.cell_marks)))
    write_table(pd.concat([table["state"], probabilities], axis=1), emissions)
    # Six digits, as elsewhere, would hide the differences between models.
    exact = {name: scores[name].map("{:.2f}".format) for name in ("log_likelihood", "aic", "bic")}
    write_table(scores.assign(**exact), selection)
    write_table(recovery_table(fit, table, fits), recovery)
    write_fit(fit, model)
    chrom, start = data.locate(data.offsets[:-1])
    end = start + np.diff(data.offsets) * data.bin_size
    write_table(pd.DataFrame({"chrom": chrom, "start": start, "end": end}), spans)
    _summarise(table)


def _sizes(runs: pd.DataFrame) -> pd.DataFrame:
    lengths = (runs["end"] - runs["start"]).groupby(runs["state"])
    return lengths.agg(elements="size", bases="sum", median_length="median")


def _colours(states: pd.DataFrame, conditions: list[str]) -> list[str]:
    """`red,green,blue`: the cell types' colours, mixed, and darker for each further state."""
    palette = {
        name: list(bytes.fromhex(code[1:])) for name, code in condition_colours(conditions).items()
    }
    rank = states.groupby("cell_types").cumcount()
    depth = rank / rank.groupby(states["cell_types"]).transform("size")
    colours = [
        np.mean([palette[name] for name in names.split(",")], axis=0) * (1 - _DARKEST * darker)
        if kind == SPECIFIC
        else _GREY
        for names, kind, darker in zip(states["cell_types"], states["kind"], depth, strict=True)
    ]
    return [",".join(str(round(level)) for level in colour) for colour in colours]


def _as_bed(runs: pd.DataFrame, states: pd.DataFrame) -> pd.DataFrame:
    named = states[states["kind"] != NON_SPECIFIC].set_index("state")[["name", "colour"]]
    bed = runs.join(named, on="state", how="inner")
    bed = bed.assign(score=(1000 * bed["posterior"]).round().astype(int), strand=".")
    return bed[["chrom", "start", "end", "name", "score", "strand", "start", "end", "colour"]]


def _summarise(states: pd.DataFrame) -> None:
    specific = states[states["kind"] == SPECIFIC]
    log.info(
        "%s cell type-specific elements, in %d specific states of %d.",
        f"{specific['elements'].sum():,}",
        len(specific),
        len(states),
    )
    if artefacts := list(states["name"][states["kind"] == ARTEFACT]):
        names = ", ".join(artefacts)
        message = (
            f"The control is specific in {names}: probably extra copies of the DNA. These states "
            "do not count as cell type-specific elements."
        )
        note("copy_number", names, message)
