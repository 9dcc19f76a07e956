"""Which gene a read lies in, by the union of each gene's exons."""

from dataclasses import dataclass

import numpy as np

from regunits.alignments import REVERSE, SECOND_MATE, SplicedReads
from regunits.annotation import Annotation
from regunits.genome import Genome
from regunits.jit import kernel
from regunits.reads.sample import distinct

# In place of a gene's row number.
NO_FEATURE, AMBIGUOUS = -1, -2
_TILE_BITS = 11  # 2 kb, which holds few segments


@dataclass(frozen=True)
class ExonMap:
    """The sequences end to end, cut into segments at every edge of an exon."""

    origins: np.ndarray  # where each sequence starts, and the last one ends
    edges: np.ndarray  # likewise for the segments
    genes: np.ndarray  # (segments, 2): the gene on the plus and on the minus strand
    tiles: np.ndarray  # the segment at the start of every 2 kb, to save a binary search

    @classmethod
    def of(cls, annotation: Annotation, genome: Genome, spellings: dict[str, str]) -> "ExonMap":
        """`spellings` gives the genome's name for the annotation's sequences."""
        origins = genome.offsets(1)
        index = {theirs: genome.index[ours] for theirs, ours in spellings.items()}
        sequence = annotation.genes["chrom"].map(index).fillna(-1).to_numpy(np.int64)
        gene, start, end = (
            annotation.exons[c].to_numpy(np.int64) for c in ("gene", "start", "end")
        )
        # Exons on other sequences shrink to nothing, and none reaches into the next sequence.
        low, high = origins[sequence][gene], origins[sequence + 1][gene]
        start, end = np.minimum(low + start, high), np.minimum(low + end, high)
        edges = distinct(np.concatenate([start, end, origins]))
        tiles = edges.searchsorted(np.arange(0, origins[-1], 1 << _TILE_BITS), "right") - 1
        strands = np.column_stack([annotation.genes["strand"] != other for other in "-+"])
        genes = np.full((len(edges) - 1, 2), NO_FEATURE, np.int32)
        _paint(gene, start, end, strands, edges, tiles, genes)
        return cls(origins, edges, genes, tiles)

    def assign(self, batch: SplicedReads, rows: np.ndarray) -> np.ndarray:
        """For these rows, the gene on the strand of the fragment's first read and on the other."""
        found = np.full((len(rows), 2), NO_FEATURE, np.int32)
        segments = self.origins, self.edges, self.genes, self.tiles
        _assign(batch.reads, batch.bounds, batch.blocks, rows, *segments, found)
        return found


@kernel(inline="always")
def union(a: int, b: int) -> int:
    """The gene of something that touches both `a` and `b`."""
    if a == b or b == NO_FEATURE:
        return a
    return b if a == NO_FEATURE else AMBIGUOUS


@kernel(inline="always")
def _segment_at(position: int, edges: np.ndarray, tiles: np.ndarray) -> int:
    segment = tiles[position >> _TILE_BITS]
    while edges[segment + 1] <= position:
        segment += 1
    return segment


@kernel(_nrt=False)
def _paint(
    gene: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    strands: np.ndarray,
    edges: np.ndarray,
    tiles: np.ndarray,
    genes: np.ndarray,
) -> None:
    """`strands` says whether each gene lies on plus and on minus; an unknown strand is both."""
    for exon in range(len(gene)):
        if not 0 <= start[exon] < end[exon]:
            continue
        segment = _segment_at(start[exon], edges, tiles)
        while edges[segment] < end[exon]:
            for strand in range(2):
                if strands[gene[exon], strand]:
                    genes[segment, strand] = union(genes[segment, strand], gene[exon])
            segment += 1


@kernel(_nrt=False)
def _assign(
    reads: np.ndarray,
    bounds: np.ndarray,
    blocks: np.ndarray,
    rows: np.ndarray,
    origins: np.ndarray,
    edges: np.ndarray,
    genes: np.ndarray,
    tiles: np.ndarray,
    found: np.ndarray,
) -> None:
    for i, row in enumerate(rows):
        flag, sequence = reads[row]["flag"], reads[row]["sequence"]
        strand = int((flag & REVERSE > 0) != (flag & SECOND_MATE > 0))
        for block in range(bounds[row], bounds[row + 1]):
            start = origins[sequence] + blocks[block, 0]
            end = min(origins[sequence] + blocks[block, 1], origins[sequence + 1])
            if start >= end:
                continue
            segment = _segment_at(start, edges, tiles)
            while edges[segment] < end:
                found[i, 0] = union(found[i, 0], genes[segment, strand])
                found[i, 1] = union(found[i, 1], genes[segment, 1 - strand])
                segment += 1
