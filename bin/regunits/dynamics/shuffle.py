"""The null of the permutation test: shuffled tracks, drawn only where they can matter."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np


@dataclass(frozen=True)
class Histogram:
    """A sample's probabilities without their places, which is all that a shuffle keeps."""

    values: np.ndarray
    counts: np.ndarray


def shuffle(
    histograms: list[Histogram], sizes: Sequence[int], least: float, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Shuffle each sample on its own, and give its values where a mean may reach `least`.

    High values are placed first. Low ones cannot lift a mean beyond `floor`, so they are drawn only
    where the high ones make up the rest. Such bins get fewer as replicates are added.
    """
    floor = least / 2
    highs = [h.values[h.values >= floor].repeat(h.counts[h.values >= floor]) for h in histograms]
    places, numbered = _land(map(len, highs), int(histograms[0].counts.sum()), rng)
    possible, samples = np.zeros(numbered, bool), zip(places, highs, strict=True)
    for size in sizes:
        excess = np.zeros(numbered)
        for landed, values in islice(samples, size):
            excess[landed] += values - floor
        possible |= excess >= size * (least - floor)
    rows, wanted = possible.cumsum() - 1, possible.sum()
    for histogram, landed, values in zip(histograms, places, highs, strict=True):
        kept, low = possible[landed], histogram.values < floor
        drawn = rng.multivariate_hypergeometric(histogram.counts[low], wanted - kept.sum())
        column, free = np.zeros(wanted), np.ones(wanted, bool)
        column[rows[landed[kept]]], free[rows[landed[kept]]] = values[kept], False
        lows = histogram.values[low].repeat(drawn * (histogram.values[low] > 0))  # most are 0
        column[rng.choice(np.flatnonzero(free), len(lows), replace=False)] = lows
        yield column


def _land(
    counts: Iterable[int], bins: int, rng: np.random.Generator
) -> tuple[list[np.ndarray], int]:
    """Distinct random bins for each of `counts`, and how many bins are hit in all.

    Bins are numbered in the order in which they are first hit. How many of a sample's values land
    in bins that are already numbered is hypergeometric.
    """
    places, numbered = [], 0
    for count in counts:
        shared = int(rng.hypergeometric(numbered, bins - numbered, count))
        old = rng.choice(numbered, shared, replace=False, shuffle=False)
        new = np.arange(numbered, numbered := numbered + count - shared)
        places.append(rng.permutation(np.r_[old, new].astype(np.uint32)))
    return places, numbered
