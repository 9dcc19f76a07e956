"""Training by the paper's recipe, and its search for trees and bins (Ramisch 2019, §5.8)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier

from regunits.binned import Binned
from regunits.enhancers import sites
from regunits.enhancers.evaluation import area_under_pr
from regunits.enhancers.forest import from_sklearn
from regunits.enhancers.quantiles import log_ratios
from regunits.enhancers.sites import ACTIVE_PROMOTER, ENHANCER, PAPER_MIX
from regunits.enhancers.windows import windows_around
from regunits.marks import ACTIVITY, REPRESSIVE
from regunits.model import Distribution, Feature, Model

# All from the paper.
MOST_FLANKING_BINS = 10
_SEARCHED_TREES = np.arange(10, 101, 10)
_REGIONS = 1_000
_ACTIVITY_MARKS = (ACTIVITY, *REPRESSIVE)


@dataclass(frozen=True)
class Examples:
    """Each track's values within `MOST_FLANKING_BINS` of each site, and the sites' classes."""

    windows: dict[str, np.ndarray]
    labels: np.ndarray
    folds: np.ndarray
    marks: tuple[str, ...]
    targets: dict[str, Distribution]

    @classmethod
    def of(
        cls,
        marks: Mapping[str, Binned],
        controls: Mapping[str, Binned],
        bins: np.ndarray,
        labels: np.ndarray,
    ) -> "Examples":
        tracks, targets = log_ratios(marks, controls)
        offsets = marks[ACTIVITY].genome.offsets()
        windows = {
            name: t.levels[windows_around(t.codes, bins, MOST_FLANKING_BINS, offsets).T.astype(int)]
            for name, t in tracks.items()
        }
        return cls(windows, labels, sites.fold_of(bins), tuple(marks), targets)

    def features(self, flank: int) -> tuple[tuple[Feature, ...], ...]:
        """Of the two forests: with six marks and 5 flanking bins, 33 and 77."""
        activity = [mark for mark in _ACTIVITY_MARKS if mark in self.marks]
        offsets = range(-flank, flank + 1)
        return tuple(product(activity, offsets)), tuple(product(self.windows, offsets))

    def matrix(self, features: Iterable[Feature], rows: np.ndarray) -> np.ndarray:
        columns = [self.windows[track][rows, MOST_FLANKING_BINS + at] for track, at in features]
        return np.column_stack(columns).astype(np.float32)


def train_paper(examples: Examples, trees: int, flank: int, seed: int) -> Model:
    fitted = _fit(examples, np.arange(len(examples.labels)), trees, flank, seed)
    active, enhancer = map(from_sklearn, fitted, examples.features(flank))
    return Model("paper", examples.marks, active, enhancer, examples.targets)


def search(
    examples: Examples,
    repeats: int,
    seed: int,
    threads: int = 1,
    progress: Callable[..., Iterable] = lambda results, total: results,
) -> pd.DataFrame:
    """`trees flanking_bins auc_pr auc_pr_sd`, best first, over folds and training seeds."""
    is_enhancer = examples.labels == ENHANCER
    folds = np.unique(examples.folds[is_enhancer]).tolist()
    trials = list(product(range(MOST_FLANKING_BINS + 1), folds, range(seed, seed + repeats)))
    parallel = Parallel(threads, return_as="generator")
    areas = progress(parallel(delayed(_trial)(examples, *t) for t in trials), total=len(trials))
    rows = [
        (trees, flank, area)
        for (flank, _, _), by_trees in zip(trials, areas, strict=True)
        for trees, area in zip(_SEARCHED_TREES, by_trees, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["trees", "flanking_bins", "area"])
    table = table.groupby(["trees", "flanking_bins"])["area"].agg(auc_pr="mean", auc_pr_sd="std")
    return table.reset_index().sort_values("auc_pr", ascending=False, kind="stable")


def _trial(examples: Examples, flank: int, fold: int, seed: int) -> list[float]:
    """AUC-PR on one fold for each number of trees. A smaller forest is part of the largest."""
    others = np.flatnonzero(examples.folds != fold)
    tested = np.flatnonzero(examples.folds == fold)
    fitted = _fit(examples, others, _SEARCHED_TREES[-1], flank, seed)
    probability = np.ones((len(_SEARCHED_TREES), len(tested)))
    for forest, features in zip(fitted, examples.features(flank), strict=True):
        matrix = examples.matrix(features, tested)
        votes = np.cumsum([tree.predict(matrix, check_input=False) for tree in forest], axis=0)
        probability *= votes[_SEARCHED_TREES - 1] / _SEARCHED_TREES[:, None]
    return [area_under_pr(examples.labels[tested], row) for row in probability]


def _fit(
    examples: Examples, usable: np.ndarray, trees: int, flank: int, seed: int
) -> list[RandomForestClassifier]:
    """Active against inactive on 1,000 regions; enhancer against active promoter on 120."""
    rng = np.random.default_rng(seed)
    active = {label: PAPER_MIX[label] for label in (ENHANCER, ACTIVE_PROMOTER)}
    tasks = (PAPER_MIX, list(active)), (active, [ENHANCER])
    fitted = []
    for (mix, positive), features in zip(tasks, examples.features(flank), strict=True):
        rows = usable[sites.draw(examples.labels[usable], mix, _REGIONS, rng)]
        matrix, classes = examples.matrix(features, rows), np.isin(examples.labels[rows], positive)
        fitted.append(RandomForestClassifier(trees, random_state=seed).fit(matrix, classes))
    return fitted
