"""How many states the samples support: those that help to predict samples held out."""

import numpy as np
import pandas as pd

from regunits.design import Design, pseudo_inverse
from regunits.serna.nmf import leading_axes

# What a further state has to take off the error, as set on simulated studies:
MIN_GAIN = 0.1  # of what the states before it took off on average,
MIN_LOCI = 4  # and the error of this many loci, which chance can do when there are few
_FOLDS, _MOST_LEFT_OUT_SINGLY = 10, 50  # limits of time
SCAN_COLUMNS = ["states", "error_log", "error_linear", "supported"]


def scan_states(levels: np.ndarray, design: Design, most: int, seed: int) -> pd.DataFrame:
    """`SCAN_COLUMNS` for k = 1 to `most`; `levels` is in log2, and adjusted for the covariates.

    A mixture of cells is a sum of states on the linear scale, and a gradual change is one on the
    log scale. Neither is a new state, so a state has to be needed on both scales.
    """
    linear = np.exp2(levels)
    linear /= linear.mean(axis=1, keepdims=True)
    grams = (_gram(matrix, design) for matrix in (levels, linear))
    errors = [held_out_errors(gram, len(levels), most, seed) for gram in grams]
    states = np.arange(1, most + 1)
    supported = states <= min(_last_useful(error, len(levels)) for error in errors)
    return pd.DataFrame(dict(zip(SCAN_COLUMNS, [states, *errors, supported], strict=True)))


def _gram(matrix: np.ndarray, design: Design) -> np.ndarray:
    """The products of the samples, with the noise put back that left with the covariates.

    Once a donor's mean is removed, the noise of its samples sums to zero. Each would then help to
    predict the others, and that would pass for a state.
    """
    gram = (matrix.T @ matrix).astype(np.float64)
    if not design.covariates:
        return gram
    within = design.within_conditions()[0]
    removed = within @ pseudo_inverse(within)
    residual = np.eye(len(gram)) - removed - design.members @ design.means(np.eye(len(gram))).T
    if not (df := round(residual.trace())):
        return gram
    return gram + removed * np.median(np.linalg.eigvalsh(residual @ gram @ residual)[-df:])


def held_out_errors(gram: np.ndarray, loci: int, most: int, seed: int) -> np.ndarray:
    """The squared error left in held-out samples by k = 1 to `most` profiles of the other samples.

    It is given relative to k = 1, and corrected for the k weights that each held-out sample fits
    (generalised cross-validation). The best k profiles are the leading singular vectors.
    """
    samples = len(gram)
    folds = np.random.default_rng(seed).permutation(samples)
    folds %= samples if samples <= _MOST_LEFT_OUT_SINGLY else _FOLDS
    explained = np.zeros(most)
    for fold in np.unique(folds):
        held, kept = folds == fold, folds != fold
        values, axes = leading_axes(gram[np.ix_(kept, kept)], most)
        squares = ((axes.T @ gram[np.ix_(kept, held)]) ** 2).sum(axis=1)
        explained[: len(values)] += squares / np.maximum(values, 1e-6 * gram.trace() / samples)
    left = np.maximum(gram.trace() - explained.cumsum(), 1e-6 * gram.trace())
    errors = left / (1 - np.arange(1, most + 1) / loci) ** 2
    return errors / errors[0]


def _last_useful(errors: np.ndarray, loci: int) -> int:
    gains = -np.diff(errors)
    mean_before = (1 - errors[:-1]) / np.maximum(np.arange(len(gains)), 1)
    useful = (gains > MIN_GAIN * mean_before) & (gains > MIN_LOCI / loci * errors[:-1])
    return int(np.flatnonzero(useful).max(initial=-1)) + 2
