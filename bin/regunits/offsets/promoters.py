"""The windows of promoters, which hold steady when enhancers change wholesale."""

import numpy as np
import pandas as pd

from regunits.enhancers.levels import WINDOW
from regunits.genome import BIN_SIZE, Genome
from regunits.intervals import bin_ranges, expand_ranges

# Chosen by judgement: a promoter's mark is high, and narrower than 6 kb on either side.
_LEAST_FOLD, _SHARPNESS, _REACH = 5, 2, 3


def marked_windows(enrichment: np.ndarray) -> np.ndarray:
    """Those that top a sharp peak of the promoter mark, which is given in times its background."""
    padded = np.pad(enrichment, _REACH)

    def beside(distance: int) -> np.ndarray:
        return padded[_REACH + distance :][: len(enrichment)]

    tops = (enrichment >= _LEAST_FOLD) & (enrichment > beside(-1)) & (enrichment >= beside(1))
    return np.flatnonzero(
        tops & (enrichment >= _SHARPNESS * np.maximum(beside(-_REACH), beside(_REACH)))
    )


def touched_windows(places: pd.DataFrame, genome: Genome) -> np.ndarray:
    first, stop = bin_ranges(places, genome, BIN_SIZE)
    return np.unique(expand_ranges(first // WINDOW, -(-stop // WINDOW))[1])
