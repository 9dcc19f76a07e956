"""How closely a gene's expression follows an enhancer over the samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regunits.design import Comparison, Design, pseudo_inverse
from regunits.statistics import standardised

_PRIOR_FREEDOM = 4  # the weight of the typical gene's variance in each gene's; chosen by judgement
_FLAT = 1e-9  # what rounding leaves of a constant
_PAIRS_AT_ONCE = 20_000  # to stay in the processor's cache


@dataclass(frozen=True)
class Point:
    """One point of a correlation: the mean of these ChIP samples against that of RNA columns."""

    condition: str
    chip: list[str]
    rna: list[str]

    @property
    def paired(self) -> bool:
        return self.chip == self.rna


def shared_points(design: Design, rna: dict[str, str]) -> list[Point]:
    """A point per sample that has both; for a condition without such a sample, one of its means.

    `rna` has the condition of each column. There are no points unless two conditions take part.
    """
    chip, points = dict(zip(design.samples, design.conditions, strict=True)), []
    for condition in sorted(design.levels):
        own_chip, own_rna = (sorted(s for s in of if of[s] == condition) for of in (chip, rna))
        if both := [name for name in own_chip if name in rna]:
            points += [Point(condition, [name], [name]) for name in both]
        elif own_rna:
            points.append(Point(condition, own_chip, own_rna))
    return points if len({point.condition for point in points}) > 1 else []


@dataclass(frozen=True)
class Covariation:
    """Profiles over the points, without their mean and the covariates' effects, and of length 1.

    Their product is thus a partial correlation. A constant profile is NaN. `spread` is the length
    that a gene's profile had, and `freedom` is the number of dimensions that profiles can take.
    """

    points: list[Point]
    enhancers: np.ndarray
    genes: np.ndarray
    spread: np.ndarray
    freedom: int

    @classmethod
    def of(
        cls, activity: np.ndarray, design: Design, expression: pd.DataFrame, points: list[Point]
    ) -> "Covariation":
        """`activity` is enhancers × the design's samples. Both tables are on a log scale."""
        residual = _residual_maker(design, points)
        # A mean over unlike donors is biased, and has no row of the design to correct it later.
        adjusted, column = design.adjusted(activity), {s: i for i, s in enumerate(design.samples)}
        chip = [
            (activity if p.paired else adjusted)[:, [column[s] for s in p.chip]] for p in points
        ]
        rna = [expression[point.rna].to_numpy(float) for point in points]
        enhancers, genes = (
            np.column_stack([values.mean(axis=1) for values in of]) @ residual for of in (chip, rna)
        )
        units = (standardised(np.where(np.abs(v) < _FLAT, 0, v)) for v in (enhancers, genes))
        enhancers, directions = units
        spread = np.linalg.norm(genes, axis=1)
        return cls(points, enhancers, directions, spread, round(residual.trace()))

    @property
    def correlates(self) -> bool:
        """With one degree of freedom, as of two points, every correlation is 1 or -1."""
        return self.freedom > 1

    @cached_property
    def measured(self) -> np.ndarray:
        """Whether each gene has a profile."""
        return ~np.isnan(self.genes[:, 0])

    def correlation(self, enhancer: np.ndarray, gene: np.ndarray) -> np.ndarray:
        found = np.empty(len(gene))
        for first in range(0, len(gene), _PAIRS_AT_ONCE):
            some = slice(first, first + _PAIRS_AT_ONCE)
            profiles = self.enhancers.take(enhancer[some], 0), self.genes.take(gene[some], 0)
            found[some] = np.einsum("ij,ij->i", *profiles)
        return found.round(12)  # so that equal profiles tie, and reach a threshold of 1

    def strength(self, correlation: np.ndarray, gene: np.ndarray) -> np.ndarray:
        """The t statistic of the gene's slope on the enhancer, up to a factor.

        Its variance leans on the typical gene's (Smyth 2004), so that a gene which barely moves is
        weak however well it correlates. With two points, it is just the gene's change.
        """
        return correlation / np.sqrt(1 - correlation**2 + self._prior_variance[gene])

    def strength_at(self, p_value: float) -> float:
        """The `strength` that a gene without any change exceeds with this chance."""
        from scipy.special import stdtrit

        freedom = self.freedom - 1 + _PRIOR_FREEDOM
        return -stdtrit(freedom, p_value) / np.sqrt(freedom)

    @cached_property
    def _prior_variance(self) -> np.ndarray:
        """As a share of each gene's sum of squares."""
        squares = np.where(self.measured, self.spread**2, np.nan)
        typical = np.nanmedian(squares) / self.freedom if self.measured.any() else np.nan
        return _PRIOR_FREEDOM * typical / squares


def _residual_maker(design: Design, points: list[Point]) -> np.ndarray:
    """Points × points: takes the mean and the covariates' effects out of a profile.

    A covariate that follows the conditions among these points would take the signal with it.
    """
    paired = np.array([point.paired for point in points])
    known = design.of(point.chip[0] for point in points if point.paired)
    matrix = np.ones((len(points), 1))
    if known.covariates and known.samples:
        chain = list(map(Comparison, known.levels, known.levels[1:]))
        columns = known.unconfounded(chain, replicates=0)[0].covariate_matrix()
        matrix = np.hstack([matrix, np.zeros((len(points), columns.shape[1]))])
        matrix[paired, 1:] = columns - columns.mean(axis=0)
    return np.eye(len(points)) - matrix @ pseudo_inverse(matrix)
