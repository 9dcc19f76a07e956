"""Quality control of a table of counts, whose columns can only be held against each other."""

import numpy as np
import pandas as pd

from regunits.design import Design
from regunits.findings import note
from regunits.offsets.table import LEAST_ROWS, STRONGEST, WEAKEST, spaced_rows
from regunits.quality.doubts import note_shallow
from regunits.quality.labels import note_labels

# A column has failed under both this enrichment and this share of its best replicate's. The
# poorest usable library of T cells has 4.2 and 0.07.
_LEAST_ENRICHMENT, _LEAST_SHARE = 1, 0.1
# Of the reads of the best replicate, and of the median column; chosen by judgement. A whole
# condition may have lost most of the mark.
_EMPTY, _EMPTY_CONDITION = 0.02, 0.001


def usable_columns(counts: np.ndarray, lengths: np.ndarray, design: Design) -> np.ndarray:
    """Which columns of rows × samples did not fail. Any doubt about one is a finding."""

    def of_best_replicate(values: np.ndarray) -> np.ndarray:
        return design.members @ (design.members.T * values).max(axis=1)

    names, reads = np.array(design.samples, object), counts.sum(axis=0, dtype=float)
    empty = reads <= np.maximum(
        _EMPTY * of_best_replicate(reads), _EMPTY_CONDITION * np.median(reads)
    )
    counts, lengths = counts[some := spaced_rows(counts)], lengths[some]
    flat, shallow = np.zeros((2, len(names)), bool)
    if np.count_nonzero(seen := counts.any(axis=1)) >= LEAST_ROWS:
        depth, enrichment = _depth_and_enrichment(counts[seen], lengths[seen])
        least = np.minimum(_LEAST_ENRICHMENT, _LEAST_SHARE * of_best_replicate(enrichment * ~empty))
        flat = (enrichment < least) & ~empty
        depths = pd.DataFrame({"sample": names, "independent_fragments": depth})
        kept = ~empty & ~flat
        shallow[kept] = note_shallow(depths.assign(mark="the weakest regions")[kept])
    for what, failed in {"reads": empty, "enrichment": flat}.items():
        for name in names[failed]:
            message = f"{name} has next to no {what} beside the other samples, and is left out."
            note("failed", name, f"{message} Check that library.")
    sound = ~empty & ~flat & ~shallow
    note_labels([("the counts", counts.T[sound], design.of(names[sound]))])
    return ~empty & ~flat


def _depth_and_enrichment(counts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's reads in the weakest rows, and how far the strongest rise above those."""
    density = counts.sum(axis=1) / lengths
    low, high = np.quantile(density, [WEAKEST, 1 - STRONGEST])
    weak, strong = (
        counts[rows].sum(axis=0, dtype=float) + 1 for rows in (density <= low, density >= high)
    )
    fold = strong / weak * lengths[density <= low].sum() / lengths[density >= high].sum()
    return weak, (fold - 1).clip(0)
