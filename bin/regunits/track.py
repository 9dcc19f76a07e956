"""A value for every bin of a genome."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from regunits.genome import BIN_SIZE, Genome

Unit = Literal["fragments", "signal", "probability"]


@dataclass(frozen=True)
class Track:
    """`values[k] * scale` is the value of bin k, laid out by `genome.offsets(bin_size)`.

    `fragments` are counts of reads; `signal` is the mean of a bigWig or bedGraph, on whatever
    scale that has. `notes` holds what the producing step learned, as JSON values.
    """

    genome: Genome
    values: np.ndarray
    unit: Unit = "fragments"
    scale: float = 1.0
    bin_size: int = BIN_SIZE
    notes: dict[str, Any] = field(default_factory=dict)

    def on(self, genome: Genome) -> "Track":
        """The track on another genome's bins. Sequences match by name; missing ones are zero."""
        if genome == self.genome:
            return self
        source, target = self.genome.offsets(self.bin_size), genome.offsets(self.bin_size)
        values = np.zeros(target[-1], self.values.dtype)
        for theirs, ours in genome.spellings(self.genome.names).items():
            i, j = self.genome.index[theirs], genome.index[ours]
            n = min(source[i + 1] - source[i], target[j + 1] - target[j])
            values[target[j] : target[j] + n] = self.values[source[i] : source[i] + n]
        return replace(self, genome=genome, values=values)


def narrow(counts: np.ndarray) -> np.ndarray:
    """Counts in the smallest of uint16 and uint32 that holds them."""
    return counts.astype(np.uint16 if counts.max(initial=0) < 1 << 16 else np.uint32, copy=False)


def pool(tracks: Iterable[Track]) -> Track:
    """The sum of tracks of one genome and unit, with the first's notes and the most repeats."""
    first, *others = tracks
    if not others:
        return first
    counts = first.unit == "fragments"
    total = first.values.astype(np.uint32 if counts else np.float32)
    for track in others:
        total += track.values
    notes = first.notes | {"repeated": max(t.notes.get("repeated", 1) for t in (first, *others))}
    return replace(first, values=narrow(total) if counts else total, notes=notes)
