"""Which motifs each site of a study holds: the result of the one scan that all tests share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

CERTAIN = 255  # a `presence` of 1
COMPOSITION = ["gc", "cpg", "log_length", "promoter"]
# A site has a motif if its presence is this high or, as a short motif's never is, if it is among
# this share of the best. Both are chosen by judgement.
_SURE, _BEST_SHARE = 0.9, 0.05


@dataclass(frozen=True, eq=False)
class MotifSites:
    """`motifs` has `id name family`. `sites` has `COMPOSITION` and `independent`.

    Sites are in the genome's order, and their index is their row among all of the study's sites.
    Those that are `independent` share little DNA with each other, and only they are tested.
    """

    motifs: pd.DataFrame
    sites: pd.DataFrame
    presence: np.ndarray  # motif × site: the chance of a real binding site, from 0 to `CERTAIN`

    @cached_property
    def independent(self) -> np.ndarray:
        return np.flatnonzero(self.sites["independent"])

    @property
    def composition(self) -> np.ndarray:
        """Independent sites × `COMPOSITION`."""
        return self.sites[COMPOSITION].to_numpy(float)[self.independent]

    @cached_property
    def cutoffs(self) -> np.ndarray:
        """A site is said to have a motif if its presence is above this."""
        below = (1 - _BEST_SHARE) * len(self.sites)
        best = [np.bincount(row).cumsum().searchsorted(below) for row in self.presence]
        return np.minimum(np.array(best), round(_SURE * CERTAIN)).astype(np.uint8)
