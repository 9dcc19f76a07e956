"""Test H3K27ac at every enhancer between each pair of conditions."""

import logging
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from tqdm import tqdm

from regunits.dynamics.count_test import CountComparison, count_test, per_region
from regunits.dynamics.normalise import Acetylation
from regunits.dynamics.parts import join_parts
from regunits.errors import counted
from regunits.io.dynamics import comparisons_writer, write_count_tests
from regunits.io.tables import read_table
from regunits.options.dynamics import CountTest
from regunits.steps import Output

log = logging.getLogger(__name__)


def run(
    *,
    candidates: Annotated[Path, "The sites to test, from count_enhancers"],
    normalisation: Annotated[Path, "The factors from count_enhancers"],
    table: Annotated[Output, "Fold change and q-value per enhancer and pair of conditions"],
    count_tests: Annotated[Output, "The same as arrays (.npz)"],
    test: CountTest,
) -> None:
    parts, samples = read_table(candidates), read_table(normalisation)
    enhancers = join_parts(parts.iloc[:, :4])
    pairs = list(combinations(dict.fromkeys(samples["condition"]), 2))
    shape = len(pairs), len(enhancers)
    fold_change, q_value = np.empty(shape, np.float32), np.empty(shape)
    with comparisons_writer(table, enhancers, CountComparison._fields) as write:
        for row, result in enumerate(_compare(parts, samples, pairs, test)):
            write(pairs[row], result)
            fold_change[row], q_value[row] = result.log2_fold_change, result.q_value
    write_count_tests(count_tests, pairs, {"log2_fold_change": fold_change, "q_value": q_value})
    log.info(f"Compared H3K27ac between the conditions at {counted(len(enhancers), 'site')}.")


def _compare(
    parts: pd.DataFrame, samples: pd.DataFrame, pairs: list[tuple[str, str]], test: CountTest
) -> Iterator[CountComparison]:
    everything = Acetylation.from_tables(parts, samples)
    enhancer, condition = parts["id"].factorize()[0], samples["condition"].to_numpy(str)
    for pair in tqdm(pairs, "Testing counts", disable=None, leave=False):
        chosen = np.isin(condition, pair)
        both, in_second = everything.of(chosen), condition[chosen] == pair[1]
        by_part = count_test(both.counts, both.expected(in_second), in_second, test.unreplicated_cv)
        # A peak that one sample's noise made would differ from the others by that very noise.
        marked = both.of(in_second).above_background() | both.of(~in_second).above_background()
        by_part.p_value[~marked] = 1
        yield per_region(by_part, enhancer)
