"""Predicting each sample's enhancers, after normalising it if the model asks for that."""

import logging

from regunits.errors import InputError, a_few
from regunits.io.models import read_model
from regunits.marks import ACCESSIBILITY, ACTIVITY, PROMOTER
from regunits.model import CORE_MARKS
from regunits.options.enhancers import Candidates, Peaks
from regunits.plan.study import GENOME, Sample, Study
from regunits.plan.task import File, Out

log = logging.getLogger(__name__)

SITES = File("scratch/sites.tsv")
_PART = "Enhancer prediction (CRUP)"
_MOST_GRID_ROWS = 24


def probability_of(sample: str) -> File:
    return File(f"scratch/probability/{sample}.npz")


def peaks_of(sample: str) -> File:
    return File(f"enhancers/{sample}.peaks.bed")


def compared_mark(study: Study) -> str:
    """The mark whose counts are compared: the first that all samples with tracks have, or ""."""
    tracks = [marks for sample in study.samples if (marks := sample.tracks())]
    shared = (mark for mark in (ACTIVITY, *ACCESSIBILITY) if all(mark in own for own in tracks))
    return next(shared, "") if tracks else ""


def plan(study: Study) -> None:
    if not study.allowed("crup"):
        return
    given = read_model(study.staged["model"]) if study.file("model") else None
    marks = given.marks if given else CORE_MARKS
    samples = _samples_to_predict(study, marks)
    if not samples:
        return
    model = study.file("model")
    if model and study.staged["model"].is_dir():
        study.add("import_model", "model", folder=model, model=Out("scratch/model.npz"))
        model = File("scratch/model.npz")
    for sample in samples:
        _add_tasks(study, sample, marks, model, normalise=bool(given and given.targets))
    study.add(
        "list_sites",
        "all",
        genome=GENOME,
        peaks=[peaks_of(sample.name) for sample in samples],
        probability={sample.name: probability_of(sample.name) for sample in samples},
        h3k4me3={sample.name: sample.tracks().get(PROMOTER) for sample in samples},
        sites=Out(SITES),
        options=study.options(Candidates),
    )
    if bare := [s.name for s in samples if not set(marks) <= set(s.controls)]:
        log.info(f"No control for {a_few(bare)}: amplified regions may pass for enhancers.")


def _add_tasks(
    study: Study, sample: Sample, marks: tuple[str, ...], model: File | None, normalise: bool
) -> None:
    name = sample.name
    shared = {
        "tracks": {mark: sample.tracks()[mark] for mark in marks},
        "controls": {mark: pool for mark, pool in sample.control_tracks().items() if mark in marks},
        "genome": GENOME,
        "model": model,
    }
    normalised = f"scratch/normalised/{name}.npz"
    if normalise:
        study.add("normalise_sample", name, **shared, normalised=Out(normalised))
    study.add(
        "predict_enhancers",
        name,
        sample=name,
        **shared,
        normalised=File(normalised) if normalise else None,
        quality=study.product(f"scratch/quality/{name}.json"),
        blacklist=study.file("blacklist"),
        probability=Out(probability_of(name)),
        bigwig=Out(f"enhancers/{name}.probability.bw"),
        peaks=Out(peaks_of(name)),
        clusters=Out(f"enhancers/{name}.clusters.bed"),
        profiles=Out(f"enhancers/{name}.profiles.tsv"),
        options=study.options(Peaks),
    )


def _samples_to_predict(study: Study, marks: tuple[str, ...]) -> list[Sample]:
    """Those with ChIP-seq, which must all have every mark, unless none is meant for CRUP."""
    chip = [sample for sample in study.samples if sample.chip]
    complete = [sample for sample in chip if set(marks) <= set(sample.tracks())]
    needs = f"{', '.join(marks)} as reads, bigWig or bedGraph"
    if complete and len(complete) == len(chip):
        return complete
    if not chip and study.requested("crup"):
        raise InputError(f"--analyses crup needs a sample sheet with {needs}.")
    if chip and (complete or _is_meant_for_crup(study, chip, marks)):
        raise InputError(
            f"The enhancer model needs {needs} for every sample. Add the missing rows, drop those "
            f"samples, or leave crup out of --analyses.\n{mark_grid(chip, marks)}"
        )
    study.skip(_PART, f"Give every sample {needs}.")
    return []


def _is_meant_for_crup(study: Study, samples: list[Sample], marks: tuple[str, ...]) -> bool:
    """Asked for by an option; or reads of the model's marks alone, too few for CsreHMM."""
    if study.requested("crup") or study.file("model"):
        return True
    only_these = all(s.tracks() and set(s.chip) <= set(marks) for s in samples)
    return only_these and len(study.conditions) < 3 and not study.file("erna")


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
