"""Checks a study and writes down its plan."""

import csv
import io
import json
import logging
import platform
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from regunits import __version__
from regunits.design import Comparison
from regunits.errors import InputError, raise_all
from regunits.genome import Genome
from regunits.io.columns import escape
from regunits.io.sheet import Row
from regunits.marks import HIC, RNA
from regunits.options.groups import OPTIONS
from regunits.options.study import Scope
from regunits.plan.design import group_samples, name_libraries, study_genome
from regunits.plan.study import (
    COMPARISONS,
    GENOME,
    LIBRARIES,
    PARAMETERS,
    SAMPLES,
    SPIKE_IN_GENOME,
    Sample,
    Study,
)

log = logging.getLogger(__name__)

# Each may use the products of those before it.
PLANNERS = (
    *("regions", "samples", "genes", "counting", "quality", "spike_in", "enhancers", "dynamics"),
    *("coverage", "expression", "targets", "enrichment", "csre", "serna", "report"),
)
ANALYSES = ("crup", "csre", "serna")
_CITED_LIBRARIES = ("numpy", "numba", "pandas", "scipy", "scikit-learn", "pysam", "matplotlib")


def option_problems(texts: dict[str, str], staged: dict[str, Path]) -> Iterator[str]:
    for name, text in texts.items():
        try:
            OPTIONS[name].parse(text)
        except InputError as error:
            yield str(error)
        if name in staged and not staged[name].exists():
            yield f"--{name}: there is no file {text}."
    for name in texts.get("analyses", "").lower().replace(",", " ").split():
        if name not in ANALYSES:
            yield f"--analyses takes {', '.join(ANALYSES)}, not {name!r}."
    if "input" not in texts and "erna" not in texts:
        yield "Give a sample sheet with --input, or a table of enhancer RNA with --erna."
    elif "input" not in texts and {"counts", "regions"} & set(texts):
        yield "--counts and --regions need a sample sheet. Give it with --input."


def make_plan(
    rows: list[Row],
    headers: dict[str, dict[str, Any]],
    texts: dict[str, str],
    staged: dict[str, Path],
) -> dict[str, Any]:
    """`tasks`, each after those that it needs, and `files`, small tables as {path: text}."""
    libraries = name_libraries(headers)
    samples = group_samples(rows, libraries, texts.get("input", ""))
    by_name = sorted(libraries.values(), key=lambda library: library.name)
    genome = study_genome(by_name, texts.get("exclude_sequences", Scope.exclude_sequences))
    exact_lengths = any(library.header["exact_lengths"] for library in by_name)
    binned = (library.header["sequences"] for library in by_name if library.has_track)
    study = Study(samples, genome, texts, staged, exact_lengths, rows, dict(ChainMap(*binned)))
    for name in PLANNERS:
        with study.checking():
            import_module(f"regunits.plan.{name}").plan(study)
    with study.checking():
        _check_blacklist(study)
    raise_all(study.problems)
    if {task.step for task in study.tasks} <= {"read_genes", "find_tads", "write_report"}:
        remedies = (f"{part}: {remedy}" for part, remedy in study.skipped.items())
        raise InputError("\n- ".join(["These inputs allow no analysis.", *remedies]))
    for part, remedy in study.skipped.items():
        log.info("Left out: %s. %s", part, remedy)
    return {"tasks": [asdict(task) for task in study.tasks], "files": _files(study)}


def _check_blacklist(study: Study) -> None:
    if "blacklist" in study.staged:
        from regunits.io.bed import read_bed

        sequences = read_bed(study.staged["blacklist"])["chrom"].unique()
        if not len(sequences):
            log.warning("%s holds no regions, so nothing is left out.", study.texts["blacklist"])
        elif study.genome.names:
            study.genome.spellings(sequences, study.texts["blacklist"])


def _files(study: Study) -> dict[str, str]:
    versions = {"regunits": __version__, "python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in _CITED_LIBRARIES}
    options = {
        name: option.parse(study.texts[name]) if name in study.texts else option.default
        for name, option in OPTIONS.items()
    }
    parameters = {"options": options, "skipped": study.skipped, "versions": versions}
    columns = ("sample", "condition", "mark", "library", "control", "format")
    samples = {
        "sample": [sample.name for sample in study.samples],
        "condition": [sample.condition for sample in study.samples],
        **study.sample_columns,
    }
    return {
        GENOME: _sizes(study.genome),
        SAMPLES: _tsv([samples, *zip(*samples.values(), strict=True)]),
        COMPARISONS: _tsv([Comparison._fields, *study.comparisons]),
        **({SPIKE_IN_GENOME: _sizes(study.spike_in)} if study.spike_in.names else {}),
        LIBRARIES: _tsv([columns, *(row for s in study.samples for row in _library_rows(s))]),
        PARAMETERS: json.dumps(parameters, indent=2, default=str, ensure_ascii=False) + "\n",
        "pipeline_info/regunits_mqc_versions.yml": "".join(
            f'{name}: "{version}"\n' for name, version in versions.items()
        ),
    }


def _library_rows(sample: Sample) -> Iterator[tuple[str, ...]]:
    """A row per library; `control` lists the mark's controls, comma-separated."""
    for mark, pool in (sample.chip | {RNA: sample.rna, HIC: sample.hic}).items():
        controls = ",".join(control.name for control in sample.controls.get(mark, []))
        for library in pool:
            yield sample.name, sample.condition, mark, library.name, controls, library.format


def _sizes(genome: Genome) -> str:
    return "".join(f"{name}\t{length}\n" for name, length in genome.sizes.items())


def _tsv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        map(escape, row) for row in rows
    )
    return text.getvalue()
