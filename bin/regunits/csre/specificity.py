"""The paper's specificity matrix: a mark is kept only in bins where few cell types have it.

A cell type without a call may well have the mark: it was sequenced less deeply, or fell just
short of the threshold. So where signal is at hand, a cell type counts as having the mark until it
is shown to have less of it.
"""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from regunits.chromatin import CellMark, Observations
from regunits.csre.scaling import WIDTH, Loader, Scales, around
from regunits.genome import Genome
from regunits.intervals import merge
from regunits.options.csre import CsreContrast

# The least variation between replicates, and all that is assumed without any. Chosen on simulated
# studies with flaws.
_BIOLOGICAL_CV = 0.2

# For a cell type by its number: the fewest and the most copies that it may have in some bins.
CopyBounds = Callable[[int, np.ndarray], tuple[np.ndarray, np.ndarray]]


def allowed_carriers(max_cells: int, cell_types: int, measured: int) -> int:
    """In how many of the `measured` cell types a specific mark may be; 0 if it cannot be told.

    Cell types without data might have the mark, so they use up the allowance. One carrier remains
    allowed while it and they are a minority.
    """
    unknown = cell_types - measured
    return max(max_cells - unknown, int(2 * (1 + unknown) < cell_types))


def count_carriers(cells: Sequence[Loader]) -> np.ndarray:
    """How many cell types have a call in each bin."""
    return np.asarray(sum((load().present for load in cells), np.uint16(0)))


def specific_bins(
    cells: Sequence[Loader],
    carriers: np.ndarray,
    limit: int,
    options: CsreContrast,
    scales: Scales | None = None,
    copies: CopyBounds | None = None,
) -> list[np.ndarray]:
    """For each cell type, the bins where it is one of at most `limit` that have the mark.

    Without `scales`, the calls are taken at their word.
    """
    bins = np.flatnonzero((carriers > 0) & (carriers <= limit))
    if scales and options.csre_min_fold:
        bins = bins[_possible_carriers(cells, bins, scales, copies, options) <= limit]
    return [bins[load().present[bins]].astype(np.int32) for load in cells]


def _possible_carriers(
    cells: Sequence[Loader],
    bins: np.ndarray,
    scales: Scales,
    copies: CopyBounds | None,
    options: CsreContrast,
) -> np.ndarray:
    """How many cell types are called in each bin, or are not clearly below the strongest call."""
    background, efficiency = WIDTH * scales.background, scales.efficiency
    best, activity = np.zeros(len(bins), np.uint16), np.full(len(bins), -np.inf, np.float32)
    best_signal, best_copies = np.ones((2, len(bins)), np.float32)
    for cell, load in enumerate(cells):
        calls = load()
        rows = np.flatnonzero(calls.present[bins])
        signal = around(calls, bins[rows])
        own = (signal - background[cell]) / efficiency[cell]
        stronger = own > activity[rows]
        rows, signal, own = rows[stronger], signal[stronger], own[stronger]
        best[rows], best_signal[rows], activity[rows] = cell, signal, own
        best_copies[rows] = copies(cell, bins[rows])[1] if copies else 1

    of_pool = np.maximum(scales.cv, _BIOLOGICAL_CV) ** 2 / scales.libraries
    z = -NormalDist().inv_cdf(options.csre_difference_p)
    excess, carriers = np.maximum(best_signal - background[best], 0), np.zeros(len(bins), np.uint16)
    for cell, load in enumerate(cells):
        calls = load()
        seen, expected = around(calls, bins), background[cell] + excess * scales.ratios(cell)[best]
        if copies:  # a cell type with fewer copies of the DNA has less of the mark for that reason
            expected *= np.minimum(copies(cell, bins)[0] / best_copies, 1)
        lower = seen * options.csre_min_fold < expected
        if background.all():
            # The binomial variance of two counts given their sum, and that between replicates.
            counting = (best_signal + seen) * expected / best_signal
            scatter = of_pool[cell] + of_pool[best]
            lower &= expected - seen > z * np.sqrt(counting + scatter * expected * seen)
        carriers += calls.present[bins] | ~lower
    return carriers


def stack(
    specific: dict[CellMark, np.ndarray],
    marked: np.ndarray,
    blocked: np.ndarray,
    genome: Genome,
    bin_size: int,
    max_cells: int,
) -> Observations:
    """The matrix of the `specific` bins, from each sequence's first `marked` bin to its last.

    If nothing is marked, that is the whole genome. Columns are sorted, so that the order of the
    sample sheet has no say in training.
    """
    starts, bins = genome.offsets(bin_size), np.flatnonzero(marked | ~marked.any())
    bounds = bins.searchsorted(starts)
    used = np.flatnonzero(np.diff(bounds))
    first, stop = bins[bounds[used]], bins[bounds[used + 1] - 1] + 1
    offsets = np.cumsum(np.r_[0, stop - first])

    def rows(bins: np.ndarray) -> np.ndarray:
        stretch = stop.searchsorted(bins, "right")
        inside = bins >= np.r_[first, len(marked)][stretch]
        return (bins[inside] - (first - offsets[:-1])[stretch[inside]]).astype(np.int32)

    cell_marks = sorted(specific, key=lambda pair: (pair.mark, pair.cell_type))
    columns = [np.zeros(0, np.int32), *(rows(specific[pair]) for pair in cell_marks)]
    ends = np.cumsum([len(column) for column in columns])
    parts = np.ones(ends[-1], bool), np.concatenate(columns), ends.astype(np.int32)
    del columns
    matrix = csc_array(parts, shape=(offsets[-1], len(cell_marks))).tocsr()
    names = [genome.names[i] for i in used]
    origins = first - starts[used]
    blocked = rows(np.flatnonzero(blocked))
    return Observations(matrix, cell_marks, names, origins, offsets, blocked, bin_size, max_cells)


def as_intervals(bins: np.ndarray, genome: Genome, bin_size: int) -> pd.DataFrame:
    """Runs of consecutive bins as `chrom start end`."""
    chrom, start = genome.locate(bins, bin_size)
    runs = merge(pd.DataFrame({"chrom": chrom, "start": start, "end": start + bin_size}))
    return runs[["chrom", "start", "end"]]
