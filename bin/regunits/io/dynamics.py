"""The files of the steps that compare conditions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from regunits.design import Comparison
from regunits.io.arrays import load_arrays, save_arrays
from regunits.io.columns import escape

if TYPE_CHECKING:
    import pandas as pd

Arrays = dict[str, np.ndarray]
_VERSION = 1
_TEST_COLUMNS = (
    *("chrom", "start", "end", "id", "comparison"),
    *("log2_fold_change", "p_value", "q_value", "gene_name", "mean"),
)


def write_differences(path: Path, conditions: tuple[str, str], arrays: Arrays) -> None:
    """The bins that differ between two conditions."""
    save_arrays(path, "differences", _VERSION, {"conditions": conditions}, arrays)


def read_differences(path: Path) -> tuple[list[str], Arrays]:
    header, arrays = load_arrays(path, "differences", _VERSION)
    return header["conditions"], arrays


def write_count_tests(path: Path, comparisons: Sequence[Comparison], arrays: Arrays) -> None:
    """Comparisons × sites: `log2_fold_change`, `q_value`, and `log2_count_ratio`, which includes
    the background. Per site, `clearest` numbers the comparison with the least p-value, and
    `overall_q_value` is that of differing in any.
    """
    save_arrays(path, "count tests", _VERSION, {"pairs": comparisons}, arrays)


def read_count_tests(path: Path) -> tuple[list[Comparison], Arrays]:
    header, arrays = load_arrays(path, "count tests", _VERSION)
    return [Comparison(*pair) for pair in header["pairs"]], arrays


@contextmanager
def comparisons_writer(path: Path, sites: "pd.DataFrame") -> Iterator[Callable[..., None]]:
    """Gives a function that appends a comparison from its fold changes, p, q and means.

    The table has millions of rows, so the text of the sites is made only once.
    """
    columns = (sites[name].astype(str).tolist() for name in ("chrom", "start", "end", "id"))
    places = ["\t".join(map(_field, place)) for place in zip(*columns, strict=True)]
    genes = list(map(_field, sites["gene_name"].tolist()))
    row = "%s\t%s\t%.4g\t%.4g\t%.4g\t%s\t%.4g\n"

    def write(comparison: Comparison, *values: np.ndarray) -> None:
        *tested, mean = (column.tolist() for column in values)
        cells = zip(places, repeat(_field(comparison.name)), *tested, genes, mean)
        stream.writelines(map(row.__mod__, cells))

    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write("\t".join(_TEST_COLUMNS) + "\n")
        yield write


def _field(text: str) -> str:
    text = escape(text) if text[:1] in "=@+-'" else text
    return '"' + text.replace('"', '""') + '"' if '"' in text else text
