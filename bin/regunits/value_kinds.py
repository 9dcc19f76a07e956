"""Whether a features × samples table holds counts, normalised values or logarithms."""

import numpy as np

from regunits.statistics import size_factors, some_rows, whole_share

MAX_LOG = 32  # 2³² is beyond any count
# The rest were chosen by judgement, and tried on Marioni 2008's counts and FANTOM5's tables.
_WHOLE_IN_ESTIMATES = 0.25  # the least share of whole numbers among estimated counts
_UNEQUAL = 1.2  # a ratio of depths that normalised values do not have
_DEEP = 10  # the least median from which depths can be compared
_SINGLE_READS, _RARE = 0.03, 0.01  # shares of a sample's positive values


def kind_of_values(values: np.ndarray) -> tuple[str, str]:
    """`counts`, `normalised` or `log`, and what shows it."""
    if np.nanmin(values) < 0:
        return "log", "some are negative"
    totals = values.sum(axis=0, dtype=np.float64, where=~np.isnan(values))
    if values.shape[1] > 1 and np.allclose(totals, 1e6, rtol=0.005):
        return "normalised", "each sample sums to a million"
    whole, some = whole_share(values), some_rows(values)
    if whole == 1:
        return "counts", "all are whole numbers"
    if np.nanmax(values) < MAX_LOG and np.mean(read_sizes(values) > 0) < 0.5:
        return "log", f"they are fractions, all below {MAX_LOG}"
    # Salmon and RSEM share out ambiguous reads, which leaves many counts whole and depths unequal.
    if whole > _WHOLE_IN_ESTIMATES:
        return "counts", "many are whole numbers, as in estimated counts"
    if 0 < _UNEQUAL * totals.min() < totals.max() and np.median(some[some > 0]) > _DEEP:
        factors = size_factors(np.nan_to_num(some))
        if factors.max() > _UNEQUAL * factors.min():
            return "counts", "samples differ in depth, as in estimated counts"
    return "normalised", "they are fractions, on one scale in all samples"


def read_sizes(values: np.ndarray) -> np.ndarray:
    """What one read is worth in each column of a scaled table; 0 where that does not show.

    It shows if the least positive value is common and the next is twice as large. In logarithms
    the next is less than that.
    """
    sizes = np.zeros(values.shape[1])
    for sample, column in enumerate(values.T):
        if (positive := column[column > 0]).size:
            reads = positive / positive.min()
            one, two = np.mean(reads < 1.01), np.mean(np.abs(reads - 2) < 0.02)
            between = np.mean(reads <= 1.98) - one
            if one > _SINGLE_READS and two > _RARE > between:
                sizes[sample] = positive.min()
    return sizes
