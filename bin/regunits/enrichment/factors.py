"""Which families of motifs predict how sites change."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from regunits.enrichment import FDR
from regunits.enrichment.regression import MotifRegression
from regunits.motif_sites import MotifSites
from regunits.statistics import benjamini_hochberg

COLUMNS = [
    *("comparison", "family", "motif", "factor", "effect", "p_value", "q_value"),
    *("z", "motif_id", "sites", "expressed", "explained_by", "replicate_p"),
]
LEAST_SITES = 30  # for a regression with five covariates; chosen by judgement
# Of counts between replicates: a biological CV of 0.3, as in the lymphoblasts of ten people. It
# only sets how much less a weak site counts, so the test's level does not depend on it.
_DISPERSION = 0.09
# A motif measures binding poorly, so it never accounts for all of its echo. A family that keeps
# less than this share of its z beyond the better ones counts as explained; chosen by judgement.
_ECHO = 0.5


def factor_table(
    found: MotifSites, comparisons: Sequence[str], log2_fold_change: np.ndarray, mean: np.ndarray
) -> pd.DataFrame:
    """`COLUMNS`, best first, with those of members and replicates empty. The index is the motif's.

    The arrays are comparison × site of `found`. `mean` is the normalised count in the two
    conditions.
    """
    if len(found.independent) < LEAST_SITES or not len(comparisons) or found.motifs.empty:
        return pd.DataFrame(columns=COLUMNS)
    regression, mean = MotifRegression(found), mean[:, found.independent]
    change = weighted(log2_fold_change[:, found.independent], mean)
    (z, inflation), effect = regression.associations(change, mean), regression.effects(change)
    z[z * effect <= 0] = 0  # ranks and values disagree on the direction
    motifs = found.motifs.rename(columns={"id": "motif_id", "name": "motif"})
    motifs["sites"] = [
        np.count_nonzero(row > cut) for row, cut in zip(found.presence, found.cutoffs, strict=True)
    ]
    tables = [
        motifs.assign(comparison=name, effect=effect[row], z=z[row] / spread, spread=spread)
        .sort_values("z", key=np.abs, ascending=False, kind="stable")
        .drop_duplicates("family")
        for row, (name, spread) in enumerate(zip(comparisons, np.sqrt(inflation), strict=True))
    ]
    table = _with_significance(pd.concat(tables), z.size)
    table = _with_significance(_beyond_better_families(table, regression), z.size)
    table.loc[table["q_value"] <= FDR, "explained_by"] = ""
    return table.assign(factor="", expressed="", replicate_p=np.nan)[COLUMNS]


def weighted(change: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Changes about their median, over their standard errors, with a mean weight of 1."""
    weight = np.sqrt(mean / (1 + _DISPERSION * mean))
    weight /= weight.mean(axis=-1, keepdims=True).clip(1e-9)
    return ((change - np.median(change, axis=1, keepdims=True)) * weight).astype(np.float32)


def _with_significance(table: pd.DataFrame, tests: int) -> pd.DataFrame:
    """A family is the best of its motifs, so the correction counts every motif's test."""
    table = table.sort_values("z", key=np.abs, ascending=False, kind="stable")
    p_value = 2 * ndtr(-table["z"].abs().to_numpy())
    q_value = benjamini_hochberg(p_value) * tests / len(table)
    return table.assign(p_value=p_value, q_value=q_value.clip(max=1))


def _beyond_better_families(table: pd.DataFrame, regression: MotifRegression) -> pd.DataFrame:
    """Lowers the `z` of a family that only echoes a better one, as half of its motif would."""
    passed = (table["q_value"] <= FDR).to_numpy()
    motifs = np.unique(table.index[passed])
    correlations = regression.correlations(motifs)
    z, spread = table["z"].to_numpy(copy=True), table["spread"].to_numpy()
    explained_by = np.full(len(table), "", object)
    for comparison in table["comparison"][passed].unique():
        rows = np.flatnonzero(passed & (table["comparison"] == comparison))
        own = motifs.searchsorted(table.index[rows])
        z[rows], cause = _stepwise(z[rows], spread[rows], correlations[np.ix_(own, own)])
        explained_by[rows] = np.where(cause >= 0, table["family"].to_numpy()[rows[cause]], "")
    return table.assign(z=z, explained_by=explained_by)


def _stepwise(
    z: np.ndarray, spread: np.ndarray, covariance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Forward selection: each z given the better ones, but never more than it was alone.

    Also gives the one that took most from each, or -1. `spread` is the root of z's inflation.
    """
    score, kept = z * spread, np.abs(z)
    waiting, cause, loss = np.ones(len(z), bool), np.full(len(z), -1), np.zeros(len(z))
    while kept[waiting].any():
        best = int(np.where(waiting, kept, -1).argmax())
        waiting[best] = False
        shared = covariance[best] / covariance[best, best]
        score = score - shared * score[best]
        covariance = covariance - np.outer(shared, covariance[best])
        given = np.sign(z) * score / np.sqrt(covariance.diagonal().clip(1e-3)) / spread
        given[given < _ECHO * np.abs(z)] = 0
        now = np.where(waiting, np.minimum(given, np.abs(z)), kept)
        cause[kept - now > loss] = best
        kept, loss = now, np.maximum(loss, kept - now)
    return np.sign(z) * kept, cause
