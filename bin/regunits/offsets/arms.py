"""Copy number in a table of counts, where it shows only as long runs of rows that shift together.

Regulation moves neighbours too, but unequally, and seldom for as long.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d, uniform_filter1d

from regunits.offsets.copy_number import STEP
from regunits.offsets.uneven import note_uneven

# Chosen on simulated tables, and on lymphoblasts of three people, who differ so widely that
# regulation alone makes dozens of runs of 3 Mb.
_LEAST_ROWS, _LEAST_BASES = 100, 3_000_000  # of a run
# Where the log ratios of rows so far apart scatter by more, a run must be longer by the square.
_APART, _SCATTER = 10, 0.35
_ONE_SIDED = 0.75  # the share of a run's rows that lie on one side


def copies_of_rows(means: np.ndarray, rows: pd.DataFrame) -> np.ndarray | None:
    """Rows × conditions, from their normalised `means`; None if no condition stands apart."""
    starts, logs = rows.groupby("chrom")["start"], np.log(means + 0.5)
    if not (span := starts.diff(_LEAST_ROWS).median()) > 0:
        return None
    centre = np.median(logs, axis=1)
    logs -= centre[:, None]
    scatter = np.median(np.ptp(logs[_APART:] - logs[:-_APART], axis=1))
    run = int(_LEAST_ROWS * max(_LEAST_BASES / span, 1) * max(scatter / _SCATTER, 1) ** 2)
    if 2 * run > len(rows):
        return None
    shifts = np.column_stack([median_filter(column, run // 2 | 1) for column in logs.T])
    usual = np.median(shifts, axis=0)  # as extra copies draw a library's efficiency up
    logs, shifts = logs - usual, shifts - usual
    sides = np.abs(uniform_filter1d(np.sign(logs), run, axis=0)).max(axis=1)
    clear = (np.ptp(shifts, axis=1) > np.log(STEP)) & (sides >= 2 * _ONE_SIDED - 1)
    inside = maximum_filter1d(minimum_filter1d(clear, run // 4), run + run // 4)
    if not inside.any():
        return None
    # As with reads, the condition that is nearest to the table's usual level is taken as normal.
    levels = shifts + (median_filter(centre, run) - np.median(centre))[:, None]
    levels -= np.clip(0, levels.min(axis=1), levels.max(axis=1))[:, None]
    return np.exp(levels * inside[:, None], dtype=np.float32)


def note_copies(copies: np.ndarray, rows: pd.DataFrame) -> None:
    uneven = copies.max(axis=1) > STEP * copies.min(axis=1)
    bases = rows.groupby("chrom")["start"].diff().fillna(0).clip(upper=_LEAST_BASES).to_numpy()
    note_uneven(rows["chrom"].to_numpy()[uneven], bases[uneven], "at most sites")
