"""Incremental expectation-maximisation (Neal and Hinton).

The genome is cut into pieces, which are dealt into batches. After each batch its expected counts
replace its earlier ones and the model is updated. Threads share a batch's pieces, whose counts are
added in a fixed order, so the result does not depend on their number.
"""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array, vstack

from regunits.chromatin import Hmm
from regunits.csre.chain import PIECE_BINS, Chain, Counts, Piece, cut_pieces
from regunits.options.csre import CsreTraining

# Limits of time.
_PILOT_STEPS = 300_000  # of a large genome, over which the many first passes are made
_BATCH_PIECES, _MAX_BATCHES = 8, 12
# Chosen by judgement.
_PSEUDOCOUNT = 1e-6  # keeps every probability above 0
_EMPTY_BINS = 5  # added to every state, so that a spare one cannot turn specific on a few odd bins

Progress = Callable[[float], object]  # told the log-likelihood after each pass


@dataclass(frozen=True)
class Trained:
    hmm: Hmm
    log_likelihood: float
    iterations: int  # passes over the whole genome
    converged: bool


def train(
    matrix: csr_array,
    offsets: np.ndarray,
    start: Callable[[csr_array], Hmm],
    options: CsreTraining,
    threads: int = 1,
    progress: Progress = lambda _: None,
) -> Trained:
    """Fit bins × marks, whose sequences start at `offsets`, from what `start` makes of them.

    EM needs many passes to find the states, and few to refine them. On a large genome the many
    are made over evenly spaced pieces only.
    """
    pieces = list(cut_pieces(matrix, offsets))
    stride = sum(len(piece.level) for piece in pieces) // _PILOT_STEPS
    with ThreadPoolExecutor(threads) as pool:
        if stride > 1:
            firsts = range(0, matrix.shape[0], PIECE_BINS * stride)
            pilot = vstack([matrix[first : first + PIECE_BINS] for first in firsts], format="csr")
            hmm, _, _ = _climb(start(pilot), pieces[::stride], options, pool, progress)
        else:
            hmm = start(matrix)
        hmm, iterations, converged = _climb(hmm, pieces, options, pool, progress)
    return Trained(hmm, Chain(hmm).log_likelihood(pieces), iterations, converged)


def _climb(
    hmm: Hmm, pieces: list[Piece], options: CsreTraining, pool: Executor, progress: Progress
) -> tuple[Hmm, int, bool]:
    batches = min(max(len(pieces) // _BATCH_PIECES, 1), _MAX_BATCHES)
    counts: dict[int, Counts] = {}
    previous = -np.inf
    for iteration in range(1, options.csre_iterations + 1):
        for batch in range(batches):
            chain = Chain(hmm)
            counts[batch] = chain.counts(pool.map(chain.expect, pieces[batch::batches]))
            total = reduce(add, counts.values())
            if len(counts) == batches:
                hmm = _maximise(total)
        progress(total.log_likelihood)
        if abs(total.log_likelihood - previous) <= options.csre_tolerance * max(
            -total.log_likelihood, 1
        ):
            return hmm, iteration, True
        previous = total.log_likelihood
    return hmm, options.csre_iterations, False


def _maximise(counts: Counts) -> Hmm:
    def shares(weights: np.ndarray) -> np.ndarray:
        weights = weights + _PSEUDOCOUNT
        return weights / weights.sum(axis=-1, keepdims=True)

    emission = (counts.emitted + _PSEUDOCOUNT) / (counts.bins[:, None] + _EMPTY_BINS)
    return Hmm(shares(counts.initial), shares(counts.transition), emission)
