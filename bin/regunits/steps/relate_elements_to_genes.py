"""Relate cell type-specific elements to gene features, proximal genes, expression and gene sets."""

from typing import Annotated

import numpy as np
import pandas as pd

from regunits.csre.genes import (
    context,
    eligible_genes,
    enriched_sets,
    expression_specificity,
    proximal_genes,
    specificity_scores,
)
from regunits.csre.shuffles import shuffled
from regunits.enrichment.gene_sets import COLUMNS, in_symbols
from regunits.io.genes import read_genes
from regunits.io.gmt import read_gmt
from regunits.io.regions import read_elements
from regunits.io.tables import read_genome, read_samples, read_table, write_table
from regunits.options.csre import CsreGenes
from regunits.options.enrichment import GeneSets
from regunits.steps import (
    ElementsFile,
    ExpressionFile,
    GeneSetsFile,
    GenesFile,
    GenomeFile,
    Output,
    SamplesFile,
    Seed,
    SpansFile,
    StatesFile,
)


def run(
    *,
    elements: ElementsFile,
    states: StatesFile,
    spans: SpansFile,
    genome: GenomeFile,
    samples: SamplesFile,
    genes: GenesFile,
    expression: ExpressionFile | None = None,
    gene_sets: GeneSetsFile | None = None,
    seed: Seed = 1,
    features: Annotated[Output, "Each state's elements by genomic feature"],
    distances: Annotated[Output, "Distances from intergenic elements to the nearest TSS"],
    proximal: Annotated[Output, "Each state's proximal genes"],
    specificity: Annotated[Output, "How specific the proximal genes' expression is"],
    enrichment: Annotated[Output, "Gene sets among the proximal genes"],
    options: CsreGenes,
    set_options: GeneSets,
) -> None:
    regions, owners = read_elements(elements, states)
    segmented = read_table(spans)
    annotation = read_genes(genes).on(read_genome(genome))
    random = shuffled(regions, segmented, np.random.default_rng(seed))
    tables = context(regions, random, annotation, options.csre_promoter)
    for table, path in zip(tables, (features, distances), strict=True):
        write_table(table, path)

    eligible = eligible_genes(annotation, segmented)
    found = proximal_genes(regions, annotation, options).join(annotation.genes, on="gene")
    write_table(
        found[["name", "gene_id", "gene_name", "chrom", "start", "end", "strand"]], proximal
    )

    def by_state(column: str) -> dict[str, set[str]]:
        return {name: set(found[column][found["name"] == name]) for name in owners}

    scores = pd.DataFrame()
    if expression:
        levels = read_table(expression).set_index("gene_id")
        levels = levels[levels.index.isin(eligible["gene_id"])]
        scores = specificity_scores(levels, read_samples(samples))
    write_table(expression_specificity(by_state("gene_id"), owners, scores), specificity)

    enriched = pd.DataFrame(columns=COLUMNS)
    if gene_sets:
        sets = in_symbols(read_gmt(gene_sets), annotation.genes)
        enriched = enriched_sets(by_state("gene_name"), eligible, sets, set_options)
    write_table(enriched, enrichment)
