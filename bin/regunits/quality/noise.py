"""How much one independent fragment adds to a track.

Molecules are sampled as a Poisson process, so a sum of a track has the variance `unit × mean`. The
unit is 1 for clean reads. Copies of a molecule raise it to E[copies²] / E[copies], and a signal
track has its own scale. Dividing by the unit gives counts whose noise is Poisson again.
"""

import numpy as np

from regunits.track import Track

# These were chosen by judgement, and checked on simulated and real libraries.
_SIGNAL_SPAN = 5  # bins; a fragment of a signal track spreads over a few
_FLANK = 2  # spans on either side of two that are compared
_STRETCH = 600  # bins that are looked at together
_QUIET = 0.7  # the share of places that count as background
_SIGMAS, _FRAGMENTS = 3, 5  # by which background may exceed its mean
_CLEAN = 1.25  # a smaller unit of reads is uneven background, and no copies
_FINEST = 1e-4  # of the highest signal, as a smoothed track may show no noise
_MOST_STRETCHES = 4000  # 240 Mb; more adds time but no precision
_MOST_ROUNDS = 20


def fragment_unit(track: Track) -> float:
    """What one independent fragment adds to the sum of the track's values."""
    if track.unit != "fragments":
        sums = _sums(track.values, _SIGNAL_SPAN)
        return max(_dispersion(sums), _FINEST * sums.max(initial=0) / _SIGNAL_SPAN) or 1.0
    return counts_per_fragment(track) * copies(track)


def counts_per_fragment(track: Track) -> float:
    """Of cut sites, a pair adds two."""
    return 1.0 + track.notes["paired"] if track.notes.get("cut_sites") else 1.0


def copies(track: Track) -> float:
    """How many times the typical read's molecule was counted, in a track of reads.

    Copies share a bin, so they show as noise between neighbouring bins of the background. Identical
    reads alone would not do: deep peaks hold many by chance. But if few reads are identical,
    few can be copies. With geometric numbers of copies, a share r of repeats gives (1+r) / (1-r).
    """
    repeated = track.notes.get("repeated", 1)
    most = (1 + repeated) / (1 - repeated) if repeated < 1 else np.inf
    found = most if most < _CLEAN else min(_dispersion(_sums(track.values, 1)), most)
    return found if found >= _CLEAN else 1.0


def _sums(values: np.ndarray, span: int) -> np.ndarray:
    """Sums of `span` bins, in evenly spaced stretches with signal: a row for each stretch."""
    if len(values) < _STRETCH:
        values = np.pad(values, (0, _STRETCH - len(values)))
    stretches = values[: len(values) // _STRETCH * _STRETCH].reshape(-1, _STRETCH)
    filled = np.flatnonzero(stretches.max(axis=1) > 0)
    chosen = np.maximum(stretches[filled[:: len(filled) // _MOST_STRETCHES + 1]], 0)
    return chosen.reshape(len(chosen), _STRETCH // span, span).sum(axis=2, dtype=np.float32)


def _dispersion(sums: np.ndarray) -> float:
    """Variance over mean, from neighbours in the background, which differ only by sampling.

    Background is told by the flanks, as choosing places by their own sums would bias their noise.
    Only those that no few fragments explain are left out too: narrow peaks and pile-ups.
    """
    n = sums.shape[1] - 2 * _FLANK - 1
    columns = [sums[:, first : first + n : 2].ravel() for first in range(2 * _FLANK + 2)]
    left, right = columns.pop(_FLANK), columns.pop(_FLANK)
    flanks, total = np.sum(columns, axis=0), left + right
    if not total.any():
        return 0.0
    quiet = flanks <= max(np.quantile(flanks, _QUIET), flanks[total > 0].min())
    filled = quiet & (total > 0)
    total, squares = total[filled].astype(float), (left - right)[filled].astype(float) ** 2
    mean, unit = np.median(total) * len(total) / quiet.sum(), np.median(squares / total)
    for _ in range(_MOST_ROUNDS):
        limit = mean + _SIGMAS * np.sqrt(mean * unit) + _FRAGMENTS * unit
        background = total <= max(limit, np.median(total))
        unit, before = squares[background].sum() / total[background].sum(), unit
        if unit == before:
            break
    return float(unit)
