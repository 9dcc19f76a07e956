"""Balancing and observed/expected contact, on the band of one sequence's contact map.

A band is bins × diagonals: `band[i, d]` is the contact of bins i and i + d.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BALANCING_REACH = 3_000_000  # bases of band that balancing needs; chosen by judgement
_NEAR_DIAGONALS = 2  # self-ligation swamps these, so balancing ignores them
_MIN_COVERAGE = 0.1  # of the median bin's; bins below it are masked; chosen by judgement
_MOST_ROUNDS, _TOLERANCE = 200, 1e-3  # of iterative correction; chosen by judgement


@dataclass(frozen=True)
class PairContacts:
    """Observed and expected counts (2 × pairs) in each condition's map; "" is a map of all."""

    maps: dict[str, np.ndarray]

    def rows(self, chosen: np.ndarray | slice) -> "PairContacts":
        return PairContacts({name: counts[:, chosen] for name, counts in self.maps.items()})

    def of(self, condition: str) -> np.ndarray | None:
        """From the condition's own map, or else from all maps together."""
        if condition in self.maps or not self.maps:
            return self.maps.get(condition)
        return np.sum(list(self.maps.values()), axis=0)

    def ratios(self, active: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Observed over expected: in the maps where a pair is `active` (or all), and in each."""
        if not self.maps:
            return {}
        own = np.sum([counts * active.get(name, 0) for name, counts in self.maps.items()], axis=0)
        pooled = {"": np.where(own[1] > 0, own, np.sum(list(self.maps.values()), axis=0))}
        return {
            "observed_expected" + f"_{name}" * bool(name): seen / np.where(due > 0, due, np.nan)
            for name, (seen, due) in (pooled | self.maps | pooled).items()
        }


def diagonals_for(reach: int, resolution: int) -> int:
    """The width of band that holds contacts up to `reach` bases apart, and can be balanced."""
    return max(-(-max(reach, BALANCING_REACH) // resolution) + 2, 5 * _NEAR_DIAGONALS)


def partners(values: np.ndarray, diagonals: int) -> np.ndarray:
    """A view shaped like a band, of `values[i + d]`; zero beyond the sequence."""
    return sliding_window_view(np.pad(values, (0, diagonals - 1)), diagonals)


def weighted(band: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return band * weights[:, None] * partners(weights, band.shape[1])


def weights_for(band: np.ndarray, own: np.ndarray | None, balanced: bool) -> np.ndarray:
    """The map's `own` weights, else new ones; all 1 if it is not to be `balanced`."""
    if not balanced:
        return np.ones(len(band))
    return balance(band) if own is None else own


def balance(band: np.ndarray) -> np.ndarray:
    """A factor per bin that evens out coverage, by iterative correction; 0 for masked bins.

    In a band, bins beside a gap or an end have fewer partners. So each bin is brought to the sum
    that its partners would give at the average contact of their distances, not to a constant.
    """
    bins, contacts_with = len(band), _multiplier(band)
    coverage = contacts_with(np.ones(bins))
    if not coverage.any():
        return np.zeros(bins)
    weights = (coverage > _MIN_COVERAGE * np.median(coverage[coverage > 0])).astype(float)
    target = _multiplier(np.broadcast_to(expected(band, weights), band.shape))(weights)
    for _ in range(_MOST_ROUNDS):
        sums = weights * contacts_with(weights)
        excess = np.divide(sums, target, out=np.ones(bins), where=sums > 0)
        weights /= np.sqrt(excess)
        if np.abs(excess - 1).max() < _TOLERANCE:
            break
    return weights


def _multiplier(band: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplication of a vector by the symmetric matrix, less its near diagonals."""
    from scipy.sparse import dia_array

    far = np.arange(_NEAR_DIAGONALS, band.shape[1])
    lower = dia_array((band.T[far], -far), shape=(len(band), len(band)))
    upper = lower.T
    return lambda vector: lower @ vector + upper @ vector


def expected(band: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean balanced contact on each diagonal, over pairs of unmasked bins."""
    diagonals, kept = band.shape[1], (weights > 0).astype(float)
    total = np.einsum("id,i,id->d", band, weights, partners(weights, diagonals))
    pairs = np.einsum("i,id->d", kept, partners(kept, diagonals))
    return total / np.maximum(pairs, 1)


def observed_and_expected(
    band: np.ndarray, weights: np.ndarray, a: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The raw count of bins `a` and `b`, and what their distance and coverage would give.

    Both are 0 where the map has nothing to say: masked bins, or bins outside the band.
    """
    low, high = np.minimum(a, b), np.maximum(a, b)
    inside = (high < len(band)) & (high - low < band.shape[1])
    low, high = low * inside, high * inside
    scale = weights[low] * weights[high] * inside
    average = expected(band, weights)[high - low]
    predicted = np.divide(average, scale, out=np.zeros(len(a)), where=scale > 0)
    return band[low, high - low] * (predicted > 0), predicted
