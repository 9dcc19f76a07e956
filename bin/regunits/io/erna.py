"""Enhancer × sample tables, and the signal of stitched loci."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.errors import InputError
from regunits.io.arrays import load_arrays, save_arrays
from regunits.io.matrix import read_matrix
from regunits.io.places import places
from regunits.io.tables import read_table, write_table

MAX_SAMPLES = 5_000


def read_erna(path: Path, rows: int | None = None) -> tuple[pd.DataFrame, list[str], np.ndarray]:
    """Enhancers (`chrom start end`), sample names and values of the table, or its first `rows`."""
    matrix = read_matrix(path, rows=rows, dtype=np.float32)
    if len(matrix.samples) > MAX_SAMPLES:
        raise InputError(
            f"has {len(matrix.samples):,} samples; the limit is {MAX_SAMPLES:,}.", path
        )
    enhancers = places(matrix.text, matrix.lines, path)
    if (repeated := matrix.text.duplicated()).any():
        chrom, start, end = enhancers.iloc[row := int(repeated.to_numpy().argmax())]
        message = f"{chrom}:{start}-{end} is listed a second time. Keep one of its rows."
        raise InputError(message, path, matrix.lines[row])
    return enhancers, matrix.samples, matrix.values


def read_loci(path: Path) -> pd.DataFrame:
    """Our own table of stitched loci."""
    return read_table(path, text=["strongest_in", "super_in", "proximal_genes"])


def write_signal(signal: np.ndarray, path: Path) -> None:
    """Loci × samples, in the order of the tables of loci and of samples."""
    save_arrays(path, "signal", 1, {}, {"signal": signal})


def read_signal(path: Path) -> np.ndarray:
    return load_arrays(path, "signal", 1)[1]["signal"]


def write_matrix(ids: pd.Series, columns: Iterable[str], values: np.ndarray, path: Path) -> None:
    """A wide table of numbers, with five significant digits to keep it small."""
    table = pd.DataFrame(values, columns=list(columns), copy=False)
    table.insert(0, ids.name, ids.to_numpy(), allow_duplicates=True)
    write_table(table, path, digits=5)
