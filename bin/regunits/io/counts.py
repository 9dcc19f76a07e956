"""The user's own sites: a list of regions, or a table of counts in regions."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.errors import InputError, a_few
from regunits.io.bed import data_lines, read_bed
from regunits.io.delimiters import sniff, split
from regunits.io.matrix import read_matrix
from regunits.io.numbers import MISSING
from regunits.io.places import LOCATION, column, names_coordinates, places
from regunits.io.text import text_lines
from regunits.sample_names import match_samples
from regunits.statistics import whole_share

# Both limits keep a step under 2 GB.
MAX_REGIONS = 2_000_000
MAX_CELLS = 50_000_000
_MAX_COUNT = 2**31 - 1
_HEADER_LINES = 100  # that are searched for a header; MACS writes some 30 comments above its own
_NAME = r"((gene|peak|interval|region|site|enhancer|feature).?)?(id|name)|peakid .*|region"
_SAF = ["GeneID", "Chr", "Start", "End", "Strand"]


def read_counts(path: Path, samples: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """Regions (`chrom start end id`) in the file's order, and their counts: regions × `samples`.

    `id` is the table's own name for a region if all have one of their own, and else empty.
    """
    most = min(MAX_REGIONS, MAX_CELLS // max(len(samples), 1))
    matrix = read_matrix(path, rows=most + 1, choose=lambda found: _columns(found, samples, path))
    if len(matrix.values) > most:
        raise InputError(f"has over {most:,} regions, the limit for {len(samples)} samples.", path)
    regions = places(matrix.text, matrix.lines, path)
    _check_widths(regions, path)
    _check_counts(matrix.values, matrix.samples, path)
    counts = np.rint(matrix.values, out=matrix.values).astype(np.int64)
    return regions.assign(id=_own_names(column(matrix.text, _NAME))), counts


def _columns(columns: list[str], samples: Sequence[str], path: Path) -> list[str]:
    try:
        column_of = {sample: name for name, sample in match_samples(columns, samples).items()}
    except InputError as error:
        raise InputError(str(error), path) from None
    if absent := [sample for sample in samples if sample not in column_of]:
        free = [name for name in columns if name not in column_of.values()]
        offer = f" Its other columns are {a_few(free)}." if free else ""
        raise InputError(
            f"no column of numbers is named after {a_few(absent)} of the sheet.{offer} Rename "
            "the columns or the samples, or take these samples out of the sheet.",
            path,
        )
    return [column_of[sample] for sample in samples]


def _check_counts(values: np.ndarray, columns: list[str], path: Path) -> None:
    """Counts that share out ambiguous reads are still mostly whole; scaled ones are not."""
    highest, reason = values.max(axis=0), ""
    if (low := values.min()) < 0:
        reason = f"it has negative values, down to {low:g}, as logarithms do"
    elif scaled := [c for k, c in enumerate(columns) if whole_share(values[:, k]) <= 0.5]:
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
    if named := _named_columns(path):
        sites = places(*named, path)
        names, summit = column(named[0], _NAME), _stated_summits(named[0], sites)
    else:
        bed = read_bed(path, columns=11)
        sites, names = bed[["chrom", "start", "end"]], bed["name"]
        # narrowPeak's tenth column. BED12 has a number there too, but has more columns.
        summit = sites["start"] + pd.to_numeric(bed["10"].where(bed["11"] == ""), errors="coerce")
    _check_widths(sites, path)
    inside = (summit >= sites["start"]) & (summit < sites["end"])
    summit = summit.where(inside, (sites["start"] + sites["end"]) // 2)
    return sites.assign(id=_own_names(names), summit=summit.astype(np.int64))


def _named_columns(path: Path) -> tuple[pd.DataFrame, list[int]] | None:
    """The cells and line numbers of a table with a header, of SAF or of ids; None of a BED."""
    top = [line.lstrip("# ") for line in islice(text_lines(path), _HEADER_LINES)]
    signs = "\t;, "
    if delimiter := sniff(top, lambda rows: any(map(names_coordinates, rows)), signs):
        headings = enumerate((split(line, delimiter) for line in top), 1)
        above, header = next(found for found in headings if names_coordinates(found[1]))
    elif delimiter := sniff(top[:10], lambda rows: all(map(_is_saf, rows)), signs):
        header, above = _SAF, 0
    elif ids := [i for i, line in enumerate(top) if LOCATION.fullmatch(line.strip('" \r\n'))]:
        header, above, delimiter = ["id"], ids[0], "\t"
    else:
        return None
    rows = {n: split(line, delimiter) for n, line in data_lines(path) if n > above}
    rows = {n: row for n, row in rows.items() if row != header and row[0].lower() != "total"}
    if not rows:
        raise InputError("it holds no regions.", path)
    if all(len(cells) == len(header) + 1 and cells[-1] for cells in rows.values()):
        header = ["", *header]  # R writes no name above the row names
    padded = [(row + [""] * len(header))[: len(header)] for row in rows.values()]
    return pd.DataFrame(padded, columns=header, dtype=str), list(rows)


def _is_saf(row: list[str]) -> bool:
    return len(row) == len(_SAF) and (row[2] + row[3]).isdecimal() and row[4] in ("+", "-", ".")


def _stated_summits(text: pd.DataFrame, sites: pd.DataFrame) -> pd.Series:
    """MACS's `abs_summit` counts from 1; `summit` or `peak` is a position or else an offset."""
    if (cells := column(text, "(abs.)?summit|peak")) is None:
        return pd.Series(np.nan, sites.index)
    stated = pd.to_numeric(cells, errors="coerce") - str(cells.name).lower().startswith("abs")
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
