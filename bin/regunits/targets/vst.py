"""DESeq2's blind variance-stabilising transformation (Love et al. 2014).

Counts are genes × samples. The variance of a count with mean m is m + dispersion × m², and the
dispersion follows the trend `asymptote + extra / m`.
"""

import numpy as np

from regunits.statistics import size_factors

_MIN_DISPERSION = 1e-8  # DESeq2's floor
_MIN_MEAN = 5  # DESeq2's: genes below it say little about the trend
_TYPICAL_DISPERSION = 0.1  # serves when the counts cannot tell; chosen by judgement
_CELLS_AT_ONCE = 1_000_000  # bounds the memory beside the table's own


def variance_stabilise(counts: np.ndarray, trend_genes: int = 1000) -> np.ndarray:
    """Values on a log2 scale. The trend is fitted on `trend_genes` genes, or on all if 0."""
    factors = size_factors(counts)
    step = _CELLS_AT_ONCE // counts.shape[1] + 1

    def blocks(rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, range(step, len(rows), step))

    means = np.concatenate([(block / factors).mean(axis=1) for block in blocks(counts)])
    chosen = _spread_over_means(means, trend_genes)
    dispersions = [gene_dispersions(counts[rows], factors) for rows in blocks(chosen)]
    asymptote, extra = dispersion_trend(means[chosen], np.concatenate(dispersions))
    result = np.empty(counts.shape)
    for block, out in zip(blocks(counts), blocks(result), strict=True):
        x = asymptote * (block / factors)
        np.log2((1 + extra + 2 * x + 2 * np.sqrt(x * (1 + extra + x))) / (4 * asymptote), out=out)
    return result


def _spread_over_means(means: np.ndarray, number: int) -> np.ndarray:
    expressed = np.flatnonzero(means > _MIN_MEAN)
    if not 0 < number <= len(expressed):
        return np.flatnonzero(means > 0)
    ranked = expressed[np.argsort(means[expressed], kind="stable")]
    return ranked[np.round(np.linspace(1, len(ranked), number)).astype(int) - 1]


def gene_dispersions(counts: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Each gene's dispersion of greatest Cox-Reid adjusted likelihood, by bisection."""
    from scipy.special import digamma

    samples = len(factors)
    if samples < 2:
        return np.full(len(counts), _MIN_DISPERSION)
    scaled = counts / factors
    fitted = np.maximum(scaled.mean(axis=1, keepdims=True) * factors, 0.5)
    low = np.full(len(counts), np.log(_MIN_DISPERSION))
    high = np.full(len(counts), np.log(max(10, samples)))
    for _ in range(20):
        middle = (low + high) / 2
        size = np.exp(-middle)[:, None]
        weight = fitted * size / (fitted + size)
        # The slope in log dispersion: of the likelihood, then of the adjustment.
        by_size = digamma(counts + size) - digamma(size) - np.log1p(fitted / size)
        slope = -(size * (by_size + (fitted - counts) / (fitted + size))).sum(axis=1)
        slope += 0.5 * (weight**2 / size).sum(axis=1) / weight.sum(axis=1)
        low, high = np.where(slope > 0, middle, low), np.where(slope > 0, high, middle)
    return np.where(_overdispersed(scaled, factors), np.exp((low + high) / 2), _MIN_DISPERSION)


def _overdispersed(scaled: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Whether both moment estimates are positive. DESeq2 leaves the other genes at the floor."""
    mean = scaled.mean(axis=1)
    floor = np.maximum(mean, 1)[:, None]
    rough = ((scaled - floor) ** 2 - floor).sum(axis=1)
    return (rough > 0) & (scaled.var(axis=1, ddof=1) > mean * np.mean(1 / factors))


def dispersion_trend(means: np.ndarray, dispersions: np.ndarray) -> tuple[float, float]:
    """(asymptote, extra) by gamma regression without outliers; a constant if that fails."""
    usable = dispersions > 100 * _MIN_DISPERSION
    design = np.column_stack([np.ones(usable.sum()), 1 / means[usable]])
    observed = dispersions[usable]
    if len(observed) < 3:
        return _TYPICAL_DISPERSION, 0.0
    trend = np.array([0.1, 1.0])
    for _ in range(11):
        ratio = observed / (design @ trend)
        kept = (ratio > 1e-4) & (ratio < 15)
        previous, trend = trend, _gamma_regression(design[kept], observed[kept], trend)
        if not (trend > 0).all():
            break
        if np.sum(np.log(trend / previous) ** 2) < 1e-6:
            return float(trend[0]), float(trend[1])
    return float(observed.mean()), 0.0


def _gamma_regression(design: np.ndarray, observed: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Identity link, by reweighted least squares."""
    fit = start
    for _ in range(25):
        if ((expected := design @ fit) <= 0).any():
            break
        fit = np.linalg.lstsq(design / expected[:, None], observed / expected)[0]
    return fit
