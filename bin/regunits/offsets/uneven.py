"""The finding that conditions differ in copy number."""

import numpy as np

from regunits.design import Design
from regunits.enhancers.levels import WINDOW
from regunits.findings import note
from regunits.genome import BIN_SIZE, Genome
from regunits.offsets.calibration import Background
from regunits.offsets.copy_number import STEP

# Chosen by judgement.
_LEAST_BASES = 1_000_000
_LEAST_SHARE = 0.005  # of the genome; real libraries differ by that much in repeats


def note_copy_number(background: Background, design: Design, genome: Genome) -> None:
    bias = design.means(background.regional.bias)
    uneven = bias.max(axis=1) > STEP * bias.min(axis=1)
    windows = background.blocks.windows
    bases = np.minimum(np.ptp(windows, axis=1) + 1, 2 * windows.shape[1]) * WINDOW * BIN_SIZE
    if bases[uneven].sum() < max(_LEAST_BASES, _LEAST_SHARE * bases.sum()):
        return
    chrom, _ = genome.locate(windows[uneven, 0] * WINDOW)
    note_uneven(chrom, bases[uneven], "in their background")


def note_uneven(chrom: np.ndarray, bases: np.ndarray, how: str) -> None:
    """Of stretches, each on a sequence and of so many bases."""
    names, sequence = np.unique(chrom.astype(str), return_inverse=True)
    most = names[np.argsort(-np.bincount(sequence, bases), kind="stable")[:3]]
    note(
        "copy_number",
        ", ".join(most),
        f"The conditions differ {how} over {bases.sum() / 1e6:,.0f} Mb, most "
        f"of all on {', '.join(most)}. The usual cause is copy number, or else GC bias. The tests "
        "allow for it, so a change is one per copy of DNA.",
    )
