"""Measure each sample's spike-in, and by it how high the sample's peaks could be."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.enhancers.levels import WINDOW, half_windows, library_levels
from regunits.errors import InputError, a_few
from regunits.genome import Genome
from regunits.io.design import read_design
from regunits.io.site_counts import read_spike_in
from regunits.io.tables import read_genome, write_table
from regunits.io.tracks import read_pooled
from regunits.offsets.spike_in import full_heights, spike_in_amounts
from regunits.steps import GenomeFile, Output


def run(
    *,
    genome: GenomeFile,
    spike_genome: Annotated[
        Path | None, "Those of the spike-in, unless --samples has its reads"
    ] = None,
    samples: Annotated[Path, "Table of sample, condition, covariates and spike-in reads"],
    tracks: Annotated[dict[str, list[Path]], "A sample's track"],
    spike_in: Annotated[Output, "Per sample: its spike-in and the heights of its strong peaks"],
) -> None:
    sequences, design = read_genome(genome), read_design(samples)
    design = design.of(name for name in design.samples if name in tracks)
    pools = [tracks[name] for name in design.samples]
    amounts = read_spike_in(samples, design)
    if spike_genome:
        foreign = read_genome(spike_genome)
        amounts = spike_in_amounts([_windows(pool, foreign) for pool in pools])
    if amounts is None:
        raise InputError("Give --spike_genome, or --samples with a column `spike_in`.")
    if empty := [name for name, amount in zip(design.samples, amounts, strict=True) if amount <= 0]:
        raise InputError(
            f"--spike_in: {a_few(empty)} has no reads on those sequences. Was it spiked?"
        )
    levels = [library_levels(read_pooled(pool, sequences)) for pool in pools]
    own = np.array([level.strong - level.background for level in levels])
    heights = {"own_peak_height": own, "peak_height": full_heights(own, amounts, design)}
    write_table(pd.DataFrame({"sample": design.samples, "spike_in": amounts, **heights}), spike_in)


def _windows(pool: list[Path], genome: Genome) -> np.ndarray:
    """Sums per window, in the track's own unit."""
    return np.maximum(half_windows(read_pooled(pool, genome)), 0).mean(axis=1) * WINDOW
