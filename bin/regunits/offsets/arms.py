"""Copy number in a table of counts, where it shows only as long runs of rows that shift together.

Regulation moves neighbours too, but unequally, and seldom along a whole arm.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, median_filter, uniform_filter1d

from regunits.offsets.copy_number import STEP
from regunits.offsets.uneven import note_uneven

# A run has so many rows and bases, and this share of its rows lie on one side. Chosen on the
# lymphoblasts of three people, in which regulation alone makes dozens of such runs of 3 Mb.
_LEAST_ROWS, _LEAST_BASES, _ONE_SIDED = 400, 10_000_000, 0.8
_LEVELS_PER_RUN = 4  # a shorter median follows the steps more closely; chosen by judgement


def copies_of_rows(means: np.ndarray, rows: pd.DataFrame) -> np.ndarray | None:
    """Rows × conditions, from their normalised `means`; None if no condition stands apart."""
    starts = rows.groupby("chrom")["start"]
    span = starts.diff(_LEAST_ROWS).median()
    run = int(_LEAST_ROWS * max(_LEAST_BASES / span, 1)) if span > 0 else len(rows)
    if 2 * run > len(rows):
        return None
    logs, width = np.log(means + 0.5), run // _LEVELS_PER_RUN | 1
    centre = np.median(logs, axis=1)
    logs -= centre[:, None]
    shifts = np.column_stack([median_filter(column, width) for column in logs.T])
    usual = np.median(shifts, axis=0)  # as extra copies draw a library's efficiency up
    logs, shifts = logs - usual, shifts - usual
    sides = np.abs(uniform_filter1d(np.sign(logs), run, axis=0)).max(axis=1)
    uneven = np.ptp(shifts, axis=1) > np.log(STEP)
    inside = maximum_filter1d(uneven & (sides >= 2 * _ONE_SIDED - 1), run)
    if not inside.any():
        return None
    bases = starts.diff().fillna(0).clip(upper=_LEAST_BASES).to_numpy()
    note_uneven(rows["chrom"].to_numpy()[inside & uneven], bases[inside & uneven], "at most sites")
    # As with reads, the condition that is nearest to the table's usual level is taken as normal.
    levels = shifts + (median_filter(centre, run) - np.median(centre))[:, None]
    levels -= np.clip(0, levels.min(axis=1), levels.max(axis=1))[:, None]
    return np.exp(levels * inside[:, None], dtype=np.float32)
