"""The samples of a study as a table, with their conditions and covariates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np


class Comparison(NamedTuple):
    """Two conditions. A positive change is a gain in the second."""

    first: str
    second: str

    @property
    def name(self) -> str:
        return f"{self.second}_vs_{self.first}"


@dataclass(frozen=True)
class Design:
    """A covariate has a value per sample: floats if it is a quantity, and otherwise labels."""

    samples: list[str]
    conditions: list[str]
    covariates: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def levels(self) -> list[str]:
        """The distinct conditions, in the order in which results show them."""
        return list(dict.fromkeys(self.conditions))

    @cached_property
    def members(self) -> np.ndarray:
        """Samples × levels: whether the sample is of that condition."""
        return _indicators(self.conditions).astype(bool)

    def of(self, samples: Iterable[str]) -> "Design":
        """The design of these samples, in their order."""
        row_of = {name: row for row, name in enumerate(self.samples)}
        rows = [row_of[name] for name in samples]
        return Design(
            [self.samples[row] for row in rows],
            [self.conditions[row] for row in rows],
            {name: values[rows] for name, values in self.covariates.items()},
        )

    def means(self, values: np.ndarray) -> np.ndarray:
        """Rows × levels, from rows × samples."""
        return values @ (self.members / self.members.sum(axis=0)).astype(values.dtype)

    def covariate_matrix(self, without: str = "") -> np.ndarray:
        """Samples × columns: a column per label, and quantities scaled to a range of 1."""
        columns = [np.zeros((len(self.samples), 0))]
        for name, values in self.covariates.items():
            if name != without:
                columns.append(_scaled(values) if is_quantity(values) else _indicators(values))
        return np.hstack(columns)

    def within_conditions(self) -> tuple[np.ndarray, np.ndarray]:
        """The covariate matrix less its condition means, and those means (levels × columns)."""
        matrix = self.covariate_matrix()
        means = self.means(matrix.T).T
        return matrix - self.members @ means, means

    def adjusted(self, values: np.ndarray) -> np.ndarray:
        """Rows × samples on a log scale, less the covariates' least-squares effects.

        The effects are fitted within conditions, so that differences between conditions stay.
        """
        if not self.covariates:
            return values
        matrix = self.covariate_matrix()
        effects = (matrix - matrix.mean(axis=0)) @ pseudo_inverse(self.within_conditions()[0])
        return values - values @ effects.T.astype(values.dtype)

    def least_squares(self) -> tuple[np.ndarray, np.ndarray]:
        """The matrices that turn a value per sample into the levels' effects, and residuals."""
        matrix = np.hstack([self.members, self.covariate_matrix()])
        coefficients = pseudo_inverse(matrix)
        return coefficients[: len(self.levels)], np.eye(len(matrix)) - matrix @ coefficients

    def can_tell(self, comparisons: Sequence[Comparison]) -> bool:
        """Whether each comparison can be told from the effects of the covariates."""
        within, means = self.within_conditions()
        undetermined = means - means @ pseudo_inverse(within) @ within
        of_level = dict(zip(self.levels, undetermined, strict=True))
        return all(np.allclose(of_level[a], of_level[b], atol=1e-6) for a, b in comparisons)

    @property
    def residual_df(self) -> int:
        """How many samples are left over to show the variation between replicates."""
        matrix = np.hstack([self.members, self.covariate_matrix()])
        return len(self.samples) - int(np.linalg.matrix_rank(matrix)) if self.samples else 0

    def unconfounded(
        self, comparisons: Sequence[Comparison], replicates: int = 1
    ) -> tuple["Design", list[str]]:
        """With the covariates that leave each comparison and so many `replicates`; the others."""
        kept = replace(self, covariates={})
        for name, values in self.covariates.items():
            trial = replace(kept, covariates=kept.covariates | {name: values})
            if trial.can_tell(comparisons) and trial.residual_df >= min(
                replicates, kept.residual_df
            ):
                kept = trial
        return kept, [name for name in self.covariates if name not in kept.covariates]


def is_quantity(values: np.ndarray) -> bool:
    return values.dtype.kind == "f"


def pseudo_inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a matrix whose entries are about 1, and in which rounding errors count as 0."""
    return np.linalg.pinv(np.where(np.abs(matrix) < 1e-9, 0, matrix), rcond=1e-8)


def _indicators(labels: Iterable[str]) -> np.ndarray:
    number: dict[str, int] = {}
    codes = [number.setdefault(label, len(number)) for label in labels]
    return np.eye(len(number))[codes]


def _scaled(values: np.ndarray) -> np.ndarray:
    return (
        ((values - values.mean()) / (np.ptp(values) or 1))[:, None]
        if len(values)
        else values[:, None]
    )
