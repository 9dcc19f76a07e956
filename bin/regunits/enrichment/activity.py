"""How active each motif is in each sample, and whether the replicates bear a factor out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from regunits.design import Comparison, Design
from regunits.enrichment import FDR
from regunits.enrichment.factors import LEAST_SITES, weighted
from regunits.enrichment.regression import MotifRegression
from regunits.motif_sites import MotifSites
from regunits.statistics import benjamini_hochberg


def activities(found: MotifSites, log2_counts: np.ndarray) -> np.ndarray:
    """Motifs × samples: each sample's effect against the mean sample, from sites × samples."""
    if len(found.independent) < LEAST_SITES or not log2_counts.size:
        return np.zeros((len(found.motifs), log2_counts.shape[1]))
    logs = log2_counts[found.independent].T.astype(np.float32)
    level = logs.mean(axis=0)
    return MotifRegression(found).effects(weighted(logs - level, 2**level)).T


def with_replicates(
    factors: pd.DataFrame, activity: np.ndarray, design: Design, pairs: Sequence[Comparison]
) -> pd.DataFrame:
    """With `replicate_p`, the t-test of the `activity`, which a significant family must pass too.

    Thousands of sites show that two groups of samples differ in a factor. But so do any two
    samples, as when one was handled longer. Only replicates show that the condition is the cause.
    """
    if factors.empty or not design.residual_df:
        return factors
    effects, residual = design.least_squares()
    of_level = dict(zip(design.levels, effects, strict=True))
    contrasts = {pair.name: of_level[pair.second] - of_level[pair.first] for pair in pairs}
    contrast = np.array([contrasts[name] for name in factors["comparison"]])
    variance = np.sum((activity @ residual) ** 2, axis=1)[factors.index] / design.residual_df
    error = np.sqrt(variance * np.sum(contrast**2, axis=1)).clip(1e-12)
    t = np.sum(activity[factors.index] * contrast, axis=1) / error
    replicate_p = 2 * stdtr(design.residual_df, -np.abs(t))

    q_value = factors["q_value"].to_numpy(copy=True)
    passed = q_value <= FDR
    q_value[passed] = np.maximum(q_value[passed], benjamini_hochberg(replicate_p[passed]))
    table = factors.assign(replicate_p=replicate_p, q_value=q_value)
    return table.iloc[np.argsort(q_value > FDR, kind="stable")]


def activity_table(factors: pd.DataFrame, activity: np.ndarray, samples: list[str]) -> pd.DataFrame:
    """`family motif`, then a column per sample. A family is measured by its best motif."""
    best = factors.drop_duplicates("family")[["family", "motif"]]
    values = pd.DataFrame(activity[best.index.to_numpy(int)], columns=samples)
    return pd.concat([best.reset_index(drop=True), values], axis=1)
