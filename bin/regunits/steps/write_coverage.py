"""Write one mark's coverage for each condition, normalised so that they can be compared."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np

from regunits.binned import chunks
from regunits.count_model import CountModel
from regunits.design import Design
from regunits.enhancers.levels import WINDOW
from regunits.genome import Genome
from regunits.intervals import bin_ranges
from regunits.io.bigwig_writer import write_bigwig
from regunits.io.design import read_design
from regunits.io.quality import read_failures
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_genome
from regunits.io.tracks import read_pooled, write_track
from regunits.offsets.calibration import calibrate_peaks
from regunits.offsets.coverage import normalised_coverage
from regunits.quality.coverage import Coverage
from regunits.steps import OPTIONAL, GenomeFile, Output, SamplesFile
from regunits.track import Track

_STEPS = 20  # per fragment
_Offsets = tuple[Design, np.ndarray, CountModel, np.ndarray]  # with each row's bin, and the units


def run(
    *,
    genome: GenomeFile,
    samples: SamplesFile,
    mark: Annotated[str, "The mark"],
    tracks: Annotated[dict[str, list[Path]], "A sample's track of that mark"],
    counts: Annotated[Path | None, "Sites × samples, if this is the mark that was counted"] = None,
    quality: Annotated[dict[str, Path], "A sample's assessment, if it is another mark", OPTIONAL],
    coverage: Annotated[dict[str, Output], "A condition's fragments per 100 bp, as bigWig"],
    coverage_tracks: Annotated[dict[str, Output], "The same as a track"],
) -> None:
    sequences = read_genome(genome)
    if counts:
        design, bins, model, units = _counted_offsets(counts, sequences)
    else:
        passed = (s for s in tracks if s not in quality or mark not in read_failures(quality[s]))
        design, bins, model, units = _own_offsets(
            read_design(samples).of(passed), tracks, sequences
        )
    for condition in dict.fromkeys([*coverage, *coverage_tracks]):
        own = [i for i, name in enumerate(design.conditions) if name == condition]
        libraries = (
            (read_pooled(tracks[design.samples[i]], sequences).values, units[i]) for i in own
        )
        values = normalised_coverage(libraries, bins, model.scale[:, own], sequences.offsets()[-1])
        track = Track(sequences, values, "signal")
        if condition in coverage:
            write_bigwig(track, coverage[condition], dense=True)
        if condition in coverage_tracks:
            write_track(_in_steps(track), coverage_tracks[condition])


def _in_steps(track: Track) -> Track:
    """In half the bytes. Pile-ups are cut off."""
    steps = np.empty(len(track.values), np.uint16)
    for bins in chunks(len(steps)):
        steps[bins] = np.minimum(track.values[bins] * _STEPS + 0.5, np.iinfo(np.uint16).max)
    return replace(track, values=steps, scale=1 / _STEPS)


def _counted_offsets(counts: Path, genome: Genome) -> _Offsets:
    table = read_site_counts(counts)
    centres = np.add(*bin_ranges(table.sites, genome)) // 2
    return table.design, centres, table.by_site, table.libraries["signal_per_fragment"].to_numpy()


def _own_offsets(design: Design, tracks: dict[str, list[Path]], genome: Genome) -> _Offsets:
    units = np.ones(len(design.samples))

    def library(sample: int) -> np.ndarray:
        found = Coverage.of(read_pooled(tracks[design.samples[sample]], genome))
        units[sample] = found.fragment
        return found.windows

    windows, model = calibrate_peaks(library, design)
    return design, windows * WINDOW + WINDOW // 2, model, units
