"""Measure the GC content of every 100 bp of the genome."""

from pathlib import Path
from typing import Annotated

from regunits.io.fasta import read_gc
from regunits.io.tables import read_genome
from regunits.io.tracks import write_track
from regunits.steps import GenomeFile, Output
from regunits.track import Track


def run(
    *,
    fasta: Annotated[Path, "The genome"],
    genome: GenomeFile,
    gc: Annotated[Output, "Per cent of G and C, or 255 where unknown, as a track"],
) -> None:
    sequences = read_genome(genome)
    write_track(Track(sequences, read_gc(fasta, sequences), "signal"), gc)
