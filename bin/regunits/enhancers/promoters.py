"""Promoters as the genes give them, for studies without H3K4me3."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regunits.genome import BIN_SIZE, Genome
from regunits.intervals import bin_ranges

_FAR = 1 << 40  # bins


@dataclass(frozen=True)
class Promoters:
    """A promoter reaches `reach` bp from each of the `starts`, which are sorted bins."""

    starts: np.ndarray
    offsets: np.ndarray
    reach: int

    @classmethod
    def of(cls, transcripts: pd.DataFrame, genome: Genome, reach: int) -> "Promoters":
        """`transcripts` has `chrom` and `tss`, on the genome's sequences."""
        points = transcripts.assign(start=transcripts["tss"], end=transcripts["tss"] + 1)
        first, stop = bin_ranges(points, genome)
        return cls(np.r_[-_FAR, np.unique(first[first < stop]), _FAR], genome.offsets(), reach)

    def distance(self, bins: np.ndarray) -> np.ndarray:
        """From each bin to the nearest start on its own sequence, in bp."""
        after, sequence = self.starts.searchsorted(bins), self.offsets.searchsorted(bins, "right")
        left, right = self.starts[after - 1], self.starts[after]
        to_left = np.where(left >= self.offsets[sequence - 1], bins - left, _FAR)
        to_right = np.where(right < self.offsets[sequence], right - bins, _FAR)
        return np.minimum(to_left, to_right) * BIN_SIZE

    def hold(self, bins: np.ndarray) -> np.ndarray:
        return self.distance(bins) < self.reach
