"""The paper's normalisation (Ramisch 2019, §5.8): log ratios to Input, then quantile targets.

A track has few distinct values, so all arithmetic is done on those, and a bin keeps only a code.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from regunits.binned import Binned
from regunits.enhancers.levels import WINDOW, half_windows, library_levels, sequenced
from regunits.marks import ACTIVITY, PRIMING, PROMOTER
from regunits.model import RATIO, Coded, Distribution, Normalised
from regunits.track import narrow

_EPSILON = 4 * np.finfo(float).eps  # what preprocessCore allows for rounding in a position
_STEPS_PER_FRAGMENT = 4  # to which signal is rounded
_LEAST_SLICE = 1000  # bins; a smaller excerpt is a locus, with no background to rank against
_CHUNK = 1 << 20


def normalise(
    marks: Mapping[str, Binned], controls: Mapping[str, Binned], targets: Mapping[str, Distribution]
) -> Normalised:
    """The tracks that `targets` names, each with the distribution of its target."""
    tracks, found = log_ratios(marks, controls)
    mapped = {
        name: Coded(tracks[name].codes, _map_levels(tracks[name].levels, found[name], target))
        for name, target in targets.items()
    }
    acetyl = tracks[ACTIVITY]
    return Normalised(mapped, (acetyl.levels == 0)[acetyl.codes])


def log_ratios(
    marks: Mapping[str, Binned], controls: Mapping[str, Binned]
) -> tuple[dict[str, Coded], dict[str, Distribution]]:
    """Each mark and the H3K4me1/H3K4me3 ratio, and their distributions where there are reads.

    A mark without a control stays in counts, as in crupR.
    """
    distinct = {id(track): track for track in (*marks.values(), *controls.values())}
    counts = {key: _as_counts(track) for key, track in distinct.items()}
    ranked = _ranked_bins(list(distinct.values()))
    tracks = {mark: counts[id(track)] for mark, track in marks.items()}
    for mark, control in controls.items():
        tracks[mark] = _combine(tracks[mark], counts[id(control)], _log_ratio)
    found = {mark: _distribution(track, ranked) for mark, track in tracks.items()}
    mono, tri = (
        Coded(tracks[mark].codes, tracks[mark].levels + abs(found[mark].values[0]))
        for mark in (PRIMING, PROMOTER)
    )
    tracks[RATIO] = _combine(mono, tri, _log_ratio)
    return tracks, found | {RATIO: _distribution(tracks[RATIO], ranked)}


def match_quantiles(found: Distribution, target: Distribution) -> np.ndarray:
    """For each of `found.values`, the target at its mean rank, as preprocessCore gives it."""
    n, target_ends = found.counts.sum(), np.cumsum(target.counts)
    m = target_ends[-1]
    rank = np.cumsum(found.counts) - (found.counts - 1) / 2
    position = rank if n == m else 1 + (m - 1) * ((rank - 1) / max(n - 1, 1))
    below = np.floor(position + _EPSILON)
    share = np.where(np.abs(position - below) <= _EPSILON, 0, position - below)
    low, high = (target.values[target_ends.searchsorted(np.minimum(below + i, m))] for i in (0, 1))
    return (1 - share) * low + share * high


def _map_levels(levels: np.ndarray, found: Distribution, target: Distribution) -> np.ndarray:
    return match_quantiles(found, target).take(found.values.searchsorted(levels), mode="clip")


def _log_ratio(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.log2((a + 1) / (b + 1))  # a difference of logs would break ties between equal ratios


def _as_counts(track: Binned) -> Coded:
    """Signal is put on the scale of fragments, so that the pseudo-count of 1 keeps its meaning."""
    values, step = track.values[:], 1.0
    if track.unit != "fragments":
        fragment = library_levels(track).fragment
        least = values.min(where=values > 0, initial=np.inf)
        multiples = values / least
        are_counts = 10 * least > fragment and np.abs(multiples - np.rint(multiples)).max() < 0.1
        step = 1.0 if are_counts else 1 / _STEPS_PER_FRAGMENT
        values = np.rint(multiples if are_counts else values / (fragment * step)).astype(np.uint32)
    codes, levels = _factorize(lambda part: values[part], len(values))
    return Coded(codes, levels.astype(float) * step)


def _combine(a: Coded, b: Coded, function: Callable[..., np.ndarray]) -> Coded:
    """`function` of two tracks, evaluated once for each pair of levels that occurs."""
    n = len(b.levels)
    codes, pairs = _factorize(lambda p: a.codes[p] * np.int64(n) + b.codes[p], len(a.codes))
    return Coded(codes, function(a.levels[pairs // n], b.levels[pairs % n]))


def _factorize(keys: Callable[[slice], np.ndarray], length: int) -> tuple[np.ndarray, np.ndarray]:
    """Each key's index among the distinct keys, and those. Keys are made a chunk at a time."""
    parts = [slice(i, i + _CHUNK) for i in range(0, length, _CHUNK)]
    local = [(narrow(codes), seen) for codes, seen in map(pd.factorize, map(keys, parts))]
    distinct = np.unique(np.concatenate([seen for _, seen in local]))
    index = narrow(np.arange(len(distinct)))
    return np.concatenate([index[distinct.searchsorted(s)][c] for c, s in local]), distinct


def _ranked_bins(tracks: list[Binned]) -> np.ndarray:
    """Whole sequences that have reads, as in crupR; but of a slice, only the slice."""
    offsets = np.unique(tracks[0].genome.offsets())
    highest = [np.maximum.reduceat(track.values[:], offsets[:-1]) for track in tracks]
    has_reads = np.any(highest, axis=0)
    whole = np.repeat(has_reads | ~has_reads.any(), np.diff(offsets))
    part = whole & np.repeat(sequenced(map(half_windows, tracks)), WINDOW)[: len(whole)]
    is_slice = _LEAST_SLICE <= np.count_nonzero(part) < np.count_nonzero(whole) / 2
    return part if is_slice else whole


def _distribution(track: Coded, ranked: np.ndarray) -> Distribution:
    counts = np.bincount(track.codes[ranked], minlength=len(track.levels))
    values, group = np.unique(track.levels[counts > 0], return_inverse=True)
    return Distribution(values, np.bincount(group, counts[counts > 0]).astype(np.int64))
