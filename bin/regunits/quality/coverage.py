"""Libraries as fragments per 2 kb, the scale on which histone marks are enriched."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regunits.enhancers.levels import WINDOW, half_windows, sequenced
from regunits.quality.noise import counts_per_fragment, fragment_unit
from regunits.track import Track

_GAP_SHARE = 0.05  # of the genome; more than any sex chromosome that a sample may lack
_GAP_WINDOWS = 250  # that should have held reads, at the library's density elsewhere; by judgement


@dataclass(frozen=True)
class Coverage:
    """`halves` is windows × 2, and `fragment` is what one independent fragment adds to the track.

    Of that, `copies` is owed to duplicates. It is None for a signal track, whose scale hides them.
    """

    halves: np.ndarray
    fragment: float
    copies: float | None

    @classmethod
    def of(cls, track: Track) -> "Coverage":
        unit = fragment_unit(track)
        if track.unit == "fragments":
            return cls(half_windows(track), unit, unit / counts_per_fragment(track))
        positive = replace(track, values=np.maximum(track.values, 0))  # of log ratios
        return cls(half_windows(positive), unit, None)

    @property
    def counted(self) -> bool:
        return self.copies is not None

    @cached_property
    def windows(self) -> np.ndarray:
        """Independent fragments."""
        return (self.halves[:, 0] + self.halves[:, 1]) * (WINDOW / 2 / self.fragment)

    @cached_property
    def sequenced(self) -> np.ndarray:
        return sequenced([self.halves])


def missing_shares(marks: dict[str, Coverage], controls: Iterable[Coverage]) -> dict[str, float]:
    """The marks that are empty over one long stretch where most other libraries have reads."""
    libraries = {id(library): library for library in (*marks.values(), *controls)}
    if len(libraries) < 2:
        return {}
    votes = np.sum([library.sequenced for library in libraries.values()], axis=0, dtype=np.int16)
    shares = {
        mark: missing_share(library.windows, 2 * (votes - library.sequenced) >= len(libraries))
        for mark, library in marks.items()
    }
    return {mark: share for mark, share in shares.items() if share}


def missing_share(windows: np.ndarray, covered: np.ndarray) -> float:
    """The share of the `covered` windows in the longest empty stretch, if that is no chance.

    Such a file was cut short, or lacks sequences. Its enhancers there would pass for lost.
    """
    filled = np.flatnonzero((windows != 0)[covered])
    gap = np.diff(np.r_[-1, filled, total := np.count_nonzero(covered)]).max() - 1
    density = len(filled) / (total - gap) if len(filled) else 1
    return float(gap / total) if gap > _GAP_SHARE * total and gap * density >= _GAP_WINDOWS else 0


def combine(libraries: Iterable[np.ndarray]) -> np.ndarray:
    """Libraries' windows summed with equal weight, in times the median window with signal.

    Stray reads outside the sequenced part of the genome give 0.
    """
    total = np.asarray(sum(windows / (windows.sum(dtype=float) or 1) for windows in libraries))
    if not total.any():
        return total
    total *= sequenced([total.repeat(2)])
    return total / np.median(total[total > 0])
