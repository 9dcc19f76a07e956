"""Find gene sets that are over-represented near each cell state's specific loci."""

import logging
from pathlib import Path
from typing import Annotated

from regunits.enrichment.gene_sets import in_symbols
from regunits.io.erna import read_loci
from regunits.io.genes import read_genes
from regunits.io.gmt import read_gmt
from regunits.io.tables import read_table, write_table
from regunits.options.enrichment import GeneSets
from regunits.serna.functions import enriched_sets
from regunits.steps import GeneSetsFile, GenesFile, LociFile, Output

log = logging.getLogger(__name__)


def run(
    *,
    loci: LociFile,
    state_loci: Annotated[Path, "Each state's specific loci, from `find_cell_states`"],
    genes: GenesFile,
    gene_sets: GeneSetsFile,
    enrichment: Annotated[Output, "A row per state and gene set"],
    options: GeneSets,
) -> None:
    annotated = read_genes(genes).genes
    sets = in_symbols(read_gmt(gene_sets), annotated)
    table = enriched_sets(read_table(state_loci), read_loci(loci), annotated, sets, options)
    write_table(table, enrichment)
    log.info("Gene sets enriched in a cell state (q ≤ 0.05): %d.", (table["q_value"] <= 0.05).sum())
