"""Gene sets that are over-represented near each state's specific loci."""

import pandas as pd

from regunits.enrichment.gene_sets import over_representation
from regunits.options.enrichment import GeneSets


def enriched_sets(
    specific: pd.DataFrame,
    loci: pd.DataFrame,
    genes: pd.DataFrame,
    sets: pd.DataFrame,
    options: GeneSets,
) -> pd.DataFrame:
    """`over_representation` of the nearest genes of each state's loci among those of all `loci`.

    A gene with many loci, as developmental genes have, is likelier to have a specific one. So the
    test is told how many each has. `genes` is the annotation's table.
    """
    owners = genes[genes["gene_id"].isin(loci["gene_id"])].drop_duplicates("gene_name")
    owners = owners.assign(sites=owners["gene_name"].map(loci["gene_name"].value_counts()))
    groups = {f"state_{state}": set(own["gene_name"]) for state, own in specific.groupby("state")}
    return over_representation(groups, owners["gene_name"], sets, options, owners)
