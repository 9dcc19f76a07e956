"""Statistics that several analyses share.

Importing scipy.stats takes half a second in every task, so the tests here rest on scipy.special.
The test suite holds each against scipy.stats.
"""

import numpy as np
from numpy.typing import ArrayLike

_INSPECTED_CELLS = 1_000_000  # enough for a share, and bounds the memory that it takes


def standardised(values: np.ndarray, axis: int = 1) -> np.ndarray:
    """Centred and of length 1 along `axis`, so that products are correlations; NaN if flat."""
    if not values.size:
        return values.astype(float)
    centred = values - values.mean(axis=axis, keepdims=True)
    lengths = np.linalg.norm(centred, axis=axis, keepdims=True)
    centred /= np.where(np.ptp(values, axis=axis, keepdims=True) > 0, lengths, np.nan)
    return centred


def some_rows(table: np.ndarray) -> np.ndarray:
    """Evenly spaced rows, or all of a small table."""
    return table[:: table.size // _INSPECTED_CELLS + 1]


def whole_share(table: np.ndarray) -> float:
    """The share of positive values that are whole numbers, in `some_rows`; 1 of none."""
    some = some_rows(table)
    positive = some[some > 0]
    return float(np.mean(positive == np.rint(positive))) if positive.size else 1.0


def size_factors(counts: np.ndarray) -> np.ndarray:
    """Each sample's median ratio to the geometric mean of the features that are seen in all.

    Counts are features × samples (Anders and Huber 2010).
    """
    ratios = counts[(counts > 0).all(axis=1)].astype(float, copy=False)
    if not len(ratios):
        totals = np.log(counts.sum(axis=0))
        return np.exp(totals - totals.mean())
    np.log(ratios, out=ratios)
    ratios -= ratios.mean(axis=1, keepdims=True)
    return np.exp(np.median(ratios, axis=0, overwrite_input=True))


def benjamini_hochberg(p_values: ArrayLike) -> np.ndarray:
    """A q-value for each of a vector of p-values. NaN is no test, and stays NaN."""
    p = np.asarray(p_values, float)
    tested = np.flatnonzero(~np.isnan(p))
    falling = tested[np.argsort(-p[tested])]
    q = np.full(len(p), np.nan)
    q[falling] = np.minimum.accumulate(p[falling] * len(tested) / np.arange(len(tested), 0, -1))
    return q


def hypergeometric_tail(hits: np.ndarray, marked: np.ndarray, drawn: int, total: int) -> np.ndarray:
    """Fisher's one-sided exact test, for each pair of `hits` and `marked`.

    The chance of `hits` or more marked items among `drawn` items of `total`.
    """
    from scipy.special import gammaln

    log_factorial = gammaln(np.arange(total + 1) + 1)

    def log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
        k_held = np.clip(k, 0, n)
        ways = log_factorial[n] - log_factorial[k_held] - log_factorial[n - k_held]
        return np.where(k == k_held, ways, -np.inf)

    sizes, row = np.unique(marked, return_inverse=True)
    n, k = sizes[:, None], np.arange(min(drawn, sizes.max(initial=0)), -1, -1)
    chance = np.exp(log_choose(n, k) + log_choose(total - n, drawn - k) - log_choose(total, drawn))
    return np.cumsum(chance, axis=1)[:, ::-1][row, hits].clip(max=1)


def rank_sum_less(a: np.ndarray, b: np.ndarray) -> float:
    """Wilcoxon's p-value for `a` below `b`: normal, corrected for ties and continuity."""
    from scipy.special import ndtr

    _, value, ties = np.unique(np.concatenate([a, b]), return_inverse=True, return_counts=True)
    if not len(a) or not len(b) or len(ties) == 1:
        return 1.0
    n, ranks = len(value), np.cumsum(ties) - (ties - 1) / 2
    excess = ranks[value[: len(a)]].sum() - len(a) * (n + 1) / 2
    variance = len(a) * len(b) / 12 * (n + 1 - (ties**3.0 - ties).sum() / (n * (n - 1)))
    return float(ndtr((excess + 0.5) / np.sqrt(variance)))


def rank_sum_test(a: np.ndarray, b: np.ndarray) -> float:
    """The two-sided p-value, or NaN if a sample is empty."""
    if not len(a) or not len(b):
        return np.nan
    return min(2 * rank_sum_less(a, b), 2 * rank_sum_less(b, a), 1.0)
