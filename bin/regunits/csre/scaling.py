"""How one mark's signal compares between cell types of unequal depth and ChIP efficiency.

As in `count_model`, a bin's signal is background + efficiency × activity.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from regunits.chromatin import Calls
from regunits.design import Design
from regunits.errors import a_few
from regunits.findings import note
from regunits.offsets.shifts import Shifts

# Chosen by judgement.
_FLANK = 2  # bins on each side that are compared along with a bin: about a peak's width
WIDTH = 2 * _FLANK + 1
_MIN_SHARED_BINS = 100  # to scale by
_ENOUGH_BINS = 100_000  # for a mean; a limit of time

# Calls are loaded when needed, as a hundred genomes of counts do not fit in memory.
Loader = Callable[[], Calls]


@dataclass(frozen=True)
class Scales:
    """A value per cell type. The background is 0 for −log10 p, which does not show one."""

    background: np.ndarray  # per bin
    efficiency: np.ndarray
    libraries: np.ndarray  # that were pooled
    cv: np.ndarray  # between them, or 0
    shortfall: np.ndarray | None = None  # by a spike-in: times less of the mark than the fullest

    @classmethod
    def of(cls, cells: Sequence[Loader], carriers: np.ndarray) -> "Scales":
        """By the peaks that most cell types share, or else by all. `carriers` is per bin."""
        shared = np.flatnonzero(carriers > len(cells) // 2)
        peaks = shared if len(shared) >= _MIN_SHARED_BINS else np.flatnonzero(carriers)
        peaks, measured = peaks[:: len(peaks) // _ENOUGH_BINS + 1], []
        for load in cells:
            calls = load()
            height = around(calls, peaks).sum(dtype=float) / max(WIDTH * len(peaks), 1)
            measured.append(
                (calls.background, height - calls.background, calls.libraries, calls.cv)
            )
        background, efficiency, libraries, cv = np.array(measured).T
        if not background.all():  # beside −log10 p, counts are taken like it
            background, efficiency = 0 * background, efficiency + background
        return cls(background, np.maximum(efficiency, 1e-9), libraries, cv)

    def of_control(self) -> "Scales":
        """A control has no ChIP, so only its depth counts."""
        return replace(self, efficiency=self.background) if self.background.all() else self

    def with_spike_in(self, shortfall: np.ndarray) -> "Scales":
        return replace(self, efficiency=self.efficiency * shortfall, shortfall=shortfall)

    def ratios(self, cell: int) -> np.ndarray:
        """The least signal that `cell` would show for the same activity as each cell type's 1.

        Less signal over the background everywhere is a weaker ChIP or less of the mark. Without a
        spike-in nothing tells which, and a difference has to hold in both cases.
        """
        ratios = self.efficiency[cell] / self.efficiency
        if self.shortfall is not None or not self.background.all():
            return ratios
        return np.minimum(ratios, self.background[cell] / self.background)

    def note_global_shifts(self, mark: str, cells: list[str]) -> None:
        if self.shortfall is not None:
            levels, yardstick = 1 / self.shortfall, "spike-in"
            meaning = "Cell type-specific elements are scaled by the spike-in, and include this."
        elif self.background.all():
            levels, yardstick = self.efficiency / self.background, "background"
            meaning = (
                "That is a global change or a poorer enrichment. Only the cell type-specific "
                "elements that hold in both cases are called."
            )
        else:
            return
        shifts = Shifts.of(np.log(levels), Design(cells, cells))
        shifts = replace(shifts, variance=shifts.variance / self.libraries)
        pairs = combinations(np.argsort(-levels, kind="stable").tolist(), 2)
        lower: dict[str, str] = {}
        for high, low in pairs:
            if shift := shifts.between(low, high):
                size = f"{np.exp(shift):.1f} times lower in {cells[low]} than in {cells[high]}"
                lower.setdefault(cells[low], size)
        if lower:
            found = f"Against the {yardstick}, {mark} everywhere is {a_few(lower.values())}."
            note("global_shift", f"{mark} in {', '.join(lower)}", f"{found} {meaning}")


def around(calls: Calls, bins: np.ndarray) -> np.ndarray:
    """The signal of the `WIDTH` bins that are centred on each of `bins`."""
    assert calls.strength is not None
    total = np.zeros(len(bins), np.float32)
    for shift in range(-_FLANK, _FLANK + 1):
        total += calls.strength.take(bins + shift, mode="clip")
    return total
