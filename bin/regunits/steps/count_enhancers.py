"""List every enhancer of any sample, count H3K27ac there, and calibrate the libraries."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from tqdm import tqdm

from regunits.dynamics.normalise import FACTORS, calibrate
from regunits.dynamics.parts import cut, join_parts, range_sums, site_ids
from regunits.errors import counted
from regunits.genome import Genome
from regunits.intervals import bin_ranges
from regunits.io.tables import read_genome, read_samples, read_table, write_table
from regunits.io.tracks import has_failed, read_pooled
from regunits.quality.coverage import Coverage, combine
from regunits.steps import Output

log = logging.getLogger(__name__)


def run(
    *,
    genome: Annotated[Path, "Sequence names and lengths"],
    samples: Annotated[Path, "Table of sample and condition"],
    sites: Annotated[Path, "The sites from list_sites"],
    probability: Annotated[dict[str, Path], "A sample's probability track"],
    h3k27ac: Annotated[dict[str, list[Path]], "A sample's H3K27ac track"],
    h3k4me3: Annotated[dict[str, list[Path]], "A sample's H3K4me3 track"],
    counts: Annotated[Output, "Enhancers with their raw H3K27ac per sample"],
    candidates: Annotated[Output, "The same in parts, and with the weak sites that are tested too"],
    normalisation: Annotated[Output, "Background and efficiency of the samples that passed QC"],
) -> None:
    sequences = read_genome(genome)
    design = {name: group for name, group in read_samples(samples).items() if name in h3k27ac}
    usable = {name: group for name, group in design.items() if not has_failed(probability[name])}
    promoter_mark = combine(
        Coverage.of(read_pooled(h3k4me3.get(s, h3k27ac[s]), sequences)).windows for s in usable
    )
    listed = read_table(sites)
    parts = cut(
        listed[["chrom", "start", "end"]].assign(called=listed["kind"] != "weak"), sequences
    )

    first, stop = bin_ranges(parts, sequences)
    raw, windows, units = _count({name: h3k27ac[name] for name in usable}, sequences, first, stop)
    fragments = raw.to_numpy(np.float32) / np.array(units, np.float32)
    calibrated = calibrate(fragments, first, stop, windows, promoter_mark, list(usable.values()))
    factors = dict(zip(FACTORS, (units, calibrated.background, calibrated.efficiency), strict=True))
    passed = pd.DataFrame(usable.items(), columns=["sample", "condition"])
    write_table(passed.assign(**factors), normalisation)

    kept = parts["called"].to_numpy(bool) | calibrated.above_background()
    parts, raw = parts[kept], raw.set_axis(parts.index)[kept]
    called = parts.pop("called").astype(bool)
    table = pd.concat([parts.assign(id=site_ids(called)), raw], axis=1)
    write_table(table, candidates)
    enhancers = join_parts(table[called])
    write_table(enhancers.reindex(columns=["chrom", "start", "end", "id", *design]), counts)
    log.info(f"The samples' peaks join into {counted(len(enhancers), 'enhancer')}.")


def _count(
    pools: dict[str, list[Path]], genome: Genome, first: np.ndarray, stop: np.ndarray
) -> tuple[pd.DataFrame, list[np.ndarray], list[float]]:
    """Sites × samples; each sample's fragments per window; and its signal per fragment."""
    raw, windows, units = {}, [], []
    for name in tqdm(pools, "Counting H3K27ac", disable=None, leave=False):
        track = read_pooled(pools[name], genome)
        totals = range_sums(track.values, first, stop)
        raw[name] = totals.astype(np.uint32) if track.unit == "fragments" else totals
        coverage = Coverage.of(track)
        windows.append(coverage.windows)
        units.append(coverage.fragment)
    return pd.DataFrame(raw, index=range(len(first))), windows, units
