"""One task for each file of reads or signal, however many rows name it."""

from regunits.marks import ACCESSIBILITY
from regunits.options.counting import ChipCounting
from regunits.plan.study import Library, Study
from regunits.plan.task import Out

_READS: tuple[str, ...] = ("bam", "cram", "sam", "fragments")


def plan(study: Study) -> None:
    options = study.options(ChipCounting)
    cut = {lib for s in study.samples for mark in ACCESSIBILITY for lib in s.chip.get(mark, [])}
    for library in _binned_libraries(study):
        track = Out(library.track)
        if library.format in _READS:
            arguments = {"alignments": library.file, "track": track, "options": options}
            study.add("count_reads", library.name, cut_sites=library in cut or None, **arguments)
        elif library.format in ("bigwig", "bedgraph"):
            study.add("bin_signal", library.name, signal=library.file, track=track)


def _binned_libraries(study: Study) -> list[Library]:
    pools = (pool for s in study.samples for pool in (*s.chip.values(), *s.controls.values()))
    return list(dict.fromkeys(library for pool in pools for library in pool))
