"""How active a site or a promoter is, on scales that mean the same in every study."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from regunits.count_model import PROMOTER_SITE
from regunits.dynamics.sites import RangeSums, exact_bins
from regunits.genome import BIN_SIZE, Genome

# The level, relative to a strong site, at which K562's H3K27ac meets its background (0.3 RPM).
FLOOR = 0.015
# Chosen by judgement: so many of the strongest sites, and this share, may be artefacts.
_OUTLIERS, _OUTLYING_SHARE = 5, 0.001


def density(counts: np.ndarray, sites: pd.DataFrame) -> np.ndarray:
    """Sites × conditions, per base. No site is known more finely than to a bin."""
    return counts / (sites["end"] - sites["start"]).to_numpy().clip(BIN_SIZE)[:, None]


def strong_level(values: np.ndarray, sites: pd.DataFrame) -> float:
    """The level of a strong site away from promoters, from sites × conditions; 0 without signal.

    It is the geometric mean weighted by the square of the level. Unlike a median, that hardly moves
    with the number of weak sites that a peak caller or a deeper library adds.
    """
    distal = values[(sites["kind"] != PROMOTER_SITE).to_numpy()]
    levels = np.sort(distal[distal > 0] if (distal > 0).any() else values[values > 0]).astype(float)
    if not len(levels):
        return 0.0
    outliers = _OUTLIERS * values.shape[1] + int(_OUTLYING_SHARE * len(levels))
    levels = levels.clip(max=levels[-1 - min(outliers, len(levels) // 10)])
    return float(np.exp(np.average(np.log(levels), weights=levels**2)))


def relative(values: np.ndarray, sites: pd.DataFrame) -> np.ndarray:
    """As multiples of the `strong_level`."""
    return values.clip(0) / (strong_level(values, sites) or 1)


class Enrichment:
    """Measures places in libraries: their coverage over the genome's average, less 1."""

    def __init__(self, places: pd.DataFrame, genome: Genome) -> None:
        first, stop = exact_bins(places, genome)
        self._sums, self._bins = RangeSums(first, stop), np.maximum(stop - first, 1)

    def __call__(self, libraries: Iterable[np.ndarray]) -> np.ndarray:
        """The mean over libraries, each a value per bin on any scale."""
        folds = [self._sums(values) / (values.mean(dtype=float) or 1) for values in libraries]
        return np.mean(folds, axis=0) / self._bins - 1
