"""The samples of an enhancer table: their conditions, and their signal on one scale."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd

from regunits.count_model import CountModel
from regunits.errors import InputError, a_few
from regunits.sample_names import condition_of, match_samples
from regunits.value_kinds import read_sizes


def match_columns(samples: Collection[str], columns: Sequence[str]) -> dict[str, int]:
    """The column of each sample that has one. FANTOM5's long names count as their library ids."""

    def plain(names: Collection[str]) -> list[str]:
        short = [found[0] if (found := re.search(r"CNhs\d+", name)) else name for name in names]
        return short if len(set(short)) == len(short) else list(names)

    ours, theirs = dict(zip(plain(samples), samples, strict=True)), plain(columns)
    sample_of = match_samples(theirs, ours)
    found = {ours[sample_of[name]]: i for i, name in enumerate(theirs) if name in sample_of}
    return {sample: found[sample] for sample in samples if sample in found}


def choose_samples(
    columns: Sequence[str], conditions: dict[str, str], select: bool, source: str | PathLike[str]
) -> pd.DataFrame:
    """`sample condition column` for the columns to analyse: first the sheet's, in its order.

    With `select`, the others are left out. Otherwise they have a condition only if they are named
    after one.
    """
    matched = match_columns(conditions, columns)
    if select and (missing := [name for name in conditions if name not in matched]):
        raise InputError(
            f"it has no column for the sheet's {a_few(missing)}. Its columns are "
            f"{a_few(columns)}. Use the same names in both.",
            source,
        )
    rows = [(name, conditions[name], column) for name, column in matched.items()]
    times = {condition: i for i, condition in enumerate(dict.fromkeys(conditions.values()))}
    others = [] if select else sorted(set(range(len(columns))) - set(matched.values()))
    rows += [(columns[i], condition_of(columns[i], times) or "", i) for i in others]
    rows.sort(key=lambda row: times.get(row[1], len(times)))
    return pd.DataFrame(rows, columns=["sample", "condition", "column"])


def groups_of(samples: pd.DataFrame) -> dict[str, list[int]]:
    """The rows of each condition. A sample without one is a group by itself."""
    groups: dict[str, list[int]] = {}
    for row, (sample, condition) in enumerate(samples[["sample", "condition"]].to_numpy()):
        groups.setdefault(condition or sample, []).append(row)
    return groups


@dataclass(frozen=True)
class Scaling:
    """How to put samples on one scale. Each array has a value per sample."""

    unit: str  # of the result
    factors: np.ndarray
    limits: np.ndarray  # what one read is worth in the result, or 0 if that is unknown
    counted: bool = True  # whether the values before scaling may be tested as counts

    @classmethod
    def of_counts(cls, counts: np.ndarray) -> "Scaling":
        factors = 1e6 / np.maximum(counts.sum(axis=0, dtype=np.float64), 1e-6)
        return cls("counts per million", factors, factors)

    @classmethod
    def of_normalised(cls, values: np.ndarray) -> "Scaling":
        return cls("as given", np.ones(values.shape[1]), read_sizes(values), counted=False)

    @classmethod
    def of_chip(cls, chip: CountModel) -> "Scaling":
        """For its normalised counts."""
        limits = chip.efficiency.sum() / (len(chip.efficiency) * chip.efficiency)
        return cls("normalised reads", np.ones(len(limits)), limits)

    def model(self, sums: np.ndarray) -> CountModel:
        """Of RNA. A few loci may hold most of its reads, and must not set the scale."""
        peaks = self.signal(sums).max(axis=1)
        usual = peaks <= np.quantile(peaks, 0.98)
        return CountModel.plain(
            sums, sums.sum(axis=0, dtype=np.float64, where=usual[:, None]) + 0.5
        )

    def signal(self, sums: np.ndarray) -> np.ndarray:
        return sums * self.factors.astype(np.float32)


def in_large_conditions(conditions: pd.Series, least: int) -> np.ndarray:
    """Which samples are of a condition with at least `least` samples, if two conditions are."""
    large = (conditions != "") & (conditions.map(conditions.value_counts()) >= least)
    return large.to_numpy() & (conditions[large].nunique() > 1)
