"""How often chance gives a gene that follows an enhancer as closely as a candidate does."""

import numpy as np
import pandas as pd

from regunits.intervals import origins
from regunits.targets.covariation import Covariation

_NULL_PAIRS = 300_000  # a limit of time
# Chosen on simulations with planted links.
_BACKGROUND_PAIRS = 100  # the weight in the null of all genes, beside the candidate pairs
_ROUNDS = 3
_NEARNESS = (1, 4)  # an enhancer's nearest candidate, the next three, and the rest


def q_values(
    covariation: Covariation,
    pairs: pd.DataFrame,
    spans: pd.DataFrame,
    genes: pd.DataFrame,
    seed: int,
) -> np.ndarray:
    """The least share of false links among those at least as strong; NaN unless it is positive.

    `pairs` has `enhancer gene strength`. The null gives the same enhancers genes from outside
    their domains, so genes that merely follow the conditions are as common in it as among the
    candidates. True targets are among those genes too, and would hide each other. So each round
    weighs a gene by how many of its own pairs seem false, and draws up the null again.
    """
    strength, gene = pairs["strength"].to_numpy(), pairs["gene"].to_numpy()
    q = np.full(len(pairs), np.nan)
    if not (strength > 0).any():
        return q
    measured = covariation.measured
    background = measured * _BACKGROUND_PAIRS / measured.sum()
    pool = np.bincount(gene, minlength=len(genes)) + background
    null_enhancer, null_gene = _draw_null(pairs, spans, genes, pool, np.random.default_rng(seed))
    if not len(null_gene):
        return q
    null = covariation.strength(covariation.correlation(null_enhancer, null_gene), null_gene)
    null_gene, null = null_gene[order := np.argsort(-null, kind="stable")], null[order]
    # The null resolves no chance below one in its distinct pairs.
    distinct = min(
        len(null), pairs["enhancer"].nunique() * np.count_nonzero(np.bincount(null_gene))
    )

    falling = np.argsort(-strength, kind="stable")
    as_strong = np.searchsorted(-null, -strength[falling], "right")
    weights, false_pairs = np.ones(len(null)), pool - background
    for _ in range(_ROUNDS + 1):
        tail = np.append(0, np.cumsum(weights)) / weights.sum()
        false_links = false_pairs.sum() * (tail[as_strong] * distinct + 1) / (distinct + 1)
        false_pairs = np.bincount(gene[falling], _local_rate(false_links), len(genes))
        weights = (false_pairs + background)[null_gene] / pool[null_gene]

    kept = falling[: np.count_nonzero(strength > 0)]
    # Up to one false link more than expected, or a few lucky pairs at the top would pass.
    cautious = false_links + np.sqrt(false_links.clip(max=1))
    rate = cautious[: len(kept)] / np.arange(1, len(kept) + 1)
    q[kept] = np.minimum.accumulate(rate[::-1])[::-1].clip(max=1)
    return q


def nearness_classes(pairs: pd.DataFrame) -> list[np.ndarray]:
    """Rows to judge apart, since near genes are targets more often."""
    place = pairs.groupby("enhancer")["distance"].rank(method="min")
    return list(map(np.asarray, pairs.groupby(np.searchsorted(_NEARNESS, place)).indices.values()))


def _draw_null(
    pairs: pd.DataFrame,
    spans: pd.DataFrame,
    genes: pd.DataFrame,
    pool: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Enhancers as often as they have candidates, with genes by `pool`, that share no domain."""
    size = min(_NULL_PAIRS, 200 * max(len(pairs), 500))
    enhancer = rng.choice(pairs["enhancer"].to_numpy(), size)
    gene = np.repeat(np.arange(len(pool)), rng.multinomial(size, pool / pool.sum()))
    of_spans, of_genes = origins(spans, genes)
    low, high = ((of_spans + spans[end].to_numpy())[enhancer] for end in ("start", "end"))
    tss = (of_genes + genes["tss"].to_numpy())[gene]
    shared = (low <= tss) & (tss < high)
    return enhancer[~shared], gene[~shared]


def _local_rate(false_links: np.ndarray) -> np.ndarray:
    """Each pair's chance of being false, from the running number expected down the ranks.

    It is taken over ranges of ranks that grow by half, and cautiously where they are small.
    """
    edges = np.unique(
        np.append(0, (20 * 1.5 ** np.arange(50)).clip(max=len(false_links))).astype(int)
    )
    expected = np.diff(np.append(0, false_links)[edges])
    sizes = np.diff(edges)
    rates = np.maximum.accumulate((expected + 1) / (sizes + 1))
    return np.repeat(rates.clip(max=1), sizes)
