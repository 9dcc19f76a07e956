"""Quality control of every sample that has ChIP tracks, whichever analyses run."""

from regunits.options.counting import Quality
from regunits.plan.study import GENOME, LIBRARIES, SAMPLES, SPIKE_IN_GENOME, Study
from regunits.plan.task import File, Out

_TABLES = ("libraries", "samples", "fingerprints", "correlation", "pca")


def assessment_of(sample: str) -> File:
    return File(f"scratch/quality/{sample}.json")


def quality_table(name: str) -> File:
    return File(f"qc/{name}.tsv")


def plan(study: Study) -> None:
    samples = [sample for sample in study.samples if sample.tracks()]
    assessments = {s.name: assessment_of(s.name) for s in samples}
    profiles = {s.name: File(f"scratch/quality/{s.name}.npz") for s in samples}
    for sample in samples:
        chip = sample.tracks()
        study.add(
            "assess_sample",
            sample.name,
            sample=sample.name,
            genome=GENOME,
            chip=chip,
            control={mark: pool for mark, pool in sample.control_tracks().items() if mark in chip},
            spike_genome=SPIKE_IN_GENOME if study.spike_in.names else None,
            assessment=Out(assessments[sample.name]),
            profiles=Out(profiles[sample.name]),
            options=study.options(Quality),
        )
    if samples:
        study.add(
            "gather_quality",
            "all",
            design=LIBRARIES,
            covariates=SAMPLES,
            assessments=assessments,
            profiles=profiles,
            **{name: Out(quality_table(name)) for name in _TABLES},
            multiqc={name: Out(f"qc/regunits_{name}_mqc.json") for name in _TABLES},
        )
