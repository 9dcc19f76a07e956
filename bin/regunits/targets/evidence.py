"""A unit's probability: the link model's, weighed by whether the gene follows the enhancer.

A gene's change has at most one driver among its changed enhancers. A pair's odds of being that are
a prior times a likelihood ratio, which depends on how the gene ranks among all genes in following
the enhancer. Both are fitted to the study, starting from the link model: if near genes follow no
more often than any genes do, the prior falls and nothing is claimed.
"""

import numpy as np
import pandas as pd

from regunits.targets.covariation import Covariation

_REFERENCE_GENES, _ENHANCERS_AT_ONCE, _FITTED_PAIRS = 255, 2_000, 50_000  # limits of time
_ROUNDS = 30  # of expectation maximisation

# Chosen by judgement.
# Classes of the share of genes that follow an enhancer more closely. The last does not follow.
_EDGES = np.array([0, 1 / 64, 1 / 32, 1 / 16, 0.09, 1 / 8, 0.18, 1 / 4, 0.35, 1 / 2, 1])
_DRIVEN_CLASSES = np.diff((2 * _EDGES).clip(max=1) ** 0.4)  # of driven genes, as a first guess
_NOISE = 0.05  # the one-sided p-value above which a gene does not follow, whatever its rank
_PRIOR_LINKS = 5  # the weight of that guess
_PIVOT, _FULL_CHANGE = -2.0, 3.0  # the log odds of a middling link; log2 of a switch
# The prior's coefficients as a first guess (see `_features`), and how far a study may move them.
_COEFFICIENTS, _LEEWAY = np.array([_PIVOT, 1, 0, 1]), np.array([2, 0.5, 1, 1])
_FAILS_TO_FOLLOW = 0.2  # the chance that noise or other causes hide a true link

# Chosen on simulations with bystander genes, where less caution named too many false units.
_SURE_SCORE = 0.4  # beyond it, the link model no longer tells a gene's drivers apart
_TEMPER = 0.5  # the power of the odds by which enhancers that changed alike share a gene
_BESIDE = 2  # the power of the score by which one of them stands on its own
# Over the number of conditions: the chance that what moved the enhancer moved the gene directly.
_COMMON_CAUSE = 0.5


def unit_probabilities(covariation: Covariation, pairs: pd.DataFrame) -> np.ndarray:
    """`pairs` has `enhancer gene strength`, the link model's `score`, and the site's `change`."""
    if not len(pairs):
        return np.zeros(0)
    gene, score = pairs["gene"].to_numpy(), pairs["score"].to_numpy()
    features = _features(pairs)
    rank, some = _rank_classes(covariation, pairs), gene % (len(pairs) // _FITTED_PAIRS + 1) == 0
    coefficients, ratios = _fit(gene[some], features[some], rank[some])
    drives = _drivers(gene, np.exp(features @ coefficients) * ratios[rank])
    driven, share = np.bincount(gene, drives)[gene], drives**_TEMPER
    drives = driven * share / np.bincount(gene, share)[gene].clip(1e-30)
    # A strong link may also be true beside the gene's driver, or with no effect to be seen.
    beside = score**_BESIDE * (driven * ratios.clip(max=1)[rank]).clip(_FAILS_TO_FOLLOW)
    conditions = len({point.condition for point in covariation.points})
    return (1 - _COMMON_CAUSE / conditions) * np.maximum(drives, beside)


def _features(pairs: pd.DataFrame) -> np.ndarray:
    """1, the link model's log odds, being the enhancer's best gene, and the size of its change."""
    score = pairs["score"].to_numpy().clip(1e-6, _SURE_SCORE)
    log_odds = np.log(score / (1 - score)) - _PIVOT
    best = pairs["score"] == pairs.groupby("enhancer")["score"].transform("max")
    size = np.log((np.abs(pairs["change"].to_numpy(float)) / _FULL_CHANGE).clip(0.1, 1))
    return np.column_stack([np.ones(len(pairs)), log_odds, best, size])


def _rank_classes(covariation: Covariation, pairs: pd.DataFrame) -> np.ndarray:
    """Ranks are by enhancer, as a gain may have many genes that rise with it and a loss few."""
    enhancer, strength = pairs["enhancer"].to_numpy(), pairs["strength"].to_numpy()
    genes = np.flatnonzero(np.bincount(pairs["gene"]))
    genes = genes[np.linspace(0, len(genes) - 1, min(len(genes), _REFERENCE_GENES)).astype(int)]
    places = (_EDGES[1:-1] * len(genes) - 0.5).round().astype(int)
    bounds = np.empty((len(places), len(covariation.enhancers)))
    for first in range(0, bounds.shape[1], _ENHANCERS_AT_ONCE):
        some = slice(first, first + _ENHANCERS_AT_ONCE)
        null = covariation.strength(covariation.enhancers[some] @ covariation.genes[genes].T, genes)
        bounds[:, some] = np.sort(null.astype(np.float32), axis=1)[:, ::-1][:, places].T
    passed = sum(strength < bound[enhancer] * (1 - 1e-6) for bound in bounds)
    return np.where(strength > covariation.strength_at(_NOISE), passed, len(places))


def _drivers(gene: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The chance that each pair's enhancer drives its gene."""
    return odds / (1 + np.bincount(gene, odds)[gene])


def _fit(gene: np.ndarray, features: np.ndarray, rank: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The prior's coefficients, and the likelihood ratio of each class of ranks."""
    by_chance, coefficients = np.diff(_EDGES), _COEFFICIENTS
    ratios, stiffness = _DRIVEN_CLASSES / by_chance, _LEEWAY**-2.0
    for _ in range(_ROUNDS):
        odds = np.exp(features @ coefficients)
        before, after = _drivers(gene, odds), _drivers(gene, odds * ratios[rank])
        driven = np.bincount(rank, after, len(ratios)) + _PRIOR_LINKS * _DRIVEN_CLASSES
        ratios = driven / driven.sum() / by_chance
        # A Newton step of the multinomial regression, on an upper bound of its curvature.
        slope = features.T @ (after - before) - stiffness * (coefficients - _COEFFICIENTS)
        curvature = (features.T * np.maximum(before, after)) @ features + np.diag(stiffness)
        coefficients = coefficients + np.linalg.solve(curvature, slope)
    return coefficients, ratios
