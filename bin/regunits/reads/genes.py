"""Fragments per gene. One pass counts for every strandedness, and the counts then tell which."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from regunits.alignments import MATE_UNMAPPED, PAIRED, SplicedReads
from regunits.jit import kernel
from regunits.options.counting import RnaCounting
from regunits.reads.exons import AMBIGUOUS, NO_FEATURE, ExonMap, union
from regunits.reads.filters import (
    IMPROPER_PAIR,
    LOW_MAPQ,
    MULTIMAPPER,
    OFF_SEQUENCE,
    PASSED,
    TOO_LONG,
    fates_by_flag,
    losses,
)
from regunits.reads.mates import WaitingMates

_PROTOCOLS = ("forward", "reverse", "unstranded")
_GENES = np.int64  # holds a read's two genes, on its own strand and on the other
_STRANDED_SHARE = 0.8  # chosen by judgement
_MIN_EVIDENCE = 20  # fragments; an unstranded library then passes for stranded 1% of the time


def count_genes(
    batches: Iterable[SplicedReads], exons: ExonMap, genes: int, options: RnaCounting
) -> tuple[np.ndarray, dict[str, Any]]:
    """The count of each of `genes` genes, and a summary of the library."""
    counts = np.zeros((len(_PROTOCOLS), genes + 2), np.int64)  # AMBIGUOUS and NO_FEATURE are last
    evidence, tally = np.zeros(2, np.int64), np.zeros(PASSED + 1, np.int64)
    by_flag = fates_by_flag(options.rna_keep_duplicates, options.rna_keep_multimappers)
    waiting, pairs = WaitingMates(_GENES), 0
    for batch in batches:
        fates = _fates(batch, by_flag, options)
        tally += np.bincount(fates, minlength=len(tally))
        has_mate = batch.reads["flag"] & (PAIRED | MATE_UNMAPPED) == PAIRED
        passed = fates == PASSED
        single, mates = np.flatnonzero(passed & ~has_mate), np.flatnonzero(passed & has_mate)
        joined = waiting.join(batch.pair_keys[mates], exons.assign(batch, mates).view(_GENES)[:, 0])
        pairs += len(joined)
        _add(joined.view(np.int32), counts, evidence)
        _add(exons.assign(batch, single), counts, evidence)
    _add(waiting.unmatched()[:, None].view(np.int32), counts, evidence)

    protocol = _infer(*evidence) if options.strandedness == "auto" else options.strandedness
    chosen = counts[_PROTOCOLS.index(protocol)]
    fragments = int(chosen.sum())
    return chosen[:genes], {
        "records": int(tally.sum()),
        "fragments": fragments,
        "assigned": int(chosen[:genes].sum()),
        "no_feature": int(chosen[NO_FEATURE]),
        "ambiguous": int(chosen[AMBIGUOUS]),
        "lost": losses(tally, IMPROPER_PAIR, TOO_LONG, OFF_SEQUENCE),
        "paired": round(pairs / max(fragments, 1), 4),
        "strandedness": protocol,
        "inferred_strandedness": _infer(*evidence),
        "sense_share": round(float(evidence[0] / evidence.sum()), 4) if evidence.any() else None,
    }


def _fates(batch: SplicedReads, by_flag: np.ndarray, options: RnaCounting) -> np.ndarray:
    fates = by_flag[batch.reads["flag"]]
    if not options.rna_keep_multimappers:
        fates[(fates == PASSED) & (batch.placements > 1)] = MULTIMAPPER
    fates[(fates == PASSED) & (batch.reads["mapq"] < options.rna_min_mapq)] = LOW_MAPQ
    return fates


def _infer(sense: int, antisense: int) -> str:
    total = sense + antisense
    if total < _MIN_EVIDENCE or max(sense, antisense) < _STRANDED_SHARE * total:
        return "unstranded"
    return "forward" if sense > antisense else "reverse"


@kernel
def _add(fragments: np.ndarray, counts: np.ndarray, evidence: np.ndarray) -> None:
    """A row has the two genes of one read, or of both mates.

    `evidence` counts fragments that touch genes only on their own strand, or the other.
    """
    for i in range(len(fragments)):
        sense = union(fragments[i, 0], fragments[i, -2])
        antisense = union(fragments[i, 1], fragments[i, -1])
        counts[0, sense] += 1
        counts[1, antisense] += 1
        counts[2, union(sense, antisense)] += 1
        if (sense == NO_FEATURE) != (antisense == NO_FEATURE):
            evidence[int(sense == NO_FEATURE)] += 1
