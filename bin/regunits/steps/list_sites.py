"""List the sites to compare: every sample's enhancer peaks, and weaker sites beside them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.binned import LazyTrack, Summed
from regunits.enhancers import catalogue
from regunits.enhancers.levels import half_windows, library_levels
from regunits.enhancers.promoters import Promoters
from regunits.enhancers.signal import measure_signal
from regunits.genome import Genome
from regunits.intervals import on_genome
from regunits.io.bed import read_bed
from regunits.io.marks import open_track
from regunits.io.sites import read_peaks, read_transcripts
from regunits.io.tables import read_genome, write_table
from regunits.io.tracks import has_failed, read_track
from regunits.marks import ACTIVITY, ATAC
from regunits.options.enhancers import Candidates, PromoterZone
from regunits.steps import OPTIONAL, BlacklistFile, GenesFile, GenomeFile, Output

_COLUMNS = ["chrom", "start", "end", "summit", "kind"]


def run(
    *,
    genome: GenomeFile,
    peaks: Annotated[list[Path], "A sample's enhancer peaks"],
    probability: Annotated[dict[str, Path], "A sample's probability track"],
    main_mark: Annotated[str, "The mark that is compared"] = ACTIVITY,
    tracks: Annotated[dict[str, list[Path]], "A sample's track of that mark"],
    controls: Annotated[dict[str, list[Path]], "The track of its control", OPTIONAL],
    accessibility: Annotated[dict[str, list[Path]], "A sample's ATAC or DNase track", OPTIONAL],
    h3k4me3: Annotated[dict[str, list[Path]], "A sample's H3K4me3 track", OPTIONAL],
    genes: GenesFile | None = None,
    blacklist: BlacklistFile | None = None,
    sites: Annotated[Output, "The sites: chrom start end summit kind"],
    options: Candidates,
    zone: PromoterZone,
) -> None:
    sequences = read_genome(genome)
    failed = {name for name, path in probability.items() if has_failed(path)}

    def pooled(by_sample: dict[str, list[Path]]) -> LazyTrack | None:
        usable = (pool for name, pool in sorted(by_sample.items()) if name not in failed)
        return _pooled(dict.fromkeys(path for pool in usable for path in pool), sequences)

    promoters = None
    if genes:
        transcripts = read_transcripts(genes, sequences)
        promoters = Promoters.of(transcripts, sequences, zone.promoter_distance)
    probabilities = (read_track(path) for name, path in probability.items() if name not in failed)
    weak = catalogue.likely_summits(probabilities, sequences, options.weak_probability)
    signal = None
    if main := pooled(tracks):
        marks = {main_mark: main} | ({ATAC: found} if (found := pooled(accessibility)) else {})
        inputs = {main_mark: found} if (found := pooled(controls)) else {}
        left_out = on_genome(read_bed(blacklist), sequences) if blacklist else None
        signal = measure_signal(marks, inputs, left_out)
        weak = catalogue.with_enriched(weak, signal, sequences, left_out)
    methylation = half_windows(found).mean(axis=1) if (found := pooled(h3k4me3)) else None

    table = catalogue.sites_to_test(map(read_peaks, peaks), weak, sequences, methylation, promoters)
    kind = np.where(table["called"], "enhancer" if genes or h3k4me3 else "site", "weak")
    summit = catalogue.summits(table, signal, sequences)
    write_table(pd.DataFrame(table.assign(summit=summit, kind=kind), columns=_COLUMNS), sites)


def _pooled(paths: Iterable[Path], genome: Genome) -> LazyTrack | None:
    """The sum of libraries, in fragments. Signal tracks, of any scale, are weighted to that."""
    pool = [open_track(path, genome) for path in paths]
    if not pool:
        return None
    weights = [1 if t.unit == "fragments" else 1 / library_levels(t).fragment for t in pool]
    unit = max(track.unit for track in pool)  # signal, if any is
    return LazyTrack(genome, Summed([track.values for track in pool], weights), unit)
