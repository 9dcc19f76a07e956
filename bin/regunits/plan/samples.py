"""The study's design: covariates from the sheet, and the comparisons to make."""

import logging
from collections.abc import Iterator
from itertools import combinations

from regunits.design import Comparison, Design, is_quantity
from regunits.errors import InputError, a_few, raise_all
from regunits.findings import note
from regunits.io.design import SPIKE_IN, covariate_values
from regunits.io.numbers import MISSING
from regunits.io.sheet import column_name
from regunits.marks import CONTROL
from regunits.options.dynamics import USUAL_COVARIATES, Comparisons
from regunits.plan.enhancers import compared_mark
from regunits.plan.study import Sample, Study

log = logging.getLogger(__name__)

MAX_CONDITIONS = 32  # if every pair is compared; the table of tests then has 496 rows a site


def plan(study: Study) -> None:
    options, compared = study.options(Comparisons), compared_samples(study) or study.samples
    conditions = list(dict.fromkeys(sample.condition for sample in compared))
    with study.checking():
        study.comparisons = _comparisons(conditions, options)
    names = _covariate_names(study, options.covariates)
    texts = {name: _per_sample(study, name, {s.name for s in compared}) for name in names}
    design = Design(
        [sample.name for sample in study.samples],
        [sample.condition for sample in study.samples],
        {name: covariate_values(name, own) for name, own in texts.items()},
    ).of(sample.name for sample in compared)
    chain = list(map(Comparison, conditions, conditions[1:]))
    unique = [
        name for name, values in design.covariates.items() if len(set(values)) == len(compared)
    ]
    design, confounded = design.unconfounded(study.comparisons or chain)
    for name in confounded:
        fault = f"The effects of `{name}` and of the condition cannot be told apart."
        if options.covariates:
            raise InputError(f"--covariates: {fault} Leave it out, or choose other --contrasts.")
        if name in unique:
            log.info(f"Each sample has its own `{name}`, so there is nothing to adjust for.")
        else:
            left_out = f"So `{name}` is left out, and may be behind any difference."
            note("confounded", name, f"{fault} {left_out}")
    study.sample_columns |= {name: texts[name] for name in design.covariates}
    for name, values in design.covariates.items():
        kind = "a quantity" if is_quantity(values) else f"{len(set(values))} groups"
        log.info(f"Adjusting for `{name}`, as {kind}.")


def compared_samples(study: Study) -> list[Sample]:
    """Those that have a column in the table of sites × samples."""
    if study.file("counts"):
        return study.samples
    mark = compared_mark(study)
    return [sample for sample in study.samples if mark in sample.tracks()]


def _comparisons(conditions: list[str], options: Comparisons) -> list[Comparison]:
    known = {name.casefold(): name for name in conditions}
    choices = f"The conditions are {a_few(conditions, 12)}."
    if options.reference and options.contrasts:
        raise InputError("Give --reference or --contrasts, not both.")
    if options.reference:
        if not (reference := known.get(options.reference.strip().casefold())):
            raise InputError(f"--reference: there is no condition {options.reference!r}. {choices}")
        return [Comparison(reference, name) for name in conditions if name != reference]
    if not options.contrasts:
        many = len(conditions) > MAX_CONDITIONS
        return [] if many else [Comparison(*pair) for pair in combinations(conditions, 2)]
    chosen: dict[frozenset[str], Comparison] = {}
    for text in filter(None, map(str.strip, options.contrasts.split(","))):
        readings = list(_readings(text.casefold(), known))
        if len(readings) != 1:
            raise InputError(
                f"--contrasts: {text!r} does not name two conditions as B_vs_A. {choices}"
            )
        chosen.setdefault(frozenset(readings[0]), readings[0])
    return list(chosen.values())


def _readings(text: str, known: dict[str, str]) -> Iterator[Comparison]:
    """A condition's own name may hold `_vs_`."""
    words = text.split("_vs_")
    for cut in range(1, len(words)):
        second, first = ("_vs_".join(part).strip() for part in (words[:cut], words[cut:]))
        if first != second and first in known and second in known:
            yield Comparison(known[first], known[second])


def _covariate_names(study: Study, asked: str | None) -> list[str]:
    columns = list(study.rows[0].extra) if study.rows else []
    if asked is None:
        filled = {name for row in study.rows for name, text in row.extra.items() if text}
        names = [name for name in USUAL_COVARIATES if name in filled]
    else:
        words = map(column_name, asked.split(","))
        names = [word for word in dict.fromkeys(words) if word and word != "none"]
    if unknown := [name for name in names if name not in columns or name == SPIKE_IN]:
        others = f"Its further columns are {a_few(columns, 12)}." if columns else "Add it."
        raise InputError(f"--covariates: the sheet has no covariate `{a_few(unknown)}`. {others}")
    if unused := [name for name in columns if name not in (*names, SPIKE_IN)]:
        log.info("Sheet columns that are not used: %s.", ", ".join(unused))
    return names


def _per_sample(study: Study, name: str, needed: set[str]) -> list[str]:
    """A covariate's text for each sample. The row of a control, often shared, may leave it out."""
    found: dict[str, str] = {}
    faults, remedy = [], "or name the columns to adjust for with --covariates (or `none`)."
    for row in sorted(study.rows, key=lambda row: row.mark == CONTROL):
        text = row.extra[name]
        if text.lower() in MISSING - {"none"}:
            if row.sample in needed and (row.mark != CONTROL or row.sample not in found):
                faults.append((row.line, f"`{name}` is missing. Fill it in on every row, {remedy}"))
        elif (earlier := found.setdefault(row.sample, text)).casefold() != text.casefold():
            fault = f"{row.sample} has `{name}` {text!r} here, but {earlier!r} on another row."
            faults.append((row.line, f"{fault} Give each sample one value, {remedy}"))
    raise_all([str(InputError(fault, study.texts["input"], line)) for line, fault in faults])
    return [found.get(sample.name, "").casefold() for sample in study.samples]
