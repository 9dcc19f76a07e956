"""Test gene sets among the targets of each enhancer cluster, against all candidate genes."""

import logging
from pathlib import Path
from typing import Annotated

import pandas as pd

from regunits.enrichment import FDR
from regunits.enrichment.gene_sets import in_symbols, over_representation
from regunits.enrichment.target_genes import chosen_links, linked_genes
from regunits.errors import counted
from regunits.io.gmt import read_gmt
from regunits.io.tables import read_table, write_table
from regunits.options.enrichment import GeneSets
from regunits.steps import GeneSetsFile, Output

log = logging.getLogger(__name__)


def run(
    *,
    enhancers: Annotated[Path, "Table with the columns id and cluster"],
    units: Annotated[Path, "Regulatory units: enhancer_id and gene_name"],
    candidates: Annotated[Path, "The genes in the enhancers' domains: gene_id and gene_name"],
    links: Annotated[Path | None, "The genes of every active site, from link_genes"] = None,
    gene_sets: GeneSetsFile,
    enrichment: Annotated[Output, "Over-representation of each set in each cluster"],
    options: GeneSets,
) -> None:
    clusters = read_table(enhancers).set_index("id")["cluster"]
    chosen = chosen_links(read_table(units))
    targets = chosen["gene_name"].groupby(chosen["enhancer_id"].map(clusters)).unique()
    groups = {name: set(targets[name]) for name in clusters.unique() if name in targets}
    universe = read_table(candidates).drop_duplicates("gene_id")
    genes = linked_genes(chosen_links(read_table(links)), chosen) if links else None
    named = pd.concat([universe, genes])[["gene_id", "gene_name"]]
    sets = in_symbols(read_gmt(gene_sets), named)
    table = over_representation(groups, universe["gene_name"], sets, options, genes)
    write_table(table, enrichment)
    log.info(
        f"Compared the targets of {counted(len(groups), 'cluster')} with their neighbours. "
        f"Gene sets enriched at q ≤ {FDR}: {table['id'][table['q_value'] <= FDR].nunique():,}."
    )
