"""Count the fragments of one ChIP-seq, ATAC-seq or control library in bins of 100 bp."""

import logging
from pathlib import Path
from typing import Annotated, Any

from regunits.errors import InputError
from regunits.findings import note
from regunits.io.bam import open_alignments
from regunits.io.fragments import FragmentFile
from regunits.io.headers import holds_intervals
from regunits.io.tracks import write_track
from regunits.options.counting import ChipCounting
from regunits.reads.filters import explain_none_passed
from regunits.reads.fragments import count_fragments
from regunits.steps import Output
from regunits.track import Track

log = logging.getLogger(__name__)

_MOST = 0.5
_REMEDIES = {
    "duplicate": "--keep_duplicates",
    "low_mapq": "--min_mapq",
    "improper_pair": "--keep_improper_pairs",
    "too_long": "--max_fragment_size",
}


def run(
    *,
    alignments: Annotated[Path, "BAM, CRAM, SAM, fragment BED or tagAlign, in any order"],
    cut_sites: Annotated[bool, "Count the ends of fragments, as for ATAC-seq and DNase"] = False,
    track: Annotated[Output, "Fragments per bin, and the library's facts"],
    options: ChipCounting,
    threads: int = 1,
) -> None:
    def count(every_mate: bool) -> Track:
        if holds_intervals(alignments):
            bed = FragmentFile(alignments)
            return count_fragments(bed.reads(), bed.reach, options, cut_sites, every_mate)
        with open_alignments(alignments, threads) as file:
            return count_fragments(file.reads(), file.genome, options, cut_sites, every_mate)

    counted = count(every_mate=False)
    if counted.notes["second_mates"] and counted.notes["lone_mates"] > _MOST:
        log.info(f"{alignments.name} holds one read of each pair, so every read is a fragment.")
        counted = count(every_mate=True)
    if not counted.notes["fragments"]:
        raise InputError(explain_none_passed(counted.notes["lost"], _REMEDIES), alignments)
    write_track(counted, track)
    _log_facts(alignments.name, counted.notes)


def _log_facts(name: str, notes: dict[str, Any]) -> None:
    layout = "paired-end" if notes["paired"] > _MOST else "single-end"
    size = f" of about {notes['fragment_size']} bp" if notes["fragment_size"] else ""
    kept = 1 - sum(notes["lost"].values()) / notes["records"]
    log.info(f"{name}: {notes['fragments']:,} {layout} fragments{size}; {kept:.0%} of reads kept.")
    if kept < _MOST:
        cause = max(notes["lost"], key=notes["lost"].get)
        share = notes["lost"][cause] / notes["records"]
        remedy = f"See {_REMEDIES[cause]}." if cause in _REMEDIES else "Check the alignment."
        message = (
            f"{name}: only {kept:.0%} of reads pass the filters; {share:.0%} of reads are lost"
        )
        note("reads_lost", name, f"{message} as {cause}. {remedy}")
