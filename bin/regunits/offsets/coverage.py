"""A condition's coverage, on the scale of one library of average efficiency."""

from collections.abc import Iterable

import numpy as np


def normalised_coverage(
    libraries: Iterable[tuple[np.ndarray, float]], places: np.ndarray, scale: np.ndarray, bins: int
) -> np.ndarray:
    """From each library's values and what a fragment adds to them.

    `scale` is places × libraries. Every bin takes the scale of the nearest of `places`.
    """
    total = np.zeros(bins, np.float32)
    for values, unit in libraries:
        total += values if unit == 1 else values / np.float32(unit)
    if not scale.size:
        return total / max(scale.shape[1], 1)
    order = np.argsort(places, kind="stable")
    borders = np.r_[0, (places[order][:-1] + places[order][1:]) // 2, bins].clip(max=bins)
    total /= scale.sum(axis=1, dtype=np.float32)[order].repeat(np.diff(borders))
    return total
