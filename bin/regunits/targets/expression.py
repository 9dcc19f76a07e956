"""From a user's table to one row per gene, on a log scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regunits.annotation import Annotation
from regunits.errors import InputError, a_few
from regunits.options.expression import Expression
from regunits.sample_names import condition_of, match_samples
from regunits.targets.names import identify_genes
from regunits.targets.vst import variance_stabilise
from regunits.value_kinds import kind_of_values


@dataclass(frozen=True)
class GeneTable:
    values: pd.DataFrame  # genes × samples, indexed by gene id
    kind: str  # counts, normalised or log
    reason: str  # what shows the kind
    renamed: dict[str, str]  # the table's columns that are used, and their new names
    matched: int  # rows of the table that are genes of the annotation
    incomplete: int  # rows left out for a missing value


def gene_table(
    text: pd.DataFrame,
    numbers: pd.DataFrame,
    annotation: Annotation | None,
    conditions: dict[str, str],
    keep_all: bool,
    options: Expression,
) -> GeneTable:
    """A table's text and number columns, in the annotation's ids and the study's sample names."""
    renamed = study_columns(list(numbers.columns), conditions, keep_all)
    _check_passed_over(text, [name for name in conditions if name not in renamed.values()])
    if keep_all:  # an empty library of an atlas need not stop those who do not ask for it
        wanted = {
            old: new for old, new in renamed.items() if new in conditions or numbers[old].any()
        }
        renamed = wanted or renamed
    ids, matched = text.get("gene_id", text.iloc[:, 0]).to_numpy(object), 0
    if annotation:
        rows = identify_genes(text, annotation, options.min_gene_match)
        ids = np.where(rows >= 0, annotation.genes["gene_id"].to_numpy(object)[rows], ids)
        matched = int((rows >= 0).sum())
    known = numbers.notna()[list(renamed)].rename(columns=renamed)
    complete = known.all(axis=1).to_numpy() & (ids != "")
    if 2 * complete.sum() <= len(ids):
        worst = known.sum().idxmin()
        raise InputError(f"most genes lack a value, above all in {worst}. Write 0 for no reads.")
    # A single copy, changed in place: a table of thousands of samples fills much of the memory.
    rows = np.flatnonzero(complete)[np.argsort(ids[complete], kind="stable")]
    values = numbers.to_numpy()[np.ix_(rows, numbers.columns.get_indexer(pd.Index(renamed)))]
    kind, reason = options.expression_values, "as you asked"
    if kind == "auto":
        kind, reason = kind_of_values(values)
    check_values(pd.DataFrame(values, columns=known.columns, copy=False), kind)
    genes, values = _one_row_per_gene(ids[rows], values, kind)
    if kind == "counts":
        values = np.rint(values, out=values).astype(np.int64)
    table = pd.DataFrame(values, genes, known.columns, copy=False)
    return GeneTable(table, kind, reason, renamed, matched, int((~complete).sum()))


def _check_passed_over(text: pd.DataFrame, samples: list[str]) -> None:
    """Refuse a column that is named after one of the samples but was not taken for numbers."""
    columns = text.iloc[:2, 1:].to_dict("list")
    for name in match_samples(list(columns), samples):
        raise InputError(
            f"column {name} is named after a sample, but holds {a_few(map(repr, columns[name]))} "
            "in place of its values. Correct or remove it."
        )


def log_expression(values: np.ndarray, kind: str, trend_genes: int) -> np.ndarray:
    """Counts are variance-stabilised; normalised values become log2(x + 1); logs stay."""
    if kind == "counts":
        return variance_stabilise(values, trend_genes)
    return np.log2(values + 1) if kind == "normalised" else values


def study_columns(columns: list[str], conditions: dict[str, str], keep_all: bool) -> dict[str, str]:
    """The name that each useful column gets: samples in the study's order, then the others.

    `conditions` has each sample's condition. A column that names no sample is useful if it is
    named after a condition, or with `keep_all`.
    """
    column_of = {sample: column for column, sample in match_samples(columns, conditions).items()}
    names = {column_of[sample]: sample for sample in conditions if sample in column_of}
    others = [column for column in columns if column not in names]
    if conditions and not keep_all:
        others = [column for column in others if condition_of(column, set(conditions.values()))]
    if not names and not others:
        raise InputError(
            f"none of its columns ({a_few(columns)}) is named after a sample "
            f"({a_few(conditions)}) or a condition ({a_few(dict.fromkeys(conditions.values()))}) "
            "of the sheet. Rename the columns."
        )
    return names | {column: column for column in sorted(others)}


def _one_row_per_gene(
    ids: np.ndarray, values: np.ndarray, kind: str
) -> tuple[np.ndarray, np.ndarray]:
    """Of sorted `ids`. A gene's rows add up, but of logarithms the highest row stays."""
    genes, first, gene = np.unique(ids, return_index=True, return_inverse=True)
    if len(genes) == len(ids):
        return genes, values
    if kind != "log":
        return genes, np.add.reduceat(values, first)
    return genes, values[np.lexsort((-values.sum(axis=1), gene))[first]]


def check_values(table: pd.DataFrame, kind: str) -> None:
    if kind != "log" and (table < 0).any(axis=None):
        raise InputError(f"it has negative values, so it cannot hold {kind} values.")
    if empty := table.columns[(table == 0).all()].tolist():
        raise InputError(f"every gene is zero in {a_few(empty)}. Leave such samples out.")
