"""How closely a gene's expression follows an enhancer, and how often chance does as well."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regunits.sample_names import condition_of

MIN_POINTS = 3  # with two, every correlation is 1 or -1
_NULL_PAIRS = 1_000_000
_BLOCK = 100_000
_BACKGROUND_PAIRS = 100  # the weight in the null of all genes, beside the candidate pairs
_ROUNDS = 3


@dataclass(frozen=True)
class Point:
    """One point of a correlation: the mean of these ChIP samples against that of RNA columns."""

    condition: str
    chip: list[str]
    rna: list[str]


def shared_points(chip: list[str], rna: list[str], conditions: dict[str, str]) -> list[Point]:
    """A point per sample that has both; for a condition without such a sample, one of its means.

    There are none unless two conditions take part.
    """
    names = list(dict.fromkeys(conditions.values()))
    rna_condition = {name: conditions.get(name) or condition_of(name, names) for name in rna}
    points = []
    for condition in sorted(names):
        own_chip = sorted(name for name in chip if conditions[name] == condition)
        own_rna = sorted(name for name in rna if rna_condition[name] == condition)
        if both := [name for name in own_chip if name in rna_condition]:
            points += [Point(condition, [name], [name]) for name in both]
        elif own_chip and own_rna:
            points.append(Point(condition, own_chip, own_rna))
    return points if len({point.condition for point in points}) > 1 else []


def profiles(table: pd.DataFrame, groups: list[list[str]], unit: bool) -> np.ndarray:
    """Rows centred over the means of column groups, of length 1 if `unit`; NaN if constant."""
    values = np.column_stack([table[group].to_numpy(float).mean(axis=1) for group in groups])
    centred = values - values.mean(axis=1, keepdims=True)
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    length[length < 1e-9] = np.nan
    return centred / (length if unit else length / length)


@dataclass(frozen=True)
class Covariation:
    """Profiles whose product is Pearson's r or, over two points, the gene's log2 change.

    That change is positive where the gene moves with the enhancer.
    """

    enhancers: np.ndarray
    genes: np.ndarray

    @classmethod
    def of(
        cls, activity: pd.DataFrame, expression: pd.DataFrame, points: list[Point]
    ) -> "Covariation":
        is_correlation = len(points) >= MIN_POINTS
        enhancers = profiles(activity, [point.chip for point in points], unit=True)
        genes = profiles(expression, [point.rna for point in points], unit=is_correlation)
        return cls(enhancers if is_correlation else np.sign(enhancers), genes)

    def between(self, enhancer: np.ndarray, gene: np.ndarray) -> np.ndarray:
        found = np.empty(len(gene))
        for first in range(0, len(gene), _BLOCK):
            block = slice(first, first + _BLOCK)
            found[block] = (self.enhancers[enhancer[block]] * self.genes[gene[block]]).sum(axis=1)
        return found.round(12)  # so that equal profiles tie, and reach a threshold of 1


def q_values(
    covariation: Covariation,
    pairs: pd.DataFrame,
    spans: pd.DataFrame,
    genes: pd.DataFrame,
    threshold: float,
    seed: int,
) -> np.ndarray:
    """The least share of false links among those at least as strong; NaN below `threshold`.

    `pairs` has `enhancer gene strength`. The null gives the same enhancers genes from outside
    their domains, so genes that merely follow the conditions are as common in it as among the
    candidates. True targets are among those genes too, and would hide each other. So each round
    weighs a gene by how many of its own pairs seem false, and draws up the null again.
    """
    strength, gene = pairs["strength"].to_numpy(), pairs["gene"].to_numpy()
    q = np.full(len(pairs), np.nan)
    if not (strength >= threshold).any():
        return q
    measured = ~np.isnan(covariation.genes[:, 0])
    background = measured * _BACKGROUND_PAIRS / measured.sum()
    pool = np.bincount(gene, minlength=len(genes)) + background
    null_enhancer, null_gene = _draw_null(pairs, spans, genes, pool, np.random.default_rng(seed))
    if not len(null_gene):
        return q
    null = covariation.between(null_enhancer, null_gene)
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

    kept = falling[: np.count_nonzero(strength >= threshold)]
    # Up to one false link more than expected, or a few lucky pairs at the top would pass.
    cautious = false_links + np.sqrt(false_links.clip(max=1))
    rate = cautious[: len(kept)] / np.arange(1, len(kept) + 1)
    q[kept] = np.minimum.accumulate(rate[::-1])[::-1].clip(max=1)
    return q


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
    codes, _ = pd.factorize(np.concatenate([spans["chrom"], genes["chrom"]]))
    tss = genes["tss"].to_numpy()[gene]
    shared = (
        (codes[enhancer] == codes[len(spans) + gene])
        & (spans["start"].to_numpy()[enhancer] <= tss)
        & (tss < spans["end"].to_numpy()[enhancer])
    )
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
