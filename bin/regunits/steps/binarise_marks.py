"""Call the bins in which one cell type has each mark, with its replicates pooled.

Reads are called by a Poisson test, -log10 p tracks by a threshold, and peaks by overlap.
ChromHMM binary files are taken as they are.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np

from regunits.chromatin import BINARY_BIN_SIZE, Calls
from regunits.csre.binarise import call_track, replicate_cv, unite
from regunits.genome import Genome
from regunits.io.chromhmm import read_binary
from regunits.io.csre import write_calls
from regunits.io.quality import read_failures
from regunits.io.regions import read_mask
from regunits.io.sheet import canonical_mark
from regunits.io.tables import read_genome
from regunits.io.tracks import read_pooled, read_track_header
from regunits.options.csre import CsreCalling
from regunits.steps import OPTIONAL, BlacklistFile, GenomeFile, Output


def run(
    *,
    genome: GenomeFile,
    tracks: Annotated[
        dict[str, list[Path]], "A track of reads or signal, named SAMPLE/MARK", OPTIONAL
    ],
    peaks: Annotated[dict[str, list[Path]], "A peak file, named by its mark", OPTIONAL],
    binary: Annotated[list[Path], "A ChromHMM binary file", OPTIONAL],
    quality: Annotated[
        dict[str, Path], "A sample's quality, to leave out its failed marks", OPTIONAL
    ],
    blacklist: BlacklistFile | None = None,
    calls: Annotated[Output, "The calls of every mark"],
    options: CsreCalling,
) -> None:
    sequences, bin_size = read_genome(genome), options.csre_bin_size
    blocked = read_mask([blacklist] if blacklist else [], sequences, bin_size)
    usable, failed = _without_failed(tracks, quality)
    found: dict[str, list[Calls]] = defaultdict(list)
    for mark, paths in usable.items():
        found[mark] += _call_tracks(paths, sequences, blocked, options)
    for mark, paths in peaks.items():
        found[mark].append(Calls(read_mask(paths, sequences, bin_size) & ~blocked, "peaks"))
    for mark, present in _read_binaries(binary, sequences).items():
        found[mark].append(Calls(present & ~blocked, "binary"))
    write_calls({mark: unite(found[mark]) for mark in sorted(found)}, failed, bin_size, calls)


def _without_failed(
    tracks: dict[str, list[Path]], quality: dict[str, Path]
) -> tuple[dict[str, list[Path]], dict[str, str]]:
    """The tracks by mark, and why some were left out."""
    verdicts = {sample: read_failures(path) for sample, path in quality.items()}
    usable: dict[str, list[Path]] = defaultdict(list)
    failed: dict[str, str] = {}
    for name, paths in tracks.items():
        sample, _, mark = name.partition("/")
        if reason := verdicts.get(sample, {}).get(mark):
            failed[mark] = f"{failed.get(mark, '')} {sample} failed QC: {reason}".strip()
        else:
            usable[mark] += paths
    return usable, failed


def _call_tracks(
    paths: list[Path], genome: Genome, blocked: np.ndarray, options: CsreCalling
) -> Iterator[Calls]:
    by_unit = defaultdict(list)
    for path in dict.fromkeys(paths):
        by_unit[read_track_header(path)["unit"]].append(path)
    for pool in by_unit.values():
        calls = call_track(read_pooled(pool, genome), len(pool), blocked, options)
        if calls.source == "reads" and len(pool) > 1:
            libraries = (read_pooled([path], genome) for path in pool)
            calls = replace(calls, cv=replicate_cv(libraries, calls.present, options.csre_bin_size))
        yield calls


def _read_binaries(paths: list[Path], genome: Genome) -> dict[str, np.ndarray]:
    offsets = genome.offsets(BINARY_BIN_SIZE)
    present: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(offsets[-1], bool))
    for path in paths:
        sequence, marks, rows = read_binary(path)
        for name in (
            [sequence] if sequence in genome.index else genome.spellings([sequence]).values()
        ):
            first, stop = offsets[genome.index[name] : genome.index[name] + 2]
            rows = rows[: stop - first]
            for mark, column in zip(marks, rows.T, strict=True):
                present[canonical_mark(mark)][first : first + len(rows)] |= column
    return present
