"""The table at the centre of a study: counts of sites × samples, and what to expect of them.

    expected count = bias × (background × bins + efficiency × activity)

Sequencing deeper raises a library's background and its efficiency; a better ChIP raises only the
second. The bias holds what acts on a place in one library: copy number and GC content.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from regunits.design import Design

# A site's `kind`. Weak ones have no peak in any sample; of plain sites nothing more is known.
ENHANCER, WEAK, PROMOTER_SITE, SITE = "enhancer", "weak", "promoter", "site"
PLACE = ["chrom", "start", "end", "id"]

_SIGMAS = 6  # of Poisson noise, which no place in a genome's background reaches by chance
_LEAST_BIAS = 0.2  # below one copy of four, a place is deleted and its reads are strays


@dataclass(frozen=True)
class CountModel:
    """`counts` and `bias` are rows × samples, `bins` is per row, and the rest per sample.

    Counts are independent fragments. `bins` is a row's length in bins of average background.
    """

    counts: np.ndarray
    bias: np.ndarray
    bins: np.ndarray
    background: np.ndarray
    efficiency: np.ndarray

    @classmethod
    def plain(cls, counts: np.ndarray, sizes: np.ndarray) -> "CountModel":
        """Without background or bias."""
        bias = np.broadcast_to(np.float32(1), counts.shape)
        return cls(counts, bias, np.zeros(len(counts)), np.zeros(len(sizes)), sizes)

    def rows(self, chosen: np.ndarray | slice) -> "CountModel":
        return replace(
            self, counts=self.counts[chosen], bias=self.bias[chosen], bins=self.bins[chosen]
        )

    def summed(self, label: np.ndarray) -> "CountModel":
        """A row for each label from 0 up. Its bias is that of the rows which hold its activity."""

        def sums(values: np.ndarray) -> np.ndarray:
            return pd.DataFrame(values, copy=False).groupby(label).sum().to_numpy()

        if np.array_equal(label, np.arange(len(label))):
            return self
        weight = (self.counts / np.maximum(self.bias, _LEAST_BIAS)).sum(axis=1, keepdims=True) + 1
        bias = sums(self.bias * weight) / sums(weight)
        return replace(
            self, counts=sums(self.counts), bias=bias, bins=np.bincount(label, self.bins)
        )

    @property
    def deleted(self) -> np.ndarray:
        return self.bias < _LEAST_BIAS

    @property
    def noise(self) -> np.ndarray:
        """The counts that the background alone would give."""
        return self.bias * np.outer(
            self.bins.astype(np.float32), self.background.astype(np.float32)
        )

    @property
    def scale(self) -> np.ndarray:
        """What a unit of activity gives, but never so little that strays look like signal."""
        return np.maximum(self.bias, _LEAST_BIAS) * self.efficiency.astype(np.float32)

    @property
    def signal(self) -> np.ndarray:
        """Efficiency × activity: the counts above the background, without the bias."""
        return (self.counts - self.noise) / np.maximum(self.bias, _LEAST_BIAS)

    def above_background(self, members: np.ndarray) -> np.ndarray:
        """Rows × groups: whether a group's samples together rise beyond the background's noise."""
        counts, noise = (
            values @ members.astype(np.float32) for values in (self.counts, self.noise)
        )
        return counts - noise > _SIGMAS * np.sqrt(noise)

    def normalised(self) -> np.ndarray:
        """The counts that a library of average depth and efficiency, and no bias, would give."""
        if not self.counts.size:
            return self.counts
        signal = self.signal * (self.efficiency.mean() / self.efficiency).astype(np.float32)
        return np.maximum(
            signal + (self.bins * self.background.mean()).astype(np.float32)[:, None], 0
        )


@dataclass(frozen=True)
class SiteCounts:
    """The model's rows are parts of `sites`, and `site` has the row of each part's site.

    `sites` has `PLACE` and `summit kind gene_id gene_name distance`. The design holds the samples
    that passed QC, and so does `libraries`, with these columns:

    signal_per_fragment  what one independent fragment adds to the raw counts
    spike_in             the spike-in, in the unit of the raw counts, or NaN
    level                log of the efficiency over the spike-in, or else over the background
    """

    sites: pd.DataFrame
    site: np.ndarray
    model: CountModel
    design: Design
    libraries: pd.DataFrame

    @cached_property
    def by_site(self) -> CountModel:
        return self.model.summed(self.site)

    @property
    def spiked(self) -> bool:
        return bool(self.libraries["spike_in"].notna().any())

    def condition_means(self, conditions: list[str]) -> pd.DataFrame:
        """Of the normalised counts, in the columns of `mean_columns`. NaN if no sample passed."""
        means = pd.DataFrame(
            self.design.means(self.by_site.normalised()), columns=self.design.levels
        )
        return means.reindex(columns=conditions).rename(columns=mean_columns(conditions))


def mean_columns(conditions: list[str]) -> dict[str, str]:
    """The column of each condition's mean: its name, unless a fixed column has such a name."""
    taken = {*PLACE, "summit", "kind", "gene_id", "gene_name", "distance", "cluster", "dynamic"}
    taken |= {"log2_fold_change", "q_value", "comparison"}
    prefix = "mean_" if taken.intersection(conditions) else ""
    return {name: prefix + name for name in conditions}
