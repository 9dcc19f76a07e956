"""A negative binomial model with a design matrix, fitted to one site after another.

    mean = noise + scale × exp(design × coefficients)        variance = mean + dispersion × mean²

Without noise this is edgeR's model (McCarthy 2012). With it, conditions and covariates act on the
signal alone, so libraries of unequal background can be compared.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regunits.design import Design, is_quantity
from regunits.jit import kernel

_TOLERANCE = 1e-3  # of the deviance
_MOST_STEPS = 30
_RIDGE = 1e-8  # keeps a step finite where the counts say nothing about a coefficient
_NOTHING = 0.02  # a fitted mean below this is a zero that was fitted exactly
_PRIOR_COUNT = 0.5  # keeps fold changes finite


@dataclass(frozen=True)
class Layout:
    """A design matrix as an intercept per `group`, and dense `columns` (samples × columns).

    The groups are the factor with most levels, which then costs no matrix algebra. Each condition
    is described likewise, by a group and a row of `condition_columns`.
    """

    condition: np.ndarray
    group: np.ndarray
    columns: np.ndarray
    condition_group: np.ndarray
    condition_columns: np.ndarray

    @classmethod
    def of(cls, design: Design) -> "Layout":
        condition, levels = design.members.argmax(axis=1), len(design.levels)
        labels = {
            name: np.unique(values, return_inverse=True)[1]
            for name, values in design.covariates.items()
            if not is_quantity(values)
        }
        largest = max(labels, key=lambda name: labels[name].max(), default="")
        if largest and labels[largest].max() >= levels:
            group, own_group = labels[largest], np.zeros(levels, np.int64)
            columns = np.hstack([design.members, design.covariate_matrix(without=largest)])
            own_columns = np.eye(levels, columns.shape[1])
        else:
            group, own_group, columns = condition, np.arange(levels), design.covariate_matrix()
            own_columns = np.zeros((levels, columns.shape[1]))
        kept = _independent(group, columns)
        dense = (np.ascontiguousarray(matrix[:, kept]) for matrix in (columns, own_columns))
        return cls(condition, group, next(dense), own_group, next(dense))


def _independent(group: np.ndarray, columns: np.ndarray) -> list[int]:
    """The columns that neither the groups nor the columns before them add up to."""
    basis = np.eye(group.max() + 1)[group] / np.sqrt(np.bincount(group))
    kept = []
    for number, column in enumerate(columns.T):
        rest = column - basis @ (column @ basis)
        if (length := np.linalg.norm(rest)) > 1e-6:
            basis = np.column_stack([basis, rest / length])
            kept.append(number)
    return kept


class Fit(NamedTuple):
    """`mean` is sites × samples; `gain` and `log2_fold_change` are comparisons × sites."""

    mean: np.ndarray
    deviance: np.ndarray
    df: np.ndarray
    gain: np.ndarray  # in deviance, over the best fit in which the two conditions do not differ
    log2_fold_change: np.ndarray


def fit(
    counts: np.ndarray,
    noise: np.ndarray,
    scale: np.ndarray,
    layout: Layout,
    dispersion: float,
    pairs: np.ndarray,
    no_change: np.ndarray,
) -> Fit:
    """The first three are sites × samples. `pairs` has two condition numbers per comparison, and
    `no_change` the least and the greatest log ratio that count as no difference.
    """
    sites = len(counts)
    per_pair = (np.zeros((len(pairs), sites), np.float32) for _ in range(2))
    found = Fit(np.empty(counts.shape), np.empty(sites), np.empty(sites), *per_pair)
    order = np.argsort(layout.condition, kind="stable")
    bounds = np.r_[0, np.bincount(layout.condition).cumsum()]
    y, noise, scale = (np.ascontiguousarray(values, float) for values in (counts, noise, scale))
    _fit_sites(
        y, noise, scale, float(dispersion), layout.group, layout.columns, layout.condition_group,
        layout.condition_columns, order, bounds, pairs, no_change, *found,
    )  # fmt: skip
    return found


@kernel
def _fit_sites(  # type: ignore[no-untyped-def]
    counts, noises, scales, phi, group, x, own_group, own_x, order, bounds, pairs, no_change,
    means, deviance, df, gain, fold_change,
):  # fmt: skip
    samples, q = x.shape
    groups, levels = group.max() + 1, len(own_group)
    intercept, beta, signal = np.empty(groups), np.empty(q), np.empty(samples)
    weight, information = np.empty(samples), np.empty(groups)
    centre, root = np.empty((groups, q + 1)), np.empty((q + 1, q + 1))
    level, own_information, spread = np.empty(levels), np.empty(levels), np.empty((levels, q))
    rows, centred, step = np.empty(samples, np.int64), np.empty((samples, q + 1)), np.empty(q)
    base = np.empty(samples)
    for site in range(len(counts)):
        y, noise, scale = counts[site], noises[site], scales[site]
        _start(y, noise, scale, group, intercept, information, beta, signal)
        for _ in range(_MOST_STEPS):
            for s in range(samples):
                weight[s], centred[s, q] = _working(y[s], noise[s], signal[s], phi)
            _least_squares(group, x, weight, centred, information, centre, root, step)
            if _advance(group, x, weight, centre, step, intercept, beta, signal) < _TOLERANCE:
                break

        deviance[site], df[site] = 0, 0
        for s in range(samples):
            means[site, s] = mean = noise[s] + signal[s]
            deviance[site] += _deviance(y[s], mean, phi)
            df[site] += mean > _NOTHING or y[s] > 0
        for g in range(groups):
            df[site] -= information[g] > _NOTHING
        for j in range(q):
            df[site] -= root[j, j] ** 2 > _NOTHING / 10

        for c in range(levels):
            level[c], own_information[c] = intercept[own_group[c]], _RIDGE
            for j in range(q):
                level[c] += own_x[c, j] * beta[j]
                rest = own_x[c, j] - centre[own_group[c], j]
                for k in range(j):
                    rest -= root[j, k] * spread[c, k]
                spread[c, j] = rest / root[j, j]
            factor = np.exp(-level[c])
            for s in order[bounds[c] : bounds[c + 1]]:
                own_information[c] += weight[s]
                base[s] = signal[s] * factor

        for pair in range(len(pairs)):
            a, b = pairs[pair]
            n, bases, floor = 0, 0.0, 0.0
            for c in (a, b):
                for s in order[bounds[c] : bounds[c + 1]]:
                    rows[n] = s
                    n, bases, floor = n + 1, bases + base[s], floor + noise[s]
            # Signal below the noise of the background cannot be told from none.
            floor = 2 * floor / n**2
            first = np.sqrt((bases / n * np.exp(level[a])) ** 2 + floor) + _PRIOR_COUNT
            second = np.sqrt((bases / n * np.exp(level[b])) ** 2 + floor) + _PRIOR_COUNT
            fold_change[pair, site] = np.log2(second / first)

            change = level[b] - level[a]
            null = min(max(change, no_change[pair, 0]), no_change[pair, 1])
            if null != change:
                # The covariates are held at their fit, which overstates the evidence by the ratio
                # of the change's variances with them free and with them held.
                free = 0.0
                if own_group[a] != own_group[b]:
                    free = 1 / information[own_group[a]] + 1 / information[own_group[b]]
                for j in range(q):
                    free += (spread[b, j] - spread[a, j]) ** 2
                held = 1 / own_information[a] + 1 / own_information[b]
                in_first = bounds[a + 1] - bounds[a]
                loss = _null_loss(y, noise, signal, base, rows[:n], in_first, np.exp(null), phi)
                gain[pair, site] = loss * min(held / free, 1.0)


@kernel(inline="always")
def _working(y: float, noise: float, signal: float, phi: float) -> tuple[float, float]:
    """Fisher scoring's weight and residual, with the weight raised so that no step exceeds 1."""
    mean = noise + signal
    reach = max(signal, abs(y - mean), 1e-100)
    return signal * reach / (mean * (1 + phi * mean) + 1e-100), (y - mean) / reach


@kernel(inline="always")
def _deviance(y: float, mean: float, phi: float) -> float:
    mean = max(mean, 1e-100)
    own = y * np.log(y / mean) if y > 0 else 0.0
    return 2 * max(own - (y + 1 / phi) * np.log((1 + phi * y) / (1 + phi * mean)), 0.0)


@kernel
def _start(y, noise, scale, group, intercept, total, beta, signal):  # type: ignore[no-untyped-def]
    """Each group at its mean."""
    intercept[:], total[:], beta[:] = 0, 0, 0
    for s in range(len(y)):
        intercept[group[s]] += y[s] - noise[s]
        total[group[s]] += scale[s]
    for s in range(len(y)):
        signal[s] = scale[s] * max(intercept[group[s]], _NOTHING / 10) / total[group[s]]
    for g in range(len(intercept)):
        intercept[g] = np.log(max(intercept[g], _NOTHING / 10) / total[g])


@kernel(fastmath=True)
def _least_squares(group, x, weight, centred, information, centre, root, step):  # type: ignore[no-untyped-def]
    """Regress the last column of `centred` on `x` within groups, by Cholesky's method.

    Leaves each group's total weight and weighted means, the lower `root`, and the slopes in `step`.
    """
    samples, q = x.shape
    information[:], centre[:], root[:] = _RIDGE, 0, 0
    for s in range(samples):
        information[group[s]] += weight[s]
        for j in range(q):
            centred[s, j] = x[s, j]
        for j in range(q + 1):
            centre[group[s], j] += weight[s] * centred[s, j]
    for g in range(len(information)):
        for j in range(q + 1):
            centre[g, j] /= information[g]
    for s in range(samples if q else 0):
        for j in range(q + 1):
            centred[s, j] -= centre[group[s], j]
            for k in range(j + 1):
                root[j, k] += weight[s] * centred[s, j] * centred[s, k]
    for j in range(q + 1):
        for k in range(min(j + 1, q)):
            rest = root[j, k]
            for i in range(k):
                rest -= root[j, i] * root[k, i]
            root[j, k] = np.sqrt(max(rest, 0.0) + _RIDGE) if j == k else rest / root[k, k]
    for j in range(q - 1, -1, -1):
        rest = root[q, j]
        for k in range(j + 1, q):
            rest -= root[k, j] * step[k]
        step[j] = rest / root[j, j]
    for j in range(q):
        step[j] = min(max(step[j], -2.0), 2.0)


@kernel
def _advance(group, x, weight, centre, step, intercept, beta, signal):  # type: ignore[no-untyped-def]
    """Take the step, and return about how far the deviance fell."""
    q, fallen = len(step), 0.0
    for g in range(len(intercept)):
        intercept[g] += centre[g, q]
        for j in range(q):
            intercept[g] -= centre[g, j] * step[j]
    for j in range(q):
        beta[j] += step[j]
    for s in range(len(signal)):
        change = centre[group[s], q]
        for j in range(q):
            change += (x[s, j] - centre[group[s], j]) * step[j]
        signal[s] *= np.exp(change)
        fallen += weight[s] * change**2
    return fallen


@kernel
def _null_loss(y, noise, signal, base, rows, in_first, ratio, phi):  # type: ignore[no-untyped-def]
    """The deviance lost if the later `rows` have `ratio` times the level of the first ones."""
    total, bases = 0.0, 0.0
    for i, s in enumerate(rows):
        total += signal[s]
        bases += base[s] * (1.0 if i < in_first else ratio)
    level = total / bases
    for _ in range(_MOST_STEPS):
        score, information = 0.0, _RIDGE
        for i, s in enumerate(rows):
            own = level * base[s] * (1.0 if i < in_first else ratio)
            weight, residual = _working(y[s], noise[s], own, phi)
            score, information = score + weight * residual, information + weight
        level *= np.exp(score / information)
        if score**2 / information < _TOLERANCE:
            break
    loss = 0.0
    for i, s in enumerate(rows):
        own = level * base[s] * (1.0 if i < in_first else ratio)
        loss += _deviance(y[s], noise[s] + own, phi) - _deviance(y[s], noise[s] + signal[s], phi)
    return max(loss, 0.0)
