"""Fragments per bin: a count at the centre of each (Ramisch 2019, §5.8), or at both its cuts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from regunits.alignments import DUPLICATE, FIRST_MATE, MATE_UNMAPPED, PAIRED, PROPER_PAIR, REVERSE
from regunits.genome import BIN_SIZE, Genome
from regunits.jit import kernel
from regunits.options.counting import ChipCounting
from regunits.reads.bins import Bins, GrowingBins
from regunits.reads.filters import (
    IMPROPER_PAIR,
    LOW_MAPQ,
    MULTIMAPPER,
    NEVER_COUNTED,
    OFF_SEQUENCE,
    PASSED,
    TOO_LONG,
    fates_by_flag,
    losses,
)
from regunits.reads.mates import with_template_lengths
from regunits.reads.sample import FragmentSample, pack
from regunits.track import Track

# After the filters, the tally holds the fates of the reads that pass; then flagged duplicates, and
# the reads of proper pairs.
_SINGLE, _PAIR, _SECOND_MATE, _FLAGGED, _MATES = range(PASSED, PASSED + 5)
_SKETCH_SIZE = 1 << 10  # estimates the share of reads without a mate to within a twentieth of it


def count_fragments(
    batches: Iterable[np.ndarray],
    genome: Genome | Mapping[str, int],
    options: ChipCounting,
    cut_sites: bool = False,
    every_mate: bool = False,
) -> Track:
    """The track of batches of READs, with the library's facts as its notes.

    In place of a genome, a reader may give how far its batches have reached on each sequence.
    `every_mate` is for files with one read left of each pair, which need not be the first.
    """
    shift = 0 if cut_sites else options.single_end_shift
    bins = Bins(genome) if isinstance(genome, Genome) else GrowingBins(genome, shift)
    tally, sketch = np.zeros(_MATES + 1, np.int64), np.zeros(_SKETCH_SIZE, np.int64)
    fates, sample = fates_by_flag(options.keep_duplicates), FragmentSample()
    filters = options.min_mapq, options.keep_improper_pairs, options.max_fragment_size, every_mate
    for reads in with_template_lengths(batches):
        bins.make_room()
        judged, fragments = np.empty(len(reads), np.uint8), np.empty(len(reads), np.int64)
        _judge(reads, fates, *filters, judged, tally, sketch)
        layout = bins.origins, bins.spans, bins.counts
        n = _place(reads, judged, shift, cut_sites, *layout, tally, fragments)
        sample.add(fragments[:n])
    track = bins.track()
    notes = _notes(tally, sample) | {"cut_sites": cut_sites}
    return replace(track, notes=notes | {"lone_mates": _lone_share(sketch, tally)} | track.notes)


def _notes(tally: np.ndarray, sample: FragmentSample) -> dict[str, Any]:
    """`records` is the sum of `fragments`, `second_mates` and all that is `lost`."""
    fragments = int(tally[_SINGLE] + tally[_PAIR])
    return {
        "records": int(tally[:_FLAGGED].sum()),
        "fragments": fragments,
        "second_mates": int(tally[_SECOND_MATE]),
        "lost": losses(tally, MULTIMAPPER),
        "duplicates": int(tally[_FLAGGED]),
        "repeated": round(sample.repeated_share(), 4),
        "paired": round(int(tally[_PAIR]) / max(fragments, 1), 4),
        "fragment_size": sample.fragment_size(),
    }


def _lone_share(sketch: np.ndarray, tally: np.ndarray) -> float:
    """About which share of the reads of proper pairs lack their mate.

    Two mates add opposite signs to one cell of the sketch, so its sum of squares estimates the
    reads that are left over. The cap keeps a pile of copies from passing for many reads.
    """
    mates = max(int(tally[_MATES]), 1)
    squares = np.minimum(sketch.astype(float) ** 2, 9 * (1 + mates / len(sketch)))
    return round(min(float(squares.sum()) / mates, 1), 1)


@kernel
def _judge(
    reads: np.ndarray,
    fates: np.ndarray,
    min_mapq: int,
    keep_improper: bool,
    max_size: int,
    every_mate: bool,
    judged: np.ndarray,
    tally: np.ndarray,
    sketch: np.ndarray,
) -> None:
    """Put each read's fate in `judged`."""
    for i, read in enumerate(reads):
        flag, size = read["flag"], abs(np.int64(read["template_length"]))
        tally[_FLAGGED] += flag & (DUPLICATE | NEVER_COUNTED) == DUPLICATE
        proper = flag & (PROPER_PAIR | MATE_UNMAPPED) == PROPER_PAIR
        if proper and flag & (PAIRED | NEVER_COUNTED) == PAIRED:
            key = np.int64(read["pair_key"])
            sketch[key >> 1 & _SKETCH_SIZE - 1] += 1 - 2 * (key & 1 ^ (flag & FIRST_MATE > 0))
            tally[_MATES] += 1
        if fates[flag] != PASSED:
            judged[i] = fates[flag]
        elif read["mapq"] < min_mapq:
            judged[i] = LOW_MAPQ
        elif not flag & PAIRED or (keep_improper and flag & MATE_UNMAPPED):
            judged[i] = _SINGLE
        elif not (proper or keep_improper):
            judged[i] = IMPROPER_PAIR
        elif proper and size > max_size:
            judged[i] = TOO_LONG
        elif not (flag & FIRST_MATE or every_mate):
            judged[i] = _SECOND_MATE
        else:
            judged[i] = _PAIR if 0 < size <= max_size else _SINGLE


@kernel
def _place(
    reads: np.ndarray,
    judged: np.ndarray,
    shift: int,
    cut_sites: bool,
    origins: np.ndarray,
    spans: np.ndarray,
    counts: np.ndarray,
    tally: np.ndarray,
    fragments: np.ndarray,
) -> int:
    """Add to `counts` and `tally`; list the counted `fragments`, and return how many."""
    n = 0
    for i, read in enumerate(reads):
        fate = judged[i]
        if fate in (_SINGLE, _PAIR):
            size = abs(np.int64(read["template_length"])) if fate == _PAIR else 0
            reverse = read["flag"] & REVERSE > 0
            five_prime, onward = (read["end"] - 1, -1) if reverse else (read["start"], 1)
            first, stop = spans[read["sequence"], 0], spans[read["sequence"], 1]
            step = size // 2 if size and not cut_sites else shift
            at = first + (five_prime + onward * step) // BIN_SIZE
            other = first + (five_prime + onward * (size - 1)) // BIN_SIZE
            if first <= at < stop:
                counts[at] += 1
                if cut_sites and size and first <= other < stop:
                    counts[other] += 1
                fragments[n] = pack(origins[read["sequence"]] + five_prime, reverse, size)
                n += 1
            else:
                fate = OFF_SEQUENCE
        tally[fate] += 1
    return n
