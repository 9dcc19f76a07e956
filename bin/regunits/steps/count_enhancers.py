"""Count one mark at every site in every sample, and measure the offsets of those counts."""

import logging
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from tqdm import tqdm

from regunits.count_model import ENHANCER, WEAK, CountModel, SiteCounts
from regunits.design import Design
from regunits.dynamics import sites as listing
from regunits.dynamics.parts import cut
from regunits.errors import InputError, counted
from regunits.genome import Genome
from regunits.io.design import read_design
from regunits.io.genes import read_genes
from regunits.io.quality import read_failures
from regunits.io.site_counts import read_given_sites, read_spike_in, write_site_counts
from regunits.io.tables import read_genome, read_table
from regunits.io.tracks import has_failed, read_pooled, read_track
from regunits.marks import ACTIVITY
from regunits.offsets import promoters
from regunits.offsets.calibration import Libraries, calibrate_reads, with_yardstick
from regunits.offsets.uneven import note_copy_number
from regunits.options.enhancers import PromoterZone
from regunits.quality.coverage import Coverage, combine
from regunits.steps import OPTIONAL, GcFile, GenesFile, GenomeFile, Output, SamplesFile, SpikeInFile

log = logging.getLogger(__name__)


def run(
    *,
    genome: GenomeFile,
    samples: SamplesFile,
    sites: Annotated[Path | None, "The sites from list_sites"] = None,
    regions: Annotated[Path | None, "A user's regions, in place of --sites"] = None,
    blacklist: Annotated[Path | None, "Places where --regions are left out"] = None,
    mark: Annotated[str, "The mark to count"] = ACTIVITY,
    tracks: Annotated[dict[str, list[Path]], "A sample's track of that mark"],
    controls: Annotated[dict[str, list[Path]], "The track of its control", OPTIONAL],
    promoter_tracks: Annotated[
        dict[str, list[Path]], "A sample's track of the promoter mark", OPTIONAL
    ],
    probability: Annotated[
        dict[str, Path], "A sample's probability track, if it may have failed", OPTIONAL
    ],
    quality: Annotated[dict[str, Path], "A sample's assessment, likewise", OPTIONAL],
    genes: GenesFile | None = None,
    gc: GcFile | None = None,
    spike_in: SpikeInFile | None = None,
    counts: Annotated[Output, "Sites × samples, with their offsets (.npz)"],
    zone: PromoterZone,
) -> None:
    sequences, design = read_genome(genome), read_design(samples)
    failed = {name for name, path in probability.items() if has_failed(path)}
    failed |= {name for name, path in quality.items() if mark in read_failures(path)}
    design = design.of(name for name in design.samples if name in tracks.keys() - failed)
    starts = listing.start_sites(read_genes(genes).on(sequences)) if genes else None
    if regions:
        given = read_given_sites(regions, sequences, blacklist)
        parts = listed = listing.given_sites(given, starts, zone.promoter_distance)
    elif sites:
        parts = cut(listed := read_table(sites, ["kind"]), sequences)
    else:
        raise InputError("Give --sites or --regions.")

    steady = _promoters([promoter_tracks.get(s) for s in design.samples], starts, listed, sequences)
    pools, inputs = ([tuple(of.get(s, ())) for s in design.samples] for of in (tracks, controls))
    content = read_track(gc).values if gc else None
    model, units = _count(parts, pools, inputs, steady, content, design, sequences)
    foreign = read_spike_in(spike_in, design)
    model, libraries = with_yardstick(model, units, model.background, foreign, design)

    everyone = np.ones((len(design.samples), 1))
    kept = (parts["kind"] != WEAK).to_numpy() | model.above_background(everyone)[:, 0]
    rows, site = np.unique(parts.index[kept], return_inverse=True)
    if not regions:
        extents = parts[kept].groupby(site).agg(start=("start", "min"), end=("end", "max"))
        listed = listed.iloc[rows].reset_index(drop=True).assign(**extents)
        listed["summit"] = listed["summit"].clip(listed["start"], listed["end"] - 1)
        listed["id"] = listing.predicted_ids(listed["kind"])
    listed = listing.with_nearest_gene(listed, starts)
    write_site_counts(SiteCounts(listed, site, model.rows(kept), design, libraries), counts)
    log.info(f"Counted {mark} at {counted(len(listed), 'site')}.")


def _count(
    parts: pd.DataFrame,
    pools: list[tuple[Path, ...]],
    controls: list[tuple[Path, ...]],
    steady: np.ndarray,
    gc: np.ndarray | None,
    design: Design,
    genome: Genome,
) -> tuple[CountModel, np.ndarray]:
    """The model of the parts' counts, and what one fragment adds to each sample's track."""
    first, stop = listing.exact_bins(parts, genome)
    sums = listing.RangeSums(first, stop)
    counts, units = np.empty((len(parts), len(pools)), np.float32), np.empty(len(pools))
    if not pools:
        return CountModel.plain(counts, units), units
    progress = tqdm(None, "Counting", len(pools), disable=None, leave=False)

    def count(sample: int) -> np.ndarray:
        track = read_pooled(pools[sample], genome)
        coverage, raw = Coverage.of(track), sums(track.values)
        units[sample] = coverage.fragment
        counts[:, sample] = (np.rint(raw) if coverage.counted else raw) / coverage.fragment
        progress.update(sample >= progress.n)
        return coverage.windows

    @lru_cache(maxsize=1)  # replicates often share a control
    def control(pool: tuple[Path, ...]) -> np.ndarray | None:
        return Coverage.of(read_pooled(pool, genome)).windows if pool else None

    with progress:
        libraries = Libraries(count, len(pools))
    model, background = calibrate_reads(
        counts, first, stop, libraries, lambda sample: control(controls[sample]), steady, gc, design
    )
    if background:
        note_copy_number(background, design, genome)
    return model, units


def _promoters(
    pools: list[list[Path] | None], starts: pd.DataFrame | None, sites: pd.DataFrame, genome: Genome
) -> np.ndarray:
    """Windows with the promoter mark, or else with a start site, that hold no enhancer."""
    found = np.zeros(0, np.int64)
    if distinct := dict.fromkeys(tuple(pool) for pool in pools if pool):
        marked = combine(Coverage.of(read_pooled(pool, genome)).windows for pool in distinct)
        found = promoters.marked_windows(marked)
    elif starts is not None:
        found = promoters.touched_windows(starts, genome)
    enhancers = sites[sites["kind"].isin([ENHANCER, WEAK])]
    return np.setdiff1d(found, promoters.touched_windows(enhancers, genome))
