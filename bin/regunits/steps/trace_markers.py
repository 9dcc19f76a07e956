"""Follow marker genes over the samples: their expression, and the signal of their loci."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from regunits.errors import a_few
from regunits.findings import note
from regunits.io.erna import read_loci, read_signal
from regunits.io.genes import read_genes
from regunits.io.markers import read_markers
from regunits.io.tables import read_table, write_table
from regunits.serna.genes import expression_in, find_markers, trace_markers
from regunits.steps import (
    ExpressionFile,
    GenesFile,
    LociFile,
    LocusSamplesFile,
    LocusSignalFile,
    Output,
)


def run(
    *,
    marker_genes: Annotated[Path, "A gene on each line, perhaps with its group beside it"],
    loci: LociFile,
    samples: LocusSamplesFile,
    signal: LocusSignalFile,
    genes: GenesFile | None = None,
    expression: ExpressionFile | None = None,
    markers: Annotated[Output, "A row per marker and sample"],
) -> None:
    table = read_table(samples)[["sample", "condition"]]
    levels = read_table(expression).set_index("gene_id") if expression else pd.DataFrame()
    ids = levels.index.to_numpy(object)
    known = read_genes(genes).genes if genes else pd.DataFrame({"gene_id": ids, "gene_name": ids})
    listed = read_markers(marker_genes)
    found = find_markers(listed, known)
    if lost := list(listed["gene"].drop(found.index)):
        message = f"These marker genes are not among the study's genes: {a_few(lost, 20)}."
        note("unknown_gene", "--marker_genes", message)
    stitched = read_loci(loci)
    shared = expression_in(levels, table["sample"])
    write_table(trace_markers(found, table, shared, stitched, read_signal(signal)), markers)
