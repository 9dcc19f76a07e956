"""Normalised coverage of the marks that tell enhancers, for a genome browser."""

from regunits.marks import ACCESSIBILITY, ACTIVITY, PRIMING, PROMOTER
from regunits.plan.dynamics import SITE_COUNTS
from regunits.plan.enhancers import compared_mark
from regunits.plan.quality import assessment_of
from regunits.plan.study import GENOME, SAMPLES, Study
from regunits.plan.task import File, Out, file_name


def coverage_of(condition: str, mark: str) -> File:
    return File(f"coverage/{file_name(condition)}.{file_name(mark)}.bw")


def coverage_track_of(condition: str) -> File:
    """The compared mark's, for the report."""
    return File(f"scratch/coverage/{file_name(condition)}.npz")


def plan(study: Study) -> None:
    if not study.product(SITE_COUNTS) or study.file("counts"):
        return
    compared = compared_mark(study)
    for mark in dict.fromkeys((compared, ACTIVITY, *ACCESSIBILITY, PRIMING, PROMOTER)):
        if samples := [sample for sample in study.samples if mark in sample.tracks()]:
            study.add(
                "write_coverage",
                mark,
                genome=GENOME,
                samples=SAMPLES,
                mark=mark,
                tracks={s.name: s.tracks()[mark] for s in samples},
                counts=SITE_COUNTS if mark == compared else None,
                quality={s.name: assessment_of(s.name) for s in samples if mark != compared},
                coverage={s.condition: Out(coverage_of(s.condition, mark)) for s in samples},
                coverage_tracks={
                    s.condition: Out(coverage_track_of(s.condition))
                    for s in samples
                    if mark == compared
                },
            )
