"""Which of a genome's 2 kb windows hold background, and which are enriched."""

from dataclasses import dataclass

import numpy as np

from regunits.enhancers.levels import sequenced

_NEIGHBOURS = 50  # windows, so 100 kb, whose median is the local background; peaks fill far less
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


def _local_median(fragments: np.ndarray) -> np.ndarray:
    blocks = np.pad(fragments, (0, -len(fragments) % _NEIGHBOURS), "reflect")
    medians = np.sort(blocks.reshape(-1, _NEIGHBOURS))[:, _NEIGHBOURS // 2]
    return medians.repeat(_NEIGHBOURS)[: len(fragments)]
