"""Whether a library's property, such as its enrichment, follows the condition or is chance."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from regunits.design import Design

# Chosen by judgement. Replicates' log ratios scatter by about 0.2, which a few of them cannot show.
_USUAL_SCATTER, _PRIOR_DF = 0.2, 4
_LEAST_SHIFT = np.log(1.5)
_FALSE_ALARMS = 0.003  # per study


@dataclass(frozen=True)
class Shifts:
    """Per condition, the mean of some log ratio and its squared standard error."""

    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(cls, logs: np.ndarray, design: Design) -> "Shifts":
        logs = design.adjusted(logs)
        mean, sizes = design.means(logs), design.members.sum(axis=0)
        squares = np.sum((logs - design.members @ mean) ** 2)
        scatter = (_PRIOR_DF * _USUAL_SCATTER**2 + squares) / (_PRIOR_DF + design.residual_df)
        return cls(mean, scatter / sizes)

    def error(self, first: int, second: int) -> float:
        return float(np.sqrt(self.variance[first] + self.variance[second]))

    def between(self, first: int, second: int) -> float:
        """The second condition's mean less the first's, or 0 if that is small or may be chance."""
        pairs = max(len(self.mean) * (len(self.mean) - 1) // 2, 1)
        sigmas = -NormalDist().inv_cdf(_FALSE_ALARMS / 2 / pairs)
        shift = float(self.mean[second] - self.mean[first])
        return shift if abs(shift) > max(_LEAST_SHIFT, sigmas * self.error(first, second)) else 0.0

    def from_usual(self) -> np.ndarray:
        """`between` the median condition and each."""
        usual = int(np.argsort(self.mean)[len(self.mean) // 2])
        return np.array([self.between(usual, own) for own in range(len(self.mean))])
