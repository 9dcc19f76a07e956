"""Which mark a study is compared on, and which libraries serve samples other than their own."""

import logging
from collections import Counter
from dataclasses import replace

from regunits.errors import a_few
from regunits.marks import ACCESSIBILITY
from regunits.model import CORE_MARKS, MAIN_MARKS
from regunits.plan.study import Library, Sample

log = logging.getLogger(__name__)

USEFUL_MARKS = (*CORE_MARKS, *ACCESSIBILITY)


def mark_to_compare(samples: list[Sample], marks: tuple[str, ...] = MAIN_MARKS) -> str:
    """The first of `marks` that serves best, or "" if no sample has any as a track.

    A mark gives way to one that its samples and others have too, and to one with a library of its
    own in more conditions, or with replicates.
    """
    tracks = {sample.name: sample.tracks() for sample in samples}
    owners = {m: own for m in marks if (own := {name for name in tracks if m in tracks[name]})}

    def merit(mark: str) -> tuple[bool, bool, int, bool]:
        own = [sample for sample in samples if sample.name in owners[mark]]
        conditions = len({sample.condition for sample in own})
        widest = not any(owners[mark] < owners[m] for m in owners if not repeats(samples, m))
        return not repeats(own, mark), widest, conditions, len(own) > conditions

    return max(owners, key=merit, default="")


def repeats(samples: list[Sample], mark: str) -> list[list[Sample]]:
    """The groups of samples that name the very same files for `mark`."""
    users: dict[tuple[Library, ...], list[Sample]] = {}
    for sample in samples:
        if mark in sample.chip:
            users.setdefault(tuple(sample.chip[mark]), []).append(sample)
    return [group for group in users.values() if len(group) > 1]


def sources(mark: str, compared: list[Sample], samples: list[Sample]) -> dict[str, list[Sample]]:
    """For each `compared` sample that can have `mark`: the samples whose libraries give it.

    That is itself; else its condition's samples that are not compared; else, if no condition has
    the mark twice, the one replicate that has it, or the only sample in the study.
    """
    names = {sample.name for sample in compared}
    owners = [sample for sample in samples if mark in sample.tracks()]
    by_condition: dict[str, list[Sample]] = {}
    for owner in owners:
        by_condition.setdefault(owner.condition, []).append(owner)
    given_once = all(sum(s.name in names for s in own) <= 1 for own in by_condition.values())

    def lenders(sample: Sample) -> list[Sample]:
        if mark in sample.tracks():
            return [sample]
        near = by_condition.get(sample.condition, owners if len(owners) == 1 else [])
        return [s for s in near if s.name not in names] or (near if given_once else [])

    return {sample.name: found for sample in compared if (found := lenders(sample))}


def with_lent(sample: Sample, lenders: dict[str, list[Sample]]) -> Sample:
    """The sample with just the marks of `lenders`, each pooled from those, with their controls."""
    chip = {m: _pooled([s.chip[m] for s in own]) for m, own in lenders.items()}
    controls = {m: _pooled([s.controls.get(m, []) for s in own]) for m, own in lenders.items()}
    return replace(sample, chip=chip, controls={m: pool for m, pool in controls.items() if pool})


def share_controls(samples: list[Sample], inputs: dict[str, list[Library]]) -> list[Sample]:
    """`inputs` has each sample's `Input` rows, which may also serve ChIPs that have no control.

    Those do that are a sample by themselves, which is then none, or their condition's only ones.
    A condition that is nothing but Input serves the whole study.
    """
    given = Counter(sample.condition for sample in samples if inputs[sample.name])
    with_chip = {sample.condition for sample in samples if sample.chip}
    if not with_chip:
        return samples
    lent: dict[str | None, list[Library]] = {}
    for sample in samples:
        if not sample.chip or given[sample.condition] == 1:
            group = sample.condition if sample.condition in with_chip else None
            lent[group] = _pooled([lent.get(group, []), inputs[sample.name]])

    def controlled(sample: Sample) -> Sample:
        pool = lent.get(sample.condition) or lent.get(None)
        bare = [m for m in sample.tracks() if m not in (*sample.controls, *ACCESSIBILITY)]
        return (
            replace(sample, controls=sample.controls | dict.fromkeys(bare, pool))
            if pool
            else sample
        )

    return [controlled(s) for s in samples if s.chip or s.rna or s.hic or not inputs[s.name]]


def share_study_marks(samples: list[Sample]) -> list[Sample]:
    """A condition, such as `all`, that only holds marks which no other has is no condition.

    Its libraries go to every sample that is compared.
    """
    mark = mark_to_compare(samples)
    real = {s.condition for s in samples if mark in s.chip or s.rna or s.hic or not s.chip}
    free = set(USEFUL_MARKS) - {m for s in samples if s.condition in real for m in s.chip}
    lenders = [sample for sample in samples if sample.condition not in real]
    fit = all(set(sample.chip) <= free & set(sample.tracks()) for sample in lenders)
    if not mark or not fit or len({sample.condition for sample in lenders}) != 1:
        return samples
    marks = {m: [s for s in lenders if m in s.chip] for lender in lenders for m in lender.chip}
    lent = with_lent(lenders[0], marks)
    log.info(f"The {a_few(marks)} of {a_few(s.name for s in lenders)} serves every sample.")
    return [
        replace(s, chip=s.chip | lent.chip, controls=s.controls | lent.controls)
        if mark in s.chip
        else s
        for s in samples
        if s.condition in real
    ]


def _pooled(pools: list[list[Library]]) -> list[Library]:
    return sorted({library for pool in pools for library in pool}, key=lambda one: one.name)
