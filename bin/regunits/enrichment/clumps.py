"""The compound Poisson law of a motif's hits in background DNA (Kopp and Vingron 2017).

Hits that overlap come in clumps, as those of a palindrome or a repeat do. Clumps arise as a Poisson
process, and within one the strand of each next hit follows a Markov chain.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from regunits.enrichment.background import Background
from regunits.enrichment.scan import Scanner
from regunits.jit import kernel

_SAMPLED_BASES = 4_000_000  # about 8,000 hits of each motif, for chances good to 0.01
_SEQUENCE_LENGTH = 2000


def overlap_chances(scanner: Scanner, background: Background, threads: int = 1) -> np.ndarray:
    """Motif × strand × strand: the chance that a hit's next one overlaps it, on either strand.

    They are counted in DNA drawn from the background, with a seed of its own: this is a numerical
    integral, not a choice that `--seed` should change.
    """
    rng = np.random.default_rng(0)
    dna = background.sample(_SAMPLED_BASES // _SEQUENCE_LENGTH, _SEQUENCE_LENGTH, rng)
    pieces = np.array_split(dna, math.ceil(len(dna) / scanner.piece_size))
    with ThreadPoolExecutor(threads) as pool:
        counts = np.sum(list(pool.map(partial(_successions, scanner), pieces)), axis=0)
    return counts[..., :2] / (counts.sum(axis=2, keepdims=True) + 1)


def _successions(scanner: Scanner, dna: np.ndarray) -> np.ndarray:
    """Motif × strand: how many hits the next overlaps on each strand, and how many it does not."""
    hits = scanner.scan(dna)
    matrix = hits.matrix.astype(np.int64)
    keys = np.sort((matrix >> 1 << 32) + (hits.start << 1) + (matrix & 1))
    motif, strand = keys[:-1] >> 32, keys & 1
    following = np.where(np.diff(keys >> 1) < scanner.lengths[motif], strand[1:], 2)
    kinds = 6 * motif + 3 * strand[:-1] + following
    return np.bincount(kinds, minlength=6 * len(scanner.lengths)).reshape(-1, 2, 3)


def log_p_values(
    hits: np.ndarray, expected: np.ndarray, motif: np.ndarray, overlaps: np.ndarray
) -> np.ndarray:
    """The natural logarithm of the chance of at least so many hits, for each entry."""
    # Of the hits expected on a strand, those that do not extend a clump start one.
    starts = (1 - overlaps.sum(axis=1)).clip(1e-9)
    sizes = np.linalg.solve(np.eye(2) - overlaps, np.ones((len(overlaps), 2, 1)))[..., 0]
    starts /= (starts * sizes).sum(axis=1, keepdims=True)
    log_p = np.zeros(len(hits))
    _log_tails(hits.astype(np.int64), expected, motif.astype(np.int64), starts, overlaps, log_p)
    return log_p.clip(max=0)


@kernel
def _log_tails(
    hits: np.ndarray,
    expected: np.ndarray,
    motif: np.ndarray,
    starts: np.ndarray,
    overlaps: np.ndarray,
    log_p: np.ndarray,
) -> None:
    """Panjer's recursion n p(n) = Σ k c(k) p(n - k), with c(k) clumps of k hits expected.

    c(k) = start · B^(k-1) · end for the overlap chances B, so the sum is start · v(n), where
    u(n) = end p(n - 1) + B u(n - 1) and v(n) = u(n) + B v(n - 1): a few products for each n.
    """
    for i in range(len(hits)):
        if hits[i] == 0:
            continue
        m = motif[i]
        ff, fr, rf, rr = overlaps[m, 0, 0], overlaps[m, 0, 1], overlaps[m, 1, 0], overlaps[m, 1, 1]
        start_f, start_r = starts[m, 0] * expected[i], starts[m, 1] * expected[i]
        log_scale = -(start_f + start_r)
        p, tail, n = 1.0, 0.0, 0
        uf = ur = vf = vr = 0.0
        while n < hits[i] or n < expected[i] or p + uf + ur > 1e-8 * tail:
            n += 1
            uf, ur = (1 - ff - fr) * p + ff * uf + fr * ur, (1 - rf - rr) * p + rf * uf + rr * ur
            vf, vr = uf + ff * vf + fr * vr, ur + rf * vf + rr * vr
            p = (start_f * vf + start_r * vr) * (1 / n)
            if n >= hits[i]:
                tail += p
            size = p + uf + ur + tail
            if size > 1e100 or size < 1e-100:
                p, uf, ur, vf, vr = p / size, uf / size, ur / size, vf / size, vr / size
                tail /= size
                log_scale += math.log(size)
        log_p[i] = math.log(tail) + log_scale
