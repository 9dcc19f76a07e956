"""The user's own sites: a list of regions, or a table of counts in regions."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.errors import InputError, a_few
from regunits.io.bed import read_by_position
from regunits.io.matrix import read_matrix
from regunits.io.numbers import MISSING
from regunits.io.places import column, named_columns, places, whole_numbers
from regunits.io.text import data_lines
from regunits.sample_names import match_samples
from regunits.statistics import some_rows, whole_share

# Both limits keep a step under 2 GB.
MAX_REGIONS = 2_000_000
MAX_CELLS = 50_000_000
_MAX_COUNT = 2**31 - 1
_NAME = r"((gene|peak|interval|region|site|enhancer|feature).?)?(id|name)|peakid .*|region"


def read_counts(path: Path, samples: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """Regions (`chrom start end id`) in the file's order, and their counts: regions × `samples`.

    `id` is the table's own name for a region if all have one of their own, and else empty.
    """
    most = min(MAX_REGIONS, MAX_CELLS // max(len(samples), 1))
    matrix = read_matrix(path, rows=most + 1, choose=lambda found: _columns(found, samples))
    if len(matrix.values) > most:
        raise InputError(f"has over {most:,} regions, the limit for {len(samples)} samples.", path)
    regions = places(matrix.text, matrix.lines, path)
    _check_widths(regions, path)
    _check_counts(matrix.values, matrix.samples, path)
    counts = np.rint(matrix.values, out=matrix.values).astype(np.int64)
    return regions.assign(id=_own_names(column(matrix.text, _NAME))), counts


def _columns(columns: list[str], samples: Sequence[str]) -> list[str]:
    column_of = {sample: name for name, sample in match_samples(columns, samples).items()}
    if absent := [sample for sample in samples if sample not in column_of]:
        free = [name for name in columns if name not in column_of.values()]
        offer = f" Its other columns are {a_few(free)}." if free else ""
        raise InputError(
            f"no column of numbers is named after {a_few(absent)} of the sheet.{offer} Rename "
            "the columns or the samples, or take these samples out of the sheet."
        )
    return [column_of[sample] for sample in samples]


def _check_counts(values: np.ndarray, columns: list[str], path: Path) -> None:
    """Counts that share out ambiguous reads are still mostly whole; scaled ones are not."""
    highest, some, reason = values.max(axis=0), some_rows(values), ""
    if (low := values.min()) < 0:
        reason = f"it has negative values, down to {low:g}, as logarithms do"
    elif scaled := [c for k, c in enumerate(columns) if whole_share(some[:, k]) <= 0.5]:
        reason = f"most values of {a_few(scaled)} are fractions, as normalised values are"
    elif highest.max() > _MAX_COUNT:
        reason = f"it has values up to {highest.max():g}"
    elif highest.max() == 1:
        reason = "it holds only 0 and 1, as a table of peak calls does"
    if reason:
        raise InputError(
            f"this is not a table of raw counts: {reason}. Give the reads in each region, as "
            "featureCounts writes them, or DiffBind with score=DBA_SCORE_READS.",
            path,
        )
    if empty := [name for name, high in zip(columns, highest, strict=True) if not high]:
        raise InputError(f"every region is zero in {a_few(empty)}. Leave such samples out.", path)


def read_sites(path: Path) -> pd.DataFrame:
    """`chrom start end id summit`, in the file's order. Without a summit, the middle serves."""
    if sum(1 for _ in islice(data_lines(path), MAX_REGIONS + 2)) > MAX_REGIONS + 1:
        raise InputError(f"has over {MAX_REGIONS:,} regions. Are these reads?", path)
    if named := named_columns(path):
        sites = places(*named, path)
        names, summit = column(named[0], _NAME), _stated_summits(named[0], sites)
    else:
        bed = read_by_position(path, columns=11)
        sites, names = bed[["chrom", "start", "end"]], bed["name"]
        # narrowPeak's tenth column. BED12 has a number there too, but has more columns.
        summit = sites["start"] + whole_numbers(bed["10"]).where(bed["11"] == "")
    _check_widths(sites, path)
    inside = (summit >= sites["start"]) & (summit < sites["end"])
    summit = summit.where(inside, (sites["start"] + sites["end"]) // 2)
    return sites.assign(id=_own_names(names), summit=summit.astype(np.int64))


def _stated_summits(text: pd.DataFrame, sites: pd.DataFrame) -> pd.Series:
    """MACS's `abs_summit` counts from 1; `summit` or `peak` is a position or else an offset."""
    if (cells := column(text, "(abs.)?summit|peak")) is None:
        return pd.Series(np.nan, sites.index)
    stated = whole_numbers(cells) - str(cells.name).lower().startswith("abs")
    is_position = stated.between(sites["start"], sites["end"]).all()
    return stated if is_position else sites["start"] + stated


def _own_names(names: pd.Series | None) -> pd.Series | str:
    if names is None or not names.is_unique or names.isin([*MISSING, "NA"]).any():
        return ""
    return names


def _check_widths(regions: pd.DataFrame, path: Path) -> None:
    if regions.empty:
        raise InputError("it holds no regions.", path)
    if (empty := regions["start"] >= regions["end"]).any():
        chrom, start, end = regions[empty].iloc[0]
        raise InputError(f"the region {chrom}:{start}-{end} holds no base. Widen it.", path)
