"""Reading a stretch of a coverage track that a run wrote as bigWig."""

from pathlib import Path

import numpy as np
import pybigtools

from regunits.genome import BIN_SIZE
from regunits.intervals import expand_ranges
from regunits.io.checks import damaged


def read_window(
    path: Path, chrom: str, start: int, end: int, most_steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The edges of up to `most_steps` equal steps of whole bins, and the highest value in each."""
    step = -(-(end - start) // (most_steps * BIN_SIZE)) * BIN_SIZE
    edges = np.arange(start - start % BIN_SIZE, end + step, step)
    heights = np.zeros(len(edges) - 1)
    try:
        with pybigtools.open(str(path)) as file:
            known = chrom in file.chroms()
            records = np.array(list(file.records(chrom, start, end)) if known else []).reshape(
                -1, 3
            )
    except (OSError, ValueError, pybigtools.BBIReadError):
        raise damaged("it is no whole bigWig", path) from None
    first, last = (
        ((records[:, :2].clip(start, end) - [edges[0], edges[0] + 1]) // step).astype(int).T
    )
    record, steps = expand_ranges(first, last + 1)
    np.maximum.at(heights, steps, records[record, 2])
    return edges, heights
