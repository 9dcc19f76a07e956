"""Make the study's expression table: counts are variance-stabilised, other values logged."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated

import pandas as pd

from regunits.errors import InputError, a_few, counted
from regunits.io.genes import read_genes
from regunits.io.matrix import read_matrix
from regunits.io.tables import read_samples, read_table, write_table
from regunits.options.expression import Expression
from regunits.steps import OPTIONAL, Output, SamplesFile
from regunits.targets.expression import (
    GeneTable,
    check_values,
    gene_table,
    log_expression,
    study_columns,
)

log = logging.getLogger(__name__)

_SHALLOW = 0.01  # of the median depth; chosen by judgement
_DONE = {
    "counts": "counts, variance-stabilised",
    "normalised": "normalised values, as log2(x + 1)",
    "log": "logarithms, kept as they are",
}


def run(
    *,
    table: Annotated[Path | None, "Gene × sample table"] = None,
    libraries: Annotated[dict[str, list[Path]], "Or: a sample's counts from count_rna", OPTIONAL],
    genes: Annotated[Path | None, "Genes, whose ids replace the table's"] = None,
    samples: SamplesFile | None = None,
    all_columns: Annotated[bool, "Keep columns that name no sample or condition"] = False,
    counts: Annotated[Output, "gene_id, then each sample's values before the transformation"],
    expression: Annotated[Output, "gene_id, then each sample's expression on a log2 scale"],
    options: Expression,
) -> None:
    if bool(table) == bool(libraries):
        raise InputError("Give either --table or --libraries.")
    if table:
        found = _from_table(
            table, genes, read_samples(samples) if samples else {}, all_columns, options
        )
        values, kind = found.values, found.kind
    else:
        values, kind = _pooled(libraries), "counts"
    depths = values.sum()
    if kind == "counts" and len(few := depths.index[depths < _SHALLOW * depths.median()]):
        log.warning(f"Under {_SHALLOW:.0%} of the usual RNA depth, so links are lost: {a_few(few)}")
    logged = log_expression(values.to_numpy(), kind, options.vst_genes)
    for numbers, path in ((values.to_numpy(), counts), (logged, expression)):
        result = pd.DataFrame(numbers, columns=values.columns, copy=False)
        result.insert(0, "gene_id", values.index)
        write_table(result, path)
    size = counted(len(values), "gene"), counted(len(values.columns), "sample")
    log.info(f"Expression of {' in '.join(size)}: {_DONE[kind]}.")


def _from_table(
    path: Path, genes: Path | None, conditions: dict[str, str], keep_all: bool, options: Expression
) -> GeneTable:
    useful = partial(study_columns, conditions=conditions, keep_all=keep_all)
    matrix = read_matrix(path, missing=True, choose=useful)
    numbers = pd.DataFrame(matrix.values, columns=matrix.samples, copy=False)
    annotation = read_genes(genes) if genes else None
    return gene_table(matrix.text, numbers, annotation, conditions, keep_all, options)


def _pooled(libraries: dict[str, list[Path]]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            sample: sum(read_table(path).set_index("gene_id")["count"] for path in paths)
            for sample, paths in libraries.items()
        }
    )
    check_values(table, "counts")
    return table.sort_index()
