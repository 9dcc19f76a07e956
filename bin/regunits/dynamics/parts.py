"""Sites cut into parts for testing."""

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.genome import BIN_SIZE, Genome

# One peak, as its summit wanders between samples; in more, a steady neighbour could hide a change.
# Cutting at 11 bins, the width of a peak, found a fifth fewer changes in simulated paired studies.
_PART_BINS = 17


def cut(table: pd.DataFrame, genome: Genome, most: int = _PART_BINS) -> pd.DataFrame:
    """Each interval in equal parts of at most `most` whole bins. Parts keep their row's index."""
    first, stop = intervals.bin_ranges(table, genome)
    parts = -((first - stop) // most)
    row, part = intervals.expand_ranges(np.zeros_like(parts), parts)
    low, high = (first[row] + (stop - first)[row] * k // parts[row] for k in (part, part + 1))
    start = genome.locate(low)[1]
    return table.iloc[row].assign(start=start, end=start + (high - low) * BIN_SIZE)
