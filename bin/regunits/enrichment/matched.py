"""Whether a cluster has a motif more often than unchanged sites of like composition do."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betainc

from regunits.enrichment.regression import (
    in_chunks,
    neighbour_inflation,
    power_spectra,
    smooth_basis,
)
from regunits.motif_sites import COMPOSITION, MotifSites

UNCHANGED = -1
# Chosen by judgement. Strata of n sites lose 1/n of the information; larger ones match less well.
_LEAST_STRATUM = 16
_SPLITS = [COMPOSITION.index(name) for name in ("gc", "log_length", "gc", "cpg", "promoter")]
# Matching is never perfect, and with thousands of sites its errors pass for enrichment. Chosen on
# changes that followed GC content and length, dealt to human chr22.
_LEAST_EXCESS = 1.05
_LEAST_CLUSTER = 5  # fewer sites can hardly pass the correction, and would cost the others power


def strata(composition: np.ndarray) -> np.ndarray:
    """A label per site, from halving the sites by GC, length, CpG and kind in turn."""
    label = np.zeros(len(composition), np.int64)
    waiting, count = [(np.arange(len(composition)), 0)], 0
    while waiting:
        rows, turn = waiting.pop()
        for tried in range(turn, turn + len(_SPLITS) * (len(rows) >= 2 * _LEAST_STRATUM)):
            values = composition[rows, _SPLITS[tried % len(_SPLITS)]]
            middle = np.median(values)
            high = max(values > middle, values >= middle, key=np.var)
            if _LEAST_STRATUM <= high.sum() <= len(rows) - _LEAST_STRATUM:
                waiting += [(rows[high], tried + 1), (rows[~high], tried + 1)]
                break
        else:
            label[rows], count = count, count + 1
    return label


class MatchedTest:
    """Holds what does not depend on the clusters, so that many sets of them are cheap to test."""

    def __init__(self, found: MotifSites) -> None:
        self._independent = found.independent
        self._stratum = strata(found.composition)
        self._sizes = np.bincount(self._stratum)
        self._has = found.presence.take(found.independent, axis=1)
        np.greater(self._has, found.cutoffs[:, None], out=self._has)
        self._totals = self._carriers(np.arange(len(self._stratum)))
        self._basis = smooth_basis(found.composition)
        shares, spectra, curves = self._totals / self._sizes.astype(np.float32), [], []
        for motifs in in_chunks(*self._has.shape):
            has = self._has[motifs].astype(np.float32)
            spectra.append(power_spectra(has - shares[motifs].take(self._stratum, axis=1)))
            curves.append(has @ self._basis)
        self._spectra, self._curves = np.vstack(spectra), np.vstack(curves)

    def run(self, cluster: np.ndarray, clusters: int) -> tuple[np.ndarray, np.ndarray]:
        """Cluster × motif: the fold over unchanged sites, and its one-sided p-value, or NaN.

        `cluster` has a number from 0 for each site, or `UNCHANGED`.
        """
        cluster = cluster[self._independent]
        unchanged = np.bincount(self._stratum, cluster == UNCHANGED).astype(np.float32)
        controls = self._totals - self._carriers(np.flatnonzero(cluster != UNCHANGED))
        fold, p_value = np.full((2, clusters, len(self._has)), np.nan)
        for number in range(clusters):
            rows = np.flatnonzero((cluster == number) & (unchanged[self._stratum] > 0))
            if len(rows) >= _LEAST_CLUSTER:
                contrast = self._contrast(rows, cluster == UNCHANGED)
                # Within a stratum, too, the cluster may have the longer or GC-richer sites.
                imbalance = self._curves @ (contrast @ self._basis)
                spectrum = power_spectra(contrast[None])
                [inflation] = neighbour_inflation(spectrum, self._spectra, len(contrast))
                own = np.bincount(self._stratum[rows], minlength=len(unchanged)).astype(np.float32)
                held = own > 0
                table = self._carriers(rows)[:, held], own[held], controls[:, held], unchanged[held]
                fold[number], p_value[number] = _stratified(*table, imbalance, inflation)
        return fold, p_value

    def _carriers(self, rows: np.ndarray) -> np.ndarray:
        """Motif × stratum: how many of these sites have the motif."""
        ones, shape = np.ones(len(rows), np.float32), (len(self._sizes), len(rows))
        members = csr_array((ones, (self._stratum[rows], np.arange(len(rows)))), shape)
        chunks = in_chunks(len(self._has), len(rows))
        return np.hstack([members @ self._has[part].take(rows, axis=1).T for part in chunks]).T

    def _contrast(self, rows: np.ndarray, unchanged: np.ndarray) -> np.ndarray:
        """Whether each site is among `rows`, less their share in its stratum; 0 if not compared."""
        member = np.zeros(len(unchanged))
        member[rows] = 1
        compared = member + unchanged
        share = np.bincount(self._stratum, member) / np.bincount(self._stratum, compared).clip(1)
        return (member - share[self._stratum] * compared).astype(np.float32)


def _stratified(
    carriers: np.ndarray,
    sites: np.ndarray,
    control_carriers: np.ndarray,
    controls: np.ndarray,
    imbalance: np.ndarray,
    inflation: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Mantel and Haenszel's ratio of shares, and a bound on the exact stratified test.

    The carriers in a cluster are a sum of hypergeometric counts, and so of independent trials. The
    binomial law with as many trials and the same mean has the heavier tail (Hoeffding 1956).
    `imbalance` is the carriers that composition explains beyond the strata.
    """
    both, share = carriers + control_carriers, sites / (sites + controls)
    observed, trials = carriers.sum(axis=1), np.minimum(both, sites).sum(axis=1)
    expected = _LEAST_EXCESS * (both @ share + imbalance.clip(0))
    chance = (expected / trials.clip(1)).clip(max=1).astype(float)
    tail = betainc(observed.clip(1) / inflation, (trials - observed) / inflation + 1, chance)
    # Half a control that has the motif, where none has, keeps the ratio finite.
    fold = carriers @ (1 - share) / np.maximum(control_carriers @ share, share.mean() / 2)
    return fold, np.where(observed > 0, tail, 1)
