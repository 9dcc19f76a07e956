"""How a library's yield depends on GC content.

GC content is in whole per cent, or `UNKNOWN`. A curve has a log factor for each such value.
"""

import numpy as np

from regunits.enhancers.levels import WINDOW
from regunits.intervals import expand_ranges

UNKNOWN = 255
_LEAST_PLACES = 500  # fewer give a curve that is noisier than the usual bias
_RARE = 0.002  # the curve is flat beyond this share of the places at either end


def gc_of_ranges(per_bin: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    owner, bins = expand_ranges(first, stop)
    known = per_bin[bins] != UNKNOWN
    total, size = (np.bincount(owner, w, len(first)) for w in (per_bin[bins] * known, known))
    return np.where(size > 0, np.rint(total / np.maximum(size, 1)), UNKNOWN).astype(np.uint8)


def gc_of_windows(per_bin: np.ndarray, windows: int) -> np.ndarray:
    bins = np.pad(per_bin, (0, windows * WINDOW - len(per_bin)), constant_values=UNKNOWN)
    bins = bins.reshape(windows, WINDOW)
    percent = (bins.sum(axis=1, dtype=np.uint16) + WINDOW // 2) // WINDOW
    return np.where(bins.max(axis=1) == UNKNOWN, UNKNOWN, percent).astype(np.uint8)


def background_curve(fragments: np.ndarray, gc: np.ndarray) -> np.ndarray:
    """From a library's windows of background."""
    places, total = (np.bincount(gc, w, UNKNOWN + 1)[:UNKNOWN] for w in (None, fragments))
    return _parabola(np.log((total + 0.5) / np.maximum(places, 1)), places)


def site_curves(counts: np.ndarray, gc: np.ndarray) -> np.ndarray:
    """Samples × values, where there is no background: from the median site of each GC content."""
    logs = np.log(counts + np.float32(0.5))
    logs -= logs.mean(axis=1, keepdims=True)
    places, medians = (
        np.bincount(gc, minlength=UNKNOWN + 1)[:UNKNOWN],
        np.zeros((UNKNOWN, logs.shape[1])),
    )
    for percent in np.flatnonzero(places):
        medians[percent] = np.median(logs[gc == percent], axis=0)
    return np.array([_parabola(column, places) for column in medians.T])


def gc_bias(curves: np.ndarray, gc: np.ndarray) -> np.ndarray:
    """Places × samples: each library's factor against the average library."""
    return np.exp(curves - curves.mean(axis=0)).T.astype(np.float32)[gc]


def _parabola(logs: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A smooth curve through `logs`, whose mean over the places is 0."""
    if places.sum() < _LEAST_PLACES or np.count_nonzero(places) < 5:
        return np.zeros(UNKNOWN + 1)
    percent = np.arange(UNKNOWN)
    low, high = (places.cumsum() / places.sum()).searchsorted([_RARE, 1 - _RARE])
    curve = np.polyval(np.polyfit(percent, logs, 2, w=np.sqrt(places)), percent.clip(low, high))
    return np.append(curve - np.average(curve, weights=places), 0)
