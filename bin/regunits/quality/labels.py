"""Whether two samples carry each other's labels.

The samples are fitted by their conditions and covariates. Two are taken for swapped if exchanging
them removes much more of the residual variation than one sample should have.
"""

from collections.abc import Sequence

import numpy as np

from regunits.design import Design, pseudo_inverse
from regunits.findings import note

# Chosen on simulated swaps, and on splits of H3K27ac from ten people's lymphoblasts.
_LEAST_GAIN = 1.3  # in residual variances of one sample
# Chosen by judgement.
_AS_GOOD = 0.8  # of the best gain; the data cannot tell such exchanges from the best
_MOST_SUSPECTS = 4  # if more samples could as well be the two, they share donors or batches
_LEAST_SITES = 100
_TREND_DEGREE = 2

Swap = list[tuple[int, int]]  # the pairs of rows that may be the two, the likeliest first


def mislabelled(counts: np.ndarray, design: Design) -> list[Swap]:
    """From samples × sites, each sample on any scale."""
    counts = counts[:, counts.any(axis=0)]
    if counts.shape[1] < _LEAST_SITES:
        return []
    matrix = np.hstack([design.members, design.covariate_matrix()])
    residual = np.eye(len(matrix)) - matrix @ pseudo_inverse(matrix)
    freedom, differ = round(np.trace(residual)), ~(design.members @ design.members.T)
    # A sample that the fit follows wholly, as one without replicates, fits any label.
    checked = np.diag(residual) > 1e-6
    products, swaps = _products(counts), []
    while checked.sum() > 1:
        gains = 2 * _contrasts(residual @ products) - _contrasts(residual) * _contrasts(products)
        gains = np.triu(gains * (differ & np.outer(checked, checked)))
        variance = (np.sum(residual * products) - gains.max()) / freedom
        pairs = np.argwhere(gains >= _AS_GOOD * gains.max())
        pairs = pairs[np.argsort(-gains[*pairs.T].round(6), kind="stable")]
        clear = gains.max() > max(_LEAST_GAIN * variance, 1e-6)
        if not clear or len(set(pairs.flat)) > _MOST_SUSPECTS:
            break
        swaps.append([(i, j) for i, j in pairs.tolist()])
        order = np.arange(len(matrix))
        order[pairs[0]], checked[pairs[0]] = pairs[0, ::-1], False
        products = products[np.ix_(order, order)]
    return swaps


def note_swaps(counts: np.ndarray, design: Design) -> None:
    """Make a finding of each swap in a table of samples × sites."""
    for swap in mislabelled(counts, design):
        note_swap([(design.samples[i], design.samples[j]) for i, j in swap], "the counts")


def note_swap(pairs: Sequence[tuple[str, str]], evidence: str) -> None:
    """`pairs` are the names of a `Swap`, and `evidence` says what shows it."""
    first, *others = (f"{a} and {b}" for a, b in pairs)
    alternatives = f" (or else {', or '.join(others)})" if others else ""
    note(
        "swap",
        ", ".join(dict.fromkeys(name for pair in pairs for name in pair)),
        f"{first}{alternatives} seem to carry each other's labels, judged by {evidence}. "
        "Comparisons with them will miss true changes. Check the sample sheet; if samples share "
        "a donor or a batch, add that column.",
    )


def _products(counts: np.ndarray) -> np.ndarray:
    """Mean products of the samples' log signal, less what depth and ChIP efficiency explain."""
    relative = counts / np.maximum(counts.mean(axis=1, keepdims=True, dtype=float), 1e-30)
    logs = np.log(relative + np.median(relative.mean(axis=0)) / 2)
    mean = logs.mean(axis=0)
    trend = np.linalg.qr(np.vander(mean - mean.mean(), _TREND_DEGREE + 1))[0]
    logs -= logs @ trend @ trend.T
    return logs @ logs.T / logs.shape[1]


def _contrasts(matrix: np.ndarray) -> np.ndarray:
    """eᵀ·matrix·e, where e is +1 in row i and -1 in row j, for each i and j."""
    return np.add.outer(np.diag(matrix), np.diag(matrix)) - matrix - matrix.T
