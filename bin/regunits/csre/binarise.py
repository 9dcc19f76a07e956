"""From binned reads or signal to the bins that have a mark."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from regunits.chromatin import Calls
from regunits.csre.scaling import around
from regunits.options.csre import CsreCalling
from regunits.track import Track

COUNTED = ("reads", "coverage")  # the sources whose strength is in fragments

# Chosen by judgement.
_DESERT_BINS = 256  # this many bins without any signal were not sequenced or cannot be mapped
_MAX_BACKGROUND = 10  # reads a bin that coverage is worth at best, however smooth it is
_QUIET_SHARE = 0.9  # of the bins lie outside peaks
_MOST_MEDIAN, _LEAST_TOP = 0.8, 0.2  # of −log10 p, whose median is 0.3 and whose top decile is 1
_SAMPLED_BLOCKS = 2000  # a limit of time


def call_track(track: Track, files: int, blocked: np.ndarray, options: CsreCalling) -> Calls:
    """The calls of the sum of `files` tracks. `blocked` bins count for nothing."""
    values = _rebin(track, options.csre_bin_size)
    values[blocked] = 0
    threshold: float
    if track.unit == "fragments":
        threshold = poisson_threshold(_background(values, blocked), options.csre_poisson_p)
        strength = np.minimum(values, 0xFFFF).astype(np.uint16)
        return _with_background(
            Calls(values >= threshold, "reads", threshold, strength), blocked, files
        )

    factor = options.csre_bin_size // track.bin_size * files
    values = np.maximum(values * np.float32(track.scale / factor), 0)
    sample = _sequenced_sample(values)
    noise = _noise(sample)
    if options.csre_signal == "log10p" or (
        options.csre_signal == "auto" and not _is_coverage(sample, noise)
    ):
        threshold = options.csre_signal_threshold
        return Calls((values >= threshold) & (values > 0), "log10p", threshold, values)
    # Coverage is a multiple of counts, and for counts the variance equals the mean.
    background = _background(values, blocked)
    one_read = max(noise, background / _MAX_BACKGROUND) or 1.0
    threshold = poisson_threshold(background / one_read, options.csre_poisson_p) * one_read
    calls = Calls(values >= threshold, "coverage", threshold, values / np.float32(one_read))
    return _with_background(calls, blocked, files)


def _with_background(calls: Calls, blocked: np.ndarray, libraries: int) -> Calls:
    background = _background(calls.strength * ~calls.present, blocked | calls.present)
    return replace(calls, background=background, libraries=libraries)


def replicate_cv(libraries: Iterable[Track], present: np.ndarray, bin_size: int) -> float:
    """How much libraries of reads vary around the `present` bins, beyond depth and sampling."""
    bins = np.flatnonzero(present)
    bins = bins[:: len(bins) // _SAMPLED_BLOCKS + 1]
    counts = [around(Calls(present, "reads", 0, _rebin(own, bin_size)), bins) for own in libraries]
    # The root of a count has a Poisson variance of 1/4, and a biological one of CV² × mean / 4.
    depths = np.sum(counts, axis=1, dtype=float, keepdims=True) + 1
    roots = np.sqrt(counts / depths)
    excess = 4 * roots.var(axis=0, ddof=1) - np.mean(1 / depths)
    return float(np.sqrt(max(np.mean(excess / roots.mean(axis=0) ** 2), 0))) if len(bins) else 0.0


def unite(calls: Sequence[Calls]) -> Calls:
    """The calls of replicates that came in different forms, and so could not be added up."""
    if len(calls) == 1:
        return calls[0]
    return Calls(reduce(np.logical_or, (called.present for called in calls)), "several")


def poisson_threshold(mean: float, p_value: float) -> int:
    """The fewest reads k with P(X ≥ k) ≤ `p_value`."""
    from scipy.special import pdtrc

    candidates = np.arange(int(mean), int(mean + 25 * np.sqrt(mean)) + 150)
    return int(candidates[np.argmax(pdtrc(candidates, mean) <= p_value)]) + 1


def _rebin(track: Track, bin_size: int) -> np.ndarray:
    """Sums over the wider bins of each sequence."""
    factor = bin_size // track.bin_size
    narrow, wide = track.genome.offsets(track.bin_size), track.genome.offsets(bin_size)
    left_over = np.diff(narrow) - np.diff(wide) * factor
    whole = np.ones(len(track.values), bool)
    for back in range(1, factor):
        whole[narrow[1:][left_over >= back] - back] = False
    parts = track.values[whole].reshape(-1, factor)
    sums = parts[:, 0].astype(np.uint32 if track.unit == "fragments" else np.float32)
    for column in range(1, factor):
        sums += parts[:, column]
    return sums


def _background(values: np.ndarray, blocked: np.ndarray) -> float:
    """The mean over the part of the genome that was sequenced."""
    starts = np.arange(0, len(values), _DESERT_BINS)
    totals = np.add.reduceat(values, starts, dtype=np.float64)
    sizes = np.add.reduceat(~blocked, starts, dtype=np.uint16)
    return float(totals.sum() / max(sizes[totals > 0].sum(), 1))


def _sequenced_sample(values: np.ndarray) -> np.ndarray:
    """Blocks × bins: evenly spaced blocks among those with any signal."""
    size = max(min(_DESERT_BINS, len(values)), 1)
    blocks = values[: len(values) // size * size].reshape(-1, size)
    sequenced = np.flatnonzero(blocks.any(axis=1))
    return blocks[sequenced[:: len(sequenced) // _SAMPLED_BLOCKS + 1]].astype(np.float64)


def _noise(blocks: np.ndarray) -> float:
    """Variance over mean outside peaks, from bins just too far apart to share a fragment."""
    sums, gaps = blocks[:, 2:] + blocks[:, :-2], blocks[:, 2:] - blocks[:, :-2]
    quiet = sums <= (np.quantile(sums, _QUIET_SHARE) if sums.size else 0)
    total = sums[quiet].sum()
    return float((gaps[quiet] ** 2).sum() / total) if total else 0.0


def _is_coverage(blocks: np.ndarray, noise: float) -> bool:
    """Whether the background is unlike −log10 of uniform p-values, whose median is 0.3.

    Coverage lies higher (reads, fold change), lower (per million), or is often exactly zero.
    """
    if not blocks.size:
        return False
    bottom, median, top = np.quantile(blocks, [0.1, 0.5, 0.9])
    return bool(median > _MOST_MEDIAN or (noise > 0 and (top < _LEAST_TOP or bottom == 0)))
