"""Ranking stitched loci by signal, and the cut at the turning point of that curve."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import fminbound

from regunits.serna.samples import MAX_LISTED


def turning_point(signal: np.ndarray) -> float:
    """The signal at which the rising curve of sorted signals is as steep as its diagonal.

    The diagonal slides along the curve until fewest points lie below it. A real curve is jagged,
    so the answer depends on the search; Brent's method gives the one that ROSE's users know.
    """
    curve = np.sort(signal).astype(np.float64)
    if not curve.size or curve[0] == curve[-1]:
        return float(curve.max(initial=0))
    slope = (curve[-1] - curve[0]) / len(curve)
    above_diagonal = curve - slope * np.arange(1, len(curve) + 1)

    def points_below(rank: float) -> int:
        return int(np.count_nonzero(above_diagonal <= curve[int(rank) - 1] - slope * rank))

    return float(curve[int(fminbound(points_below, 1, len(curve), xtol=2**-13)) - 1])


@dataclass(frozen=True)
class Ranking:
    """Each group of samples has a curve and a cut-off of its own."""

    groups: list[str]
    cutoffs: np.ndarray
    scores: np.ndarray  # groups × loci: the signal over the cut-off
    strongest: np.ndarray  # per locus, the group with the highest mean signal
    signal: np.ndarray  # that mean

    @cached_property
    def is_super(self) -> np.ndarray:
        return self.scores.max(axis=0) > 1

    def score_in(self, group: str) -> np.ndarray:
        return self.scores[self.groups.index(group)]

    def of_loci(self) -> pd.DataFrame:
        """`rank is_super score signal strongest_in super_in times_super`, by the best score."""
        names, called = np.array(self.groups, object), self.scores > 1
        score, super_in = self.scores.max(axis=0), np.full(len(self.signal), "", object)
        if len(names) <= MAX_LISTED:
            super_in[self.is_super] = [",".join(names[row]) for row in called.T[self.is_super]]
        return pd.DataFrame(
            {
                "rank": np.argsort(np.argsort(-score, kind="stable")) + 1,
                "is_super": self.is_super,
                "score": score,
                "signal": self.signal,
                "strongest_in": np.where(self.signal > 0, names[self.strongest], ""),
                "super_in": super_in,
                "times_super": called.sum(axis=0),
            }
        )

    def of_samples(self, groups: dict[str, list[int]]) -> pd.DataFrame:
        """The `cutoff` and `super_enhancers` of each sample's group, indexed by its column."""
        called = (self.scores > 1).sum(axis=1)
        table = pd.DataFrame({"cutoff": self.cutoffs, "super_enhancers": called})
        group = {column: i for i, columns in enumerate(groups.values()) for column in columns}
        return table.iloc[list(group.values())].set_axis(list(group))


def rank_loci(
    signal: np.ndarray, limits: np.ndarray, groups: dict[str, list[int]], min_reads: int
) -> Ranking:
    """Cut the curve of each group of columns in loci × samples.

    `limits` is what one read is worth in each sample, and a cut-off is at least `min_reads`.
    """
    if not groups:  # every sample has failed
        return rank_loci(np.zeros((len(signal), 1)), np.zeros(1), {"": [0]}, min_reads)
    scores, cutoffs = np.zeros((len(groups), len(signal)), np.float32), np.zeros(len(groups))
    strongest, highest = np.zeros(len(signal), int), np.zeros(len(signal), np.float32)
    for i, columns in enumerate(groups.values()):
        own = signal[:, columns]
        pooled, one_read = _pool(own, limits[columns])
        cutoffs[i] = max(turning_point(pooled), (min_reads - 0.5) * one_read)
        scores[i] = pooled / (cutoffs[i] or 1)
        mean = own.mean(axis=1)
        strongest[mean > highest], highest = i, np.maximum(highest, mean)
    return Ranking(list(groups), cutoffs, scores, strongest, highest)


def _pool(signal: np.ndarray, limits: np.ndarray) -> tuple[np.ndarray, float]:
    """The signal of replicates with their reads pooled, and what one read is then worth."""
    if not limits.all():
        return signal.mean(axis=1, dtype=np.float64), 0
    one_read = 1 / (1 / limits).sum()
    return signal @ (one_read / limits), one_read
