"""Whether two samples carry each other's labels, or one that of another condition.

The samples are fitted by their conditions and covariates. Labels are taken for wrong if changing
them removes much more of the residual variation than one sample should have.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from regunits.design import Design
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
    products, (_, residual) = _products(counts), design.least_squares()
    freedom, differ = round(np.trace(residual)), ~(design.members @ design.members.T)
    # A sample that the fit follows wholly, as one without replicates, fits any label.
    checked = np.diag(residual) > 1e-6
    swaps = []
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
        order = np.arange(len(counts))
        order[pairs[0]], checked[pairs[0]] = pairs[0, ::-1], False
        products = products[np.ix_(order, order)]
    return swaps


def stray(counts: np.ndarray, design: Design) -> tuple[int, str] | None:
    """A row of samples × sites that belongs to another condition, and that condition.

    It must leave two replicates behind, as one alone fits any label.
    """
    products, (levels, residual) = _products(counts), design.least_squares()
    free = np.diag(residual)  # 1 − leverage
    own, crossed = np.diag(residual @ products @ residual), residual @ products @ levels.T
    movable = (design.members @ design.members.sum(axis=0) > 2) & (free > 1e-6)
    squares, lengths = _contrasts(levels @ products @ levels.T), _contrasts(levels @ levels.T)
    gains = np.zeros(design.members.shape)
    for i in np.flatnonzero(movable):
        # Leaving the sample out gains own ÷ free. Putting it in a condition costs some of that.
        now = design.members[i].argmax()
        weight = (1 + levels[:, i] - levels[now, i]) / free[i]
        misfit = weight**2 * own[i] - 2 * weight * (crossed[i] - crossed[i, now]) + squares[now]
        gains[i] = own[i] / free[i] - misfit / (weight**2 * free[i] + lengths[now])
    variance = (np.sum(residual * products) - gains.max(initial=0)) / max(free.sum(), 1)
    if gains.max(initial=0) <= max(_LEAST_GAIN * variance, 1e-6):
        return None
    row, level = np.unravel_index(gains.argmax(), gains.shape)
    return int(row), design.levels[level]


def note_labels(tables: Iterable[tuple[str, np.ndarray, Design]]) -> set[str]:
    """Make a finding of each wrong label, and return the samples that are named.

    A table has a name, samples × sites and their design. Those that agree share a finding.
    """
    evidence: dict[frozenset[str], list[str]] = defaultdict(list)
    claims = {}
    for name, counts, design in tables:
        for suspects, claim in _claims(counts, design):
            evidence[frozenset(suspects)].append(name)
            claims[frozenset(suspects)] = ", ".join(dict.fromkeys(suspects)), claim
    for suspected, (subject, claim) in claims.items():
        note(
            "swap",
            subject,
            f"{claim}, judged by {', '.join(evidence[suspected])}. Comparisons will miss true "
            "changes. Check the sheet; if samples share a donor or a batch, add that column.",
        )
    return set().union(*claims)


def _claims(counts: np.ndarray, design: Design) -> Iterator[tuple[list[str], str]]:
    """The samples under suspicion, and of what."""
    counts = counts[:, counts.any(axis=0)]
    if counts.shape[1] < _LEAST_SITES:
        return
    for swap in (swaps := mislabelled(counts, design)):
        pairs = [(design.samples[i], design.samples[j]) for i, j in swap]
        first, *others = (f"{a} and {b}" for a, b in pairs)
        alternatives = f" (or else {', or '.join(others)})" if others else ""
        yield list(chain(*pairs)), f"{first}{alternatives} seem to carry each other's labels"
    if not swaps and (found := stray(counts, design)):
        sample, given = design.samples[found[0]], design.conditions[found[0]]
        yield [sample], f"{sample} is labelled {given}, but looks like {found[1]}"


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
