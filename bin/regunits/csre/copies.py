"""Copy number along each cell type's genome, by the method of `offsets.copy_number`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from regunits.csre.scaling import Loader
from regunits.design import Design
from regunits.enhancers.levels import BLOCK, WINDOW
from regunits.genome import BIN_SIZE, Genome
from regunits.marks import ACCESSIBILITY, ACTIVITY, CONTROL, PRIMING, PROMOTER
from regunits.offsets.calibration import Background
from regunits.offsets.copy_number import STEP_REACH, Blocks, Regional, regional_levels
from regunits.offsets.uneven import note_copy_number
from regunits.offsets.windows import Windows

_WINDOW_SIZE = WINDOW * BIN_SIZE


def telling_mark(marks: Iterable[str]) -> str:
    """The one of `marks` whose background shows copy number best, or "".

    Other histone marks than these may cover whole domains, which must not pass for extra copies.
    """
    marks = sorted(marks)
    narrow = [mark for mark in (PROMOTER, *ACCESSIBILITY, ACTIVITY, PRIMING) if mark in marks]
    factors = [mark for mark in marks if mark != CONTROL and not re.match(r"H\d", mark)]
    return next(iter([*narrow, *factors, *({CONTROL} & set(marks))]), "")


@dataclass(frozen=True)
class Copies:
    cells: list[str]
    blocks: Blocks  # in the windows of `offsets`
    regional: Regional
    bin_size: int

    @classmethod
    def of(
        cls, chips: Mapping[str, Loader], controls: Mapping[str, Loader], bin_size: int
    ) -> "Copies | None":
        """From one mark's counts in each cell type, and its control's where it has one."""
        factor = max(_WINDOW_SIZE // bin_size, 1)

        def windows(load: Loader) -> np.ndarray:
            counts = load().strength
            assert counts is not None
            whole = counts[: len(counts) // factor * factor].reshape(-1, factor)
            return np.pad(np.einsum("ij->i", whole, dtype=np.float32), (0, -len(whole) % BLOCK))

        total = np.asarray(sum(map(windows, chips.values())))
        if not len(total) or not (quiet := Windows.of(total).quiet).any():
            return None
        blocks = Blocks.of(quiet, total[quiet].mean() / len(chips))
        in_chip, in_control = np.zeros((2, len(blocks.windows), len(chips)), np.float32)
        for sums, libraries in (in_chip, chips), (in_control, controls):
            for column, cell in enumerate(chips):
                if cell in libraries:
                    sums[:, column] = windows(libraries[cell])[blocks.windows].sum(axis=1)
        blocks = Blocks(blocks.windows * factor * bin_size // _WINDOW_SIZE)
        return cls(list(chips), blocks, regional_levels(in_chip, in_control), bin_size)

    def bounds(
        self, cells: list[str], number: int, bins: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The fewest and the most copies that one of `cells` may have there, in its mean."""
        bias = self.regional.bias[:, self.cells.index(cells[number])]
        bias = np.pad(bias / np.average(bias, weights=self.regional.shared), STEP_REACH, "edge")
        near = np.lib.stride_tricks.sliding_window_view(bias, 2 * STEP_REACH + 1)
        block = self.blocks.holding(bins * self.bin_size // _WINDOW_SIZE)
        return near.min(axis=1)[block], near.max(axis=1)[block]

    def note(self, genome: Genome) -> None:
        background = Background(self.blocks, self.regional, curves=np.zeros(0))
        note_copy_number(background, Design(self.cells, self.cells), genome)
