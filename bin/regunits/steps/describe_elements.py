"""List the cell type-specific elements with ids, nearest genes and their signal by cell type."""

from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.count_model import PLACE
from regunits.csre.elements import listed, log2_lead, normalised_signal
from regunits.dynamics.sites import start_sites, with_nearest_gene
from regunits.intervals import bin_ranges
from regunits.io.csre import read_calls, read_calls_header
from regunits.io.genes import read_genes
from regunits.io.regions import read_elements
from regunits.io.tables import read_genome, read_table, write_table
from regunits.steps import ElementsFile, GenesFile, GenomeFile, Output, StatesFile

_COLUMNS = [*PLACE, "name", "cell_types", "marks", "posterior", "gene_id", "gene_name", "distance"]


def run(
    *,
    elements: ElementsFile,
    states: StatesFile,
    marks: Annotated[Path, "Each mark's scale by cell type, from find_specific_marks"],
    calls: Annotated[dict[str, Path], "A cell type's calls, from binarise_marks"],
    genome: GenomeFile,
    genes: GenesFile | None = None,
    table: Annotated[Output, "A row per element"],
) -> None:
    sequences, (found, _) = read_genome(genome), read_elements(elements, states)
    codes = read_table(states, ["marks"]).set_index("name")[["cell_types", "marks"]]
    found = found.astype({"name": str}).join(codes, on="name")
    found["id"] = [f"element{n + 1}" for n in range(len(found))]
    middles = found.assign(summit=(found["start"] + found["end"]) // 2, kind="")
    starts = start_sites(read_genes(genes).on(sequences)) if genes else None
    nearest = with_nearest_gene(middles, starts)[["gene_id", "gene_name", "distance"]]
    found = found.join(nearest.assign(distance=nearest["distance"].where(lambda d: d >= 0)))

    bin_size = read_calls_header(next(iter(calls.values())))["bin_size"]
    first, stop = bin_ranges(found, sequences, bin_size)
    signal = pd.DataFrame(0.0, found.index, list(calls))
    scales = read_table(marks, ["cell_type"]).dropna(subset="efficiency")
    for mark, uses in listed(found["marks"]).items():
        rows, scaled = np.flatnonzero(uses), scales[scales["mark"] == mark]
        cells = [partial(read_calls, calls[cell], str(mark)) for cell in scaled["cell_type"]]
        own = normalised_signal(cells, scaled, first[rows], stop[rows])
        signal.iloc[rows] += pd.DataFrame(own, rows, scaled["cell_type"]).reindex(columns=[*calls])

    found = found[_COLUMNS].assign(log2_fold_change=log2_lead(signal, found["cell_types"]))
    write_table(found.astype({"distance": "Int64"}).join(signal.add_prefix("mean_")), table)
