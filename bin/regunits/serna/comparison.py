"""Testing super-enhancers between conditions."""

import numpy as np
import pandas as pd

from regunits.count_model import CountModel
from regunits.design import Comparison, Design
from regunits.dynamics.count_test import compare
from regunits.statistics import benjamini_hochberg

MAX_CONDITIONS = 24  # the pairs of an atlas are not worth a table
_ENOUGH_CELLS = 1_000_000  # of typical enhancers, to learn the variation from
COLUMNS = ["comparison", "log2_fold_change", "p_value", "q_value"]


def compare_conditions(
    model: CountModel,
    is_super: np.ndarray,
    design: Design,
    comparisons: list[Comparison],
    unreplicated_cv: float,
    no_change: np.ndarray | None,
) -> pd.DataFrame:
    """`COLUMNS` for each comparison, indexed by the super-enhancer's row.

    Typical enhancers take part in the estimate of variation.
    """
    step = model.counts.size // _ENOUGH_CELLS + 1
    rows = np.flatnonzero(is_super | (np.arange(len(is_super)) % step == 0))
    comparisons, tables = comparisons if is_super.any() else [], []
    tests = compare(model.rows(rows), design, comparisons, unreplicated_cv, no_change)
    for pair, test in zip(comparisons, tests, strict=True):
        table = pd.DataFrame(test._asdict(), rows)[is_super[rows]]
        q_value = benjamini_hochberg(table["p_value"])
        tables.append(table.assign(comparison=pair.name, q_value=q_value))
    return pd.concat(tables)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
