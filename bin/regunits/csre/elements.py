"""The signal in each element, by cell type."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regunits.count_model import CountModel
from regunits.csre.scaling import Loader


def normalised_signal(
    cells: Sequence[Loader], scales: pd.DataFrame, first: np.ndarray, stop: np.ndarray
) -> np.ndarray:
    """Elements × cell types, of one mark. `scales` has their `background` and `efficiency`.

    The elements reach from bin `first` to bin `stop`, and come in order.
    """
    sums = np.empty((len(first), len(cells)), np.float32)
    for cell, load in enumerate(cells):
        strength = load().strength
        assert strength is not None
        edges = np.column_stack([first, stop]).ravel()
        sums[:, cell] = np.add.reduceat(np.append(strength, np.uint8(0)), edges, dtype="f4")[::2]
    background, efficiency = scales[["background", "efficiency"]].to_numpy(float).T
    return CountModel(sums, np.ones_like(sums), stop - first, background, efficiency).normalised()


def listed(lists: pd.Series) -> pd.DataFrame:
    """Whether each row's comma-separated list holds each name. Few of the lists are distinct."""
    codes, distinct = pd.factorize(lists)
    return pd.Series(distinct).str.get_dummies(",").astype(bool).iloc[codes].set_axis(lists.index)


def log2_lead(signal: pd.DataFrame, owners: pd.Series) -> pd.Series:
    """Each element's weakest own cell type over the strongest other, with one read added to both.

    `signal` is elements × cell types, and `owners` lists each element's, comma-separated.
    """
    own = listed(owners).reindex(columns=signal.columns, fill_value=False)
    ratio = (signal.where(own).min(axis=1) + 1) / (signal.mask(own).max(axis=1) + 1)
    return ratio.transform(np.log2)
