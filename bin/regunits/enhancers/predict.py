"""The probability that each bin is an active enhancer: P(active) × P(enhancer | active)."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from regunits.binned import Binned, chunks
from regunits.enhancers import rings
from regunits.enhancers.centring import NEVER_A_PEAK, centre_weights
from regunits.enhancers.forest import Engine, engine_for
from regunits.enhancers.peaks import off_limits
from regunits.enhancers.promoters import Promoters
from regunits.enhancers.quantiles import normalise
from regunits.enhancers.rings import Rings
from regunits.enhancers.signal import Signal, measure_signal
from regunits.enhancers.windows import running_sum
from regunits.marks import ACCESSIBILITY, PRIMING, PROMOTER
from regunits.model import Model, Normalised, uses_genes

# Set on simulations and on H3K27ac of lymphoblasts (see docs/models.md), or by judgement.
_RAISED_FOLD = 2.0  # of the main mark or H3K4me1 in 1 kb, over the local background
_FAINT = 0.2  # the weight of a bin below that fold: it ranks, but is never tested
_EVIDENCE = (2.0, 3.5)  # standard deviations of the main mark at which a bin has none, and enough
_UNEVEN = 1.5  # times its level that background may reach, if no H3K4me1 bears a site out
_SCREEN_REACH = 5  # bins
_CANDIDATE_FRAGMENTS = 2.5  # that a scored bin needs, as strays pass any fold of no background
_PROMOTER_FLANK = 2000  # bp beyond a promoter that its marks may spread
_DISTAL_ODDS = 10.0  # by which lying far from every gene's start favours an enhancer

Scored = tuple[np.ndarray, np.ndarray]  # sorted bins, and their probabilities


def predict(model: Model, marks: Mapping[str, Binned], *more: Any, **named: Any) -> np.ndarray:
    """A probability per bin. The arguments are those of `predict_in_chunks`."""
    probability = np.zeros(marks[model.main_mark].genome.offsets()[-1])
    for bins, found in predict_in_chunks(model, marks, *more, **named):
        probability[bins] = found
    return probability


def predict_in_chunks(
    model: Model,
    marks: Mapping[str, Binned],
    controls: Mapping[str, Binned],
    blacklist: pd.DataFrame | None = None,
    flank: int = 5,
    normalised: Normalised | None = None,
    threads: int = 1,
    promoters: Promoters | None = None,
    peak_height: float | None = None,
) -> Iterator[Scored]:
    """The bins with a probability: none within `flank` bins of a sequence's end or the blacklist.

    `normalised` saves a model of the paper's recipe from normalising the tracks again. The other
    recipe also takes `promoters` from genes, a `peak_height` (see `measure_signal`), and
    accessibility among the `marks`, to place summits.
    """
    main = marks[model.main_mark]
    if not any(main.values[bins].any() for bins in chunks(len(main.values))):
        return
    if model.recipe == "paper":
        reach, score = _by_quantiles(model, normalised or normalise(marks, controls, model.targets))
    else:
        used = {m: marks[m] for m in (*model.marks, *ACCESSIBILITY) if m in marks}
        inputs = {mark: track for mark, track in controls.items() if mark in used}
        signal = measure_signal(used, inputs, blacklist, peak_height)
        if not signal.enriched:
            return
        reach, score = _SCREEN_REACH, _by_rings(model, signal, promoters)
    barred = off_limits(
        main.genome, blacklist, max(flank, model.active.reach, model.enhancer.reach)
    )
    stretches = list(chunks(len(barred) - reach, reach))
    with ThreadPoolExecutor(threads) as pool:
        for bins, found in (pool.map if threads > 1 else map)(score, stretches):
            kept = (found > 0) & ~barred[bins]
            yield bins[kept], found[kept]


def _by_quantiles(model: Model, sample: Normalised) -> tuple[int, Callable[[slice], Scored]]:
    """The paper's recipe. Bins near a sequence's end see the next sequence, and must be cleared."""
    engines = [engine_for(forest, sample.tracks) for forest in (model.active, model.enhancer)]
    reach = max(engine.reach for engine in engines)

    def score(bins: slice) -> Scored:
        has_signal = running_sum(~sample.silent[bins.start - reach : bins.stop + reach], reach) > 0
        probability = has_signal.astype(float)
        for engine in engines if has_signal.any() else ():
            part = slice(bins.start - engine.reach, bins.stop + engine.reach)
            codes = {name: track.codes[part] for name, track in sample.tracks.items()}
            probability *= engine.probability(codes)
        return np.arange(bins.start, bins.stop), probability

    return reach, score


def _by_rings(
    model: Model, signal: Signal, promoters: Promoters | None
) -> Callable[[slice], Scored]:
    """The default recipe. The forests see only the few bins with some enrichment."""
    scorer = RingScorer(model)

    def score(stretch: slice) -> Scored:
        bins = _screen(signal, stretch)
        by_promoter, odds = np.zeros(len(bins), bool), np.ones(len(bins))
        if promoters and uses_genes(model.marks):
            beyond = promoters.distance(bins) - promoters.reach
            if PROMOTER not in model.marks:
                bins, beyond = bins[beyond >= 0], beyond[beyond >= 0]
            by_promoter = beyond < _PROMOTER_FLANK
            odds = np.where(beyond < 0, 1 / _DISTAL_ODDS, _DISTAL_ODDS)
        found = scorer.probability(signal.rings(bins, model.marks), odds)
        bins, by_promoter, found = (column[found > 0] for column in (bins, by_promoter, found))
        return bins, np.round(_sharpened(found * centre_weights(signal, bins, by_promoter)), 4)

    return score


class RingScorer:
    """A model of the default recipe, ready to score sites by their rings."""

    def __init__(self, model: Model) -> None:
        self._marks = model.marks
        self._active, self._enhancer = (
            Engine(forest, {track: rings.LEVELS for track, _ in forest.features})
            for forest in (model.active, model.enhancer)
        )

    def probability(
        self, sample: Mapping[str, Rings], odds: np.ndarray | float = 1.0
    ) -> np.ndarray:
        """`odds` is how much likelier other evidence makes an enhancer than a promoter."""
        sample = {mark: sample[mark] for mark in self._marks}
        features, main = rings.features(sample), sample[self._marks[0]]
        radii = (250, 500) if self._marks[0] in ACCESSIBILITY else (500, 1000)
        expected = 1.0 if PRIMING in sample else _UNEVEN * main.raised
        evidence = np.maximum(*(main.poisson_z(radius, expected) for radius in radii))
        raised = np.any([sample[m].fold(500) > _RAISED_FOLD for m in _screened(self._marks)], 0)
        weight = rings.ramp(evidence, _EVIDENCE, NEVER_A_PEAK) * np.where(raised, 1, _FAINT)
        probability = weight * self._active.probability(features)
        if PROMOTER in sample:
            vote = self._enhancer.probability(features)
            probability *= odds * vote / (odds * vote + 1 - vote)
        return probability


def _screened(marks: tuple[str, ...]) -> list[str]:
    return [mark for mark in marks if mark in (marks[0], PRIMING)]


def _screen(signal: Signal, stretch: slice) -> np.ndarray:
    """Cheaply, the bins that are worth scoring."""
    passed = np.zeros(stretch.stop - stretch.start, bool)
    fold, span = _RAISED_FOLD if PRIMING in signal.marks else _UNEVEN, 2 * _SCREEN_REACH
    for library in (signal.marks[mark] for mark in _screened(tuple(signal.marks))):
        values = library.values[stretch.start - _SCREEN_REACH : stretch.stop + _SCREEN_REACH]
        levels = library.levels
        least = max(span * fold * levels.background, _CANDIDATE_FRAGMENTS * levels.fragment)
        least = max(least, (span + 1) * levels.mean_at(_EVIDENCE[0], span + 1))
        passed |= running_sum(values, _SCREEN_REACH) > least
    return stretch.start + np.flatnonzero(passed)


def _sharpened(probability: np.ndarray) -> np.ndarray:
    """Squares the odds, which keeps every rank and every call at 0.5.

    Soft votes hedge more than the hard ones for which the paper's test of a difference of 0.5
    was made: without this, a clear switch would often fall short of it.
    """
    squared = probability**2 / (probability**2 + (1 - probability) ** 2)
    return 0.95 * squared + 0.05 * probability  # so that low ranks survive rounding
