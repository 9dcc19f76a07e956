"""Counts per bin, also for files that do not say how long their sequences are."""

from collections.abc import Mapping
from itertools import islice
from zlib import crc32

import numpy as np

from regunits.genome import BIN_SIZE, Genome, natural_key
from regunits.track import Track, narrow


class Bins:
    """Sequence i has `counts[spans[i, 0] : spans[i, 1]]`.

    `origins` lay the sequences on one axis, in bp, whatever the order of the reads.
    """

    def __init__(self, genome: Genome) -> None:
        offsets = genome.offsets()
        self._genome, self.counts = genome, np.zeros(offsets[-1], np.uint32)
        self.spans = np.column_stack([offsets[:-1], offsets[1:]])
        self.origins = offsets[:-1] * BIN_SIZE

    def make_room(self) -> None:
        """Called before each batch of reads is counted."""

    def track(self) -> Track:
        return Track(self._genome, narrow(self.counts))


class GrowingBins(Bins):
    """For sequences that end `margin` bp behind their `reach`, which grows as a file is read."""

    def __init__(self, reach: Mapping[str, int], margin: int) -> None:
        super().__init__(Genome.of({}))
        self._reach, self._margin = reach, margin

    def _needed(self) -> np.ndarray:
        return (np.fromiter(self._reach.values(), np.int64) + self._margin) // BIN_SIZE + 1

    def make_room(self) -> None:
        """A sequence that has outgrown its span moves to the end, with room to spare."""
        needed, used = self._needed(), self.spans.max(initial=0)
        if new := list(islice(self._reach, len(self.spans), None)):
            self.spans = np.pad(self.spans, ((0, len(new)), (0, 0)))
            self.origins = np.r_[self.origins, [crc32(name.encode()) << 17 for name in new]]
        for i in np.flatnonzero(needed > self.spans[:, 1] - self.spans[:, 0]):
            first, stop = self.spans[i]
            start = first if stop == used else used
            used = start + needed[i] + needed[i] // 4
            if used > len(self.counts):
                held, self.counts = self.counts, np.zeros(2 * used, np.uint32)
                self.counts[: len(held)] = held
            self.counts[start : start + stop - first] = self.counts[first:stop]
            self.spans[i] = start, used

    def track(self) -> Track:
        spans = zip(self._reach, self.spans[:, 0], self._needed(), strict=True)
        parts = {name: self.counts[first : first + n] for name, first, n in spans}
        names = sorted(parts, key=natural_key)
        genome = Genome.of({name: len(parts[name]) * BIN_SIZE for name in names})
        values = np.concatenate([narrow(parts[name]) for name in names])
        return Track(genome, values, notes={"exact_lengths": False})
