"""Which of a genome's 2 kb windows hold background, and which are enriched."""

from dataclasses import dataclass

import numpy as np

from regunits.enhancers.levels import sequenced

_GROUP, _GROUPS = 10, 5  # the local background is a median over 100 kb, which peaks do not fill
_FOLD, _SIGMAS = 2, 3  # background lies within this factor, and this much noise, of that median


@dataclass(frozen=True)
class Windows:
    """Masks over the windows. Gaps, and the flanks of peaks, are in neither."""

    quiet: np.ndarray
    enriched: np.ndarray

    @classmethod
    def of(cls, fragments: np.ndarray) -> "Windows":
        """From the sum of all libraries, which favours none of them."""
        local = _local_median(fragments)
        noise = _SIGMAS * np.sqrt(local + 1)
        enriched = fragments > local * _FOLD + noise
        mappable = sequenced([fragments.repeat(2)]) & (fragments >= local / _FOLD - noise)
        return cls(mappable & ~widened(enriched), enriched)

    def signal(self, fragments: np.ndarray) -> float:
        """A library's fragments in the enriched windows, less its background there."""
        background = fragments[self.quiet].sum(dtype=float) / max(self.quiet.sum(), 1)
        return fragments[self.enriched].sum(dtype=float) - background * self.enriched.sum()


def widened(mask: np.ndarray) -> np.ndarray:
    """With the window on either side."""
    padded = np.pad(mask, 1)
    return mask | padded[:-2] | padded[2:]


def running_median(values: np.ndarray, width: int) -> np.ndarray:
    """Beyond the ends lies the usual value, so that a bump there weighs no more than elsewhere."""
    padded = np.pad(values, width // 2, "median")
    return np.sort(np.lib.stride_tricks.sliding_window_view(padded, width))[:, width // 2]


def _local_median(fragments: np.ndarray) -> np.ndarray:
    groups = np.pad(fragments, (0, -len(fragments) % _GROUP), "reflect").reshape(-1, _GROUP)
    medians = running_median(np.sort(groups)[:, _GROUP // 2], _GROUPS)
    return medians.repeat(_GROUP)[: len(fragments)]
