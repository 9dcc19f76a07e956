"""Sites cut into parts for testing, and sums of tracks over them."""

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.genome import BIN_SIZE, Genome

_PART_BINS = 11  # an enhancer is tested in parts, lest a steady neighbour hide its change


def cut(table: pd.DataFrame, genome: Genome, most: int = _PART_BINS) -> pd.DataFrame:
    """Each interval in equal parts of at most `most` whole bins. Parts keep their row's index."""
    first, stop = intervals.bin_ranges(table, genome)
    parts = -((first - stop) // most)
    row, part = intervals.expand_ranges(np.zeros_like(parts), parts)
    low, high = (first[row] + (stop - first)[row] * k // parts[row] for k in (part, part + 1))
    start = genome.locate(low)[1]
    return table.iloc[row].assign(start=start, end=start + (high - low) * BIN_SIZE)


def join_parts(parts: pd.DataFrame) -> pd.DataFrame:
    """Undo `cut` in a table of `chrom start end id` and counts."""
    whole = {"chrom": "first", "start": "min", "end": "max", "id": "first"}
    sums = dict.fromkeys(parts.columns[len(whole) :], "sum")
    return (
        parts.groupby(parts["id"].to_numpy(), sort=False).agg(whole | sums).reset_index(drop=True)
    )


def site_ids(called: pd.Series) -> list[str]:
    """For each part: `enh1`, `enh2`, … where a sample has a peak, and `weak1`, … elsewhere."""
    numbers = pd.Series(~called.index.duplicated()).groupby(called.to_numpy()).cumsum()
    return [f"{'enh' if peak else 'weak'}{n}" for peak, n in zip(called, numbers, strict=True)]


def range_sums(values: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """The sum of the positive values in each range of bins."""
    owner, bins = intervals.expand_ranges(first, stop)
    return np.bincount(owner, np.maximum(values[bins], 0), len(first)).astype(float)
