"""Least squares of values per site on one motif at a time, with the sites' composition held fixed.

Sites are in the genome's order throughout. Arrays have a row per motif or per response.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.fft import next_fast_len, rfft
from scipy.special import ndtri

from regunits.motif_sites import MotifSites

_CELLS_AT_ONCE = 4_000_000  # bounds the memory
# A curve may bend once for so many sites, chosen by judgement, up to a limit of time.
_SITES_PER_KNOT, _MOST_KNOTS = 150, 8
_ONE_SITE = 0.5  # a sum of squares below which no site has the motif but by its composition
_NARROWEST_BAND = 8  # frequencies whose power is averaged; fewer would be mostly noise


class Association(NamedTuple):
    """Each array is response × motif."""

    z: np.ndarray  # if all sites were independent and equally noisy
    inflation: np.ndarray  # of the variance of `z`, as they are not


def in_chunks(rows: int, columns: int) -> Iterator[slice]:
    step = _CELLS_AT_ONCE // max(columns, 1) + 1
    return (slice(first, first + step) for first in range(0, rows, step))


def smooth_basis(composition: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span a piecewise linear curve in each of sites × `COMPOSITION`."""
    gc, _, log_length, _ = composition.T
    # The chance of a match is about the product of what length and GC content each give.
    covariates = np.column_stack([composition, normal_scores(gc) * normal_scores(log_length)])
    count = min(len(covariates) // _SITES_PER_KNOT, _MOST_KNOTS)
    columns = [np.ones(len(covariates))]
    for values in covariates.T:
        knots = np.unique(np.quantile(values, np.arange(count + 1) / (count + 1), method="lower"))
        columns += [np.maximum(values - knot, 0) for knot in knots if knot < values.max()]
    design = np.array([column / np.linalg.norm(column) for column in columns]).T
    variances, axes = np.linalg.eigh(design.T @ design)
    kept = variances > 1e-9
    return (design @ (axes[:, kept] / np.sqrt(variances[kept]))).astype(np.float32)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile of each value's rank. Equal values share theirs."""
    _, which, ties = np.unique(values, return_inverse=True, return_counts=True)
    return ndtri((ties.cumsum() - ties / 2) / len(values)).astype(np.float32)[which]


def neighbour_inflation(spectra: np.ndarray, others: np.ndarray, sites: int) -> np.ndarray:
    """Rows × rows: how much more a sum of products varies than if sites were independent.

    Neighbours change together, and resemble each other in their DNA. Bartlett's formula gives the
    factor from the two autocorrelations, or as here from the results of `power_spectra`.
    """
    widths = np.diff(_band_edges(sites))
    return np.maximum((spectra * (widths.sum() / widths)) @ others.T, 1)


def power_spectra(residuals: np.ndarray) -> np.ndarray:
    """Rows × bands: the share of a row's variance at each scale along the genome."""
    sites = residuals.shape[1]
    power = np.abs(rfft(residuals, next_fast_len(sites, real=True))) ** 2
    bands = np.add.reduceat(power, _band_edges(sites)[:-1], axis=1)
    return bands / bands.sum(axis=1, keepdims=True).clip(1e-30)


def _band_edges(sites: int) -> np.ndarray:
    frequencies = next_fast_len(sites, real=True) // 2 + 1
    edges = _NARROWEST_BAND * 2 ** np.arange(32)
    return np.array([0, *edges[edges <= frequencies - _NARROWEST_BAND], frequencies])


class MotifRegression:
    """Responses have a column for each independent site of `found`."""

    def __init__(self, found: MotifSites) -> None:
        self._found = found
        self._basis = smooth_basis(found.composition)

    def associations(self, responses: np.ndarray, strength: np.ndarray) -> Association:
        """Tests on ranks, which are normal however wild the responses or rare the motif.

        The ranks' variance may depend on composition and on `strength`, shaped like `responses`.
        """
        sites, fitted = self._basis.shape
        ranks = _unit(self._residuals(np.array([normal_scores(row) for row in responses])))
        variances = np.array([self._variances(*pair) for pair in zip(ranks, strength, strict=True)])
        spectra = np.vstack([power_spectra(ranks[rows]) for rows in in_chunks(*ranks.shape)])
        z, inflation = np.empty((2, len(responses), len(self._found.motifs)))
        for motifs, presence in self._chunks():
            x = _unit(self._residuals(presence))
            z[:, motifs] = ranks @ x.T * np.sqrt(sites - fitted)
            inflation[:, motifs] = np.maximum(variances @ (x * x).T, 1)
            inflation[:, motifs] *= neighbour_inflation(spectra, power_spectra(x), sites)
        return Association(z, inflation)

    def effects(self, responses: np.ndarray) -> np.ndarray:
        """Response × motif: the fitted difference between sites with the motif and without."""
        effects = np.empty((len(responses), len(self._found.motifs)))
        for motifs, presence in self._chunks():
            x = self._residuals((presence > self._found.cutoffs[motifs, None]).astype(np.float32))
            effects[:, motifs] = responses @ x.T / _squares(x).clip(_ONE_SITE)
        return effects

    def correlations(self, motifs: np.ndarray) -> np.ndarray:
        """Of these motifs' presence with each other's, beyond what composition explains."""
        products = np.zeros((len(motifs), len(motifs)))
        fitted = np.zeros((len(motifs), self._basis.shape[1]))
        for part in in_chunks(len(self._basis), len(motifs)):
            x = self._found.presence[np.ix_(motifs, self._found.independent[part])]
            x = x.astype(np.float32)
            products += x @ x.T
            fitted += x @ self._basis[part]
        products -= fitted @ fitted.T
        lengths = np.sqrt(products.diagonal().clip(1))
        return products / np.outer(lengths, lengths)

    def _chunks(self) -> Iterator[tuple[slice, np.ndarray]]:
        for motifs in in_chunks(*self._found.presence.shape):
            presence = self._found.presence[motifs].take(self._found.independent, axis=1)
            yield motifs, presence.astype(np.float32)

    def _residuals(self, values: np.ndarray) -> np.ndarray:
        return values - values @ self._basis @ self._basis.T

    def _variances(self, residuals: np.ndarray, strength: np.ndarray) -> np.ndarray:
        """Each site's expected square of `residuals`, whose length is 1, over the mean."""
        squares = residuals**2 * len(residuals)
        left = self._residuals(squares)
        rank = normal_scores(strength)
        trend = self._residuals(np.array([rank, rank**2])).T
        return squares - left + trend @ np.linalg.lstsq(trend, left, rcond=1e-4)[0]


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _unit(rows: np.ndarray) -> np.ndarray:
    """Scaled to a length of 1. A row of mere rounding errors becomes 0."""
    squares = _squares(rows)
    return rows / np.sqrt(np.where(squares > 1e-5 * rows.shape[1], squares, np.inf))[:, None]
