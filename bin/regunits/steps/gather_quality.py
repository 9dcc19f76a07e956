"""Gather the samples' assessments into tables, and compare the samples with each other."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np

from regunits.design import Design
from regunits.io.design import read_design
from regunits.io.multiqc import write_section
from regunits.io.quality import read_profile
from regunits.io.tables import read_samples, read_table, write_table
from regunits.quality import tables
from regunits.quality.doubts import note_doubts, note_gaps
from regunits.quality.similarity import Signal, strong_windows
from regunits.steps import Output, SamplesFile

log = logging.getLogger(__name__)


def run(
    *,
    design: Annotated[Path, "Table of sample, condition, mark, library and control"],
    covariates: SamplesFile | None = None,
    assessments: Annotated[dict[str, Path], "A sample's assessment"],
    profiles: Annotated[dict[str, Path], "A sample's profiles"],
    libraries: Annotated[Output, "Reads kept and lost, per library"],
    samples: Annotated[Output, "Verdict and enrichment, per sample and mark"],
    fingerprints: Annotated[Output, "Fingerprint curves"],
    correlation: Annotated[Output, "Correlation between samples, per mark"],
    pca: Annotated[Output, "Principal components of the samples, per mark"],
    multiqc: Annotated[dict[str, Output], "One of those tables, by name, as MultiQC content"],
) -> None:
    conditions = read_samples(design)
    assessed = {s: json.loads(assessments[s].read_bytes()) for s in conditions if s in assessments}
    signals = list(_signals(assessed, profiles))
    pairs, places = tables.similarity_tables(signals, conditions)
    verdicts = tables.sample_table(assessed, conditions, pairs)
    plain = Design(list(conditions), list(conditions.values()))
    note_doubts(verdicts, signals, read_design(covariates) if covariates else plain)
    for mark, names, _ in signals:
        usable = (name for name in names if mark not in assessed[name]["failed"])
        note_gaps(
            mark, {name: np.packbits(read_profile(profiles[name], mark) != 0) for name in usable}
        )
    results = {
        "libraries": (tables.library_table(assessed, read_table(design, ["control"])), libraries),
        "samples": (verdicts, samples),
        "fingerprints": (tables.fingerprint_table(assessed), fingerprints),
        "correlation": (pairs, correlation),
        "pca": (places, pca),
    }
    for name, (table, path) in results.items():
        write_table(table, path)
        if name in multiqc:
            write_section(name, table, multiqc[name])
    tally = verdicts["verdict"].value_counts().items()
    log.info("Quality of the libraries: %s.", ", ".join(f"{n} {verdict}" for verdict, n in tally))


def _signals(assessed: tables.Assessments, profiles: dict[str, Path]) -> Iterator[Signal]:
    """Each mark that several samples have, those samples, and their strongest windows."""
    for mark in dict.fromkeys(mark for found in assessed.values() for mark in found["marks"]):
        names = [name for name, found in assessed.items() if mark in found["marks"]]
        if len(names) > 1:
            windows = strong_windows(read_profile(profiles[name], mark) for name in names)
            rows = [read_profile(profiles[name], mark)[windows] for name in names]
            yield mark, names, np.array(rows, float)
