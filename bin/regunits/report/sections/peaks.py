"""Each sample's predicted peaks, as a check on its quality."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regunits.plan.enhancers import peaks_of, profiles_of
from regunits.report.figures import Axis, Figure, Marks, Panel
from regunits.report.results import Results

_FLANK = 2500  # bp from the summit, beyond which a profile has reached its background


def peak_figures(results: Results) -> Iterator[Figure]:
    peaks = {
        name: results.files[peaks_of(name)].read_bytes().count(b"\n")
        for name in results.samples
        if peaks_of(name) in results
    }
    if any(peaks.values()):
        yield _profiles(results, [name for name in peaks if peaks[name]])
        yield _counts(results, peaks)


def _counts(results: Results, peaks: dict[str, int]) -> Figure:
    colours = list(map(results.colour_of, peaks))
    names = [f"{name}: {n:,}" for name, n in peaks.items()]
    bars = Marks("bars", np.arange(len(peaks)), list(peaks.values()), colours, names)
    panel = Panel([bars], Axis.columns(peaks), Axis("Peaks"))
    reading = "Replicates should have bars of like height; a short one suggests a weak library."
    return Figure("enhancer_counts", "Peaks per sample", reading, [panel], wide=len(peaks) > 16)


def _profiles(results: Results, samples: list[str]) -> Figure:
    table = pd.concat(results[profiles_of(name)].assign(sample=name) for name in samples)
    curves: dict[str, list[Marks]] = {}
    top = 1.0
    for (mark, sample), own in table.groupby(["mark", "sample"], sort=False):
        fold = own["signal"] / (own["signal"][own["position"].abs() >= _FLANK].mean() or 1)
        curve = Marks("line", own["position"] / 1000, fold, results.colour_of(sample), sample)
        curves.setdefault(mark, []).append(curve)
        top = max(top, fold.max())
    axes = Axis("kb from the summit"), Axis("Fold over the flanks", (0, 1.05 * top))
    panels = [Panel(own, *axes, mark) for mark, own in curves.items()]
    reading = "Open chromatin peaks at the summit, and enhancers' histone marks on its two sides."
    title, wide = "Marks around the peaks", len(panels) > 1
    return Figure("enhancer_profiles", title, reading, panels, results.colours, 300, wide)
