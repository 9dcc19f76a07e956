"""A design matrix in the form that is quickest to fit."""

from typing import NamedTuple

import numpy as np

from regunits.design import Design, is_quantity


class Layout(NamedTuple):
    """An intercept per `group`, and dense `columns` (samples × columns).

    The groups are the factor with most levels, which then costs no matrix algebra. Each condition
    is described likewise, by a group and a row of `condition_columns`. The samples of condition c
    are `by_condition[bounds[c] : bounds[c + 1]]`.
    """

    group: np.ndarray
    columns: np.ndarray
    condition_group: np.ndarray
    condition_columns: np.ndarray
    by_condition: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, design: Design) -> "Layout":
        condition, levels = design.members.argmax(axis=1), len(design.levels)
        labels = {
            name: np.unique(values, return_inverse=True)[1]
            for name, values in design.covariates.items()
            if not is_quantity(values)
        }
        largest = max(labels, key=lambda name: labels[name].max(), default="")
        if largest and labels[largest].max() >= levels:
            group, own_group = labels[largest], np.zeros(levels, np.int64)
            columns = np.hstack([design.members, design.covariate_matrix(without=largest)])
            own_columns = np.eye(levels, columns.shape[1])
        else:
            group, own_group, columns = condition, np.arange(levels), design.covariate_matrix()
            own_columns = np.zeros((levels, columns.shape[1]))
        kept = _independent(group, columns)
        dense = (np.ascontiguousarray(matrix[:, kept]) for matrix in (columns, own_columns))
        order, bounds = (
            np.argsort(condition, kind="stable"),
            np.r_[0, np.bincount(condition).cumsum()],
        )
        return cls(group, next(dense), own_group, next(dense), order, bounds)

    @property
    def residual_df(self) -> int:
        return int(len(self.group) - (self.group.max() + 1) - self.columns.shape[1])


def _independent(group: np.ndarray, columns: np.ndarray) -> list[int]:
    """The columns that neither the groups nor the columns before them add up to."""
    basis = np.eye(group.max() + 1)[group] / np.sqrt(np.bincount(group))
    kept = []
    for number, column in enumerate(columns.T):
        rest = column - basis @ (column @ basis)
        if (length := np.linalg.norm(rest)) > 1e-6:
            basis = np.column_stack([basis, rest / length])
            kept.append(number)
    return kept
