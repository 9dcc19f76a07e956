"""Topological domains, as BED or as their callers write them."""

from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.io.bed import read_by_position
from regunits.io.places import column, named_columns, places

# Chosen by judgement: so many intervals of one width are bins, if narrow or if each has a score.
_MIN_BINS, _SAME_WIDTH, _MAX_BARE_BIN = 20, 0.9, 50_000
_SCORE = r"-?\d*\.\d+(e.\d+)?|-\d+|nan"
_EXTRA_COLUMNS = 5  # after the third, in which scores are sought


def read_domains(path: Path) -> pd.DataFrame:
    """`chrom start end`, each domain once. Stretches that TopDom tags as gaps are none."""
    if named := named_columns(path):
        domains, more = places(*named, path), named[0]
        tags = column(more, "tag|name")
    else:
        bed = read_by_position(path, columns=3 + _EXTRA_COLUMNS)
        domains, more, tags = bed.iloc[:, :3], bed.iloc[:, 3:], bed["name"]
    _refuse_bins(domains, more, path)
    kept = (domains["end"] > domains["start"]) & (tags != "gap")
    if not kept.any():
        raise InputError("it holds no domains.", path)
    return domains[kept].drop_duplicates()


def _refuse_bins(intervals: pd.DataFrame, more: pd.DataFrame, path: Path) -> None:
    if len(intervals) < max(_MIN_BINS, 2 * intervals["chrom"].nunique()):  # or whole scaffolds
        return
    shares = (intervals["end"] - intervals["start"]).value_counts(normalize=True)
    if shares.iloc[0] < _SAME_WIDTH:
        return
    width = shares.index[0]
    scored = any(cells.str.fullmatch(_SCORE, case=False).any() for _, cells in more.items())
    if scored or width <= _MAX_BARE_BIN:
        raise InputError(
            f"its rows are bins of {width:,} bp, as in a table of insulation scores or of "
            "boundaries, and not domains. Give the caller's domains, one a row, or the contact "
            "map with --hic.",
            path,
        )
