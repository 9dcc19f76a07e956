"""The sites to compare: their ids, their nearest genes, and sums of tracks over them."""

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.annotation import Annotation
from regunits.count_model import ENHANCER, PLACE, PROMOTER_SITE, SITE, WEAK
from regunits.genome import BIN_SIZE, Genome

_PREFIXES = {ENHANCER: "enh", WEAK: "weak"}


def predicted_ids(kinds: pd.Series) -> list[str]:
    """`enh1`, `enh2`, … for enhancers, `weak1`, … for weak sites, and `site1`, … for the rest."""
    numbers = kinds.groupby(kinds).cumcount() + 1
    return [f"{_PREFIXES.get(kind, SITE)}{n}" for kind, n in zip(kinds, numbers, strict=True)]


def start_sites(annotation: Annotation) -> pd.DataFrame:
    """Every start site, with `gene_id` and `gene_name`."""
    return annotation.start_sites().join(annotation.genes[["gene_id", "gene_name"]], on="gene")


def given_sites(
    regions: pd.DataFrame, starts: pd.DataFrame | None, promoter_distance: int
) -> pd.DataFrame:
    """A user's regions with an id, a summit and a kind each. `starts` are genes' start sites."""
    numbered = [f"{SITE}{n + 1}" for n in range(len(regions))]
    sites = regions.assign(id=regions["id"] if regions["id"].all() else numbered, kind=SITE)
    if "summit" not in sites:
        sites["summit"] = (sites["start"] + sites["end"]) // 2
    if starts is not None:
        row, distance = intervals.nearest(points(sites, "summit"), starts)
        near = (row >= 0) & (distance < promoter_distance) | (intervals.covered(sites, starts) > 0)
        sites["kind"] = np.where(near, PROMOTER_SITE, ENHANCER)
    return sites


def with_nearest_gene(sites: pd.DataFrame, starts: pd.DataFrame | None) -> pd.DataFrame:
    """With the gene whose start site is nearest to the summit, and that distance or -1."""
    sites = sites[[*PLACE, "summit", "kind"]].reset_index(drop=True)
    if starts is None:
        return sites.assign(gene_id="", gene_name="", distance=-1)
    row, _ = intervals.nearest(points(sites, "summit"), starts)
    genes = starts.reset_index(drop=True).reindex(row).reset_index(drop=True)
    distance = (genes["tss"] - sites["summit"]).abs().fillna(-1).astype(np.int64)
    return sites.join(genes[["gene_id", "gene_name"]].fillna("")).assign(distance=distance)


def points(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.assign(start=table[column], end=table[column] + 1)


def exact_bins(table: pd.DataFrame, genome: Genome) -> tuple[np.ndarray, np.ndarray]:
    """Where each interval starts and ends on the axis of bins, with fractions."""
    offsets, sequence = genome.offsets(), table["chrom"].map(genome.index).to_numpy(np.int64)
    first, stop = (offsets[sequence] + table[end].to_numpy() / BIN_SIZE for end in ("start", "end"))
    return np.minimum(first, offsets[sequence + 1]), np.minimum(stop, offsets[sequence + 1])


class RangeSums:
    """Sums the positive values of tracks over ranges of bins. A bin counts by its share inside."""

    def __init__(self, first: np.ndarray, stop: np.ndarray) -> None:
        self.ranges = len(first)
        self.owner, self.bins = intervals.expand_ranges(
            first.astype(int), np.ceil(stop).astype(int)
        )
        self.share = np.minimum(self.bins + 1, stop[self.owner]) - np.maximum(
            self.bins, first[self.owner]
        )

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.owner, np.maximum(values[self.bins], 0) * self.share, self.ranges)
