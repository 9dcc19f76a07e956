"""Which genes count as an enhancer's targets, and how often chance makes a set of them so."""

import numpy as np
import pandas as pd
from scipy.special import betainc

from regunits.targets.units import LIKELY

_LOCUS = 100_000  # bp between start sites that enhancers may confuse; chosen by judgement
_NEWTON_STEPS = 30


def chosen_links(links: pd.DataFrame) -> pd.DataFrame:
    """Each enhancer's likeliest gene, and any other that is more likely a target than not."""
    if "probability" not in links:
        return links
    links = links.sort_values("probability", ascending=False, kind="stable")
    chosen = ~links["enhancer_id"].duplicated() | (links["probability"] > LIKELY)
    return links[chosen].drop_duplicates(["enhancer_id", "gene_id"])


def linked_genes(*links: pd.DataFrame) -> pd.DataFrame:
    """`gene_id gene_name chrom tss`, and the number of `sites` that have the gene as a target."""
    columns = ["gene_id", "gene_name", "chrom", "tss"]
    pairs = pd.concat([table[["enhancer_id", *columns]] for table in links])
    pairs = pairs.drop_duplicates(["enhancer_id", "gene_name"])
    genes = pairs.drop_duplicates("gene_name")[columns]
    return genes.assign(sites=genes["gene_name"].map(pairs["gene_name"].value_counts()))


def locus_p_values(
    chosen: np.ndarray, genes: pd.DataFrame, pairs: pd.DataFrame, sets: int
) -> np.ndarray:
    """Group × set: the chance of targets in so many of a set's loci, were sites drawn at random.

    `genes` has `gene_name chrom tss sites`, and `chosen` is group × gene. `pairs` has the `set` and
    `gene` of each membership. A gene with many sites is often a target by chance, as developmental
    genes are. Neighbours in a set, such as the Hox genes, are targets together, and are one locus.
    """
    chrom, tss = pd.factorize(genes["chrom"])[0], genes["tss"].to_numpy(np.int64)
    owner, gene = pairs["set"].to_numpy(), pairs["gene"].to_numpy()
    order = np.lexsort((tss[gene], chrom[gene], owner))
    owner, gene = owner[order], gene[order]
    first = np.ones(len(gene), bool)
    first[1:] = (np.diff(owner) != 0) | (np.diff(chrom[gene]) != 0) | (np.diff(tss[gene]) > _LOCUS)
    locus, set_of_locus = first.cumsum() - 1, owner[first]
    sites = genes["sites"].to_numpy(float)
    sites_of_locus, loci = np.bincount(locus, sites[gene]), np.bincount(set_of_locus, None, sets)
    p_values = np.ones((len(chosen), sets))
    for row, targets in enumerate(chosen):
        hit = np.bincount(set_of_locus, np.bincount(locus, targets[gene]) > 0, sets)
        chance = -np.expm1(-_rate(sites, targets.sum()) * sites_of_locus)
        mean = np.bincount(set_of_locus, chance, sets) / loci.clip(1)
        # Trials of unequal chances have a lighter tail than the binomial (Hoeffding 1956).
        p_values[row] = np.where(hit > 0, betainc(hit.clip(1), loci - hit + 1, mean), 1)
    return p_values


def _rate(sites: np.ndarray, targets: int) -> float:
    """The draws per site that would reach so many genes."""
    rate = 0.0
    for _ in range(_NEWTON_STEPS if targets else 0):
        missed = np.exp(-rate * sites)
        rate += (targets - (1 - missed).sum()) / (sites @ missed)
    return rate
