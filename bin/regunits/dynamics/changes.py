"""Sites that differ in any comparison, clustered by their profile over the conditions."""

from dataclasses import dataclass

import numpy as np

from regunits.dynamics import patterns
from regunits.dynamics.count_test import CountComparison
from regunits.statistics import benjamini_hochberg


@dataclass
class Clearest:
    """For each site, the comparison with the least p-value of those that were `add`ed."""

    comparison: np.ndarray
    log2_fold_change: np.ndarray
    p_value: np.ndarray
    comparisons: int = 0

    @classmethod
    def of(cls, sites: int) -> "Clearest":
        return cls(np.zeros(sites, np.int64), np.zeros(sites), np.full(sites, np.inf))

    def add(self, result: CountComparison) -> None:
        better = result.p_value < self.p_value
        self.comparison[better] = self.comparisons
        self.log2_fold_change[better] = result.log2_fold_change[better]
        self.p_value[better] = result.p_value[better]
        self.comparisons += 1

    def q_value(self) -> np.ndarray:
        """By Bonferroni's rule, as each comparison is one more chance to seem changed."""
        return benjamini_hochberg(np.minimum(self.p_value * max(self.comparisons, 1), 1))


def clusters(means: np.ndarray, conditions: list[str]) -> list[str]:
    """Names of the conditions in the upper half of each site's range. NaN is unknown.

    Roots of counts have even noise, so the range is halved on that scale.
    """
    found = patterns.spelled(patterns.within_range(np.sqrt(means)) >= 0.5, np.isnan(means))
    names = {pattern: patterns.cluster_name(pattern, conditions) for pattern in set(found)}
    return [names[pattern] for pattern in found]
