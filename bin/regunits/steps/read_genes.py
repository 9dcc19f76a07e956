"""Read a gene annotation once, into the compact form that the other steps load quickly."""

import logging
from pathlib import Path
from typing import Annotated

from regunits.io.genes import read_genes_once, save_genes
from regunits.steps import Output

log = logging.getLogger(__name__)


def run(
    *,
    gtf: Annotated[Path, "Genes: GTF, GFF3, refGene/genePred or BED"],
    genes: Annotated[Output, "Genes, transcripts and exons (.npz)"],
) -> None:
    annotation = read_genes_once(gtf)
    save_genes(annotation, genes)
    log.info(f"Read {len(annotation.genes):,} genes, {len(annotation.transcripts):,} transcripts.")
