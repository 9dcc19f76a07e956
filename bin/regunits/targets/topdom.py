"""TopDom (Shin et al. 2016): domains end where few contacts cross. Bands are as in `contacts`."""

import math
from itertools import pairwise

import numpy as np

from regunits.statistics import rank_sum_less

_MIN_WINDOW = 3  # bins; chosen by judgement
# With these, the boundaries equal those of TopDom 0.10.1.
_ALPHA = 0.05
_MIN_STRETCH = 4  # bins between gaps that are searched for boundaries


def window_in_bins(window: int, resolution: int) -> int:
    """0 if the bins are too coarse to show domains."""
    bins = round(window / resolution)
    return bins if bins >= _MIN_WINDOW else 0


def call_domains(band: np.ndarray, window: int) -> np.ndarray:
    """(first bin, stop bin) of each domain. The band needs 2 × `window` + 1 diagonals."""
    signal, scores = bin_signal(band, window), _standardised(band, 2 * window)
    domains: list[tuple[int, int]] = []
    for first, stop in _runs(_has_contacts(band, window)):
        cuts = [
            first + i + 1
            for i in (local_minima(signal[first:stop]) if stop - first >= _MIN_STRETCH else [])
            if boundary_p_value(scores[first:stop], i, window) < _ALPHA
        ]
        domains += pairwise([first, *cuts, stop])
    return np.array(domains, np.int64).reshape(-1, 2)


def bin_signal(band: np.ndarray, window: int) -> np.ndarray:
    """The mean contact between the `window` bins up to each bin and the `window` after it."""
    bins = len(band)
    running = np.cumsum(band[:, : 2 * window], axis=1)
    total = np.zeros(bins)
    for back in range(min(window, bins)):
        total[back:] += running[: bins - back, back + window] - running[: bins - back, back]
    position = np.arange(bins)
    cells = np.minimum(position + 1, window) * np.minimum(bins - 1 - position, window)
    return total / np.maximum(cells, 1)


def _has_contacts(band: np.ndarray, window: int) -> np.ndarray:
    row, diagonal = np.nonzero(band[:, : window + 1])
    seen = np.zeros(len(band), bool)
    seen[row] = seen[row + diagonal] = True
    return seen


def _runs(mask: np.ndarray) -> list[list[int]]:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


def local_minima(signal: np.ndarray) -> list[int]:
    """The troughs of the signal, judged along straight pieces that are fitted to it."""
    step = np.abs(np.diff(signal)).mean()
    if step == 0:
        return []
    height = (signal / step).tolist()
    corners = _corners(height)
    if len(corners) == len(height):
        return []
    minima = set()
    for before, corner in pairwise(corners[:-1]):
        if height[corner] < min(height[corner - 1], height[corner + 1]):
            minima.add(corner)
        lowest = min(range(before, corner + 1), key=height.__getitem__)
        if height[lowest] < min(height[before], height[corner]):
            minima.add(lowest)
    return sorted(minima)


def _corners(height: list[float]) -> list[int]:
    """Ends of straight pieces. A piece grows while its length, less its misfit, does."""

    def fitness(start: int, end: int) -> float:
        run, rise = end - start, height[end] - height[start]
        length = math.hypot(run, rise)
        misfit = (rise * k - run * (height[start + k] - height[start]) for k in range(1, run))
        return length - sum(map(abs, misfit)) / length

    corners, last = [0], len(height) - 1
    while (start := corners[-1]) < last:
        end, best = start + 1, fitness(start, start + 1)
        while end < last and (longer := fitness(start, end + 1)) >= best:
            end, best = end + 1, longer
        corners.append(end)
    return corners


def _standardised(band: np.ndarray, reach: int) -> np.ndarray:
    """Each diagonal as z-scores, so that contacts at different distances compare."""
    scores = np.full((len(band), reach + 1), np.nan)
    for diagonal in range(1, min(reach + 1, len(band) - 1)):
        values = band[:-diagonal, diagonal]
        if spread := values.std(ddof=1):
            scores[:-diagonal, diagonal] = (values - values.mean()) / spread
    return scores


def boundary_p_value(scores: np.ndarray, bin: int, window: int) -> float:
    """Wilcoxon's test that contacts across the end of `bin` are weaker than those beside it."""
    row = np.arange(max(bin - window, 0), min(bin + window + 1, len(scores)))[:, None]
    column = row + np.arange(scores.shape[1])
    near = scores[row[:, 0]]
    valid = (column <= row[-1]) & ~np.isnan(near)
    crossing = (row <= bin) & (column > bin)
    return rank_sum_less(near[valid & crossing & (row > bin - window)], near[valid & ~crossing])
