"""From a family of motifs to the factors that may stand behind it, and on to their targets."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from regunits.design import Comparison
from regunits.enrichment import FDR
from regunits.enrichment.families import factors_of
from regunits.enrichment.target_genes import chosen_links
from regunits.motif_sites import CERTAIN, MotifSites

TARGET_COLUMNS = [
    *("comparison", "family", "motif", "factor", "chrom", "start", "end", "enhancer_id"),
    *("log2_fold_change", "motif_probability", "gene_id", "gene_name", "probability"),
]
# Chosen by judgement. A gene is expressed if it is above this share of the detected genes, and
# changes if it does so by this much, and by so many standard errors where there are replicates.
_SILENT_SHARE, _LEAST_LOG2_CHANGE, _STANDARD_ERRORS = 0.25, np.log2(1.5), 3


def with_members(
    factors: pd.DataFrame,
    motifs: pd.DataFrame,
    comparisons: Sequence[Comparison],
    expression: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """Fills in `expressed` and `factor` for the significant families.

    `expression` has each condition's log2 values, as gene symbols × samples. Factors that change
    as their sites do come first, the largest change leading; then those that may be repressors.
    """
    if factors.empty:
        return factors
    members = motifs["name"].map(factors_of).groupby(motifs["family"]).sum()
    changes = {
        pair.name: _changes(expression[pair.first], expression[pair.second])
        for pair in comparisons
        if pair.first in expression and pair.second in expression
    }
    factor, expressed = np.full((2, len(factors)), "", object)
    for row in np.flatnonzero((factors["q_value"] <= FDR) & factors["comparison"].isin(changes)):
        comparison, family, effect = factors[["comparison", "family", "effect"]].iloc[row]
        genes = changes[comparison]
        own = genes[genes.index.isin(members[family])]
        along = own.assign(change=own["change"] * np.sign(effect)).query("change != 0")
        expressed[row] = ",".join(own["name"])
        factor[row] = ",".join(along.sort_values("change", ascending=False, kind="stable")["name"])
    return factors.assign(factor=factor, expressed=expressed)


def _changes(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The expressed genes by upper-case symbol, highest first: `name`, and `change` or 0."""
    before, after = first.mean(axis=1), second.mean(axis=1)
    level, change = np.maximum(before, after), after - before
    squares = sum(part.var(axis=1, ddof=0) * part.shape[1] for part in (first, second))
    variance = squares / max(first.shape[1] + second.shape[1] - 2, 1)
    error = np.sqrt(variance * (1 / first.shape[1] + 1 / second.shape[1]))
    clear = change.abs() >= np.maximum(_LEAST_LOG2_CHANGE, _STANDARD_ERRORS * error)
    genes = pd.DataFrame({"name": first.index, "level": level, "change": change.where(clear, 0)})
    genes = genes[level >= level[level > level.min()].quantile(_SILENT_SHARE)]
    genes = genes.sort_values("level", ascending=False, kind="stable").drop_duplicates("name")
    return genes.set_index(genes["name"].str.upper().to_numpy())


def factor_targets(
    factors: pd.DataFrame,
    found: MotifSites,
    sites: pd.DataFrame,
    changes: Mapping[str, np.ndarray],
    units: pd.DataFrame | None,
) -> pd.DataFrame:
    """`TARGET_COLUMNS`: the sites that have a significant family's motif and change its way.

    `sites` are those of `found`, and `changes` has each comparison's log2 fold changes, or 0 where
    a site does not differ. A site is listed once per family, in the family's best comparison, with
    the genes of its `chosen_links`.
    """
    places = sites[["chrom", "start", "end", "id"]].rename(columns={"id": "enhancer_id"})
    tables, listed = [], dict[str, np.ndarray]()
    significant = factors[factors["q_value"] <= FDR]
    for motif, row in zip(significant.index, significant.to_dict("records"), strict=True):
        change, presence = changes[row["comparison"]], found.presence[motif]
        seen = listed.setdefault(row["family"], np.zeros(len(sites), bool))
        chosen = (presence > found.cutoffs[motif]) & (change * row["effect"] > 0) & ~seen
        seen |= chosen
        table = places[chosen].assign(
            **{name: row[name] for name in ("comparison", "family", "motif", "factor")},
            log2_fold_change=change[chosen],
            motif_probability=presence[chosen] / CERTAIN,
        )
        tables.append(table.sort_values("motif_probability", ascending=False, kind="stable"))
    if not tables:
        return pd.DataFrame(columns=TARGET_COLUMNS)
    table = pd.concat(tables)
    if units is not None:
        links = chosen_links(units).filter(["enhancer_id", "gene_id", "gene_name", "probability"])
        table = table.merge(links, how="left", on="enhancer_id")
    return table.reindex(columns=TARGET_COLUMNS)
