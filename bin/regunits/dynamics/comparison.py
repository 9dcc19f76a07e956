"""What counts as no change between two conditions, given what is known of their global level."""

from collections.abc import Iterator, Sequence

import numpy as np

from regunits.count_model import SiteCounts
from regunits.design import Comparison, Design
from regunits.errors import a_few
from regunits.findings import note
from regunits.offsets.shifts import Shifts


def testable(
    table: SiteCounts, wanted: Sequence[Comparison]
) -> tuple[Design, list[Comparison], list[str]]:
    """After QC: the design, the comparisons that remain, and covariates now confounded."""
    comparisons = [pair for pair in wanted if set(pair) <= set(table.design.levels)]
    design, confounded = table.design.unconfounded(comparisons)
    return design, comparisons, confounded


def no_change(table: SiteCounts, design: Design, comparisons: Sequence[Comparison]) -> np.ndarray:
    """The least and greatest log ratio that count as no difference, for each comparison.

    Without a spike-in, a condition with less signal over its background may have a weaker ChIP, or
    less of the mark. A site has changed only if it has under both readings. A change must also
    clear the standard error of that shift, or of the spike-ins' level.
    """
    bounds = np.zeros((len(comparisons), 2))
    for row, (shift, error) in enumerate(_shifts(table, design, comparisons)):
        farthest = -shift - np.sign(shift) * error
        bounds[row] = (-error, error) if table.spiked else sorted([0, farthest])
    return bounds


def note_global_shifts(
    table: SiteCounts, design: Design, comparisons: Sequence[Comparison]
) -> None:
    shifts = zip(comparisons, _shifts(table, design, comparisons), strict=True)
    found = sorted(((pair, s) for pair, (s, _) in shifts if s), key=lambda one: -abs(one[1]))
    if not found:
        return
    sizes = a_few(
        f"{np.exp(abs(shift)):.1f} times {'higher' if shift > 0 else 'lower'} "
        f"in {second} than in {first}"
        for (first, second), shift in found
    )
    meaning = (
        "Fold changes are scaled by the spike-in, and so include this shift."
        if table.spiked
        else "That is a global change or a poorer enrichment, and only a spike-in (--spike_in) can "
        "tell which. Only the changes that hold in both cases are called."
    )
    yardstick = "the background" if table.model.background.any() else "the weakest sites"
    yardstick = "the spike-in" if table.spiked else yardstick
    subject = ", ".join(pair.name for pair, _ in found)
    note(
        "global_shift", subject, f"Against {yardstick}, the signal everywhere is {sizes}. {meaning}"
    )


def _shifts(
    table: SiteCounts, design: Design, comparisons: Sequence[Comparison]
) -> Iterator[tuple[float, float]]:
    """Each comparison's global shift, if it has one, and the standard error of that."""
    if not comparisons:
        return
    shifts = Shifts.of(table.libraries["level"].to_numpy(float), design)
    for pair in comparisons:
        first, second = map(design.levels.index, pair)
        yield shifts.between(first, second), shifts.error(first, second)
