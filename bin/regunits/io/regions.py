"""The BED files that CsreHMM's steps read: peaks and blacklists as bins, and its own elements."""

from pathlib import Path

import numpy as np
import pandas as pd

from regunits.chromatin import SPECIFIC
from regunits.genome import Genome
from regunits.intervals import bin_mask, on_genome
from regunits.io.bed import read_bed
from regunits.io.tables import read_table


def read_mask(beds: list[Path], genome: Genome, bin_size: int) -> np.ndarray:
    """Whether an interval of any of these files touches each bin."""
    mask = np.zeros(genome.offsets(bin_size)[-1], bool)
    for path in beds:
        mask |= bin_mask(on_genome(read_bed(path), genome), genome, bin_size)
    return mask


def read_elements(elements: Path, states: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The specific elements (`chrom start end name posterior`), and each state's cell types.

    `name` is categorical, in the order of the states.
    """
    described = read_table(states)
    specific = described[described["kind"] == SPECIFIC]
    owners = dict(zip(specific["name"], specific["cell_types"].str.split(","), strict=True))
    columns = ["chrom", "start", "end", "name", *"56789"]
    types = dict.fromkeys(columns, "category") | {"chrom": "str", "start": "int64", "end": "int64"}
    table = pd.read_csv(
        elements,
        sep="\t",
        names=columns,
        dtype=types | dict.fromkeys("578", "int64"),
        na_filter=False,
    )
    table = table[columns[:4]].assign(posterior=table["5"] / 1000)
    table = table[table["name"].isin(list(owners))].reset_index(drop=True)
    return table.assign(name=table["name"].cat.set_categories(list(owners))), owners
