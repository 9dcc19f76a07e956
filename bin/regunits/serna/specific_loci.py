"""The loci that set each cell state apart from all the others."""

import numpy as np
import pandas as pd

from regunits.design import Design
from regunits.serna.states import States

# Chosen by judgement.
_SIGMAS = 3  # by which a specific locus leads
_LEVEL_CLASSES = 10  # of loci that share an estimate of the noise


def leading_loci(levels: np.ndarray, states: States, min_fold: float) -> pd.DataFrame:
    """`state next level log2_fold`, indexed by the row in `levels` (loci × samples, in log2).

    These loci are `min_fold` times higher in one state than in the `next` highest. They come by
    state, and then by that lead.
    """
    if states.purity.shape[1] < 2:
        return pd.DataFrame({"state": 0, "next": 0, "level": 0.0, "log2_fold": 0.0}, range(0))
    in_states = np.log2(np.exp2(levels) @ states.purity.astype(levels.dtype))
    two = np.argsort(in_states, axis=1)[:, -2:]
    second, first = np.take_along_axis(in_states, two, axis=1).T
    table = pd.DataFrame(two + 1, columns=["next", "state"])
    table = table.assign(level=first, log2_fold=first - second)
    table = table[table["log2_fold"] >= np.log2(min_fold)]
    return table.sort_values(["state", "log2_fold"], ascending=[True, False])


def beyond_noise(
    leading: pd.DataFrame, levels: np.ndarray, states: States, design: Design
) -> np.ndarray:
    """Which of the `leading_loci` lead by more than the samples of one state differ.

    Most loci have so few reads that noise alone would give them a lead. Without two samples in
    any state the noise is unknown, and all pass.
    """
    if leading.empty:
        return np.zeros(0, bool)
    members = np.eye(states.shares.shape[1], dtype=levels.dtype)[states.shares.argmax(axis=1)]
    members = members[:, members.any(axis=0)]
    df = len(members) - np.linalg.matrix_rank(np.hstack([members, design.covariate_matrix()]))
    if not df:
        return np.ones(len(leading), bool)
    explained = (levels @ members) ** 2 @ (1 / members.sum(axis=0))
    variance = pd.Series(np.einsum("ij,ij->i", levels, levels) - explained) / df
    classes = pd.Series(levels.mean(axis=1)).rank() * _LEVEL_CLASSES // (len(levels) + 1)
    variance = variance.groupby(classes).transform("mean").clip(lower=0)[leading.index]
    of_mean = (states.purity**2).sum(axis=0)  # a state's variance, in that of one sample
    error = np.sqrt(variance * (of_mean[leading["state"] - 1] + of_mean[leading["next"] - 1]))
    return (leading["log2_fold"] > _SIGMAS * error).to_numpy()
