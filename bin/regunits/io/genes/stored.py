"""The compact form in which steps pass genes to each other."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regunits.annotation import Annotation
from regunits.io.arrays import load_arrays, save_arrays

_KIND, _VERSION = "genes", 1
_TABLES = ("genes", "transcripts", "exons")


def save_genes(annotation: Annotation, path: Path) -> None:
    """A column of text is stored as codes, and its distinct values in the header."""
    texts: dict[str, list[str]] = {}
    arrays = {}
    for table in _TABLES:
        for column, values in getattr(annotation, table).items():
            if values.dtype != np.int64:
                values, distinct = pd.factorize(np.asarray(values, object))
                texts[f"{table}.{column}"] = distinct.tolist()
            arrays[f"{table}.{column}"] = np.asarray(values, np.min_scalar_type(values.max()))
    save_arrays(path, _KIND, _VERSION, {"texts": texts, "synonyms": annotation.synonyms}, arrays)


def load_genes(path: Path) -> Annotation:
    header, arrays = load_arrays(path, _KIND, _VERSION)
    tables: dict[str, dict[str, Any]] = {table: {} for table in _TABLES}
    for key, values in arrays.items():
        table, column = key.split(".")
        texts = header["texts"].get(key)
        tables[table][column] = pd.Index(texts).take(values) if texts else values.astype(np.int64)
    genes, transcripts, exons = map(pd.DataFrame, tables.values())
    return Annotation(genes, transcripts, exons, header["synonyms"])
