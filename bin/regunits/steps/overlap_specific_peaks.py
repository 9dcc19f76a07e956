"""Test whether each state's elements overlap its cell types' own peaks of held-out marks."""

from pathlib import Path
from typing import Annotated

import numpy as np

from regunits.csre.shuffles import peak_overlap
from regunits.io.regions import read_elements
from regunits.io.tables import read_table, write_table
from regunits.options.csre import CsreShuffles
from regunits.steps import ElementsFile, Output, Seed, SpansFile, StatesFile


def run(
    *,
    elements: ElementsFile,
    states: StatesFile,
    spans: SpansFile,
    peaks: Annotated[Path, "Cell type-specific peaks, from find_specific_marks"],
    seed: Seed = 1,
    overlap: Annotated[Output, "Observed and expected overlaps"],
    options: CsreShuffles,
) -> None:
    regions, owners = read_elements(elements, states)
    specific, rng = read_table(peaks, text=["cell_type"]), np.random.default_rng(seed)
    table = peak_overlap(regions, owners, specific, read_table(spans), options.csre_shuffles, rng)
    write_table(table, overlap)
