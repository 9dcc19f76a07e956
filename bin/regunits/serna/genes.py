"""The expression of the loci's genes, and of marker genes."""

import numpy as np
import pandas as pd

from regunits.errors import InputError, a_few
from regunits.serna.levels import log_levels
from regunits.serna.samples import match_columns
from regunits.statistics import standardised
from regunits.targets.names import match_genes

MIN_SAMPLES = 3  # two always correlate perfectly
MARKER_COLUMNS = ["gene_id", "gene_name", "group", "sample", "condition", "expression", "signal"]


def expression_in(expression: pd.DataFrame, samples: pd.Series) -> pd.DataFrame:
    """The columns of genes × samples that are among `samples`, labelled by their place there."""
    matched = match_columns(list(samples), list(expression.columns))
    places = pd.Index(samples).get_indexer(pd.Index(list(matched)))
    shared = expression.iloc[:, list(matched.values())].set_axis(places, axis=1)
    return shared.dropna(axis=1, how="all")


def gene_correlations(
    signal: np.ndarray, gene_ids: pd.Series, expression: pd.DataFrame
) -> np.ndarray:
    """Pearson's r of each locus's log signal with its gene's row of `expression_in`, or NaN."""
    if expression.shape[1] < MIN_SAMPLES or not len(signal):
        return np.full(len(signal), np.nan)
    genes = standardised(expression.to_numpy(np.float32))
    rows = expression.index.get_indexer(gene_ids)
    levels = standardised(log_levels(signal[:, expression.columns.to_numpy()]))
    return np.where(rows < 0, np.nan, np.einsum("ij,ij->i", levels, genes[rows]).round(4))


def find_markers(markers: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """The `markers` that are among `genes` by id or symbol, with `gene_id` and `gene_name`."""
    in_capitals = genes.assign(gene_name=genes["gene_name"].str.upper())
    rows = match_genes(markers["gene"], genes)
    rows = np.where(rows < 0, match_genes(markers["gene"].str.upper(), in_capitals), rows)
    found = markers.assign(row=rows).join(genes[["gene_id", "gene_name"]], on="row")
    lost = found.loc[found["gene_id"].isna(), "gene"]
    if len(lost) == len(found):
        raise InputError(
            f"none of --marker_genes ({a_few(lost)}) is among the study's genes "
            f"({a_few(genes['gene_name'])}). Use their symbols or ids."
        )
    return found.dropna()


def trace_markers(
    markers: pd.DataFrame,
    samples: pd.DataFrame,
    expression: pd.DataFrame,
    loci: pd.DataFrame,
    signal: np.ndarray,
) -> pd.DataFrame:
    """A row per marker and sample: its expression, and the summed signal of its proximal loci."""
    near, tables = loci["proximal_genes"].str.split(",").explode(), []
    for gene_id, gene_name, group in markers[MARKER_COLUMNS[:3]].to_numpy():
        own = near.index[near == gene_name].to_numpy()
        tables.append(
            samples.assign(
                gene_id=gene_id,
                gene_name=gene_name,
                group=group,
                expression=expression.loc[gene_id] if gene_id in expression.index else np.nan,
                signal=signal[own].sum(axis=0) if len(own) else np.nan,
            )
        )
    return pd.concat(tables)[MARKER_COLUMNS]
