"""Variants in sites, with the genes and the changes of those sites."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regunits.design import Comparison
from regunits.genome import Genome

_COLUMNS = [
    *("variant", "chrom", "start", "end", "enhancer_id"),
    *("gene_id", "gene_name", "probability", "condition"),
    *("changed", "comparison", "log2_fold_change", "q_value"),
]


def site_changes(
    ids: pd.Series,
    comparisons: Sequence[Comparison],
    tests: dict[str, np.ndarray],
    changed: pd.Series,
) -> pd.DataFrame | None:
    """Each site's clearest comparison, as the table of changed sites gives it for those."""
    if not comparisons:
        return None
    clearest = tests["clearest"]
    columns = {
        "enhancer_id": ids,
        "changed": ids.isin(changed),
        "comparison": np.array([pair.name for pair in comparisons], object)[clearest],
        "log2_fold_change": tests["log2_fold_change"][clearest, np.arange(len(ids))],
        "q_value": tests["overall_q_value"],
    }
    return pd.DataFrame(columns)


def annotate(
    inside: pd.DataFrame, links: pd.DataFrame | None, changes: pd.DataFrame | None, genome: Genome
) -> pd.DataFrame:
    """All three have an `enhancer_id`. The likeliest links lead, whatever the order of the file."""
    for table in (links, changes):
        if table is not None:
            inside = inside.merge(table, "left", on="enhancer_id")
    rows = inside.reindex(columns=_COLUMNS).assign(sequence=inside["chrom"].map(genome.index))
    order = ["probability", "sequence", "start", "end", "variant", "enhancer_id", "gene_id"]
    return rows.sort_values(order, ascending=[name != "probability" for name in order])[_COLUMNS]
