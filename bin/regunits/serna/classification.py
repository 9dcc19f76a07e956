"""How well super-enhancers and typical enhancers tell cell types apart (the paper's figure 2)."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn import config_context
from sklearn.svm import SVC

from regunits.options.serna import Classification

LOCI = (5, 10, 20, 50, 100)  # drawn at a time
MAX_PER_TYPE = 40  # samples; a limit of time, which also keeps large types from dominating
QUARTILES = {"min": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "max": 1}
COLUMNS = ["loci", "kind", "mean", *QUARTILES, "u", "p_value", "cell_types", "samples"]


def compare_kinds(
    levels: np.ndarray,
    is_super: np.ndarray,
    types: np.ndarray,
    options: Classification,
    seed: int,
    threads: int = 1,
    progress: Callable[[int], object] = lambda draws: None,
) -> pd.DataFrame:
    """Cross-validated accuracy of random draws of either kind of locus, for each number of loci.

    `levels` is loci × samples and `types` labels the samples. The Mann-Whitney test is two-sided,
    and `u` counts the pairs of draws that the row's kind wins.
    """
    if not len(types):
        return pd.DataFrame(columns=COLUMNS)
    random = np.random.default_rng(seed)
    samples, folds = _deal_folds(types, options.svm_folds, random)
    levels, labels = levels[:, samples], pd.factorize(types[samples])[0]
    seen = levels.any(axis=1)
    pools = {"super": np.flatnonzero(is_super & seen), "typical": np.flatnonzero(~is_super & seen)}

    def score(loci: np.ndarray) -> float:
        progress(1)
        return accuracy(levels[loci].T, labels, folds)

    rows = []
    with ThreadPoolExecutor(threads) as pool:
        for size in (size for size in LOCI if size <= min(map(len, pools.values()))):
            scores = {
                kind: list(pool.map(score, random.choice(loci, (options.svm_draws, size))))
                for kind, loci in pools.items()
            }
            for kind, other in ("super", "typical"), ("typical", "super"):
                spread = np.quantile(scores[kind], list(QUARTILES.values()))
                u, p_value = mannwhitneyu(scores[kind], scores[other])
                test = u, np.nan_to_num(p_value, nan=1), labels.max() + 1, len(labels)
                rows.append((size, kind, np.mean(scores[kind]), *spread, *test))
    return pd.DataFrame(rows, columns=COLUMNS)


def _deal_folds(
    types: np.ndarray, folds: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The samples that take part, and their folds. Each type is dealt evenly over the folds."""
    samples = np.concatenate(
        [random.permutation(np.flatnonzero(types == t))[:MAX_PER_TYPE] for t in pd.unique(types)]
    )
    return samples, np.arange(len(samples)) % folds


def accuracy(features: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> float:
    """The share of samples that a linear SVM, trained on the other folds, gets right."""
    centred = features - features.mean(axis=0, dtype=np.float64)
    kernel, right = centred @ centred.T, 0
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for fold in np.unique(folds):
            test, train = folds == fold, folds != fold
            model = SVC(kernel="precomputed").fit(kernel[train][:, train], labels[train])
            right += np.sum(model.predict(kernel[test][:, train]) == labels[test])
    return right / len(labels)
