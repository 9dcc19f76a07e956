"""Take a user's table of counts as the study's sites × samples, and measure its offsets."""

import logging
from itertools import compress
from pathlib import Path
from typing import Annotated

import numpy as np

from regunits.count_model import SiteCounts
from regunits.dynamics.sites import given_sites, start_sites, with_nearest_gene
from regunits.errors import InputError, counted
from regunits.intervals import bin_ranges
from regunits.io.counts import read_counts
from regunits.io.design import read_design
from regunits.io.genes import read_genes
from regunits.io.site_counts import kept_sites, read_spike_in, write_site_counts
from regunits.io.tables import read_genome
from regunits.io.tracks import read_track
from regunits.offsets.gc import gc_of_ranges
from regunits.offsets.table import calibrate_table
from regunits.options.enhancers import PromoterZone
from regunits.quality.columns import usable_columns
from regunits.steps import BlacklistFile, GcFile, GenesFile, Output

log = logging.getLogger(__name__)


def run(
    *,
    table: Annotated[Path, "Raw counts, region × sample"],
    genome: Annotated[Path, "The sequences whose regions are kept"],
    samples: Annotated[Path, "Table of sample, condition, covariates and spike-in reads"],
    blacklist: BlacklistFile | None = None,
    genes: GenesFile | None = None,
    gc: GcFile | None = None,
    counts: Annotated[Output, "Sites × samples, with their offsets (.npz)"],
    zone: PromoterZone,
) -> None:
    sequences, design = read_genome(genome), read_design(samples)
    regions, values = read_counts(table, design.samples)
    starts = start_sites(read_genes(genes).on(sequences)) if genes else None
    regions = kept_sites(regions, sequences, blacklist)
    sites = with_nearest_gene(given_sites(regions, starts, zone.promoter_distance), starts)
    content = gc_of_ranges(read_track(gc).values, *bin_ranges(sites, sequences)) if gc else None
    raw = values[regions.index].astype(np.float32)
    if not raw.any():
        raise InputError("it has no reads outside excluded sequences and regions.", table)
    usable = usable_columns(raw, (sites["end"] - sites["start"]).to_numpy().clip(1), design)
    raw, design = raw[:, usable], design.of(compress(design.samples, usable))
    model, libraries = calibrate_table(raw, sites, content, design, read_spike_in(samples, design))
    write_site_counts(SiteCounts(sites, np.arange(len(sites)), model, design, libraries), counts)
    log.info(f"Read the counts of {counted(len(sites), 'region')}.")
