"""How many fragments a library gives for the same activity.

Most sites do not change, so libraries are aligned on their sites. Between conditions, promoters
overrule that when they show that the enhancers have changed wholesale.
"""

import numpy as np

from regunits.design import Design
from regunits.offsets.shifts import Shifts

# Chosen by judgement.
_LEAST_SITES = 20  # to align libraries on
_MANY_SITES = 200  # fewer may all lie in one domain and change together, so they count for less
_PRIOR_PROMOTERS = 3  # the weight of the guess that libraries differ only in depth
_BANDWIDTH = 0.15  # of the density of log ratios: about the noise of a strong site's
_LEAST_READS = 5  # of a row, in the shallowest library; the ratios of fewer are biased
_ROUNDS = 3  # of choosing strong rows and aligning on them
_ENOUGH_SITES = 20_000  # for a median; more would only cost time


def site_efficiency(
    sites: np.ndarray, promoters: np.ndarray, depth: np.ndarray, design: Design
) -> np.ndarray:
    """From the signal of sites × samples and of promoters × samples. There may be no promoters."""
    sites, promoters = (rows[:: len(rows) // _ENOUGH_SITES + 1] for rows in (sites, promoters))
    trust = len(promoters) / (len(promoters) + _PRIOR_PROMOTERS)
    anchored = depth * (_median_ratios(pooled(promoters), depth) / depth) ** trust
    efficiency = anchored.copy()
    if len(sites) >= _LEAST_SITES:
        for own in design.members.T:
            stronger = _stronger_half(pooled(sites[:, own]), anchored[own])
            efficiency[own] = _median_ratios(stronger, anchored[own])
        levels = commonest_ratios(sites, efficiency, design)
        efficiency *= np.exp(design.members @ levels * min(len(sites) / _MANY_SITES, 1))
    if len(promoters):
        shifts = Shifts.of(np.log(anchored / efficiency), design)
        efficiency *= np.exp(design.members @ shifts.from_usual())
    return efficiency / efficiency.mean()


def pooled(signal: np.ndarray) -> np.ndarray:
    """Rows × samples as they are, or, if a library is sparse, with rows of like strength summed."""
    total = signal.sum(axis=1, dtype=float).clip(0)
    if not total.any():
        return signal
    share = max(signal.sum(axis=0, dtype=float).min() / total.sum(), 1e-9)
    if np.quantile(total, 0.75) * share >= _LEAST_READS:
        return signal
    order = np.argsort(total, kind="stable")
    size = min(2 * _LEAST_READS / share, total.sum() / _MANY_SITES)
    return np.add.reduceat(signal[order], np.unique(total[order].cumsum() // size, True)[1])


def strongest(signal: np.ndarray, design: Design, number: int) -> np.ndarray:
    """So many rows that are strong in every condition. By their total, gained ones would lead."""
    return signal[_strong_in_all(signal @ design.members, number)]


def _strong_in_all(sums: np.ndarray, number: int) -> np.ndarray:
    """Of rows × conditions. The conditions are aligned on all rows, and then on the chosen ones."""
    sums, rows = sums.clip(0), np.arange(len(sums))
    for _ in range(_ROUNDS):
        rows = np.sort(
            np.argsort(-(sums / usual_sizes(sums[rows])).min(axis=1), kind="stable")[:number]
        )
    return rows


def usual_sizes(signal: np.ndarray) -> np.ndarray:
    """Each column's size at the typical row."""
    return _median_ratios(pooled(signal), signal.sum(axis=0, dtype=float) + 1)


def _stronger_half(signal: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    total = (signal / sizes).sum(axis=1)
    return signal[total >= np.median(total)]


def _median_ratios(signal: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Each column's median ratio to the mean of all, on the scale of `guess`."""
    factors = guess
    for _ in range(2):
        mean = (signal / factors).mean(axis=1)
        if not (mean > 0).any():
            return guess
        ratios = np.median(signal[mean > 0] / mean[mean > 0, None], axis=0)
        factors = np.maximum(ratios, guess / 100)
    return factors * np.exp(np.log(guess / factors).mean())


def commonest_ratios(signal: np.ndarray, sizes: np.ndarray, design: Design) -> np.ndarray:
    """Each condition's log level at the unchanged sites, from sites × samples of these `sizes`.

    Unchanged sites share one ratio, so they make the mode even where a median would be drawn away.
    """
    sums, conditions = pooled(signal @ design.members), len(design.levels)
    means = sums[_strong_in_all(sums, (len(sums) + 1) // 2)] / (sizes @ design.members)
    seen = means > 0
    logs = np.log(np.where(seen, means, 1))
    levels = np.zeros(conditions)
    for own in range(conditions if conditions > 1 else 0):
        others = np.arange(conditions) != own
        rest = np.median(means[:, others], axis=1)
        both = seen[:, own] & (rest > 0)
        if both.sum() >= _LEAST_SITES:
            levels[own] = (
                _mode(logs[both, own] - np.log(rest[both])) * (conditions - 1) / conditions
            )
    return levels


def _mode(values: np.ndarray) -> float:
    """Of a kernel density, which is the wider the noisier and fewer the values are."""
    spread = np.median(np.abs(values - np.median(values))) / 0.6745
    bandwidth = max(_BANDWIDTH, 2 * spread * len(values) ** -0.2)
    numbers, edges = np.histogram(values, 1201, (-6.005, 6.005))
    kernel = np.exp(-0.5 * (np.arange(-300, 301) * 0.01 / bandwidth) ** 2)
    return float(edges[np.convolve(numbers, kernel, "same").argmax()] + 0.005)
