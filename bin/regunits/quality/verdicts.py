"""A verdict on each mark of one sample."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regunits.marks import ACCESSIBILITY, OTHER_ACTIVE, REPRESSIVE, TRANSCRIBED
from regunits.options.counting import Quality
from regunits.quality import swaps
from regunits.quality.coverage import Coverage, missing_shares
from regunits.quality.enrichment import enrichment, most_variation

Verdict = Literal["passed", "failed", "swapped", "not judged"]
UNUSABLE = ("failed", "swapped")

# Other marks and factors may bind too few places for their absence to show.
_PEAKED_MARKS = {*swaps.MARKS, *ACCESSIBILITY, *OTHER_ACTIVE}
_BROAD_MARKS = {*REPRESSIVE, TRANSCRIBED}

# These were chosen on mouse stem cells, K562, GM12878 and MOLM-13.
_MIN_WINDOWS = 250  # 500 kb; a smaller excerpt may hold no peak by chance
_EXCERPT_WINDOWS, _RICH_SHARE = 2500, 0.2
_MIN_ENRICHED_WINDOWS = 80  # to tell the marks apart
_MIN_BROAD_VARIATION = 0.2


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str = ""
    enriched_share: float | None = None

    @property
    def unusable(self) -> bool:
        return self.verdict in UNUSABLE


def judge(
    chip: dict[str, Coverage], controls: dict[str, Coverage], inside: np.ndarray, options: Quality
) -> dict[str, Judgement]:
    """`inside` marks the windows where the sample has reads."""
    if inside.sum() < _MIN_WINDOWS:
        return dict.fromkeys(chip, Judgement("not judged", "reads cover less than 500 kb"))
    judgements, marked = {}, np.zeros(inside.sum(), bool)
    for mark, library in chip.items():
        windows = library.windows[inside]
        control = controls[mark].windows[inside] if mark in controls else None
        enriched, share = enrichment(windows, control)
        judgements[mark] = Judgement("passed", enriched_share=share)
        if share < options.min_enriched_share:
            found = _without_peaks(mark, windows, control, library.counted, share)
            judgements[mark] = Judgement(*found, share)
        if mark in swaps.MARKS:
            marked |= enriched
    if len(marked) < _EXCERPT_WINDOWS:
        judgements |= _excused_in_desert(judgements)
    if options.min_enriched_share:
        for mark, share in missing_shares(chip, controls.values()).items():
            reason = f"the {mark} file seems incomplete: it is empty in {share:.0%} of the genome"
            judgements[mark] = replace(judgements[mark], verdict="failed", reason=reason)

    all_work = all(mark in chip and judgements[mark].verdict == "passed" for mark in swaps.MARKS)
    if all_work and marked.sum() >= _MIN_ENRICHED_WINDOWS and not options.trust_marks:
        signal = np.array([_excess(chip[mark], inside, marked) for mark in swaps.MARKS])
        for mark, looks in swaps.likeliest_labels(signal).items():
            if looks != mark:
                reason = f"{mark} looks like {looks}, so the marks seem swapped"
                judgements[mark] = replace(judgements[mark], verdict="swapped", reason=reason)
    return judgements


def excused_by_spike_in(found: Judgement, spike_in: Coverage, options: Quality) -> Judgement:
    """A ChIP without peaks has worked if its spike-in has some. The cells then lack the mark."""
    flat = found.verdict == "failed" and (found.enriched_share or 0) < options.min_enriched_share
    if flat and spike_in.sequenced.sum() >= _MIN_WINDOWS:
        _, share = enrichment(spike_in.windows[spike_in.sequenced], None)
        if share >= options.min_enriched_share:
            return replace(found, verdict="passed", reason="only the spike-in has peaks")
    return found


def _excused_in_desert(judgements: dict[str, Judgement]) -> dict[str, Judgement]:
    """A few Mb with little of the marks that did work may simply hold no active gene."""
    active = {mark: found for mark, found in judgements.items() if mark in _PEAKED_MARKS}
    working = [f.enriched_share or 0 for f in active.values() if f.verdict == "passed"]
    if not working or max(working) >= _RICH_SHARE:
        return {}
    reason = "reads cover a few Mb in which little is active"
    failed = (mark for mark, found in active.items() if found.verdict == "failed")
    return {mark: replace(active[mark], verdict="not judged", reason=reason) for mark in failed}


def _without_peaks(
    mark: str, windows: np.ndarray, control: np.ndarray | None, counted: bool, share: float
) -> tuple[Verdict, str]:
    if not counted and np.median(windows) == 0 and windows.any():
        return "not judged", "the signal track has no background to compare with"
    if mark in _PEAKED_MARKS:
        assay = f"{mark} {'library' if mark in ACCESSIBILITY else 'ChIP'}"
        return "failed", f"the {assay} failed or is too shallow: {share:.1%} of it is in peaks"
    variation = np.inf if control is None else most_variation(windows, control)
    if mark in _BROAD_MARKS and variation < _MIN_BROAD_VARIATION:
        return "failed", f"the {mark} ChIP failed: it does not differ from its control"
    return "not judged", "little enrichment, which this mark may have by nature"


def _excess(library: Coverage, inside: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """Signal above the background, per kb of the marked windows."""
    halves = library.halves.compress(inside, axis=0)
    median = np.sort(halves, axis=None)[halves.size // 2]
    return np.maximum(halves.compress(marked, axis=0).astype(float) - median, 0).ravel()
