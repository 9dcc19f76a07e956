"""Comparing conditions: a task per pair, the count test, and the clusters."""

from itertools import combinations

from regunits.errors import InputError
from regunits.marks import PROMOTER
from regunits.options.dynamics import CountTest, Patterns, PermutationTest
from regunits.options.study import Scope
from regunits.plan.enhancers import SITES, compared_mark, probability_of
from regunits.plan.study import GENOME, SAMPLES, Study
from regunits.plan.task import File, Out, file_name

DYNAMIC_ENHANCERS = File("dynamics/dynamic_enhancers.tsv")
DYNAMIC_ACTIVITY = File("dynamics/dynamic_activity.tsv")
ENHANCER_COUNTS = File("dynamics/enhancer_counts.tsv")
NORMALISATION = File("dynamics/normalisation.tsv")
_CANDIDATES = File("scratch/dynamics/candidates.tsv")
_COUNT_TESTS = File("scratch/dynamics/count_tests.npz")
_PART, _MAX_CONDITIONS = "Dynamic enhancers", 32
_TOO_MANY = f"Give at most {_MAX_CONDITIONS} conditions, as every pair of them is compared."


def plan(study: Study) -> None:
    probability = {
        sample.name: track
        for sample in study.samples
        if (track := study.product(probability_of(sample.name)))
    }
    if not probability:
        return
    samples = [sample for sample in study.samples if sample.name in probability]
    study.add(
        "count_enhancers",
        "all",
        genome=GENOME,
        samples=SAMPLES,
        sites=SITES,
        probability=probability,
        h3k27ac={sample.name: sample.tracks()[compared_mark(study)] for sample in samples},
        h3k4me3={sample.name: sample.tracks().get(PROMOTER) for sample in samples},
        counts=Out(ENHANCER_COUNTS),
        candidates=Out(_CANDIDATES),
        normalisation=Out(NORMALISATION),
    )
    groups: dict[str, list[File]] = {}
    for sample in samples:
        groups.setdefault(sample.condition, []).append(probability[sample.name])
    if len(groups) < 2:
        study.skip(_PART, "Add ChIP-seq samples of a second condition.")
    elif len(groups) <= _MAX_CONDITIONS:
        _call_dynamic_enhancers(study, groups, probability)
    elif study.requested("crup"):
        raise InputError(f"The sample sheet has {len(groups)} conditions. {_TOO_MANY}")
    else:
        study.skip(_PART, _TOO_MANY)


def _call_dynamic_enhancers(
    study: Study, groups: dict[str, list[File]], probability: dict[str, File]
) -> None:
    differences = [_compare(study, groups, *pair) for pair in combinations(groups, 2)]
    study.add(
        "compare_counts",
        "all",
        candidates=_CANDIDATES,
        normalisation=NORMALISATION,
        table=Out("dynamics/all_enhancers.tsv"),
        count_tests=Out(_COUNT_TESTS),
        test=study.options(CountTest),
    )
    study.add(
        "cluster_enhancers",
        "all",
        genome=GENOME,
        samples=SAMPLES,
        probability=probability,
        differences=differences,
        candidates=_CANDIDATES,
        normalisation=NORMALISATION,
        count_tests=_COUNT_TESTS,
        enhancers=Out(DYNAMIC_ENHANCERS),
        activity=Out(DYNAMIC_ACTIVITY),
        test=study.options(PermutationTest),
        clustering=study.options(Patterns),
    )


def _compare(study: Study, groups: dict[str, list[File]], *pair: str) -> File:
    # In the order of their names, so that the sheet's order does not change the shuffle.
    first, second = sorted(pair)
    differences = File(f"scratch/dynamics/pairs/{file_name(first)}/{file_name(second)}.npz")
    study.add(
        "compare_conditions",
        f"{second} vs {first}",
        first_name=first,
        first=groups[first],
        second_name=second,
        second=groups[second],
        differences=Out(differences),
        test=study.options(PermutationTest),
        seed=study.options(Scope).seed,
    )
    return differences
