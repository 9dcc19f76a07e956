"""Non-negative matrix factorisation from many starts: loci × samples ≈ profilesᵀ · weights.

The starts run side by side, by coordinate descent (HALS), on the matrix's leading singular
vectors. A sweep then costs loci + samples, not loci × samples. The chosen start is finished on
the matrix itself.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

# Limits of time. With them the fit is as good as scikit-learn's: see benchmarks/serna.py.
SPARE_RANK = 10  # singular vectors kept beyond the number of states
MAX_SWEEPS = 300
TOLERANCE = 1e-4  # a start ends when a sweep takes less than this share off its squared error
FINAL_SWEEPS = 5
_BATCH_CELLS = 100_000  # factor cells of starts that run together, to stay in the CPU's cache

SAME_FIT = 1.005  # squared errors within this factor count as equally good; chosen by judgement
_TINY = 1e-12


@dataclass(frozen=True)
class Factors:
    profiles: np.ndarray  # states × loci: the paper's W, transposed
    weights: np.ndarray  # states × samples: the paper's H

    @property
    def shares(self) -> np.ndarray:
        """Samples × states: the part of each sample's fitted signal that each state supplies."""
        signal = self.weights.T * self.profiles.sum(axis=1)
        return signal / np.maximum(signal.sum(axis=1, keepdims=True), _TINY)


def leading_axes(gram: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of `gram`, and their vectors as columns, by subspace iteration."""
    basis = np.random.default_rng(0).normal(size=(len(gram), min(rank + SPARE_RANK, len(gram))))
    for _ in range(6):
        basis = np.linalg.qr(gram @ basis).Q
    values, vectors = np.linalg.eigh(basis.T @ gram @ basis)
    return values[::-1][:rank], (basis @ vectors)[:, ::-1][:, :rank]


def silhouette(points: np.ndarray, labels: np.ndarray) -> float:
    """The mean silhouette width by Euclidean distance. A point alone in its cluster scores 0."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return 0.0
    totals = distances(points.astype(np.float32)) @ np.eye(len(sizes), dtype=np.float32)[labels]
    own = np.arange(len(points)), labels
    within = totals[own] / np.maximum(sizes[labels] - 1, 1)
    totals[own] = np.inf
    between = (totals / sizes).min(axis=1)
    widths = (between - within) / np.maximum(np.maximum(between, within), _TINY)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())


def distances(points: np.ndarray) -> np.ndarray:
    """Euclidean distances between all rows."""
    products = points @ points.T
    lengths = products.diagonal().copy()
    products *= -2
    products += lengths
    products += lengths[:, None]
    return np.sqrt(np.maximum(products, 0, out=products), out=products)


def factorise(
    matrix: np.ndarray,
    states: int,
    starts: int,
    seed: int,
    threads: int = 1,
    progress: Callable[[int], object] = lambda starts: None,
) -> Factors:
    """Of the starts that fit best, the one whose samples have the best silhouette."""
    low_rank = _LowRank.of(matrix, states + SPARE_RANK)
    random = np.random.default_rng(seed)
    drawn = [_draw_anchors(low_rank.coordinates[:, :states], random) for _ in range(starts)]
    anchors, copies = np.unique(drawn, axis=0, return_counts=True)
    size = max(1, _BATCH_CELLS // (states * sum(matrix.shape)))

    def solve(first: int) -> list[_Start]:
        solved = _descend(low_rank, anchors[first : first + size])
        progress(int(copies[first : first + size].sum()))
        return solved

    with ThreadPoolExecutor(threads) as pool:
        solved = [
            start for batch in pool.map(solve, range(0, len(anchors), size)) for start in batch
        ]
    return _finish(matrix, _choose(solved).weights)


@dataclass(frozen=True)
class _LowRank:
    """matrix ≈ loadingsᵀ · axes, where the rows of `axes` are orthonormal."""

    loadings: np.ndarray  # rank × loci
    axes: np.ndarray  # rank × samples
    coordinates: np.ndarray  # samples × rank, at the same distances as the matrix's columns
    total: float  # the matrix's sum of squares

    @classmethod
    def of(cls, matrix: np.ndarray, rank: int) -> "_LowRank":
        gram = (matrix.T @ matrix).astype(np.float64)
        values, axes = leading_axes(gram, rank)
        loadings = (axes.T.astype(matrix.dtype) @ matrix.T).astype(np.float64)
        return cls(loadings, axes.T.copy(), axes * np.sqrt(np.abs(values)), float(gram.trace()))


@dataclass(frozen=True)
class _Start:
    """Profiles are not kept, as they would take more memory than the matrix."""

    error: float
    weights: np.ndarray
    shares: np.ndarray


def _draw_anchors(coordinates: np.ndarray, random: np.random.Generator) -> list[int]:
    """Samples to start the profiles from: each likelier the less those before it explain it.

    Many factorisations fit equally well. From samples, descent reaches one whose states lie close
    to real samples, so that pure samples look pure and only true mixtures look mixed.
    """
    rest = coordinates.copy()
    anchors: list[int] = []
    for _ in range(coordinates.shape[1]):
        odds = np.einsum("ij,ij->i", rest, rest) + _TINY
        odds[anchors] = 0
        anchors.append(anchor := random.choice(len(odds), p=odds / odds.sum()))
        rest -= np.outer(rest @ rest[anchor], rest[anchor] / odds[anchor])
    return sorted(anchors)


def _sweep(factor: np.ndarray, gram: np.ndarray, target: np.ndarray) -> None:
    """Set each state's row of `factor` to its best non-negative value, given the other rows.

    `gram` is other · otherᵀ and `target` is other · matrix, for the other factor. Any leading
    axis runs over starts. `target` is overwritten.
    """
    states = gram.shape[-1]
    scale = 1 / np.maximum(np.einsum("...ii->...i", gram), _TINY)[..., None]
    coupling = gram * scale * (1 - np.eye(states))
    target *= scale
    for state in range(states):
        row = np.s_[..., state : state + 1, :]
        target[row] -= coupling[row] @ factor
        np.maximum(target[row], 0, out=factor[row])


def _descend(low_rank: _LowRank, anchors: np.ndarray) -> list[_Start]:
    """Run to convergence from starts × states samples."""
    loadings, axes = low_rank.loadings, low_rank.axes
    # The samples come without their noise, which would push the states apart.
    states = anchors.shape[1]
    profiles = np.maximum(axes[:states].T[anchors] @ loadings[:states], 0)
    weights = np.linalg.pinv(profiles @ profiles.mT) @ profiles @ loadings.T @ axes
    weights = np.maximum(weights, 0)
    errors = np.full(len(profiles), np.inf)
    solved = []
    # With far fewer samples than loci, further sweeps of the weights are nearly free.
    repeats = np.clip(loadings.shape[1] // axes.shape[1], 1, 3)
    for sweeps_left in reversed(range(MAX_SWEEPS)):
        gram, target = profiles @ profiles.mT, profiles @ loadings.T @ axes
        for _ in range(repeats):
            _sweep(weights, gram, target.copy())
        before = errors
        errors = low_rank.total + np.einsum("sij,sij->s", weights, gram @ weights - 2 * target)
        going = (before - errors > TOLERANCE * errors + 1e-9 * low_rank.total) & (sweeps_left > 0)
        if not going.all():
            for i in np.flatnonzero(~going):
                solved.append(
                    _Start(errors[i], weights[i], Factors(profiles[i], weights[i]).shares)
                )
            if not going.any():
                break
            profiles, weights, errors = profiles[going], weights[going], errors[going]
        _sweep(profiles, weights @ weights.mT, weights @ axes.T @ loadings)
    return solved


def _choose(starts: list[_Start]) -> _Start:
    """A poor fit, or one that leaves states unused, can have a fine silhouette; it never wins."""

    def merit(start: _Start) -> tuple[int, float, float]:
        labels = start.shares.argmax(axis=1)
        return len(set(labels)), silhouette(start.shares, labels), -start.error

    least = min(start.error for start in starts)
    return max((s for s in starts if s.error <= least + abs(least) * (SAME_FIT - 1)), key=merit)


def _finish(matrix: np.ndarray, weights: np.ndarray) -> Factors:
    for _ in range(FINAL_SWEEPS):
        profiles = regress(matrix.T, weights, sweeps=20)
        weights = regress(matrix, profiles, sweeps=20)
    return Factors(profiles, weights)


def regress(matrix: np.ndarray, profiles: np.ndarray, sweeps: int = 500) -> np.ndarray:
    """Non-negative least squares: the weights that make `profiles` add up to each column."""
    gram = profiles @ profiles.T
    target = (profiles.astype(matrix.dtype) @ matrix).astype(np.float64)
    weights = np.maximum(np.linalg.pinv(gram) @ target, 0)
    for _ in range(sweeps):
        _sweep(weights, gram, target.copy())
    return weights
