"""The test of counts between conditions.

It is a quasi-likelihood F-test (Lund 2012): counts follow the model of `glm` with one dispersion,
and each site's variance is scaled by a factor of its own, shrunk towards that of sites with
similar counts (Smyth 2004).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from regunits.count_model import CountModel
from regunits.design import Comparison, Design
from regunits.dynamics.glm import Fit, fit
from regunits.dynamics.layout import Layout
from regunits.statistics import benjamini_hochberg

# Chosen by judgement.
_FEATURES_PER_KNOT, _MAX_KNOTS = 200, 20
_MAX_PRIOR_DF = 200.0  # as good as infinite
# Limits of time and memory.
_DISPERSION_SITES, _CHUNK_CELLS = 4000, 1_000_000
_LEAST_P = 1e-300  # so that its logarithm is finite


class CountComparison(NamedTuple):
    """A value per feature. Fold changes are the second group's signal over the first's."""

    log2_fold_change: np.ndarray
    p_value: np.ndarray
    q_value: np.ndarray


def count_test(
    counts: np.ndarray, sizes: np.ndarray, in_second: np.ndarray, unreplicated_cv: float = 0.3
) -> CountComparison:
    """Test each row of `counts` (features × samples) between the two groups of `in_second`.

    `sizes` holds positive normalisation factors, per sample or per feature and sample.
    """
    ones = np.ones(len(in_second))
    model = CountModel(
        counts, np.broadcast_to(sizes, counts.shape), np.zeros(len(counts)), 0 * ones, ones
    )
    design = Design([""] * len(in_second), ["second" if s else "first" for s in in_second])
    return next(compare(model, design, [Comparison("first", "second")], unreplicated_cv))


def compare(
    model: CountModel,
    design: Design,
    comparisons: Sequence[Comparison],
    unreplicated_cv: float,
    no_change: np.ndarray | None = None,
) -> Iterator[CountComparison]:
    """Fit all samples at once, and test each comparison.

    Without replicates, the biological coefficient of variation is taken to be `unreplicated_cv`.
    `no_change` has, per comparison, the least and greatest log ratio that count as no difference.
    """
    if not comparisons:
        return
    layout, number = Layout.of(design), {name: i for i, name in enumerate(design.levels)}
    pairs = np.array([[number[name] for name in pair] for pair in comparisons])
    no_change = np.zeros(pairs.shape) if no_change is None else no_change
    average = model.counts.mean(axis=1, dtype=float)
    seen = average > 0
    dispersion = _common_dispersion(model.rows(_spaced(np.flatnonzero(seen))), layout)
    replicated, dispersion = dispersion is not None, dispersion or unreplicated_cv**2

    deviance, df = np.empty((2, len(seen)))
    gains, fold_changes = np.empty((2, len(pairs), len(seen)), np.float32)
    step = _CHUNK_CELLS // len(design.samples) + 1
    for rows in (slice(start, start + step) for start in range(0, len(seen), step)):
        found = _fit(model.rows(rows), layout, dispersion, pairs, no_change)
        _, deviance[rows], df[rows], gains[:, rows], fold_changes[:, rows] = found
    deviance, df, average = deviance[seen], np.maximum(df[seen], 0), average[seen]

    if replicated:
        variance, total_df = _moderate(deviance, df, np.log(average))
        # However well replicates happen to agree, counts vary at least as Poisson's do.
        variance = np.maximum(variance, 1 / (1 + dispersion * average))
    else:
        variance = np.where(df > 0, np.maximum(deviance / np.maximum(df, 1), 1), 1)
    for gain, fold_change in zip(gains, fold_changes, strict=True):
        statistic = gain[seen] / variance
        tail = special.fdtrc(1, total_df, statistic) if replicated else special.chdtrc(1, statistic)
        p_value, q_value = np.ones((2, len(seen)))
        p_value[seen] = np.maximum(tail, _LEAST_P)
        q_value[seen] = benjamini_hochberg(p_value[seen])
        yield CountComparison(fold_change * seen, p_value, q_value)


def per_region(parts: CountComparison, region: np.ndarray) -> tuple[CountComparison, np.ndarray]:
    """Simes's p-value for each region with its best part's fold change, and that part's row.

    `region` numbers the parts' regions from 0, in order.
    """
    order = np.lexsort((parts.p_value, region))
    size = np.bincount(region)
    first = np.cumsum(size) - size
    rank = np.arange(len(region)) - first[region] + 1
    p_value = np.minimum.reduceat(parts.p_value[order] * size[region] / rank, first)
    best = order[first]
    return CountComparison(parts.log2_fold_change[best], p_value, benjamini_hochberg(p_value)), best


def _spaced(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _DISPERSION_SITES + 1]


def _fit(
    model: CountModel, layout: Layout, dispersion: float, pairs: np.ndarray, no_change: np.ndarray
) -> Fit:
    scale = model.bias * model.efficiency
    return fit(model.counts, model.noise, scale, layout, dispersion, pairs, no_change)


def _common_dispersion(model: CountModel, layout: Layout) -> float | None:
    """The φ at which Pearson's statistic equals its degrees of freedom. None without replicates."""
    # The fitted means hardly depend on the dispersion that they start from.
    found = _fit(model, layout, 0.1, np.zeros((0, 2), np.int64), np.zeros((0, 2)))
    if not layout.residual_df or not np.any(found.df > 0):
        return None
    some = found.mean > 0
    squares, mean = ((model.counts - found.mean) ** 2)[some], found.mean[some]
    low, high = 1e-4, 10.0
    for _ in range(12):
        middle = np.sqrt(low * high)
        too_small = (squares / (mean * (1 + middle * mean))).sum() > found.df.sum()
        low, high = (middle, high) if too_small else (low, middle)
    return float(high)


def _moderate(
    residual: np.ndarray, df: np.ndarray, abundance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Posterior variance factors and their degrees of freedom, under an inverse-χ² prior."""
    informative = df > 0
    variance, own_df = residual[informative] / df[informative], df[informative]
    level = abundance[informative]
    knots = np.clip(len(level) // _FEATURES_PER_KNOT, 1, _MAX_KNOTS)
    strata = np.array_split(np.argsort(level, kind="stable"), knots)
    trend = np.interp(
        abundance,
        [level[rows].mean() for rows in strata],
        [max(np.average(variance[rows], weights=own_df[rows]), 1e-8) for rows in strata],
    )
    prior_df, scale = _fit_prior(variance / trend[informative], own_df)
    posterior = (prior_df * scale * trend + residual * informative) / (prior_df + df)
    return posterior, np.minimum(prior_df + df, df.sum())


def _fit_prior(ratio: np.ndarray, df: np.ndarray) -> tuple[float, float]:
    """The likeliest prior degrees of freedom for variances of mean 1, and the prior's scale.

    Moments of log variances, the usual estimate, fail on counts, whose replicates often tie.
    """
    step = -(-len(ratio) // 20_000)
    ratio, df = ratio[::step], df[::step]
    prior = np.geomspace(2.5, _MAX_PRIOR_DF, 20)[:, None]
    squares = prior - 2  # prior df × scale, for a mean of 1
    likelihood = (
        special.gammaln((prior + df) / 2)
        - special.gammaln(prior / 2)
        + prior / 2 * np.log(squares)
        - (prior + df) / 2 * np.log(squares + df * ratio)
    )
    best = float(prior[likelihood.sum(axis=1).argmax(), 0])
    return best, (best - 2) / best
