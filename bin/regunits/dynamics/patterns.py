"""From significant bins to dynamic enhancers, labelled by the conditions they are active in."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from regunits.dynamics.permutation import Differences
from regunits.genome import BIN_SIZE, Genome
from regunits.intervals import expand_ranges

ACTIVE, INACTIVE, UNKNOWN = "1", "0", "?"
_EXTREMES = {"first": "min", "stop": "max", "p_value": "min", "q_value": "min"}
_MOST_NAMES = 3  # in a cluster's name, before the inactive conditions are named instead


class Pair(NamedTuple):
    """Both tests of two conditions, which are given by number. The arrays are per enhancer."""

    first: int
    second: int
    differences: Differences
    log2_fold_change: np.ndarray
    q_value: np.ndarray


def backed_differences(
    pairs: Iterable[Pair], first: np.ndarray, stop: np.ndarray, max_q: float, min_fold_change: float
) -> pd.DataFrame:
    """A row per pair and enhancer in which probabilities and counts differ the same way.

    Columns: `enhancer higher lower first stop p_value q_value`; `first` and `stop` are bins.
    """
    tables = [_backed(pair, first, stop, max_q, min_fold_change) for pair in pairs]
    if not tables:
        return pd.DataFrame(columns=["enhancer", "higher", "lower", *_EXTREMES], dtype=int)
    return pd.concat(tables, ignore_index=True)


def _backed(
    pair: Pair, first: np.ndarray, stop: np.ndarray, max_q: float, min_fold_change: float
) -> pd.DataFrame:
    bins, difference, p_value = pair.differences
    enhancer, row = expand_ranges(bins.searchsorted(first), bins.searchsorted(stop))
    fold_change = pair.log2_fold_change[enhancer]
    table = pd.DataFrame(
        {
            "enhancer": enhancer,
            "higher": np.where(fold_change > 0, pair.second, pair.first),
            "lower": np.where(fold_change > 0, pair.first, pair.second),
            "first": bins[row],
            "stop": bins[row] + 1,
            "p_value": p_value[row],
            "q_value": pair.q_value[enhancer],
        }
    )
    agrees = fold_change * np.sign(difference[row]) >= np.log2(min_fold_change)
    table = table[agrees & (table["q_value"] <= max_q)]
    return table.groupby(["enhancer", "higher", "lower"], as_index=False).agg(_EXTREMES)


def dynamic_regions(
    evidence: pd.DataFrame,
    probabilities_at: Callable[[np.ndarray], np.ndarray],
    activity: np.ndarray,
    members: np.ndarray,
    genome: Genome,
    flank: int,
    max_gap: int,
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The regions that `evidence` makes, their probabilities at the summit, and their counts.

    `probabilities_at(bins)` is bins × samples, `activity` is enhancers × samples, and
    `members` is samples × conditions. Regions have `enhancer first stop summit pattern p_value
    q_value sites`, with places as bins; `sites` lists the enhancers that a region joins.
    The summit is where the conditions differ most.
    """
    found = evidence.groupby("enhancer", as_index=False).agg(_EXTREMES)
    owner, bins = expand_ranges(*found[["first", "stop"]].to_numpy(np.int64).T)
    probabilities, activity = probabilities_at(bins), activity[found["enhancer"]]
    means = _condition_means(probabilities, members)
    spread = np.fmax.reduce(means, axis=1) - np.fmin.reduce(means, axis=1)
    summit = pd.Series(spread).groupby(owner).idxmax().to_numpy(np.int64)
    found = found.assign(
        first=found["first"] - flank,
        stop=found["stop"] + flank,
        summit=bins[summit],
        pattern=activity_patterns(evidence, means[summit], _condition_means(activity, members)),
    )
    label = join_neighbours(found, genome, max_gap)
    joined = regions(found, label).assign(sites=found["enhancer"].groupby(label).agg(list))
    totals = pd.DataFrame(activity).groupby(label).sum().to_numpy()
    return joined, probabilities[bins.searchsorted(joined["summit"])], totals


def _condition_means(values: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Rows × conditions, from rows × samples. NaN for a condition without samples."""
    means = np.full((len(values), members.shape[1]), np.nan, np.float32)
    for condition in np.flatnonzero(members.any(axis=0)):
        means[:, condition] = values[:, members[:, condition]].mean(axis=1)
    return means


def activity_patterns(
    evidence: pd.DataFrame, probability: np.ndarray, activity: np.ndarray
) -> list[str]:
    """A digit per condition for each enhancer of `evidence`, from arrays of that shape.

    A condition is active if it is only ever the higher side, and inactive if only the lower.
    Any other goes with the end of the range that it is nearer to, in probability and counts.
    """
    row = np.unique(evidence["enhancer"], return_inverse=True)[1]
    higher, lower = np.zeros((2, *probability.shape), bool)
    higher[row, evidence["higher"]] = lower[row, evidence["lower"]] = True
    nearer_top = within_range(probability) + within_range(np.sqrt(activity)) >= 1
    return spelled(np.where(higher != lower, higher, nearer_top), np.isnan(probability))


def spelled(active: np.ndarray, unknown: np.ndarray) -> list[str]:
    """The pattern of each row of these masks."""
    states = np.where(unknown, UNKNOWN, np.where(active, ACTIVE, INACTIVE))
    return ["".join(conditions) for conditions in states.tolist()]


def within_range(values: np.ndarray) -> np.ndarray:
    """0 for the least value of each row and 1 for the greatest."""
    low, high = (extreme.reduce(values, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
    return (values - low) / np.maximum(high - low, 1e-9)


def join_neighbours(found: pd.DataFrame, genome: Genome, max_gap: int) -> np.ndarray:
    """A label per row, shared by those that overlap or have one pattern within `max_gap` bp."""
    sequence = pd.Series(genome.offsets().searchsorted(found["first"], "right"))
    gap = (found["first"] - found["stop"].shift()) * BIN_SIZE
    alike = found["pattern"] == found["pattern"].shift()
    joined = (sequence == sequence.shift()) & ((gap < 0) | alike & (gap <= max_gap))
    return np.cumsum(~joined.to_numpy(bool)) - 1


def regions(found: pd.DataFrame, label: np.ndarray) -> pd.DataFrame:
    """A row per label: its whole span, and otherwise its most significant enhancer."""
    ranked = found.assign(label=label).sort_values(["label", "p_value", "q_value"], kind="stable")
    return ranked.groupby("label").agg(dict.fromkeys(found, "first") | _EXTREMES)


def active_in(pattern: str, conditions: list[str], state: str = ACTIVE) -> list[str]:
    return [name for name, digit in zip(conditions, pattern, strict=True) if digit == state]


def cluster_name(pattern: str, conditions: list[str]) -> str:
    """`LIF`, `day0+day2`, or `all but day7` where that is shorter."""
    on, off = active_in(pattern, conditions), active_in(pattern, conditions, INACTIVE)
    if len(on) > max(_MOST_NAMES, len(off)) and UNKNOWN not in pattern:
        return "all but " + "+".join(off)
    return "+".join(on)
