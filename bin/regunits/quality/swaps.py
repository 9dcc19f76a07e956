"""Whether H3K27ac, H3K4me1 and H3K4me3 look like themselves."""

import numpy as np

from regunits.marks import ACTIVITY, PRIMING, PROMOTER

MARKS = (ACTIVITY, PRIMING, PROMOTER)

# These were chosen on mouse stem cells, K562, GM12878 and MOLM-13.
_BREADTH_WEIGHT = 0.15
_MONO_MARGIN, _TILT_MARGIN = 0.1, 0.01  # by which other labels must fit better than the given ones
_STRONG = 0.2  # of a mark's 98th percentile


def likeliest_labels(signal: np.ndarray) -> dict[str, str]:
    """What each of `MARKS` looks like, from its signal (a row each) where any is enriched."""
    mono = _priming_row(signal)
    acetyl, tri = (row for row in range(3) if row != mono)
    if _tilt(*signal[[acetyl, mono, tri]]) < (-_TILT_MARGIN if mono == 1 else 0):
        acetyl, tri = tri, acetyl
    return {MARKS[row]: mark for row, mark in zip((acetyl, mono, tri), MARKS, strict=True)}


def _priming_row(signal: np.ndarray) -> int:
    """The two methylations are the least alike pair, and H3K4me1 is by far the broader."""
    breadth = np.log(signal.sum(axis=1) ** 2 / (signal**2).sum(axis=1))
    fit = _BREADTH_WEIGHT * np.subtract.outer(breadth, breadth) - np.corrcoef(signal)
    return int(np.argmax(fit.max(axis=1) + _MONO_MARGIN * (np.arange(3) == 1)))


def _tilt(acetyl: np.ndarray, mono: np.ndarray, tri: np.ndarray) -> float:
    """Positive if H3K4me1 is higher where H3K27ac outweighs H3K4me3, as at enhancers."""
    acetyl, mono, tri = (mark / np.quantile(mark[mark > 0], 0.98) for mark in (acetyl, mono, tri))
    strong = acetyl + tri > _STRONG
    balance = acetyl[strong] / (acetyl + tri)[strong]
    # A covariance, which stays near 0 in a sample that has lost H3K27ac from all its enhancers.
    return float(np.mean((balance - balance.mean()) * mono[strong]))
