"""The samples of an enhancer table: their conditions and covariates."""

import re
from collections.abc import Collection, Sequence
from os import PathLike

import numpy as np
import pandas as pd

from regunits.design import Design, is_quantity
from regunits.errors import InputError, a_few
from regunits.sample_names import condition_of, match_samples

MAX_LISTED = 100  # conditions that a table of loci names; those of an atlas would swamp it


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


def condition_means(signal: np.ndarray, samples: pd.DataFrame) -> pd.DataFrame:
    """`mean_<condition>` for each row of `signal`."""
    groups = groups_of(samples)
    named = [name for name in samples["condition"].unique() if name]
    listed = named if len(named) <= MAX_LISTED else []
    means = {f"mean_{name}": signal[:, groups[name]].mean(axis=1) for name in listed}
    return pd.DataFrame(means, range(len(signal)))


def design_of(samples: pd.DataFrame, sheet: Design) -> Design:
    """With the `sheet`'s covariates. A sample that lacks one gets the mean, or an empty label."""
    covariates = {}
    for name, values in sheet.covariates.items():
        own = pd.Series(values, sheet.samples).reindex(samples["sample"])
        if not is_quantity(values):
            covariates[name] = own.fillna("").to_numpy(object)
        elif own.notna().any():
            covariates[name] = own.fillna(own.mean()).to_numpy(float)
    groups = samples["condition"].where(samples["condition"] != "", samples["sample"])
    return Design(samples["sample"].tolist(), groups.tolist(), covariates)


def in_large_conditions(conditions: pd.Series, least: int) -> np.ndarray:
    """Which samples are of a condition with at least `least` samples, if two conditions are."""
    large = (conditions != "") & (conditions.map(conditions.value_counts()) >= least)
    return large.to_numpy() & (conditions[large].nunique() > 1)
