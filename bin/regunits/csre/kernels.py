"""The inner loops of forward-backward. `chain.py` explains their arguments.

States are padded with zeros to a multiple of `LANES`.
"""

import numpy as np

from regunits.jit import kernel

# Limits of time.
LANES = 8
_HELD = 16  # steps whose slopes are added at once; a multiple of `LANES`
_FAST = {"reassoc", "contract", "arcp", "nsz"}


@kernel(fastmath=_FAST, inline="always")
def _add_product(vector: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """out += vector @ matrix. Rows are taken `LANES` at a time, so that `out` is stored less."""
    for first in range(0, len(vector), LANES):
        for k in range(len(out)):
            total = out[k]
            for row in range(LANES):
                total += vector[np.uint64(first + row)] * matrix[np.uint64(first + row), k]
            out[k] = total


@kernel(fastmath=_FAST)
def forward(
    level: np.ndarray, pattern: np.ndarray, jumps: np.ndarray, emit: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
    """Fill alpha[t + 1] with P(state after step t | data so far); return the normalisers."""
    width = jumps.shape[2]
    totals, ahead = np.empty(len(level)), np.zeros(width)
    for t in range(len(level)):
        _add_product(alpha[t], jumps[level[t]], ahead)
        p, total = pattern[t], 0.0
        for k in range(width):
            total += ahead[k] * emit[p, k]
        for k in range(width):
            alpha[t + 1, k], ahead[k] = ahead[k] * emit[p, k] / total, 0.0
        totals[t] = total
    return totals


@kernel(fastmath=_FAST)
def backward(
    level: np.ndarray,
    pattern: np.ndarray,
    transposed: np.ndarray,
    emit: np.ndarray,
    alpha: np.ndarray,
    totals: np.ndarray,
    beta: np.ndarray,
    slopes: np.ndarray,
) -> np.ndarray:
    """Turn alpha into posteriors, carry beta to the piece's start, and add to `slopes`, if any.

    `beta` must have a dot product of 1 with the last alpha. Returns posteriors summed by pattern.
    """
    levels, _, width = transposed.shape
    seen, held = np.zeros(emit.shape), np.zeros(levels, np.int64)
    before, after = np.zeros((levels, width, _HELD)), np.zeros((levels, _HELD, width))
    for t in range(len(level) - 1, -1, -1):
        p, j, scale = pattern[t], level[t], 1 / totals[t]
        n = held[j]
        for k in range(width):
            alpha[t + 1, k] *= beta[k]
            seen[p, k] += alpha[t + 1, k]
        for k in range(width):
            after[j, n, k], beta[k] = emit[p, k] * beta[k] * scale, 0.0
        _add_product(after[j, n], transposed[j], beta)
        if len(slopes):
            for i in range(width):
                before[j, i, n] = alpha[t, i]
            held[j] = (n + 1) % _HELD
            if held[j] == 0:
                for i in range(width):
                    _add_product(before[j, i], after[j], slopes[j, i])
    for j in range(len(slopes)):
        after[j, held[j] :] = 0
        for i in range(width):
            _add_product(before[j, i], after[j], slopes[j, i])
    return seen
