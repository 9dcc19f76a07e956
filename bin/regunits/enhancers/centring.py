"""Where an element's nucleosome-free centre lies, which symmetric rings hardly see.

The numbers were set on simulations and, for shoulders, on the CRUP paper's reads. Those for
accessibility are chosen by judgement.
"""

import numpy as np

from regunits.enhancers import rings
from regunits.enhancers.levels import Levels
from regunits.enhancers.signal import Signal
from regunits.enhancers.windows import windows_around
from regunits.marks import ACCESSIBILITY

NEVER_A_PEAK = 0.45  # the weight of a bin that should still rank, but below 0.5
_SHOULDER = (0.25, 0.55)  # shares of the strongest H3K27ac nearby: a shoulder, and none
_STRONG_ANYWAY = 0.65  # of the strong level: a neighbour counts as no stronger than this
_OFF_CENTRE = 0.85  # the weight of a bin that is not between two marked nucleosomes
_BESIDE_OPEN = 0.6  # the weight of a closed bin beside an open centre
_OPEN_REACH = 5  # bins within which an open centre draws the summit
_OPEN_Z = 3.5  # of an open centre, over the background
_SIDE = 4  # bins that hold the marked nucleosomes on either side of a centre
# Means of 11 bins, every 300 bp across a window.
_DISTANCE = np.abs(np.arange(-rings.REACH, rings.REACH + 1) - np.arange(-15, 16, 3)[:, None])
_KILOBASES = (_DISTANCE <= 5) / np.float32(11)
_TINY = np.finfo(np.float32).tiny


def centre_weights(signal: Signal, bins: np.ndarray, by_promoter: np.ndarray) -> np.ndarray:
    """Low on the shoulder of a stronger element, and 1 on an open centre or in a valley of H3K27ac.

    A bin `by_promoter` is a shoulder of whatever is much stronger, however strong it is itself.
    """
    shoulder, centred = np.ones((2, len(bins)))
    if signal.main_mark not in ACCESSIBILITY:
        library = signal.marks[signal.main_mark]
        windows = windows_around(library.values, bins, rings.REACH, signal.offsets)
        strongest = np.maximum((_KILOBASES @ windows).max(axis=0), _TINY)
        left, centre, right = _sides(windows)
        cap = _STRONG_ANYWAY * rings.span(signal.main_mark, library.levels)
        rival = np.where(by_promoter, strongest, np.minimum(strongest, cap))
        own = np.sqrt((left + centre) * (right + centre)) / (_SIDE + 1)
        shoulder = rings.ramp(own / rival, _SHOULDER, NEVER_A_PEAK)
        valley = np.maximum(_valley(left, centre, right), 0) / strongest
        centred = _OFF_CENTRE + (1 - _OFF_CENTRE) * np.tanh(1.5 * valley)
    if mark := _accessibility(signal):
        library = signal.marks[mark]
        nearby = _smoothed(windows_around(library.values, bins, _OPEN_REACH + 1, signal.offsets))
        highest = np.maximum(nearby.max(axis=0), _TINY)
        on_centre = rings.ramp(nearby[_OPEN_REACH] / highest, (0.4, 1), _BESIDE_OPEN)
        is_open = _is_open(highest, library.levels)
        centred = np.where(is_open, on_centre, _OFF_CENTRE * centred)
    return shoulder * centred


def best_centres(signal: Signal, bins: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The most open bin of each group or, if none is open, the one most in a valley of H3K27ac.

    `bins` are sorted, and `starts` says where each group begins among them.
    """

    def highest(score: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(score, starts).repeat(np.diff(starts, append=len(bins)))

    main = windows_around(signal.marks[signal.main_mark].values, bins, _SIDE, signal.offsets)
    score = _valley(*_sides(main))
    if mark := _accessibility(signal):
        library = signal.marks[mark]
        [openness] = _smoothed(windows_around(library.values, bins, 1, signal.offsets))
        is_open = _is_open(highest(openness), library.levels) | (mark == signal.main_mark)
        score = np.where(is_open, openness, score)
    best = np.flatnonzero(score == highest(score))
    return bins[best[best.searchsorted(starts)]]


def _accessibility(signal: Signal) -> str | None:
    return next((mark for mark in signal.marks if mark in ACCESSIBILITY), None)


def _sides(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sum to the left of each window's middle bin, that bin, and the sum to its right."""
    at = len(windows) // 2
    return windows[at - _SIDE : at].sum(axis=0), windows[at], windows[at + 1 :][:_SIDE].sum(axis=0)


def _valley(left: np.ndarray, centre: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The geometric mean of the two sides is high only where both are."""
    return np.sqrt(left * right) / _SIDE - centre / 2


def _smoothed(windows: np.ndarray) -> np.ndarray:
    return (windows[:-2] + 2 * windows[1:-1] + windows[2:]) / 4


def _is_open(smoothed: np.ndarray, levels: Levels) -> np.ndarray:
    return levels.poisson_z(smoothed, 3) > _OPEN_Z
