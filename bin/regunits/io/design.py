"""The table of samples and the list of comparisons."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from regunits.design import Comparison, Design
from regunits.errors import InputError
from regunits.io.numbers import decimal_marks, parse_number
from regunits.io.tables import read_table
from regunits.options.dynamics import USUAL_COVARIATES

SPIKE_IN = "spike_in"  # the column of spike-in reads


def read_design(path: Path) -> Design:
    """From `sample`, `condition`, perhaps `spike_in`, and a column per covariate."""
    table = read_table(path, read_table(path).columns)
    names = table.columns.drop(["sample", "condition", SPIKE_IN], errors="ignore")
    covariates = {name: covariate_values(name, table[name].tolist()) for name in names}
    return Design(table["sample"].tolist(), table["condition"].tolist(), covariates)


def covariate_values(name: str, texts: Sequence[str]) -> np.ndarray:
    """Numbers are a quantity, unless they are whole and each repeats, as those of lanes do."""
    given = [text for text in texts if text]
    marks = [set(decimal_marks(text)) for text in given]
    numbered = all(map(str.isdigit, given)) and 1 not in Counter(given).values()
    words = [text for text, own in zip(given, marks, strict=True) if not own]
    if name not in USUAL_COVARIATES and 0 < 2 * len(words) < len(given):
        raise InputError(f"`{name}` holds numbers, but also {words[0]!r}. Give numbers, or names.")
    if name in USUAL_COVARIATES or numbered or words:
        return np.array([text.casefold() for text in texts], object)
    if not (shared := set.intersection(*marks)):
        raise InputError(f"`{name}` has both decimal points and decimal commas. Use one of them.")
    return np.array([parse_number(text, max(shared)) for text in texts])


def read_comparisons(path: Path) -> list[Comparison]:
    table = read_table(path, Comparison._fields)
    return list(map(Comparison, table["first"], table["second"]))
