"""Which states are specific, what they are called, and the elements that they cover."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from regunits.chromatin import (
    ARTEFACT,
    NON_SPECIFIC,
    SPECIFIC,
    CellMark,
    Fit,
    Hmm,
    Observations,
)
from regunits.csre.chain import Chain, cut_pieces
from regunits.marks import CONTROL


def starred(emission: np.ndarray, min_emission: float) -> np.ndarray:
    """States × cell-marks: above the largest gap in the state's emissions, and above p0."""
    falling = -np.sort(-emission, axis=1)
    if emission.shape[1] < 2:
        return emission > min_emission
    above_gap = np.argmin(np.diff(falling, axis=1), axis=1)
    cutoff = np.take_along_axis(falling, above_gap[:, None], axis=1)
    return (emission >= cutoff) & (emission > min_emission)


def name_states(
    fit: Fit, cell_types: list[str], min_emission: float, samples: Collection[str] = ()
) -> tuple[Fit, pd.DataFrame]:
    """The model with its states in order of display, and their table.

    Columns: `state name cell_types marks kind cell_marks`. States of one cell type come first,
    numbered from fewest marks to most: `K562_1`, or `K562_state_1` if `samples` have such names.
    """
    stars = starred(fit.hmm.emission, min_emission)
    codes = [
        [pair for pair, star in zip(fit.cell_marks, row, strict=True) if star] for row in stars
    ]
    owners = [sorted({cell_types.index(pair.cell_type) for pair in code}) for code in codes]
    weights = fit.hmm.emission.sum(axis=1)
    order = sorted(
        range(len(codes)),
        key=lambda k: (not codes[k], len(owners[k]), owners[k], len(codes[k]), weights[k]),
    )
    table = pd.DataFrame([_describe(codes[k], [cell_types[i] for i in owners[k]]) for k in order])
    number, joint = (table.groupby("name").cumcount() + 1).astype(str), "_"
    while (table["name"] + joint + number).isin([*samples, *cell_types]).any():
        joint += "state_"
    table["name"] += joint + number
    table.insert(0, "state", np.arange(len(table)) + 1)
    hmm = fit.hmm
    hmm = Hmm(hmm.initial[order], hmm.transition[np.ix_(order, order)], hmm.emission[order])
    return replace(fit, hmm=hmm), table


def _describe(code: list[CellMark], cell_types: list[str]) -> dict[str, str]:
    # A control that is specific shows extra copies of the DNA, which lift every other mark too.
    artefact = any(pair.mark == CONTROL for pair in code)
    return {
        "name": "_".join(cell_types + [ARTEFACT] * artefact) or "Non",
        "cell_types": ",".join(cell_types),
        "marks": ",".join(dict.fromkeys(pair.mark for pair in code)),
        "kind": ARTEFACT if artefact else SPECIFIC if code else NON_SPECIFIC,
        "cell_marks": ",".join(map(str, code)),
    }


def segment(observations: Observations, fit: Fit) -> pd.DataFrame:
    """Runs of bins with the same most probable state: `chrom start end state posterior`.

    Cell-marks that only one of model and data has are left out, which marginalises them.
    """
    column = {pair: i for i, pair in enumerate(observations.cell_marks)}
    known = [i for i, pair in enumerate(fit.cell_marks) if pair in column]
    matrix = observations.matrix
    if fit.cell_marks != observations.cell_marks:
        matrix = matrix[:, [column[fit.cell_marks[i]] for i in known]]
    chain = Chain(replace(fit.hmm, emission=fit.hmm.emission[:, known]))

    stop = matrix.shape[0]
    state, certainty = np.empty(stop, np.int16), np.empty(stop, np.float32)
    for posterior in chain.posteriors(list(cut_pieces(matrix, observations.offsets, jump=False))):
        rows = slice(stop - len(posterior), stop)
        state[rows] = best = posterior.argmax(axis=1)
        certainty[rows] = posterior[np.arange(len(best)), best]
        stop = rows.start
    state[observations.blocked] = -1

    changes = np.diff(state, prepend=-2).astype(bool)
    changes[observations.offsets[:-1]] = True
    first = np.flatnonzero(changes)
    sizes = np.diff(first, append=len(state))
    chrom, start = observations.locate(first)
    runs = pd.DataFrame({"chrom": chrom, "start": start})
    runs["end"] = start + sizes * observations.bin_size
    runs["state"] = state[first] + 1
    runs["posterior"] = np.add.reduceat(certainty, first, dtype=float) / sizes
    return runs[runs["state"] > 0]
