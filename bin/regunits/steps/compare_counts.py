"""Test the counts of every site in each comparison of conditions."""

import logging
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from tqdm import tqdm

from regunits.count_model import SiteCounts
from regunits.design import Comparison, Design
from regunits.dynamics.changes import Clearest
from regunits.dynamics.comparison import no_change, note_global_shifts, testable
from regunits.dynamics.count_test import CountComparison, compare, per_region
from regunits.errors import counted
from regunits.findings import note
from regunits.io.design import read_comparisons
from regunits.io.dynamics import comparisons_writer, write_count_tests
from regunits.io.site_counts import read_site_counts
from regunits.options.dynamics import CountTest
from regunits.steps import ComparisonsFile, Output, SiteCountsFile

log = logging.getLogger(__name__)


def run(
    *,
    counts: SiteCountsFile,
    comparisons: ComparisonsFile,
    table: Annotated[Output, "Fold change and q-value per site and comparison"],
    count_tests: Annotated[Output, "The same as arrays (.npz)"],
    test: CountTest,
) -> None:
    sites, wanted = read_site_counts(counts), read_comparisons(comparisons)
    design, pairs, confounded = testable(sites, wanted)
    for name in dict.fromkeys(
        name for pair in wanted for name in pair if name not in design.levels
    ):
        note(
            "not_compared",
            name,
            f"{name} has no sample that passed QC, so its enhancers are unknown.",
        )
    for name in confounded:
        message = (
            f"Among the samples that passed QC, `{name}` goes with the condition. It is left out."
        )
        note("confounded", name, message)
    note_global_shifts(sites, design, pairs)

    shape, clearest = (len(pairs), len(sites.sites)), Clearest.of(len(sites.sites))
    (fold_change, count_ratio), q_value = np.empty((2, *shape), np.float32), np.empty(shape)
    means = dict(zip(design.levels, design.means(sites.by_site.normalised()).T, strict=True))
    results = tqdm(
        _compare(sites, design, pairs, test), "Testing", len(pairs), disable=None, leave=False
    )
    with comparisons_writer(table, sites.sites) as write:
        for row, (pair, (result, ratio)) in enumerate(zip(pairs, results, strict=True)):
            write(pair, *result, (means[pair.first] + means[pair.second]) / 2)
            fold_change[row], q_value[row] = result.log2_fold_change, result.q_value
            count_ratio[row] = ratio
            clearest.add(result)
    arrays: dict[str, np.ndarray] = {
        "log2_fold_change": fold_change,
        "log2_count_ratio": count_ratio,
        "q_value": q_value,
        "clearest": clearest.comparison,
        "overall_q_value": clearest.q_value(),
    }
    write_count_tests(count_tests, pairs, arrays)
    log.info(f"Made {counted(len(pairs), 'comparison')} at {counted(shape[1], 'site')}.")


def _compare(
    sites: SiteCounts, design: Design, pairs: list[Comparison], test: CountTest
) -> Iterator[tuple[CountComparison, np.ndarray]]:
    """Each comparison's tests, and the log2 ratios of the counts with their background."""
    logs = dict(
        zip(design.levels, np.log2(design.means(sites.model.normalised()) + 0.5).T, strict=True)
    )
    marked = dict(zip(design.levels, sites.model.above_background(design.members).T, strict=True))
    results = compare(
        sites.model, design, pairs, test.unreplicated_cv, no_change(sites, design, pairs)
    )
    for pair, by_part in zip(pairs, results, strict=True):
        # A peak that one sample's noise made would differ from the others by that very noise.
        by_part.p_value[~(marked[pair.first] | marked[pair.second])] = 1
        result, best = per_region(by_part, sites.site)
        yield result, (logs[pair.second] - logs[pair.first])[best]
