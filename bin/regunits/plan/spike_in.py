"""Spike-in chromatin: its sequences are set apart from the genome, and its reads measured."""

import logging
import re
from collections import Counter
from collections.abc import Iterable

from regunits.errors import InputError, a_few, raise_all
from regunits.genome import Genome, natural_key
from regunits.io.design import SPIKE_IN
from regunits.io.numbers import MISSING, decimal_marks, parse_number
from regunits.offsets.spike_in import foreign_sequences
from regunits.options.dynamics import Comparisons
from regunits.plan.enhancers import compared_mark
from regunits.plan.samples import compared_samples
from regunits.plan.study import GENOME, SAMPLES, SPIKE_IN_GENOME, SPIKE_IN_LEVELS, Study
from regunits.plan.task import Out

log = logging.getLogger(__name__)


def set_apart(study: Study, all_sequences: dict[str, int]) -> None:
    """Move the spike-in's sequences from the study's genome to `study.spike_in`."""
    pattern = study.options(Comparisons).spike_in
    named = _matching(pattern, all_sequences) if pattern and all_sequences else []
    usual = foreign_sequences(study.genome.sizes)
    study.spike_in = Genome.of(
        {name: all_sequences[name] for name in sorted(named, key=natural_key)}
    )
    apart = {*named, *usual}
    kept = {name: size for name, size in study.genome.sizes.items() if name not in apart}
    if apart and not kept:
        raise InputError(f"--spike_in {pattern} leaves no sequence for the study itself.")
    study.genome = Genome.of(kept)
    if usual and not pattern and not _has_column(study):
        log.info(f"Leaving out the spike-in on {a_few(usual)}. To scale by it, give --spike_in.")


def plan(study: Study) -> None:
    if _has_column(study):
        if study.options(Comparisons).spike_in:
            raise InputError(f"Give --spike_in or the sheet's column `{SPIKE_IN}`, not both.")
        study.sample_columns[SPIKE_IN] = _column(study)
    elif not study.spike_in.names:
        return
    mark = compared_mark(study)
    if mark and not study.file("counts"):
        study.add(
            "measure_spike_in",
            "all",
            genome=GENOME,
            spike_genome=SPIKE_IN_GENOME if study.spike_in.names else None,
            samples=SAMPLES,
            tracks={sample.name: sample.tracks()[mark] for sample in compared_samples(study)},
            spike_in=Out(SPIKE_IN_LEVELS),
        )


def _matching(pattern: str, names: Iterable[str]) -> list[str]:
    try:
        found = list(filter(re.compile(pattern, re.IGNORECASE).search, names))
    except re.error as error:
        raise InputError(f"--spike_in is not a regular expression: {error}.") from None
    if not found:
        raise InputError(f"--spike_in {pattern} matches none of the sequences ({a_few(names, 8)}).")
    return found


def _has_column(study: Study) -> bool:
    return any(row.extra.get(SPIKE_IN, "").lower() not in MISSING for row in study.rows)


def _column(study: Study) -> list[str]:
    """Each sample's spike-in reads, summed over its libraries of the compared mark."""
    mark, compared = (
        compared_mark(study),
        {sample.name: sample for sample in compared_samples(study)},
    )
    rows = [row for row in study.rows if row.sample in compared]
    if study.file("counts"):
        rows = list(
            {row.sample: row for row in rows if row.extra[SPIKE_IN] or not row.file}.values()
        )
    else:
        rows = list({(row.sample, row.file): row for row in rows if row.mark == mark}.values())
        headers = [library.header for sample in compared.values() for library in sample.chip[mark]]
        if any(h["format"] in ("bigwig", "bedgraph") or h.get("unit") == "signal" for h in headers):
            raise InputError(
                f"`{SPIKE_IN}` counts reads, so it cannot scale signal tracks. Give reads."
            )
    reads: Counter[str] = Counter()
    faults = []
    for row in rows:
        if amount := _reads(row.extra[SPIKE_IN]):
            reads[row.sample] += amount
        else:
            fault = f"`{SPIKE_IN}` must be a number of reads, not {row.extra[SPIKE_IN]!r}."
            faults.append(str(InputError(fault, study.texts["input"], row.line)))
    raise_all(
        faults or [f"`{SPIKE_IN}` is missing for {name}." for name in compared if name not in reads]
    )
    return [str(reads.get(sample.name, "")) for sample in study.samples]


def _reads(text: str) -> int:
    """A positive whole number, or 0. So `12,345` and `12.345` are the same; a factor is none."""
    numbers = [parse_number(text, mark) for mark in decimal_marks(text)]
    return int(max((n for n in numbers if n > 0 and n.is_integer()), default=0))
