"""Expression: RNA libraries to count, or a table to check."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from regunits.errors import InputError, a_few, counted
from regunits.options.counting import RnaCounting
from regunits.options.expression import Expression
from regunits.plan.genes import GENES, annotation_of
from regunits.plan.study import SAMPLES, Study
from regunits.plan.task import File, Out

if TYPE_CHECKING:
    from regunits.io.matrix import Matrix
    from regunits.targets.expression import GeneTable

log = logging.getLogger(__name__)

EXPRESSION = File("targets/expression.tsv")
_COUNTS = File("targets/gene_counts.tsv")


def plan(study: Study) -> None:
    has_reads = any(sample.rna for sample in study.samples)
    if study.file("expression"):
        if has_reads:
            study.skip("Counting of the RNA rows", "Leave out --expression, which replaces them.")
        _from_table(study)
    elif has_reads and study.file("gtf"):
        _from_reads(study)
    elif has_reads:
        study.skip("Expression", "Give --gtf, so that the RNA rows can be counted per gene.")


def _from_reads(study: Study) -> None:
    pools = {sample.name: sample.rna for sample in study.samples if sample.rna}
    counts = {
        library: File(f"scratch/rna/{library.name}.tsv")
        for pool in pools.values()
        for library in pool
    }
    for library, path in counts.items():
        study.add(
            "count_rna",
            library.name,
            alignments=library.file,
            genes=GENES,
            counts=Out(path),
            summary=Out(f"scratch/rna/{library.name}.json"),
            options=study.options(RnaCounting),
        )
    study.add(
        "transform_expression",
        "all",
        libraries={name: [counts[library] for library in pool] for name, pool in pools.items()},
        counts=Out(_COUNTS),
        expression=Out(EXPRESSION),
        options=study.options(Expression),
    )


def _from_table(study: Study) -> None:
    import pandas as pd

    from regunits.io.matrix import read_matrix
    from regunits.targets.expression import gene_table, study_columns

    annotation, options = annotation_of(study), study.options(Expression)
    conditions = {sample.name: sample.condition for sample in study.samples}
    all_columns = study.file("erna") is not None  # whose samples need not be in the sheet
    useful = partial(study_columns, conditions=conditions, keep_all=all_columns)
    matrix = read_matrix(study.staged["expression"], missing=True, choose=useful)
    numbers = pd.DataFrame(matrix.values, columns=matrix.samples, copy=False)
    try:
        table = gene_table(matrix.text, numbers, annotation, conditions, all_columns, options)
    except InputError as error:
        raise InputError(str(error), study.texts["expression"]) from None
    in_table = all_columns or study.file("counts")
    _report(matrix, table, {s.name: s.condition for s in study.samples if s.chip or in_table})
    study.add(
        "transform_expression",
        "all",
        table=study.file("expression"),
        genes=GENES if annotation else None,
        samples=SAMPLES,
        all_columns=all_columns or None,
        counts=Out(_COUNTS) if table.kind == "counts" else None,
        expression=Out(EXPRESSION),
        options=options,
    )


def _report(matrix: "Matrix", table: "GeneTable", conditions: dict[str, str]) -> None:
    from regunits.sample_names import condition_of

    if table.matched:
        matched = f"{table.matched:,} of {counted(len(matrix.text), 'row')}"
        log.info(f"--expression: --gtf has {matched} ({table.matched / len(matrix.text):.0%}).")
    taken = {"counts": "counts", "normalised": "normalised, not counts", "log": "logarithms"}
    log.info(
        f"--expression: values are taken as {taken[table.kind]} ({table.reason}). "
        "--expression_values overrides that."
    )
    if renamed := [f"{old} as {new}" for old, new in table.renamed.items() if old != new]:
        log.info(f"--expression: reading {a_few(renamed)}")
    others = (column for column in table.values if column not in conditions)
    served = {condition_of(column, set(conditions.values())) for column in others}
    if absent := [s for s, c in conditions.items() if s not in table.values and c not in served]:
        log.warning(f"--expression: no column is named after {a_few(absent)}")
    if unused := [c for c in (*matrix.unused, *matrix.samples) if c not in table.renamed]:
        tell = log.warning if absent else log.info  # then one of them may be misnamed
        tell(f"--expression: columns left out, as empty or not in the sheet: {a_few(unused)}")
    if table.incomplete:
        left_out = counted(table.incomplete, "row")
        log.warning(f"--expression: left out {left_out} with a missing name or value.")
