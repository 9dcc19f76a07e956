"""A sample's tracks, measured once so that the default recipe can read them at any bin."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from regunits.binned import Binned, LazyTrack, Masked, Values
from regunits.enhancers.levels import (
    BLOCK,
    WINDOW,
    Levels,
    fragment_of,
    half_windows,
    measure_levels,
    raised_background,
    sequenced,
)
from regunits.enhancers.rings import Rings
from regunits.enhancers.windows import ring_means
from regunits.intervals import bin_mask
from regunits.marks import ACCESSIBILITY, ACTIVITY, PRIMING, PROMOTER

# Strong peaks over background. Those of the histone marks are of the order seen in the CRUP paper's
# reads; that of accessibility, and all the numbers below, are chosen by judgement.
_USUAL_FOLD = {ACTIVITY: 40.0, PROMOTER: 50.0, **dict.fromkeys(ACCESSIBILITY, 30.0)}
_DOUBTFUL_WINDOWS = 250  # with so few, the usual fold counts as much as the measured one
_ENRICHED_FOLD, _ENRICHED_Z = 2.0, 5.5
_LEAST_ENRICHED_SHARE = 0.001  # of all windows; a working H3K27ac ChIP has 2% or more


@dataclass(frozen=True)
class Library:
    """`raised` is `raised_background` per block of 20 kb, where that is followed."""

    values: Values
    levels: Levels
    raised: np.ndarray | None = field(default=None, repr=False)

    def raised_at(self, bins: np.ndarray) -> np.ndarray | float:
        return 1.0 if self.raised is None else self.raised[bins // (WINDOW * BLOCK)]


@dataclass(frozen=True)
class Signal:
    """Marks, the main one first, and the controls of those that have one."""

    marks: dict[str, Library]
    controls: dict[str, Library]
    offsets: np.ndarray  # the genome's
    enriched: bool  # whether the main mark has peaks of its own, which Input would not

    @property
    def main_mark(self) -> str:
        return next(iter(self.marks))

    def rings(self, bins: np.ndarray, marks: tuple[str, ...]) -> dict[str, Rings]:
        """Around sorted `bins`, each mark divided by the excess of its control."""

        def around(library: Library) -> Rings:
            means = ring_means(library.values, bins, self.offsets)
            return Rings(means, library.levels, library.raised_at(bins))

        controls = {mark: self.controls[mark] for mark in marks if mark in self.controls}
        distinct = {id(control): control for control in controls.values()}
        excess = {key: around(control).excess() for key, control in distinct.items()}
        found = {mark: around(self.marks[mark]) for mark in marks}
        for mark, control in controls.items():
            found[mark] = replace(found[mark], means=found[mark].means / excess[id(control)])
        return found


def measure_signal(
    marks: Mapping[str, Binned],
    controls: Mapping[str, Binned],
    blacklist: pd.DataFrame | None = None,
    peak_height: float | None = None,
) -> Signal:
    """The first of `marks` is the main one. Marks that share a control get one object for it.

    `peak_height` stands in for the main mark's own strong level less its background.
    """
    tracks = {id(track): track for track in (*marks.values(), *controls.values())}
    main = next(iter(marks))
    genome, listed = marks[main].genome, np.zeros(0, int)
    if blacklist is not None:
        listed = np.flatnonzero(bin_mask(blacklist, genome))
        tracks = {k: LazyTrack(genome, Masked(t.values, listed), t.unit) for k, t in tracks.items()}
    halves = {key: half_windows(track) for key, track in tracks.items()}
    covered = sequenced(halves.values())
    covered[listed // WINDOW] = False
    fragments = {key: fragment_of(track, halves[key]) for key, track in tracks.items()}
    means = {key: (own[:, 0] + own[:, 1])[covered] / 2 for key, own in halves.items()}
    del halves
    measured, biases = {}, {}
    for key in {id(control) for control in controls.values()}:
        levels = measure_levels(means[key][means[key] > 0], fragments[key])
        measured[key] = Library(tracks[key].values, levels)
        biases[key] = levels.bias(means[key], WINDOW)
    libraries, windows = {}, {}
    for mark, track in marks.items():
        own = windows[mark] = means[id(track)] / biases.get(id(controls.get(mark)), 1)
        levels = _steadied(mark, measure_levels(own, fragments[id(track)]), len(own))
        libraries[mark] = Library(tracks[id(track)].values, levels)

    levels = libraries[main].levels
    everywhere = np.full(len(covered), levels.background, np.float32)
    everywhere[covered] = windows[main]
    raised = raised_background(everywhere, levels.background)
    if peak_height is not None:
        levels = replace(levels, strong=levels.background + peak_height)
    libraries[main] = Library(libraries[main].values, levels, raised)
    return Signal(
        libraries,
        {mark: measured[id(control)] for mark, control in controls.items()},
        genome.offsets(),
        _is_enriched(windows, libraries, raised.repeat(BLOCK)[covered]),
    )


def _steadied(mark: str, levels: Levels, windows: int) -> Levels:
    """A short slice may hold no strong peak by chance, so its level leans to the usual one."""
    shortfall = max(_USUAL_FOLD.get(mark, 0) * levels.background / levels.strong, 1)
    lean = _DOUBTFUL_WINDOWS / (_DOUBTFUL_WINDOWS + windows)
    return replace(levels, strong=levels.strong * shortfall**lean)


def _is_enriched(
    windows: dict[str, np.ndarray], marks: dict[str, Library], raised: np.ndarray
) -> bool:
    """Pile-ups and amplified regions raise all marks alike. Regulatory elements do not."""
    main = next(iter(marks))
    own, levels, expected = windows[main], marks[main].levels, raised
    if PRIMING in marks and PROMOTER in marks:
        mono, tri = (windows[mark] / marks[mark].levels.background for mark in (PRIMING, PROMOTER))
        expected = np.maximum(np.minimum(mono, tri), raised)
    high = own > _ENRICHED_FOLD * levels.background * expected
    enriched = levels.poisson_z(own[high], WINDOW, expected[high]) > _ENRICHED_Z
    return bool(enriched.sum() > _LEAST_ENRICHED_SHARE * len(own))
