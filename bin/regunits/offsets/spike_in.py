"""Foreign chromatin that was added to each sample in a fixed amount."""

import re
from collections import Counter

import numpy as np

from regunits.design import Design
from regunits.offsets.shifts import Shifts
from regunits.offsets.windows import Windows

_SPECIES = (
    r"dm[36]|bdgp\d*|d_?mel(?:anogaster)?|drosophila|saccer\d?|s_?cer(?:evisiae)?|s?_?pombe|yeast|"
    r"e_?coli|lambda|ce1[01]|mm(?:9|10|39)|grcm3[89]|hg(?:19|38)|grch3[78]"
)
_TAGGED = re.compile(rf"^({_SPECIES})(?:[_.:-]|$)|[_.:-]({_SPECIES})$|^(NC_000913|U00096)\b", re.I)
_UNTAGGED_SHARE = 0.25  # of all bases; less are stray contigs beside a tagged main genome
_ENRICHED_SHARE = 0.1  # of a spike-in's reads; with less in peaks, the antibody does not bind it


def foreign_sequences(sizes: dict[str, int]) -> list[str]:
    """Those that are named after a usual spike-in species, and stand beside another genome."""
    species = {
        name: next(filter(None, found.groups())).lower() if (found := _TAGGED.search(name)) else ""
        for name in sizes
    }
    lengths: Counter[str] = Counter()
    for name, tag in species.items():
        lengths[tag] += sizes[name]
    main = "" if lengths[""] >= _UNTAGGED_SHARE * lengths.total() else lengths.most_common(1)[0][0]
    return [name for name, tag in species.items() if tag not in ("", main)]


def spike_in_amounts(libraries: list[np.ndarray]) -> np.ndarray:
    """From each library's reads per window of the spike-in: those in its peaks, or else all."""
    totals = np.array([reads.sum(dtype=float) for reads in libraries])
    windows = Windows.of(np.sum(libraries, axis=0))
    signal = np.array([windows.signal(reads) for reads in libraries])
    return signal if (signal > _ENRICHED_SHARE * totals).all() else totals


def full_heights(heights: np.ndarray, spike_in: np.ndarray, design: Design) -> np.ndarray:
    """How high each library's peaks would be with as much of the mark as any condition has."""
    heights = np.maximum(heights, 1e-9)
    mean = Shifts.of(np.log(heights / spike_in), design).mean
    return heights * np.exp(mean.max() - design.members @ mean)
