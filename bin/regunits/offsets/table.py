"""The offsets of a bare table of counts, whose weakest rows stand in for the background.

A list of peaks from many samples has rows that hold little else, and there libraries differ by
depth alone. Aligned on those, the cleaner library would have gained at every strong site. So a
row's reads are split: those up to a `knee` of reads per base follow the weakest rows, and the rest
the strong ones. That is the curve along which an MA plot bends.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regunits.count_model import CountModel
from regunits.design import Design
from regunits.genome import BIN_SIZE
from regunits.offsets import gc
from regunits.offsets.arms import copies_of_rows, note_copies
from regunits.offsets.calibration import with_yardstick
from regunits.offsets.efficiency import commonest_ratios, site_efficiency, strongest, usual_sizes
from regunits.offsets.shifts import Shifts
from regunits.statistics import size_factors

_ENOUGH_ROWS = 20_000  # a limit of time
# Chosen by judgement.
WEAKEST, STRONGEST = 0.2, 0.1  # of the rows
LEAST_ROWS = 500  # of which half then count as strong, as fewer may be mostly changed ones
_KNEES = 2 ** (np.arange(4) / 2)  # that are tried, in times the reads of the weakest rows
_DISPERSION = 0.1  # of counts between replicates
# Chosen on simulated tables, and on those of T cells and lymphoblasts.
_MOST_CV = 0.65  # between samples, beyond Poisson noise; weak rows that vary more are peaks
_WEAK_IN_ALL = 0.3  # of the rows, among which the weakest are sought
_LEAST_GAIN = 0.01  # of the misfit; straight tables gain less from a bend
# Of the knee, given a global shift. Too high a knee makes losses in the poorer libraries.
# Too low a one makes gains, which the rule for such shifts does not call.
_CAUTION = 0.7


@dataclass(frozen=True)
class _Bend:
    """Each library's share of the reads, in `background` and in `signal`."""

    background: np.ndarray
    signal: np.ndarray
    knee: float = 0

    def shares(self, density: np.ndarray) -> np.ndarray:
        """Rows × samples, for rows with so many reads per bin."""
        part = (self.knee / density.clip(1e-9)).clip(max=1)[:, None]
        return (part * self.background + (1 - part) * self.signal).astype(np.float32)

    def applied(self, model: CountModel) -> CountModel:
        """The bend is a bias, by which weak rows come out as in the cleanest library."""
        raised = self.shares(_density(model)) / self.signal.astype(np.float32)
        raised /= raised.min(axis=1, keepdims=True)
        return replace(model, bias=model.bias * raised, efficiency=self.signal * len(self.signal))

    def misfit(self, counts: np.ndarray, density: np.ndarray) -> float:
        expected = counts.sum(axis=1, keepdims=True) * self.shares(density)
        return float(np.abs(np.log((counts + 0.5) / (expected + 0.5))).sum(dtype=float))


def calibrate_table(
    counts: np.ndarray,
    rows: pd.DataFrame,
    content: np.ndarray | None,
    design: Design,
    spike_in: np.ndarray | None = None,
) -> tuple[CountModel, pd.DataFrame]:
    """The model, and the `libraries` of `SiteCounts`.

    `rows` has `chrom start end`, in the genome's order, and `content` their GC content.
    """
    bins = (rows["end"] - rows["start"]).to_numpy().clip(BIN_SIZE) / BIN_SIZE
    model = replace(CountModel.plain(counts, size_factors(counts[spaced_rows(counts)])), bins=bins)
    if content is not None:
        model = replace(model, bias=gc.gc_bias(gc.site_curves(counts, content), content))
    model, bend = _with_copies(model, rows, design)
    units = np.ones(len(design.samples))
    scaled, libraries = with_yardstick(
        bend.applied(model), units, bend.background, spike_in, design
    )
    signal = scaled.efficiency / scaled.efficiency.sum()
    shifted = Shifts.of(libraries["level"].to_numpy(), design).from_usual().any()
    knee = bend.knee * (_CAUTION if shifted else 1)
    return replace(bend, signal=signal, knee=knee).applied(model), libraries


def spaced_rows(counts: np.ndarray) -> slice:
    return slice(None, None, len(counts) // _ENOUGH_ROWS + 1)


def _with_copies(model: CountModel, rows: pd.DataFrame, design: Design) -> tuple[CountModel, _Bend]:
    """Copy number and the bend are fitted in turn, as each distorts the other."""
    bend, copied, copies = _fitted(model, design), model, None
    for _ in range(2):
        means = design.means(bend.applied(copied).normalised()) * (1 if copies is None else copies)
        if (found := copies_of_rows(means, rows)) is None:
            break
        copies = found
        copied = replace(model, bias=model.bias * copies[:, design.members.argmax(axis=1)])
        bend = _fitted(copied, design)
    if copies is not None:
        note_copies(copies, rows)
    return copied, bend


def _fitted(model: CountModel, design: Design) -> _Bend:
    """The best of a straight line, and curves through the weakest and the strongest rows."""
    model = model.rows(spaced_rows(model.counts))
    model = model.rows(np.flatnonzero(model.counts.any(axis=1) & ~model.deleted.any(axis=1)))
    counts, density = model.signal, _density(model)
    even = _shares(counts, model.efficiency, design)
    straight = _Bend(even, even)
    if len(counts) < LEAST_ROWS:
        return straight
    share = max(STRONGEST, LEAST_ROWS / 2 / len(counts))
    weak, strong, top = np.quantile(density, [WEAKEST, 1 - share, 1 - share / 4])
    if (low := _background(_weakest(model, design), design)) is None:
        return straight
    densest = strongest(counts / model.bins[:, None], design, int(share * len(counts)))
    high, bends = _shares(densest * np.median(model.bins), model.efficiency, design), []
    for knee in weak * _KNEES[weak * _KNEES < _CAUTION * top]:
        signal = np.maximum(high - low * knee / top, high / 10)  # as `high` is measured at `top`
        bends.append(_Bend(low, signal / signal.sum(), knee))
    best = min(bends, key=lambda bend: bend.misfit(counts, density), default=straight)
    # The middle of a table has most rows, and lies between the two ends on any line.
    ends = (density <= weak) | (density >= strong)
    bent, unbent = (bend.misfit(counts[ends], density[ends]) for bend in (best, straight))
    return best if bent < (1 - _LEAST_GAIN) * unbent else straight


def _density(model: CountModel) -> np.ndarray:
    return model.signal.sum(axis=1) / model.bins


def _weakest(model: CountModel, design: Design) -> np.ndarray:
    """Libraries weigh by their precision, or else the deepest would choose where it is low.

    Rows that are weak only on average, as they are off in some condition, come last.
    """
    signal, density = model.signal, _density(model)
    usual = signal[density <= np.quantile(density, WEAKEST)].mean(axis=0)
    level = signal @ (1 / (1 + _DISPERSION * usual)) / model.bins
    sums = signal @ design.members
    at_least = (np.sqrt(sums) - 1).clip(0) ** 2 / usual_sizes(sums)
    highest = at_least.max(axis=1) / model.bins
    level[highest > np.quantile(highest, _WEAK_IN_ALL)] = level.max()
    return signal[level <= np.quantile(level, WEAKEST)]


def _background(counts: np.ndarray, design: Design) -> np.ndarray | None:
    """Each library's share of these rows; None if they vary too much to be background."""
    shares = counts.sum(axis=0, dtype=float) + 0.5
    shares /= shares.sum()
    expected = np.outer(counts.sum(axis=1), shares)
    excess = np.sum((counts - expected) ** 2 - expected * (1 - shares))
    if excess > _MOST_CV**2 * np.sum(expected**2 * (1 - shares)):
        return None
    # Some rows are still weak for being off in one condition.
    shares *= np.exp(design.members @ commonest_ratios(counts, shares, design))
    return shares / shares.sum()


def _shares(counts: np.ndarray, depth: np.ndarray, design: Design) -> np.ndarray:
    return site_efficiency(counts, counts[:0], depth, design) / len(depth)
