"""A negative binomial model with a design matrix, fitted to one site after another.

    mean = noise + scale × exp(design × coefficients)        variance = mean + phi × mean²

Without noise this is edgeR's model (McCarthy 2012). With it, conditions and covariates act on the
signal alone, so libraries of unequal background can be compared.
"""

from typing import NamedTuple

import numpy as np

from regunits.dynamics.layout import Layout
from regunits.dynamics.scoring import MOST_STEPS, RIDGE, TOLERANCE, State, score, working
from regunits.jit import kernel

_NOTHING = 0.02  # a fitted mean below this is a zero that was fitted exactly
_PRIOR_COUNT = 0.5  # keeps fold changes finite


class Fit(NamedTuple):
    """`mean` is sites × samples; `gain` and `log2_fold_change` are comparisons × sites."""

    mean: np.ndarray
    deviance: np.ndarray
    df: np.ndarray
    gain: np.ndarray  # in deviance, over the best fit in which the two conditions do not differ
    log2_fold_change: np.ndarray


class _Conditions(NamedTuple):
    """What one site's fit says of each condition."""

    level: np.ndarray  # its coefficient
    information: np.ndarray  # about that, if the covariates' effects were known
    spread: np.ndarray  # conditions × columns: how far those effects' errors move it
    base: np.ndarray  # per sample, the signal without the condition's effect


def fit(
    counts: np.ndarray,
    noise: np.ndarray,
    scale: np.ndarray,
    layout: Layout,
    phi: float,
    pairs: np.ndarray,
    no_change: np.ndarray,
) -> Fit:
    """The first three are sites × samples. `pairs` has two condition numbers per comparison, and
    `no_change` the least and the greatest log ratio that count as no difference.
    """
    (sites, samples), (levels, q) = counts.shape, layout.condition_columns.shape
    per_pair = (np.zeros((len(pairs), sites), np.float32) for _ in range(2))
    found = Fit(np.empty(counts.shape), np.zeros(sites), np.zeros(sites), *per_pair)
    own = _Conditions(np.empty(levels), np.empty(levels), np.empty((levels, q)), np.empty(samples))
    y, noise, scale = (np.ascontiguousarray(values, float) for values in (counts, noise, scale))
    _fit(y, noise, scale, float(phi), layout, pairs, no_change, State.empty(layout), own, found)
    return found


@kernel
def _fit(
    counts: np.ndarray,
    noises: np.ndarray,
    scales: np.ndarray,
    phi: float,
    layout: Layout,
    pairs: np.ndarray,
    no_change: np.ndarray,
    state: State,
    own: _Conditions,
    found: Fit,
) -> None:
    rows = np.empty(counts.shape[1], np.int64)
    for site in range(len(counts)):
        y, noise = counts[site], noises[site]
        score(y, noise, scales[site], phi, layout, state)
        for s in range(len(y)):
            found.mean[site, s] = mean = noise[s] + state.signal[s]
            found.deviance[site] += _deviance(y[s], mean, phi)
            found.df[site] += mean > _NOTHING or y[s] > 0
        for information in state.information:
            found.df[site] -= information > _NOTHING
        for j in range(len(state.slopes)):
            found.df[site] -= state.root[j, j] ** 2 > _NOTHING / 10

        _describe_conditions(layout, state, own)
        for pair in range(len(pairs)):
            a, b, n = pairs[pair, 0], pairs[pair, 1], 0
            for c in (a, b):
                for i in range(layout.bounds[c], layout.bounds[c + 1]):
                    rows[n], n = layout.by_condition[i], n + 1
            found.log2_fold_change[pair, site] = _fold_change(noise, own, rows[:n], a, b)
            change = own.level[b] - own.level[a]
            null = min(max(change, no_change[pair, 0]), no_change[pair, 1])
            if null != change:
                in_first = layout.bounds[a + 1] - layout.bounds[a]
                loss = _loss(y, noise, state.signal, own.base, rows[:n], in_first, null, phi)
                found.gain[pair, site] = loss * _variance_ratio(layout, state, own, a, b)


@kernel(inline="always")
def _deviance(y: float, mean: float, phi: float) -> float:
    mean = max(mean, 1e-100)
    poisson = y * np.log(y / mean) if y > 0 else 0.0
    return 2 * max(poisson - (y + 1 / phi) * np.log((1 + phi * y) / (1 + phi * mean)), 0.0)


@kernel(inline="always")
def _describe_conditions(layout: Layout, state: State, own: _Conditions) -> None:
    for c, g in enumerate(layout.condition_group):
        own.level[c], own.information[c] = state.intercept[g], RIDGE
        for j in range(len(state.slopes)):
            own.level[c] += layout.condition_columns[c, j] * state.slopes[j]
            rest = layout.condition_columns[c, j] - state.centre[g, j]
            for k in range(j):
                rest -= state.root[j, k] * own.spread[c, k]
            own.spread[c, j] = rest / state.root[j, j]
        factor = np.exp(-own.level[c])
        for i in range(layout.bounds[c], layout.bounds[c + 1]):
            s = layout.by_condition[i]
            own.information[c] += state.weight[s]
            own.base[s] = state.signal[s] * factor


@kernel(inline="always")
def _fold_change(noise: np.ndarray, own: _Conditions, rows: np.ndarray, a: int, b: int) -> float:
    """Of the average sample's signal, which cannot be told from none below the noise's spread."""
    base, variance = 0.0, 0.0
    for s in rows:
        base, variance = base + own.base[s] / len(rows), variance + 2 * noise[s] / len(rows) ** 2
    first = np.sqrt((base * np.exp(own.level[a])) ** 2 + variance)
    second = np.sqrt((base * np.exp(own.level[b])) ** 2 + variance)
    return np.log2((second + _PRIOR_COUNT) / (first + _PRIOR_COUNT))


@kernel(inline="always")
def _loss(
    y: np.ndarray,
    noise: np.ndarray,
    signal: np.ndarray,
    base: np.ndarray,
    rows: np.ndarray,
    in_first: int,
    change: float,
    phi: float,
) -> float:
    """The deviance lost if the later `rows` must differ from the first ones by `change`."""
    ratio, total, bases, loss = np.exp(change), 0.0, 0.0, 0.0
    for i, s in enumerate(rows):
        total, bases = total + signal[s], bases + base[s] * (1.0 if i < in_first else ratio)
    level = total / bases
    for _ in range(MOST_STEPS):
        slope, information = 0.0, RIDGE
        for i, s in enumerate(rows):
            fitted = level * base[s] * (1.0 if i < in_first else ratio)
            weight, residual = working(y[s], noise[s], fitted, phi)
            slope, information = slope + weight * residual, information + weight
        level *= np.exp(slope / information)
        if slope**2 / information < TOLERANCE:
            break
    for i, s in enumerate(rows):
        mean = noise[s] + level * base[s] * (1.0 if i < in_first else ratio)
        loss += _deviance(y[s], mean, phi) - _deviance(y[s], noise[s] + signal[s], phi)
    return max(loss, 0.0)


@kernel(inline="always")
def _variance_ratio(layout: Layout, state: State, own: _Conditions, a: int, b: int) -> float:
    """The change's variance with the covariates' effects held, over that with them free.

    `_loss` holds them, which saves a whole fit per comparison but overstates the loss by this.
    """
    first, second, free = layout.condition_group[a], layout.condition_group[b], 0.0
    if first != second:
        free = 1 / state.information[first] + 1 / state.information[second]
    for j in range(len(state.slopes)):
        free += (own.spread[b, j] - own.spread[a, j]) ** 2
    return min((1 / own.information[a] + 1 / own.information[b]) / free, 1.0)
