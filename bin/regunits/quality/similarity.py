"""How alike samples are in one mark."""

from collections.abc import Iterable

import numpy as np

from regunits.statistics import standardised

Signal = tuple[str, list[str], np.ndarray]  # a mark, its samples, and their profiles as rows

_STRONG_SHARE = 0.1  # these three were chosen by judgement
_MIN_WINDOWS, _MAX_WINDOWS = 100, 50_000


def profile(windows: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """log2(1 + each window over the mean window), which is free of depth and small on disk."""
    mean = windows.sum(dtype=float) / max(inside.sum(), 1)
    return np.log2(1 + windows / np.float32(mean or 1)).astype(np.float16)


def linear(profiles: np.ndarray) -> np.ndarray:
    """Each window over the mean window."""
    return np.exp2(profiles, dtype=np.float32) - 1


def strong_windows(profiles: Iterable[np.ndarray]) -> np.ndarray:
    """The tenth of the covered windows with the most signal; the rest is mostly noise."""
    total = np.asarray(sum(map(linear, profiles)))
    covered = np.flatnonzero(total)
    number = int(np.clip(_STRONG_SHARE * len(covered), _MIN_WINDOWS, _MAX_WINDOWS))
    if len(covered) > number:  # as sorting all would take long
        covered = covered[total[covered] >= np.partition(total[covered], -number)[-number]]
    return covered[np.argsort(-total[covered], kind="stable")[:number]]


def correlations(signal: np.ndarray) -> np.ndarray:
    """Pearson's r between the rows; NaN for a row that is constant."""
    standard = np.nan_to_num(standardised(signal))
    varies = standard.any(axis=1)
    return np.where(np.outer(varies, varies), standard @ standard.T, np.nan)


def principal_components(signal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place on the first two components, and the share of variance that they hold.

    Rows are standardised first, lest the first component be the efficiency of the ChIP.
    """
    standard = np.nan_to_num(standardised(signal))
    centred = standard - standard.mean(axis=0)
    variance, axes = np.linalg.eigh(centred @ centred.T)
    variance = np.where(variance > 1e-12, variance, 0)[::-1]
    scores = axes[:, ::-1][:, :2] * np.sqrt(variance[:2])
    scores *= np.where(scores[0] > 0, -1, 1)  # the first sample lies to the lower left
    return scores + 0.0, variance[:2] / (variance.sum() or 1)
