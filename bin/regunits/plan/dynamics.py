"""The table of sites × samples, and the comparisons between conditions that it allows."""

from regunits.design import Comparison
from regunits.errors import InputError
from regunits.marks import PROMOTER
from regunits.options.dynamics import CountTest, Patterns, PermutationTest, Significance
from regunits.options.enhancers import PromoterZone
from regunits.options.study import Scope
from regunits.plan.enhancers import SITES, compared_mark, probability_of
from regunits.plan.genes import GENES
from regunits.plan.quality import assessment_of
from regunits.plan.samples import MAX_CONDITIONS, compared_samples
from regunits.plan.study import COMPARISONS, GENOME, SAMPLES, SPIKE_IN_LEVELS, Sample, Study
from regunits.plan.task import File, Out, file_name

SITE_COUNTS = File("scratch/dynamics/site_counts.npz")  # see `io.site_counts`
COUNT_TESTS = File("scratch/dynamics/count_tests.npz")
ALL_SITES = File("dynamics/sites.tsv")
ENHANCER_COUNTS = File("dynamics/enhancer_counts.tsv")
NORMALISED_COUNTS = File("dynamics/normalised_counts.tsv")
NORMALISATION = File("dynamics/normalisation.tsv")
ALL_ENHANCERS = File("dynamics/all_enhancers.tsv")
CHANGED_ENHANCERS = File("dynamics/changed_enhancers.tsv")
CHANGED_BED = File("dynamics/changed_enhancers.bed")
DYNAMIC_ENHANCERS = File("dynamics/dynamic_enhancers.tsv")
DYNAMIC_ACTIVITY = File("dynamics/dynamic_activity.tsv")
_DYNAMIC_SITES = File("scratch/dynamics/dynamic_sites.tsv")
_GC = File("scratch/gc.npz")
_PART = "Changed enhancers"
_TOO_MANY = (
    f"Every pair is compared among at most {MAX_CONDITIONS} conditions. Choose the comparisons "
    "with --reference or --contrasts."
)


def plan(study: Study) -> None:
    samples = compared_samples(study)
    if study.file("regions") and not samples:
        raise InputError("--regions needs a mark that every sample has as reads or signal.")
    if not (study.product(SITES) or study.file("regions") or study.file("counts")):
        return
    _count(study, samples)
    conditions = len({sample.condition for sample in samples})
    if study.comparisons:
        _compare(study, samples)
    elif conditions < 2:
        study.skip(_PART, "Add samples of a second condition.")
    elif conditions > MAX_CONDITIONS and study.requested("crup"):
        raise InputError(f"The sample sheet has {conditions} conditions. {_TOO_MANY}")
    else:
        study.skip(_PART, _TOO_MANY)


def _count(study: Study, samples: list[Sample]) -> None:
    if study.file("fasta") and len(samples) > 1:
        study.add("measure_gc", "genome", fasta=study.file("fasta"), genome=GENOME, gc=Out(_GC))
    shared = {
        "genome": GENOME,
        "samples": SAMPLES,
        "genes": study.product(GENES),
        "gc": study.product(_GC),
        "counts": Out(SITE_COUNTS),
        "zone": study.options(PromoterZone),
    }
    if table := study.file("counts"):
        study.add("import_counts", "all", table=table, blacklist=study.file("blacklist"), **shared)
    else:
        mark, regions = compared_mark(study), study.file("regions")
        study.add(
            "count_enhancers",
            "all",
            sites=study.product(SITES),
            regions=regions,
            blacklist=regions and study.file("blacklist"),
            mark=mark,
            tracks={s.name: s.tracks()[mark] for s in samples},
            controls={s.name: s.control_tracks().get(mark) for s in samples},
            promoter_tracks={s.name: s.tracks().get(PROMOTER) for s in samples if mark != PROMOTER},
            probability={s.name: study.product(probability_of(s.name)) for s in samples},
            quality={s.name: regions and study.product(assessment_of(s.name)) for s in samples},
            spike_in=study.product(SPIKE_IN_LEVELS),
            **shared,
        )
    study.add(
        "describe_sites",
        "all",
        counts=SITE_COUNTS,
        samples=SAMPLES,
        counted=[sample.name for sample in samples],
        sites=Out(ALL_SITES),
        raw=Out(ENHANCER_COUNTS),
        normalised=Out(NORMALISED_COUNTS),
        normalisation=Out(NORMALISATION),
    )


def _compare(study: Study, samples: list[Sample]) -> None:
    study.add(
        "compare_counts",
        "all",
        counts=SITE_COUNTS,
        comparisons=COMPARISONS,
        table=Out(ALL_ENHANCERS),
        count_tests=Out(COUNT_TESTS),
        test=study.options(CountTest),
    )
    if study.product(SITES):
        _call_dynamic_enhancers(study, samples)
    study.add(
        "list_changes",
        "all",
        counts=SITE_COUNTS,
        samples=SAMPLES,
        comparisons=COMPARISONS,
        count_tests=COUNT_TESTS,
        dynamic_sites=study.product(_DYNAMIC_SITES),
        changed=Out(CHANGED_ENHANCERS),
        bed=Out(CHANGED_BED),
        significance=study.options(Significance),
    )


def _call_dynamic_enhancers(study: Study, samples: list[Sample]) -> None:
    differences = [_permutation_test(study, samples, pair) for pair in study.comparisons]
    study.add(
        "cluster_enhancers",
        "all",
        genome=GENOME,
        samples=SAMPLES,
        probability={sample.name: probability_of(sample.name) for sample in samples},
        differences=differences,
        counts=SITE_COUNTS,
        count_tests=COUNT_TESTS,
        enhancers=Out(DYNAMIC_ENHANCERS),
        activity=Out(DYNAMIC_ACTIVITY),
        dynamic_sites=Out(_DYNAMIC_SITES),
        test=study.options(PermutationTest),
        clustering=study.options(Patterns),
        significance=study.options(Significance),
    )


def _permutation_test(study: Study, samples: list[Sample], pair: Comparison) -> File:
    differences = File(
        f"scratch/dynamics/pairs/{file_name(pair.first)}/{file_name(pair.second)}.npz"
    )
    study.add(
        "compare_conditions",
        f"{pair.second} vs {pair.first}",
        samples=SAMPLES,
        probability={s.name: probability_of(s.name) for s in samples if s.condition in pair},
        differences=Out(differences),
        test=study.options(PermutationTest),
        seed=study.options(Scope).seed,
    )
    return differences
