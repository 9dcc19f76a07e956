"""Gene sets that are over-represented near each state's specific loci."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from regunits.enrichment.gene_sets import over_representation
from regunits.options.enrichment import GeneSets
from regunits.statistics import benjamini_hochberg

_CLASS_RATIO = 1.3  # genes whose numbers of loci lie this close are alike; chosen by judgement


def enriched_sets(
    specific: pd.DataFrame, loci: pd.DataFrame, sets: pd.DataFrame, options: GeneSets
) -> pd.DataFrame:
    """`over_representation` of the nearest genes of each state's loci among those of all `loci`.

    A gene with many loci, as developmental genes have, is likelier to have a specific one. So each
    gene's chance is that of the genes with about as many loci, as in GOseq (Young 2010), and a set
    is expected to hold the sum of its genes' chances. The binomial tail at their mean chance is
    never smaller than the exact one (Hoeffding 1956).
    """
    owned = loci.loc[loci["gene_name"] != "", "gene_name"].value_counts()
    classes = (np.log(owned) // np.log(_CLASS_RATIO)).astype(int).astype(str)
    groups = {f"state_{state}": set(own["gene_name"]) for state, own in specific.groupby("state")}
    by_row = sets.assign(id=np.arange(len(sets)))  # a GMT may repeat an id

    table = over_representation(groups, owned.index, by_row, options)
    if table.empty:
        return table
    alike = {str(name): set(genes.index) for name, genes in classes.groupby(classes)}
    members = over_representation(alike, owned.index, by_row, options)
    members = members.pivot_table("overlap", "id", "group", fill_value=0)

    tables = []
    for state, own in table.groupby("group", sort=False):
        chance = pd.Series(classes.index.isin(groups[str(state)])).groupby(classes.array).mean()
        expected = (members @ chance[members.columns])[own["id"]].to_numpy()
        overlap, size = (own[column].to_numpy(int) for column in ("overlap", "set_size"))
        p_value = bdtrc(overlap - 1, size, np.minimum(expected / size, 1))
        without_overlap = np.ones(len(members) - len(own))
        q_value = benjamini_hochberg(np.r_[p_value, without_overlap])[: len(own)]
        own = own.assign(fold=overlap / expected, p_value=p_value, q_value=q_value)
        tables.append(own.assign(id=sets["id"].array[own["id"]]).sort_values(["p_value", "id"]))
    return pd.concat(tables)
