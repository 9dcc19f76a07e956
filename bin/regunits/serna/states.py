"""Cell states: their number, their order in time, and their share of each sample."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regunits.design import Design
from regunits.options.serna import CellStates
from regunits.serna.nmf import factorise, regress
from regunits.serna.state_number import SCAN_COLUMNS, scan_states

# Of the error of one state, if states split replicates. It lies between what ten people's
# lymphoblasts leave (0.8) and what the known subgroups of medulloblastomas do (0.55).
MOST_ERROR = 2 / 3
_TRIAL_STARTS = 5  # with which fewer states are tried first; a limit of time
# The rest are chosen by judgement.
MIN_SAMPLES = 3
LOCI_PER_STATE = 2  # the fewest super-enhancers that a state needs
PURITY_POWER = 4  # a sample that is half of a state weighs 1/16 of a pure one in its profile
MIXED = 0.25  # the share from which a further state counts as part of a mixture


@dataclass(frozen=True)
class States:
    shares: np.ndarray  # samples × states; rows sum to 1
    purity: np.ndarray  # samples × states: each sample's weight in the state's profile
    scan: pd.DataFrame  # `states error_log error_linear supported chosen reason`

    @classmethod
    def none(cls) -> "States":
        scan = pd.DataFrame(columns=[*SCAN_COLUMNS, "chosen", "reason"])
        return cls(np.zeros((0, 0)), np.zeros((0, 0)), scan)


def obstacle(levels: np.ndarray) -> str:
    """Why no states can be sought in loci × samples, if so."""
    loci, samples = levels.shape
    if samples < MIN_SAMPLES:
        return f"they need {MIN_SAMPLES} samples, and the study has {samples}"
    if loci < 2 * LOCI_PER_STATE:
        return f"they need {2 * LOCI_PER_STATE} super-enhancers, and the study has {loci}"
    return "" if np.ptp(levels, axis=1).any() else "all samples are the same"


def find_states(
    levels: np.ndarray,
    design: Design,
    options: CellStates,
    seed: int,
    threads: int = 1,
    progress: Callable[[int], object] = lambda starts: None,
) -> States:
    """Factorise log levels (loci × samples). The design's conditions are in order of time."""
    times = pd.factorize(np.array(design.conditions, object))[0]
    loci, samples = levels.shape
    most = min(max(options.serna_max_states, options.serna_states or 0), loci // LOCI_PER_STATE)
    scan = scan_states(levels, design, min(most, samples), seed)
    replicated = len(set(times)) < samples
    states, reason = _number(scan, options.serna_states, replicated, levels.shape)

    def fit(factors: int, starts: int) -> np.ndarray:
        return factorise(levels, factors, starts, seed, threads, progress).shares

    def leading(factors: int, starts: int) -> tuple[np.ndarray, np.ndarray]:
        return _mixed(levels, _leading(fit(factors, starts)))

    def hold(factors: int, fractions: np.ndarray) -> bool:
        return _stand_out(fractions.argmax(axis=1), times, scan["error_log"][factors - 1])

    if options.serna_states:
        fractions, purity = _mixed(levels, fit(states, options.nmf_starts))
    else:
        least = 1 if replicated else 2
        for factors in range(states, least - 1, -1):
            if least < factors < states and not hold(factors, leading(factors, _TRIAL_STARTS)[0]):
                continue
            fractions, purity = leading(factors, options.nmf_starts)
            if hold(factors, fractions):
                break
        if factors < states:
            reason = "further states would only divide samples that are much alike"
        elif fractions.shape[1] < states:
            reason = f"of the {states} factors that the data support, these lead in some sample"
    order = _order_in_time(fractions, times)
    chosen = scan["states"] == len(order)
    scan = scan.assign(chosen=chosen, reason=np.where(chosen, reason, ""))
    return States(fractions[:, order], purity[:, order], scan)


def _stand_out(state: np.ndarray, condition: np.ndarray, error: float) -> bool:
    """Whether the samples' states are more than the differences that any replicates show.

    Real replicates share weak patterns, from which some states can always be made. The sheet
    vouches for states that keep replicates together. Others must each have several samples, and
    leave little held-out `error`.
    """
    replicated = len(set(condition)) < len(condition)
    split = pd.Series(state).groupby(condition).transform("nunique").to_numpy() > 1
    alone = np.bincount(state)[state] == 1
    return (replicated and not split.any()) or (error <= MOST_ERROR and not (split & alone).any())


def _leading(shares: np.ndarray) -> np.ndarray:
    """A factor that leads in no sample is no state of any cell, but a batch or the background."""
    return shares[:, np.unique(shares.argmax(axis=1))]


def _mixed(levels: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample as a mixture of the states, and its weight in their profiles.

    A state's profile is the mean of its purest samples. Mixtures are fitted on the linear scale,
    on which cells add up: in logarithms, a fifth of foreign cells can outweigh all the rest.
    """
    purity = (shares + 1e-6) ** PURITY_POWER
    purity /= purity.sum(axis=0)
    linear = np.exp2(levels - levels.max(axis=1, keepdims=True))  # all loci count alike
    weights = regress(linear, (linear @ purity.astype(linear.dtype)).T.astype(np.float64)).T
    return weights / weights.sum(axis=1, keepdims=True), purity


def _number(
    scan: pd.DataFrame, asked: int | None, replicated: bool, shape: tuple[int, ...]
) -> tuple[int, str]:
    supported = int(scan["supported"].sum())
    if asked and asked > len(scan):
        held = f"{shape[0]} super-enhancers in {shape[1]} samples"
        return len(scan), f"{asked} were asked for, but {held} hold no more"
    if asked:
        return asked, "as asked for"
    if supported == 1 and not replicated:
        return 2, "the least of use; without replicates the data cannot tell their number"
    if supported == len(scan):
        return supported, "the most that were considered"
    return supported, "a further state does not help to predict held-out samples"


def _order_in_time(shares: np.ndarray, times: np.ndarray) -> np.ndarray:
    """States by the first condition in which they lead, and then by their mean time."""
    means = pd.DataFrame(shares).groupby(times).mean()
    leads = means.eq(means.max(axis=1), axis=0)
    centre = means.index.to_numpy() @ means.to_numpy() / np.maximum(means.sum().to_numpy(), 1e-12)
    return np.lexsort((centre, np.where(leads.any(), leads.idxmax(), centre)))


def share_table(shares: np.ndarray) -> pd.DataFrame:
    """`state`, the leading one, then `state_1`, `state_2`, …"""
    table = pd.DataFrame(shares.round(4)).rename(columns=lambda i: f"state_{i + 1}")
    table.insert(0, "state", shares.argmax(axis=1) + 1 if shares.size else 0)
    return table


def mixtures(shares: np.ndarray) -> list[str]:
    """`2+3` for each row that is made up of those states; empty where one state is alone."""
    parts = (np.flatnonzero(row >= MIXED) + 1 for row in shares)
    return ["+".join(map(str, states)) if len(states) > 1 else "" for states in parts]
