"""Forward-backward for a Bernoulli HMM, at a cost that follows the marked bins.

Most bins hold no mark. With transitions A and the emissions D of an empty bin, a step of level j
crosses 2^(j−1) bins at once, all empty but the last, by the matrix

    T[1] = A,    T[j + 1] = T[j] D T[j].

So n empty bins cost at most log2(n) + 1 steps. T[0] has the initial distribution in every row and
begins a new sequence, which makes a genome one chain however many scaffolds it has.

Expected counts are derivatives: transition i → k is used A[i, k] ∂log L/∂A[i, k] times. The
backward pass gives ∂log L/∂T[j], and the chain rule carries that down to A and D. All is exact.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array, vstack

from regunits.chromatin import Hmm
from regunits.csre.kernels import LANES, backward, forward

PIECE_BINS = 1 << 15  # small enough for a core's cache, large enough to hide Python's overhead
_LEVELS = PIECE_BINS.bit_length() + 1
_LOG_FLOOR = -200.0  # emissions this far below the best state's stay clear of underflow


@dataclass(frozen=True)
class Piece:
    """Consecutive bins as steps: step t has `level[t]` and ends on `patterns[pattern[t]]`."""

    patterns: csr_array  # the distinct rows of the observations; row 0 is the empty one
    pattern: np.ndarray
    level: np.ndarray


@dataclass(frozen=True)
class Counts:
    """The expected sufficient statistics of some bins, and their log-likelihood."""

    initial: np.ndarray
    transition: np.ndarray
    emitted: np.ndarray  # K × R
    bins: np.ndarray  # K
    log_likelihood: float

    def __add__(self, other: "Counts") -> "Counts":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Counts(*(ours + theirs for ours, theirs in pairs))


def cut_pieces(matrix: csr_array, offsets: np.ndarray, jump: bool = True) -> Iterator[Piece]:
    """Bins × marks, with sequences starting at `offsets`. Without `jump`, each bin is a step."""
    begins = np.zeros(matrix.shape[0] + 1, bool)
    begins[offsets] = True
    for first in range(0, matrix.shape[0], PIECE_BINS):
        rows = matrix[first : min(first + PIECE_BINS, matrix.shape[0])]
        patterns, pattern = distinct_rows(rows)
        level = np.where(begins[first : first + len(pattern)], 0, 1).astype(np.uint8)
        yield Piece(patterns, *(_jump_over_empty(pattern, level) if jump else (pattern, level)))


def distinct_rows(rows: csr_array) -> tuple[csr_array, np.ndarray]:
    """The empty row followed by the other distinct rows, and which of these each row is."""
    marked = np.flatnonzero(np.diff(rows.indptr))
    # Rows are told apart by sums of random 64-bit keys; two agree by chance once in 10^19.
    keys = np.random.default_rng(0).integers(1 << 64, size=rows.shape[1], dtype=np.uint64)
    sums = np.add.reduceat(keys[rows.indices], rows.indptr[marked])
    _, example, inverse = np.unique(sums, return_index=True, return_inverse=True)
    pattern = np.zeros(rows.shape[0], np.uint32)
    pattern[marked] = inverse + 1
    empty = csr_array((1, rows.shape[1]), dtype=bool)
    return vstack([empty, rows[marked[example]]], format="csr"), pattern


def _jump_over_empty(pattern: np.ndarray, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Step from one bin that matters to the next by the binary digits of their distance."""
    matters = (pattern > 0) | (level == 0)
    matters[:-1] |= level[1:] == 0
    matters[[0, -1]] = True
    stops = np.flatnonzero(matters)
    distance = np.diff(stops, prepend=-1).astype("<u2")
    digits = np.unpackbits(distance.view(np.uint8), bitorder="little").view(bool)
    stop, digit = np.divmod(np.flatnonzero(digits), 16)
    arrives = np.diff(stop, append=len(stops)) > 0
    return pattern[stops[stop]] * arrives, (level[stops[stop]] + digit).astype(np.uint8)


Expected = tuple[np.ndarray, np.ndarray, float]  # ∂log L/∂jumps, emitted marks, log L


class Chain:
    """A model made ready for forward-backward. Its methods may run in several threads."""

    def __init__(self, hmm: Hmm) -> None:
        self.states = k = hmm.states
        emission = hmm.emission.clip(1e-300, 1 - 1e-16)
        self.log_empty = np.log1p(-emission).sum(axis=1)
        self.log_odds = np.ascontiguousarray((np.log(emission) - np.log1p(-emission)).T)
        [self.empty], [log_empty_scale] = _relative(self.log_empty[None].copy())

        # T[j] is jumps[j] × exp(log_scales[j]), because long jumps would underflow.
        self.jumps = np.empty((_LEVELS, k, k))
        self.jumps[0], self.jumps[1] = hmm.initial, hmm.transition
        self.divisors, self.log_scales = np.ones(_LEVELS), np.zeros(_LEVELS)
        for j in range(2, _LEVELS):
            doubled = (self.jumps[j - 1] * self.empty) @ self.jumps[j - 1]
            self.divisors[j] = doubled.max()
            self.jumps[j] = doubled / self.divisors[j]
            self.log_scales[j] = (
                2 * self.log_scales[j - 1] + log_empty_scale + np.log(self.divisors[j])
            )
        self.ahead, self.back = _padded(self.jumps, 2), _padded(self.jumps.mT, 2)
        self.anywhere = _padded(np.full(k, 1 / k))

    def log_likelihood(self, pieces: Iterable[Piece]) -> float:
        """Of consecutive pieces, each continuing the one before."""
        total, entry = 0.0, self.anywhere
        for piece in pieces:
            _, alpha, _, log_likelihood = self._forward(piece, entry)
            total, entry = total + log_likelihood, alpha[-1]
        return total

    def posteriors(self, pieces: list[Piece]) -> Iterator[np.ndarray]:
        """Steps × states for consecutive pieces, the LAST piece first.

        Forward values are kept at the cuts alone and computed again, so memory stays small.
        """
        entries = [self.anywhere]
        for piece in pieces[:-1]:
            entries.append(self._forward(piece, entries[-1])[1][-1].copy())
        beta, no_slopes = _padded(np.ones(self.states)), np.zeros((0, 0, 0))
        for piece, entry in zip(pieces[::-1], entries[::-1], strict=False):
            emit, alpha, totals, _ = self._forward(piece, entry)
            backward(piece.level, piece.pattern, self.back, emit, alpha, totals, beta, no_slopes)
            yield alpha[1:, : self.states]

    def expect(self, piece: Piece) -> Expected:
        """The E step for a piece, taken as the start of a sequence."""
        piece = Piece(piece.patterns, piece.pattern, np.r_[np.uint8(0), piece.level[1:]])
        emit, alpha, totals, log_likelihood = self._forward(piece, self.anywhere)
        beta, slopes = _padded(np.ones(self.states)), np.zeros_like(self.ahead)
        seen = backward(piece.level, piece.pattern, self.back, emit, alpha, totals, beta, slopes)
        return slopes, piece.patterns.T @ seen, log_likelihood

    def counts(self, expected: Iterable[Expected]) -> Counts:
        """The sum of what `expect` gave, with the jumps resolved into single transitions."""
        slopes, emitted, log_likelihood = (reduce(add, x) for x in zip(*expected, strict=True))
        slopes = slopes[:, : self.states, : self.states]
        for j in range(_LEVELS - 1, 1, -1):
            half, slope = self.jumps[j - 1], slopes[j] / self.divisors[j]
            slopes[j - 1] += (slope @ half.T) * self.empty + (half * self.empty).T @ slope
        begun, transition = slopes[:2] * self.jumps[:2]
        initial = begun.sum(axis=0)
        bins = initial + transition.sum(axis=0)
        return Counts(initial, transition, emitted.T[: self.states], bins, log_likelihood)

    def _forward(
        self, piece: Piece, entry: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        emit, best = _relative(piece.patterns @ self.log_odds + self.log_empty)
        emit, alpha = _padded(emit), np.empty((len(piece.level) + 1, len(entry)))
        alpha[0] = entry
        totals = forward(piece.level, piece.pattern, self.ahead, emit, alpha)
        scales = np.log(totals) + best[piece.pattern] + self.log_scales[piece.level]
        return emit, alpha, totals, float(scales.sum())


def _relative(log_emit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Patterns × states as probabilities relative to the best state's, and log(best)."""
    best = log_emit.max(axis=1)
    log_emit -= best[:, None]
    return np.exp(log_emit.clip(_LOG_FLOOR, out=log_emit), out=log_emit), best


def _padded(array: np.ndarray, axes: int = 1) -> np.ndarray:
    """With zeros after the states on its last `axes`, as the kernels need them."""
    spare = -array.shape[-1] % LANES
    return np.pad(np.ascontiguousarray(array), [(0, 0)] * (array.ndim - axes) + [(0, spare)] * axes)
