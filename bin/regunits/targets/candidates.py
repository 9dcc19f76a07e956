"""Where an enhancer's genes are sought: its domains, or else a window."""

import numpy as np
import pandas as pd

from regunits.intervals import expand_ranges, merge, overlaps
from regunits.options.targets import Linking

_FAR = 1 << 38  # beyond the end of any sequence


def with_gaps(tads: pd.DataFrame) -> pd.DataFrame:
    """The domains, and the stretches before, between and after them on their sequences."""
    tads = tads.loc[tads["end"] > tads["start"], ["chrom", "start", "end"]]
    solid = merge(tads)
    by_sequence = solid.groupby("chrom")
    before = solid.assign(start=by_sequence["end"].shift(fill_value=0), end=solid["start"])
    after = by_sequence.tail(1).assign(start=lambda last: last["end"], end=_FAR)
    domains = pd.concat([tads, before, after], ignore_index=True)[tads.columns]
    return domains[domains["end"] > domains["start"]]


def search_spans(sites: pd.DataFrame, tads: pd.DataFrame | None, options: Linking) -> pd.DataFrame:
    """Per site, `chrom start end in_domain`: all the domains that it overlaps, end to end.

    On a sequence without domains it is a window around the site.
    """
    start = sites["start"].to_numpy(np.int64) - options.link_window
    end = sites["end"].to_numpy(np.int64) + options.link_window
    in_domain = np.zeros(len(sites), bool)
    if tads is not None and not (domains := with_gaps(tads)).empty:
        site, domain = overlaps(sites, domains)
        joined = domains.iloc[domain].groupby(site).agg({"start": "min", "end": "max"})
        in_domain[joined.index] = True
        start[joined.index], end[joined.index] = joined["start"], joined["end"]
    spans = {"start": start.clip(0), "end": end, "in_domain": in_domain}
    return pd.DataFrame({"chrom": sites["chrom"].to_numpy(), **spans})


def territories(gene: np.ndarray, tss: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stretch in which each start site is its gene's nearest. Rows are sorted by both."""
    same, middle = gene[1:] == gene[:-1], (tss[1:] + tss[:-1]) // 2 + 1
    first, stop = tss - _FAR, tss + _FAR
    first[1:][same] = stop[:-1][same] = middle[same]
    return first, stop


def pairs_within(
    summit: np.ndarray,
    span: tuple[np.ndarray, np.ndarray],
    tss: np.ndarray,
    territory: tuple[np.ndarray, np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """Rows (site, start site) of each gene whose nearest start site lies in the site's span.

    All are positions on one axis, and `summit` is sorted. A start site's partners are then a range
    of sites, so a gene with many start sites costs no more than a gene with one.
    """
    low, high = span
    first = np.maximum.accumulate(high).searchsorted(tss, "right")
    stop = np.minimum.accumulate(low[::-1])[::-1].searchsorted(tss, "right")
    near = np.flatnonzero(first < stop)
    start, site = expand_ranges(
        np.maximum(first[near], summit.searchsorted(territory[0][near])),
        np.minimum(stop[near], summit.searchsorted(territory[1][near])),
    )
    at = tss[start := near[start]]
    inside = (low[site] <= at) & (at < high[site])
    return site[inside], start[inside]
