"""Regulatory units: which genes of the changed enhancers are reported, and on what evidence.

Ramisch 2019, §5.10. In a table of pairs, `enhancer` is a row of the changed enhancers.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regunits.intervals import overlaps
from regunits.options.targets import Linking
from regunits.targets.covariation import Covariation
from regunits.targets.evidence import unit_probabilities
from regunits.targets.promoters import flanked
from regunits.targets.q_values import nearness_classes, q_values

LIKELY = 0.5  # a unit above this probability is more likely true than false
CONFIDENT = 0.1  # the q-value that summaries count
PAPERS_CORRELATION = 0.9  # Ramisch 2019, §5.10
# Chosen by judgement.
_CLEAR_CHANGE = 0.5  # log2; with two samples, a gene that moves this much needs no high score
_LOOP_FLANK = 2_500  # bases from a start site within which a loop's anchor is on the promoter


def weighed(
    pairs: pd.DataFrame,
    covariation: Covariation | None,
    spans: pd.DataFrame,
    genes: pd.DataFrame,
    options: Linking,
    seed: int,
) -> pd.DataFrame:
    """The pairs that are units, with `correlation q_value probability`. `pairs` has a `score`."""
    if covariation is None:
        pairs = pairs.assign(correlation=np.nan, q_value=np.nan, probability=pairs["score"])
        return pairs[_scores_well(pairs, options)]
    gene = pairs["gene"].to_numpy()
    r = covariation.correlation(pairs["enhancer"].to_numpy(), gene)
    pairs = pairs.assign(correlation=r, strength=covariation.strength(r, gene))[~np.isnan(r)]
    q = np.empty(len(pairs))
    for rows in nearness_classes(pairs):
        q[rows] = q_values(covariation, pairs.iloc[rows], spans, genes, seed)
    pairs = pairs.assign(
        q_value=q,
        probability=unit_probabilities(covariation, pairs),
    )
    likely = (pairs["probability"] > LIKELY) & (pairs["correlation"] > 0)
    if not covariation.correlates:
        pairs = pairs[pairs["correlation"] > 0].assign(correlation=np.nan)
        clear = covariation.spread[pairs["gene"]] * np.sqrt(2) >= _CLEAR_CHANGE
        return pairs[_scores_well(pairs, options) | clear | likely[pairs.index]]
    if options.min_correlation is None:
        return pairs[(pairs["correlation"] >= PAPERS_CORRELATION) | likely]
    return pairs[pairs["correlation"] >= options.min_correlation]


def _scores_well(pairs: pd.DataFrame, options: Linking) -> pd.Series:
    best = pairs.groupby("enhancer")["score"].transform("max")
    return pairs["score"] >= best.clip(upper=options.min_link_score)


def on_loops(
    pairs: pd.DataFrame,
    enhancers: pd.DataFrame,
    starts: pd.DataFrame,
    anchors: tuple[pd.DataFrame, pd.DataFrame],
) -> np.ndarray:
    """Whether a loop has one anchor on the enhancer and the other on a promoter of the gene."""
    promoters, found = flanked(starts, _LOOP_FLANK), []
    for one, other in (anchors, anchors[::-1]):
        (enhancer, first), (start, second) = overlaps(enhancers, one), overlaps(promoters, other)
        genes = pd.DataFrame({"gene": starts["gene"].to_numpy()[start], "loop": second})
        found.append(pd.DataFrame({"enhancer": enhancer, "loop": first}).merge(genes))
    looped, ours = (
        pd.MultiIndex.from_frame(table[["enhancer", "gene"]]) for table in (pd.concat(found), pairs)
    )
    return ours.isin(looped)


def ranked(pairs: pd.DataFrame) -> pd.DataFrame:
    """Likely units first; in each part those on a loop lead, and then the more probable."""
    probability = pairs["probability"].to_numpy()
    order = np.lexsort((-probability, ~pairs["loop"].to_numpy(), probability <= LIKELY))
    return pairs.iloc[order].reset_index(drop=True)


def basis_of(covariation: Covariation | None) -> str:
    """What units rest on, as `evidence` begins."""
    if covariation is None:
        return "score"
    by_means = not all(point.paired for point in covariation.points)
    return (
        "correlation" if covariation.correlates else "direction"
    ) + ",condition_means" * by_means


def describe(
    pairs: pd.DataFrame,
    enhancers: pd.DataFrame,
    genes: pd.DataFrame,
    basis: str,
    means: Sequence[str],
) -> pd.DataFrame:
    """The published table, from `ranked` pairs and the enhancers that `Changed` holds."""
    enhancer = enhancers.iloc[pairs["enhancer"]].reset_index(drop=True)
    gene = genes.iloc[pairs["gene"]].reset_index(drop=True)
    on_start = (enhancer["start"] <= pairs["tss"]) & (pairs["tss"] < enhancer["end"])
    evidence = (
        pd.Series(basis, pairs.index, object)
        + np.where(enhancer["in_domain"], ",tad", ",window")
        + np.where(pairs["mapped"], ",hic", "")
        + np.where(pairs["loop"], ",loop", "")
        + np.where(on_start, ",promoter", "")
    )
    # A gene is not passed over as the nearest for another that starts just as near.
    is_nearest = pairs["distance"] <= enhancer["distance"]
    columns = [
        enhancer[["chrom", "start", "end"]].assign(enhancer_id=enhancer["id"]),
        gene[["gene_id", "gene_name"]],
        pairs[["distance", "correlation", "q_value", "score"]].assign(evidence=evidence),
        enhancer[["cluster", "active_in"]].assign(
            tss=pairs["tss"],
            strand=gene["strand"],
            in_gene=(enhancer["start"] < gene["end"]) & (gene["start"] < enhancer["end"]),
            nearest_gene=enhancer["gene_name"].mask(is_nearest, gene["gene_name"]),
            nearest_distance=enhancer["distance"],
        ),
        pairs.filter(regex="^observed_expected").assign(probability=pairs["probability"]),
        enhancer[["dynamic", "comparison", "log2_fold_change"]],
        pairs["gene_log2_fold_change"],
        enhancer[means],
    ]
    return pd.concat(columns, axis=1)
