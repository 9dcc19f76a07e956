"""A motif's log-odds scores against the background, and the score that makes a hit."""

from dataclasses import dataclass

import numpy as np

from regunits.enrichment.background import Background
from regunits.motif import Motif

GRANULARITY = 0.1  # scores are whole multiples of this, in natural logarithms
PSEUDO_FREQUENCY = 0.01  # this and the granularity are motifcounter's


@dataclass(frozen=True, eq=False)
class Scores:
    """Weights are position × previous base × base. The first position ignores the previous base."""

    forward: np.ndarray
    reverse: np.ndarray
    threshold: int
    hit_rate: float  # the chance of a hit at one place on one strand of the background

    @classmethod
    def of(cls, motif: Motif, background: Background, alpha: float) -> "Scores":
        """The threshold is the lowest that the background reaches with a chance of at most `alpha`.

        A very short motif has none, and then a `hit_rate` of 0.
        """
        frequencies = (motif.frequencies + PSEUDO_FREQUENCY) / (1 + 4 * PSEUDO_FREQUENCY)
        chances = np.array([[background.first] * 4] + [background.following] * (len(motif) - 1))
        forward, reverse = (
            np.rint(np.log(strand[:, None] / chances) / GRANULARITY).astype(np.int64)
            for strand in (frequencies, frequencies[::-1, ::-1])
        )
        lowest, distribution = _distribution(forward, chances)
        tail = np.append(np.cumsum(distribution[::-1])[::-1], 0)
        passing = int(np.argmax(tail <= alpha))
        return cls(forward, reverse, lowest + passing, float(tail[passing]))


def _distribution(weights: np.ndarray, chances: np.ndarray) -> tuple[int, np.ndarray]:
    """The lowest score, and the chance of each score from there on, by dynamic programming."""
    lowest = weights.min(axis=(1, 2))
    by_last_base = np.full((4, 1), 0.25)
    for shifts, chance in zip(weights - lowest[:, None, None], chances, strict=True):
        width = by_last_base.shape[1]
        grown = np.zeros((4, width + shifts.max()))
        steps = chance[:, :, None] * by_last_base[:, None]
        for previous, of_previous in enumerate(shifts.tolist()):
            for base, shift in enumerate(of_previous):
                grown[base, shift : shift + width] += steps[previous, base]
        by_last_base = grown
    return int(lowest.sum()), by_last_base.sum(axis=0)
