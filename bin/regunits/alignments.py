"""Batches of alignment records, as readers hand them to the methods that count them."""

from dataclasses import dataclass

import numpy as np

# The bits of a record's flag (SAM specification, 1.4).
PAIRED = 0x1
PROPER_PAIR = 0x2
UNMAPPED = 0x4
MATE_UNMAPPED = 0x8
REVERSE = 0x10
FIRST_MATE = 0x40
SECOND_MATE = 0x80
SECONDARY = 0x100
QC_FAILED = 0x200
DUPLICATE = 0x400
SUPPLEMENTARY = 0x800

# `sequence` is a position in the genome; it is valid unless the flag says UNMAPPED. Mates share
# their `pair_key`: a hash of their names if `template_length` is 0, else of their places.
READ = np.dtype(
    [
        ("start", np.int64),
        ("end", np.int64),
        ("sequence", np.int32),
        ("template_length", np.int32),
        ("flag", np.uint16),
        ("mapq", np.uint8),
        ("pair_key", np.uint64),
    ],
    align=True,
)


@dataclass(frozen=True)
class SplicedReads:
    """Reads with what RNA needs besides. Read i aligns in `blocks[bounds[i] : bounds[i + 1]]`."""

    reads: np.ndarray  # READ
    pair_keys: np.ndarray  # never 0; shared by the two mates of an alignment, and no others
    placements: np.ndarray  # how many alignments the read has (its NH tag, else 1)
    bounds: np.ndarray
    blocks: np.ndarray  # (blocks, 2): start and end of each stretch between introns
