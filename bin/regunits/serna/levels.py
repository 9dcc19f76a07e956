"""From a table's numbers to levels that compare between samples of any depth."""

from os import PathLike

import numpy as np

from regunits.errors import InputError
from regunits.value_kinds import MAX_LOG, kind_of_values


def settle_unit(values: np.ndarray, stated: str, source: str | PathLike[str]) -> str:
    """What a table of enhancers × samples holds. Logarithms are never guessed: they are refused."""
    low, high = values.min(initial=0), values.max(initial=0)
    if stated == "log2":
        if high > 2 * MAX_LOG:
            raise InputError(
                f"values up to {high:g} are no logarithms. Correct --erna_unit.", source
            )
        return stated
    remedy = "Give counts, or say what the table holds: --erna_unit log2"
    if low < 0:
        raise InputError(f"it has negative values, down to {low:g}. {remedy}.", source)
    if stated != "auto":
        return stated
    kind, reason = kind_of_values(values)
    if kind == "log":
        raise InputError(
            f"its values may be logarithms: {reason}. {remedy}, or --erna_unit normalised.", source
        )
    return kind


def undo_log2(values: np.ndarray) -> np.ndarray:
    """A least value of 0 shows that 1 was added before the logarithm was taken."""
    return np.exp2(values) - (values.min() == 0)


def common_floor(signal: np.ndarray, limits: np.ndarray) -> float:
    """The level below which some sample cannot tell a locus from nothing.

    That is the detection limit of the shallowest sample. But a library so shallow that it misses
    most loci even at their peak must not blind all the others, and does not count.
    """
    usable = limits[limits <= np.median(signal.max(axis=1)) / 2] if len(signal) else limits
    return float(usable.max(initial=0))


def log_levels(signal: np.ndarray, floor: float = 0) -> np.ndarray:
    """The paper's transform: log2, with zeros raised to the least value, which is shifted to 0.

    Everything below `floor` is raised too, so that a zero means the same in every sample.
    """
    least = signal.min(where=signal > 0, initial=np.inf)
    floor = max(floor, float(least)) if np.isfinite(least) else 1
    levels = np.maximum(signal, floor)
    levels /= floor
    return np.log2(levels, out=levels)
