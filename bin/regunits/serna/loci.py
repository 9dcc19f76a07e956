"""Stitching enhancers into loci, and finding each locus's genes and known counterparts."""

from os import PathLike
from typing import NamedTuple

import numpy as np
import pandas as pd

from regunits.genome import Genome
from regunits.intervals import nearest, overlaps


class Members(NamedTuple):
    """The stitched enhancers in genome order: each one's row, and the row of its locus."""

    row: np.ndarray
    locus: np.ndarray


def extents(table: pd.DataFrame) -> Genome:
    """The table's sequences, for when nothing else names them."""
    return Genome.of(table.groupby("chrom", sort=False)["end"].max().to_dict())


def respelled(
    table: pd.DataFrame, genome: Genome, source: str | PathLike[str] | None = None
) -> pd.DataFrame:
    """In the genome's spelling where it has one. With `source`, some name must be shared."""
    names = table["chrom"].unique()
    spellings = genome.spellings(names) or (genome.spellings(names, source) if genome.names else {})
    return table.assign(chrom=[spellings.get(name, name) for name in table["chrom"].tolist()])


def at_start_sites(enhancers: pd.DataFrame, starts: pd.DataFrame, distance: int) -> np.ndarray:
    """Which enhancers hold a start site, or have their midpoint within `distance` of one."""
    middle = (enhancers["start"] + enhancers["end"]) // 2
    reach = enhancers[["chrom"]].assign(
        start=np.minimum(enhancers["start"], middle - distance),
        end=np.maximum(enhancers["end"], middle + distance + 1),
    )
    return np.isin(np.arange(len(enhancers)), overlaps(reach, starts)[0])


def stitch(
    enhancers: pd.DataFrame, distance: int, genes: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, Members]:
    """Loci (`chrom start end id enhancers`) and their members, whose rows are the index labels.

    Neighbours are joined if their midpoints are at most `distance` apart and no gene starts or
    ends between them. So a locus lies either within a gene or clear of it. Enhancers that overlap
    are always joined.
    """
    sequence = pd.factorize(enhancers["chrom"], sort=True)[0]
    order = np.lexsort((-enhancers["end"], enhancers["start"], sequence))
    rows, sequence = enhancers[["chrom", "start", "end"]].iloc[order], sequence[order]
    middle = (rows["start"] + rows["end"]) // 2
    before, new_sequence = _furthest_before(middle, sequence), np.diff(sequence, prepend=-1) > 0
    apart = (rows["start"] >= _furthest_before(rows["end"], sequence)).to_numpy()
    first = (new_sequence | (middle - before > distance)).to_numpy() & apart
    if genes is not None:
        joined = np.flatnonzero(apart & ~first)
        gaps = rows.assign(start=before, end=middle).iloc[joined]
        first[joined[overlaps(gaps, _borders(genes))[0]]] = True
    locus = first.cumsum() - 1
    loci = rows[first].reset_index(drop=True)
    loci["end"] = rows["end"].groupby(locus).max()
    loci["id"] = [f"{chrom}:{start}-{end}" for chrom, start, end in loci.to_numpy().tolist()]
    return loci.assign(enhancers=np.bincount(locus)), Members(rows.index.to_numpy(), locus)


def unshared_parts(enhancers: pd.DataFrame) -> np.ndarray:
    """For enhancers in the order of `Members`: the part of each that no earlier one covers."""
    start, end = enhancers["start"], enhancers["end"]
    fresh = end - np.maximum(start, _furthest_before(end, pd.factorize(enhancers["chrom"])[0]))
    return (fresh.clip(lower=0) / (end - start).clip(lower=1)).to_numpy()


def _furthest_before(positions: pd.Series, sequence: np.ndarray) -> pd.Series:
    """The greatest position in the earlier rows of each row's sequence, or 0."""
    reach = positions.groupby(sequence).cummax()
    return reach.shift(fill_value=0).where(np.diff(sequence, prepend=-1) == 0, 0)


def _borders(genes: pd.DataFrame) -> pd.DataFrame:
    """The last base before each gene, and the last one in it."""
    ends = pd.concat([genes[["chrom", "end"]], genes[["chrom"]].assign(end=genes["start"])])
    return ends.assign(start=ends["end"] - 1)


def _proximal_genes(loci: pd.DataFrame, genes: pd.DataFrame, distance: int) -> pd.DataFrame:
    """`locus gene_id gene_name distance`: all genes within `distance`, or else the nearest.

    `locus` is a row number. A locus's nearest gene comes first; of several that it overlaps, that
    is the one whose start site is nearest.
    """
    reach = loci.assign(start=loci["start"] - distance - 1, end=loci["end"] + distance + 1)
    locus, gene = overlaps(reach, genes)
    lone = np.setdiff1d(np.arange(len(loci)), locus)
    closest, _ = nearest(loci.iloc[lone], genes)
    locus, gene = np.r_[locus, lone[closest >= 0]], np.r_[gene, closest[closest >= 0]]
    start, end = loci[["start", "end"]].to_numpy(np.int64)[locus].T
    pairs = genes.iloc[gene]
    pairs = pairs.assign(
        locus=locus,
        distance=np.maximum(np.maximum(pairs["start"] - end, start - pairs["end"]), 0),
        to_tss=(pairs["tss"] - (start + end) // 2).abs(),
    ).sort_values(["locus", "distance", "to_tss", "gene_id"])
    return pairs[["locus", "gene_id", "gene_name", "distance"]].reset_index(drop=True)


def with_genes(loci: pd.DataFrame, genes: pd.DataFrame, distance: int) -> pd.DataFrame:
    """`loci` with `gene_id gene_name distance` of the nearest gene, and `proximal_genes`."""
    pairs = _proximal_genes(loci, genes, distance)
    listed: dict[int, list[str]] = {}
    for locus, name in pairs[["locus", "gene_name"]].drop_duplicates().to_numpy().tolist():
        listed.setdefault(locus, []).append(name)
    closest = pairs.drop_duplicates("locus").set_index("locus").astype({"distance": "Int64"})
    return loci.join(closest).assign(
        proximal_genes=[",".join(listed.get(locus, [])) for locus in range(len(loci))]
    )


def match_known(
    loci: pd.DataFrame, known: pd.DataFrame, share: float
) -> tuple[pd.Series, pd.DataFrame]:
    """Which loci match a known one, and the distinct known ones with `super_enhancers`."""
    place = ["chrom", "start", "end"]
    known = known.sort_values([*place, "name"]).drop_duplicates(place, ignore_index=True)
    ours, theirs = _matches(loci, known, share)
    ids = loci.iloc[ours].set_index(theirs).query("is_super")["id"].groupby(level=0).agg(",".join)
    is_known = pd.Series(np.isin(np.arange(len(loci)), ours), loci.index)
    return is_known, known.assign(
        super_enhancers=ids.astype(str).reindex(known.index, fill_value="")
    )


def _matches(a: pd.DataFrame, b: pd.DataFrame, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Rows (i, j) of the loci whose overlap is more than `share` of the length of either."""
    i, j = overlaps(a, b)
    (a_start, a_end), (b_start, b_end) = (
        table[["start", "end"]].to_numpy(np.int64)[rows].T for table, rows in ((a, i), (b, j))
    )
    common = np.minimum(a_end, b_end) - np.maximum(a_start, b_start)
    matched = common > share * np.minimum(a_end - a_start, b_end - b_start)
    return i[matched], j[matched]
