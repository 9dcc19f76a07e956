"""Quality control of a table of counts, whose columns can only be held against each other."""

import numpy as np
import pandas as pd

from regunits.design import Design
from regunits.findings import note
from regunits.offsets.table import LEAST_ROWS, STRONGEST, WEAKEST, spaced_rows
from regunits.quality.doubts import note_shallow
from regunits.quality.labels import note_labels

_FAILED = 0.03  # of a replicate's enrichment; the poorest usable library of T cells has 0.07


def usable_columns(counts: np.ndarray, lengths: np.ndarray, design: Design) -> np.ndarray:
    """Which columns of rows × samples did not fail. Any doubt about one is a finding."""
    some, names = spaced_rows(counts), np.array(design.samples, object)
    counts, lengths = counts[some], lengths[some]
    failed, shallow = np.zeros((2, len(names)), bool)
    if np.count_nonzero(seen := counts.any(axis=1)) >= LEAST_ROWS:
        depth, enrichment = _depth_and_enrichment(counts[seen], lengths[seen])
        # A whole condition without enrichment may have lost the mark, and is a global shift.
        failed = enrichment < _FAILED * design.members @ (design.members.T * enrichment).max(axis=1)
        depths = pd.DataFrame({"sample": names, "independent_fragments": depth})
        shallow[~failed] = note_shallow(depths.assign(mark="the weakest regions")[~failed])
    for name in names[failed]:
        message = f"{name} has next to none of its replicates' enrichment, and is left out."
        note("failed", name, f"{message} Check that library.")
    sound = ~failed & ~shallow
    note_labels([("the counts", counts.T[sound], design.of(names[sound]))])
    return ~failed


def _depth_and_enrichment(counts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's reads in the weakest rows, and how far the strongest rise above those."""
    density = counts.sum(axis=1) / lengths
    low, high = np.quantile(density, [WEAKEST, 1 - STRONGEST])
    weak, strong = (
        counts[rows].sum(axis=0, dtype=float) + 1 for rows in (density <= low, density >= high)
    )
    fold = strong / weak * lengths[density <= low].sum() / lengths[density >= high].sum()
    return weak, (fold - 1).clip(0)
