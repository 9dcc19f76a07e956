"""Testing super-enhancers between conditions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from regunits.count_model import CountModel
from regunits.design import Comparison, Design
from regunits.dynamics.count_test import compare
from regunits.offsets.efficiency import site_efficiency, strongest
from regunits.offsets.table import LEAST_ROWS, STRONGEST
from regunits.serna.loci import Members
from regunits.serna.ranking import Ranking
from regunits.statistics import benjamini_hochberg

COLUMNS = ["comparison", "log2_fold_change", "p_value", "q_value", "mean"]
CLEAREST = ["comparison", "log2_fold_change", "q_value"]

# Loci of about one, two and more enhancers. Chosen on simulated studies with flaws.
_SIZE_BORDERS = (1.5, 3.0)
_LEAST_LOCI = 30  # of a size, to learn their variation from; chosen by judgement
_ENOUGH_CELLS = 200_000  # of typical enhancers, for the same; a limit of time


def size_classes(members: Members, strengths: np.ndarray) -> np.ndarray:
    """A class for each locus, by the effective number of its enhancers.

    In a sum of many enhancers their noise partly cancels. With one estimate of variation for all
    loci, the large ones would be tested too strictly and the small ones too leniently.
    """
    own = strengths[members.row].astype(float)
    total, squares = (np.bincount(members.locus, values) for values in (own, own**2))
    classes = np.digitize(total**2 / np.maximum(squares, 1e-12), _SIZE_BORDERS)
    for size in range(len(_SIZE_BORDERS), 0, -1):
        if min(np.sum(classes == size), np.sum(classes < size)) < _LEAST_LOCI:
            classes[classes == size] -= 1
    return classes


def compare_conditions(
    model: CountModel,
    classes: np.ndarray,
    ranking: Ranking,
    design: Design,
    comparisons: list[Comparison],
    unreplicated_cv: float,
    no_change: np.ndarray | None = None,
) -> pd.DataFrame:
    """`COLUMNS` for each comparison, indexed by the super-enhancer's row.

    Noise that lifts a locus over one condition's cut-off also makes it differ from the other. So
    the q-values count as tests all loci that are strong enough, in the two conditions together,
    to have been lifted. That choice does not depend on the difference (Bourgon 2010).
    """
    supers = np.flatnonzero(ranking.is_super)
    if not len(supers) or not comparisons:
        return no_comparisons()
    fold_change, p_value = np.empty((2, len(comparisons), len(supers)))
    for rows in _rows_by_class(classes, ranking.is_super, len(design.samples)):
        tests = compare(model.rows(rows), design, comparisons, unreplicated_cv, no_change)
        is_super = ranking.is_super[rows]
        places = supers.searchsorted(rows[is_super])
        for i, test in enumerate(tests):
            fold_change[i, places] = test.log2_fold_change[is_super]
            p_value[i, places] = test.p_value[is_super]

    means = pd.DataFrame(design.means(model.rows(supers).normalised()), supers, design.levels)
    tables = []
    for pair, fold, p in zip(comparisons, fold_change, p_value, strict=True):
        candidates = np.count_nonzero(ranking.is_super | (sum(map(ranking.score_in, pair)) > 1))
        q = np.minimum(benjamini_hochberg(p) * candidates / len(supers), 1)
        columns = pair.name, fold, p, q, means[list(pair)].mean(axis=1)
        tables.append(pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
    return pd.concat(tables)


def no_comparisons() -> pd.DataFrame:
    return pd.DataFrame(columns=COLUMNS)


def clearest(tests: pd.DataFrame) -> pd.DataFrame:
    """`CLEAREST` of each locus's comparison with the least p-value.

    Each comparison adds false loci of its own, so they share the false discovery rate (Bonferroni).
    """
    ordered = tests.sort_values("p_value", kind="stable")
    best = ordered.loc[~ordered.index.duplicated(), CLEAREST]
    return best.assign(q_value=(best["q_value"] * tests["comparison"].nunique()).clip(upper=1))


def of_samples(model: CountModel, columns: np.ndarray) -> CountModel:
    if columns.all():
        return model
    per_sample = {name: getattr(model, name)[columns] for name in ("background", "efficiency")}
    return replace(
        model, counts=model.counts[:, columns], bias=model.bias[:, columns], **per_sample
    )


def aligned_on_strongest(model: CountModel, design: Design) -> CountModel:
    """Weak loci are mostly stray reads, whose share differs between libraries."""
    rows = strongest(model.counts, design, max(int(STRONGEST * len(model.counts)), LEAST_ROWS // 2))
    return replace(model, efficiency=site_efficiency(rows, rows[:0], model.efficiency, design))


def _rows_by_class(classes: np.ndarray, is_super: np.ndarray, samples: int) -> Iterator[np.ndarray]:
    """Each class's super-enhancers, with typical enhancers that help to estimate the variation."""
    for size in np.unique(classes[is_super]):
        rows = np.flatnonzero(classes == size)
        yield np.union1d(rows[is_super[rows]], rows[:: len(rows) * samples // _ENOUGH_CELLS + 1])
