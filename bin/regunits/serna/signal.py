"""The two kinds of signal that loci are ranked by: enhancer RNA, and a mark of the chromatin."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from regunits.count_model import WEAK, CountModel, SiteCounts
from regunits.errors import a_few
from regunits.findings import note
from regunits.serna.levels import undo_log2
from regunits.serna.loci import Members, unshared_parts
from regunits.value_kinds import read_sizes

RNA_SOURCE = "eRNA"
# Chosen by judgement: an enhancer with so much of a library must not set its scale.
_DOMINANT_SHARE, _DOMINANT_FOLD = 0.05, 100  # of a library; times its average enhancer
_EMPTY = 0.01  # of the median library's reads; chosen by judgement


class LocusSignal(NamedTuple):
    normalised: np.ndarray  # loci × samples
    totals: np.ndarray  # per sample, before any scaling
    model: CountModel | None  # None if the values are no counts


@dataclass(frozen=True)
class RnaSignal:
    """`values` is enhancers × samples: counts if `counted`, and otherwise normalised already."""

    enhancers: pd.DataFrame
    samples: pd.DataFrame
    values: np.ndarray
    counted: bool
    source: str = RNA_SOURCE

    @classmethod
    def of(
        cls,
        enhancers: pd.DataFrame,
        samples: pd.DataFrame,
        values: np.ndarray,
        unit: str,
        kept: np.ndarray,
    ) -> "RnaSignal":
        """The `kept` rows of a table, in the columns of those `samples` that are not empty."""
        values = undo_log2(values) if unit == "log2" else values
        totals = (kept.astype(np.float32) @ values)[samples["column"]]
        empty = totals <= (_EMPTY * np.median(totals) if unit == "counts" else 0)
        if empty.any() and not empty.all():
            names = a_few(samples["sample"][empty], 10)
            note(
                "empty_sample",
                names,
                f"Left out of --erna, as they have next to no signal: {names}.",
            )
        samples = samples[~empty].reset_index(drop=True)
        values = values[np.ix_(kept, samples["column"])]
        return cls(enhancers[kept].reset_index(drop=True), samples, values, unit == "counts")

    @property
    def unit(self) -> str:
        return "counts per million" if self.counted else "as given"

    @cached_property
    def limits(self) -> np.ndarray:
        """What one read of each sample is worth once normalised, or 0 if that is unknown."""
        return self._factors if self.counted else read_sizes(self.values)

    def strengths(self) -> np.ndarray:
        """Each enhancer's signal over all samples."""
        return self.values @ self._factors.astype(np.float32)

    def summed(self, members: Members) -> LocusSignal:
        # A sparse product needs no sorted copy of the table, which may fill much of the memory.
        ones = np.ones(len(members.row), np.float32)
        ends = np.r_[0, np.bincount(members.locus).cumsum()]
        sums = csr_array((ones, members.row, ends), (len(ends) - 1, len(self.values))) @ self.values
        normalised = sums * self._factors.astype(np.float32)
        if not self.counted or not len(sums):
            return LocusSignal(normalised, self._totals, None)
        return LocusSignal(normalised, self._totals, CountModel.plain(sums, 1 / self._factors))

    @cached_property
    def _totals(self) -> np.ndarray:
        return self.values.sum(axis=0, dtype=float)

    @cached_property
    def _factors(self) -> np.ndarray:
        """To counts per million, of all enhancers but those that dominate some library."""
        if not self.counted:
            return np.ones(len(self.samples))
        most = self._totals * max(_DOMINANT_SHARE, _DOMINANT_FOLD / max(len(self.values), 1))
        dominant = (self.values > most.astype(np.float32)).any(axis=1)
        rest = self._totals - self.values[dominant].sum(axis=0, dtype=float)
        return 1e6 / (rest if rest.all() else self._totals)


@dataclass(frozen=True)
class ChromatinSignal:
    """The study's table of sites × samples, with the same members as `RnaSignal`."""

    enhancers: pd.DataFrame
    samples: pd.DataFrame
    model: CountModel
    signal_per_fragment: np.ndarray
    source: str
    unit: str = "normalised reads"

    @classmethod
    def of(cls, table: SiteCounts, mark: str) -> "ChromatinSignal":
        called = (table.sites["kind"] != WEAK).to_numpy()
        return cls(
            table.sites[called].reset_index(drop=True),
            pd.DataFrame({"sample": table.design.samples, "condition": table.design.conditions}),
            table.by_site.rows(called),
            table.libraries["signal_per_fragment"].to_numpy(float),
            mark,
        )

    @property
    def limits(self) -> np.ndarray:
        efficiency = self.model.efficiency
        return efficiency.sum() / (len(efficiency) * efficiency)

    def strengths(self) -> np.ndarray:
        return self.model.counts @ self.limits.astype(np.float32)

    def summed(self, members: Members) -> LocusSignal:
        """Where a user's regions overlap, the shared stretch counts once."""
        share = unshared_parts(self.enhancers.iloc[members.row]).astype(np.float32)
        model = self.model.rows(members.row)
        model = replace(model, counts=model.counts * share[:, None], bins=model.bins * share)
        model = model.summed(members.locus)
        totals = model.counts.sum(axis=0, dtype=float) * self.signal_per_fragment
        return LocusSignal(model.normalised(), totals, model)


Signal = RnaSignal | ChromatinSignal
