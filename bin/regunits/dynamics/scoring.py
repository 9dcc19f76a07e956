"""Fisher scoring of one site's negative binomial model. See `glm` for the model."""

from typing import NamedTuple

import numpy as np

from regunits.dynamics.layout import Layout
from regunits.jit import kernel

TOLERANCE, MOST_STEPS = 1e-3, 30  # the deviance is then exact enough for any p-value
RIDGE = 1e-8  # keeps a step finite where the counts say nothing about a coefficient
_LEAST_START = 0.002  # fragments
_LONGEST_STEP = 2.0


class State(NamedTuple):
    """A site's fit, in arrays that serve one site after another.

    `information` and `centre` are each group's total weight and weighted means of the columns.
    `root` is the Cholesky factor of the columns' information within groups. The last column of
    `centre`, `root` and `centred` belongs to the residuals.
    """

    signal: np.ndarray
    weight: np.ndarray
    intercept: np.ndarray
    slopes: np.ndarray
    information: np.ndarray
    centre: np.ndarray
    root: np.ndarray
    centred: np.ndarray
    step: np.ndarray

    @classmethod
    def empty(cls, layout: Layout) -> "State":
        (n, q), groups = layout.columns.shape, layout.group.max() + 1
        shapes = n, n, groups, q, groups, (groups, q + 1), (q + 1, q + 1), (n, q + 1), q
        return cls(*(np.empty(shape) for shape in shapes))


@kernel(inline="always")
def working(y: float, noise: float, signal: float, phi: float) -> tuple[float, float]:
    """A count's weight and residual, with the weight raised so that no residual exceeds 1."""
    mean = noise + signal
    reach = max(signal, abs(y - mean), 1e-100)
    return signal * reach / (mean * (1 + phi * mean) + 1e-100), (y - mean) / reach


@kernel
def score(
    y: np.ndarray, noise: np.ndarray, scale: np.ndarray, phi: float, layout: Layout, state: State
) -> None:
    """Leave the maximum-likelihood fit in `state`. Each group starts at its mean."""
    group, signal, intercept, total = layout.group, state.signal, state.intercept, state.information
    for g in range(len(total)):
        intercept[g] = total[g] = 0
    for j in range(len(state.slopes)):
        state.slopes[j] = 0
    for s in range(len(y)):
        intercept[group[s]] += y[s] - noise[s]
        total[group[s]] += scale[s]
    for s in range(len(y)):
        signal[s] = scale[s] * max(intercept[group[s]], _LEAST_START) / total[group[s]]
    for g in range(len(total)):
        intercept[g] = np.log(max(intercept[g], _LEAST_START) / total[g])
    for _ in range(MOST_STEPS):
        for s in range(len(y)):
            state.weight[s], state.centred[s, -1] = working(y[s], noise[s], signal[s], phi)
        _products_within_groups(group, layout.columns, state)
        _solve(state.root, state.step)
        if _advance(group, layout.columns, state) < TOLERANCE:
            break


@kernel(inline="always")
def _products_within_groups(group: np.ndarray, x: np.ndarray, state: State) -> None:
    """Fill `root` with the weighted products of the columns and residuals, less group means."""
    weight, centred, centre, (samples, q) = state.weight, state.centred, state.centre, x.shape
    state.information.fill(RIDGE)
    centre.fill(0)
    state.root.fill(0)
    for s in range(samples):
        state.information[group[s]] += weight[s]
        for j in range(q):
            centred[s, j] = x[s, j]
        for j in range(q + 1):
            centre[group[s], j] += weight[s] * centred[s, j]
    for g in range(len(centre)):
        for j in range(q + 1):
            centre[g, j] /= state.information[g]
    for s in range(samples if q else 0):
        for j in range(q + 1):
            centred[s, j] -= centre[group[s], j]
            for k in range(j + 1):
                state.root[j, k] += weight[s] * centred[s, j] * centred[s, k]


@kernel(inline="always")
def _solve(root: np.ndarray, step: np.ndarray) -> None:
    """Cholesky's method, in place. A call of LAPACK would take longer than matrices so small."""
    q = len(step)
    for j in range(q + 1):
        for k in range(min(j + 1, q)):
            rest = root[j, k]
            for i in range(k):
                rest -= root[j, i] * root[k, i]
            root[j, k] = np.sqrt(max(rest, 0.0) + RIDGE) if j == k else rest / root[k, k]
    for j in range(q - 1, -1, -1):
        rest = root[q, j]
        for k in range(j + 1, q):
            rest -= root[k, j] * step[k]
        step[j] = min(max(rest / root[j, j], -_LONGEST_STEP), _LONGEST_STEP)


@kernel(inline="always")
def _advance(group: np.ndarray, x: np.ndarray, state: State) -> float:
    """Take the step, and return about how far the deviance fell."""
    centre, step, fallen = state.centre, state.step, 0.0
    for j in range(len(step)):
        state.slopes[j] += step[j]
    for g in range(len(centre)):
        state.intercept[g] += centre[g, -1]
        for j in range(len(step)):
            state.intercept[g] -= centre[g, j] * step[j]
    for s in range(len(group)):
        change = centre[group[s], -1]
        for j in range(len(step)):
            change += (x[s, j] - centre[group[s], j]) * step[j]
        state.signal[s] *= np.exp(change)
        fallen += state.weight[s] * change**2
    return fallen
