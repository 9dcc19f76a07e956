"""Predicting each sample's enhancers from the marks that are there, and listing sites to test."""

import logging

from regunits.errors import InputError, a_few
from regunits.findings import note
from regunits.io.models import read_model
from regunits.marks import ACCESSIBILITY, PROMOTER
from regunits.model import MAIN_MARKS, Model, model_marks, uses_genes
from regunits.options.enhancers import Candidates, Peaks, PromoterZone
from regunits.plan.genes import GENES
from regunits.plan.quality import assessment_of
from regunits.plan.sharing import USEFUL_MARKS, mark_to_compare, repeats, sources, with_lent
from regunits.plan.study import GENOME, SPIKE_IN_LEVELS, Sample, Study
from regunits.plan.task import File, Out

log = logging.getLogger(__name__)

SITES = File("scratch/sites.tsv")
_MODEL = File("scratch/model.npz")
_PART = "Enhancer prediction (CRUP)"
_AS_TRACKS = "as reads, bigWig or bedGraph"
_MOST_GRID_ROWS = 24

Sources = dict[str, dict[str, list[Sample]]]  # by mark and sample: whose libraries serve it


def probability_of(sample: str) -> File:
    return File(f"scratch/probability/{sample}.npz")


def peaks_of(sample: str) -> File:
    return File(f"enhancers/{sample}.peaks.bed")


def bigwig_of(sample: str) -> File:
    return File(f"enhancers/{sample}.probability.bw")


def clusters_of(sample: str) -> File:
    return File(f"enhancers/{sample}.clusters.bed")


def profiles_of(sample: str) -> File:
    return File(f"enhancers/{sample}.profiles.tsv")


def compared_mark(study: Study) -> str:
    """The mark whose counts are compared, or "". The samples with its track are the columns."""
    if study.file("counts"):  # which the sheet may name
        named = {row.mark for row in study.rows if row.mark and not row.file}
        return named.pop() if len(named) == 1 else ""
    marks = {mark for sample in study.samples for mark in sample.tracks()}
    others = sorted(marks - set(MAIN_MARKS)) if study.file("regions") else []
    return mark_to_compare(study.samples, (*MAIN_MARKS, *others))


def plan(study: Study) -> None:
    if not study.allowed("crup") or study.file("counts"):
        return
    main = compared_mark(study)
    _check_replicates(study.samples, main)
    if study.file("regions"):
        if _some_as_peaks(study, main):
            raise _incomplete(study, (main,))
        return
    given = read_model(study.staged["model"]) if study.file("model") else None
    if not main:
        _skip(study, given)
        return
    compared = [sample for sample in study.samples if main in sample.tracks()]
    served = _marks_for_all(study, compared, main, given)
    samples = [with_lent(s, {mark: by[s.name] for mark, by in served.items()}) for s in compared]
    model = study.file("model")
    if model and study.staged["model"].is_dir():
        study.add("import_model", "model", folder=model, model=Out(_MODEL))
        model = _MODEL
    genes = GENES if study.file("gtf") else None
    for sample in samples:
        _add_prediction(study, sample, served, model, bool(given and given.targets))
    openness = next((mark for mark in ACCESSIBILITY if mark in served and mark != main), "")
    study.add(
        "list_sites",
        "all",
        genome=GENOME,
        peaks=[peaks_of(sample.name) for sample in samples],
        probability={sample.name: probability_of(sample.name) for sample in samples},
        main_mark=main,
        tracks={sample.name: sample.tracks()[main] for sample in samples},
        controls={sample.name: sample.control_tracks().get(main) for sample in samples},
        accessibility={sample.name: sample.tracks().get(openness) for sample in samples},
        h3k4me3={sample.name: sample.tracks().get(PROMOTER) for sample in samples},
        genes=genes,
        blacklist=study.file("blacklist"),
        sites=Out(SITES),
        options=study.options(Candidates),
        zone=study.options(PromoterZone),
    )
    if PROMOTER not in served and not genes:
        study.skip(
            "Telling enhancers from promoters",
            f"The results are active sites of both kinds. Give --gtf, or add {PROMOTER}.",
        )
    if main not in ACCESSIBILITY and (bare := [s.name for s in samples if main not in s.controls]):
        log.info(f"No control for {a_few(bare)}: pile-ups of reads may pass for enhancers.")


def _add_prediction(
    study: Study, sample: Sample, served: Sources, model: File | None, normalise: bool
) -> None:
    name = sample.name
    shared = {
        "tracks": sample.tracks(),
        "controls": sample.control_tracks(),
        "genome": GENOME,
        "model": model,
    }
    normalised = f"scratch/normalised/{name}.npz"
    if normalise:
        study.add("normalise_sample", name, **shared, normalised=Out(normalised))
    lenders = {mark: [s.name for s in by[name] if s.name != name] for mark, by in served.items()}
    study.add(
        "predict_enhancers",
        name,
        sample=name,
        **shared,
        main_mark=next(iter(served)),
        normalised=File(normalised) if normalise else None,
        peak_heights=study.product(SPIKE_IN_LEVELS),
        quality=study.product(assessment_of(name)),
        lent_quality={mark: [*map(assessment_of, own)] for mark, own in lenders.items()},
        genes=GENES if study.file("gtf") and uses_genes(served) else None,
        blacklist=study.file("blacklist"),
        probability=Out(probability_of(name)),
        bigwig=Out(bigwig_of(name)),
        peaks=Out(peaks_of(name)),
        clusters=Out(clusters_of(name)),
        profiles=Out(profiles_of(name)),
        options=study.options(Peaks),
        zone=study.options(PromoterZone),
    )


def _some_as_peaks(study: Study, mark: str) -> bool:
    return any(mark in sample.chip and mark not in sample.tracks() for sample in study.samples)


def _marks_for_all(study: Study, compared: list[Sample], main: str, given: Model | None) -> Sources:
    """The model's marks, the main one first; then accessibility, if every sample can have it."""
    wanted = dict.fromkeys((*USEFUL_MARKS, *(given.marks if given else ())))
    found = {mark: sources(mark, compared, study.samples) for mark in wanted}
    complete = [mark for mark in found if len(found[mark]) == len(compared)]
    marks = given.marks if given else model_marks(complete, main)
    if _some_as_peaks(study, main) or marks[0] != main or not set(marks) <= set(complete):
        raise _incomplete(study, marks)
    if marks[0] not in ACCESSIBILITY and not (given and given.recipe == "paper"):
        marks += tuple(mark for mark in ACCESSIBILITY if mark in complete)[:1]
    served = {mark: found[mark] for mark in marks}

    log.info(f"Enhancers are predicted from {', '.join(marks)}.")
    for mark, own in found.items():
        if own and mark not in complete and not given:
            lacking = a_few(sample.name for sample in compared if sample.name not in own)
            log.info(f"{mark} is not used, so that all are treated alike: {lacking} lacks it.")
    used = {s.name for by in served.values() for lenders in by.values() for s in lenders}
    for sample in study.samples:
        if sample.name not in used and set(sample.tracks()) & set(USEFUL_MARKS):
            message = f"{sample.name} has no {main}, so it gets no enhancers and is not compared."
            note("missing_mark", sample.name, message)
    return served


def _check_replicates(samples: list[Sample], mark: str) -> None:
    for group in repeats(samples, mark) if mark else ():
        names = a_few(sample.name for sample in group)
        if len({sample.condition for sample in group}) < len(group):
            raise InputError(
                f"{names} name the same {mark} file, which would pass for replicates. Give each "
                "sample its own file, or keep one of them."
            )
        note("same_file", names, f"{names} name the same {mark} file. Is that meant?")


def _skip(study: Study, given: Model | None) -> None:
    needs = f"{', '.join(MAIN_MARKS[:-1])} or {MAIN_MARKS[-1]} {_AS_TRACKS}"
    if given and any(sample.chip for sample in study.samples):
        raise _incomplete(study, given.marks)
    if study.requested("crup"):
        raise InputError(f"--analyses crup needs a sample sheet with {needs}, or --regions.")
    study.skip(_PART, f"Give {needs}.")


def _incomplete(study: Study, marks: tuple[str, ...]) -> InputError:
    grid = mark_grid([sample for sample in study.samples if sample.chip], marks)
    return InputError(
        f"Enhancers need {', '.join(marks)} {_AS_TRACKS} for every sample. Add the "
        f"missing rows, drop those samples, or leave crup out of --analyses.\n{grid}"
    )


def mark_grid(samples: list[Sample], marks: tuple[str, ...]) -> str:
    """Which sample has which mark. In a long study, the incomplete samples come first."""

    def cell(sample: Sample, mark: str) -> str:
        return "yes" if mark in sample.tracks() else "peaks" if mark in sample.chip else "MISSING"

    rows = [[sample.name, *(cell(sample, mark) for mark in marks)] for sample in samples]
    if (more := len(rows) - _MOST_GRID_ROWS) > 0:
        rows = sorted(rows, key=lambda row: set(row[1:]) == {"yes"})[:_MOST_GRID_ROWS]
    rows.insert(0, ["sample", *marks])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["    " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines + [f"    and {more} more"] * (more > 0))
