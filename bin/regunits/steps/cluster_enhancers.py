"""Call the dynamic enhancers that both tests support, and cluster them by activity pattern."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.dynamics import patterns
from regunits.dynamics.permutation import Differences
from regunits.errors import counted
from regunits.genome import BIN_SIZE, Genome
from regunits.intervals import bin_ranges
from regunits.io.dynamics import read_count_tests, read_differences
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_genome, read_samples, write_table
from regunits.io.tracks import read_track
from regunits.options.dynamics import Patterns, PermutationTest, Significance
from regunits.steps import CountTestsFile, GenomeFile, Output, SamplesFile, SiteCountsFile

log = logging.getLogger(__name__)


def run(
    *,
    genome: GenomeFile,
    samples: SamplesFile,
    probability: Annotated[dict[str, Path], "A sample's probability track"],
    differences: Annotated[list[Path], "The bins from compare_conditions"],
    counts: SiteCountsFile,
    count_tests: CountTestsFile,
    enhancers: Annotated[Output, "Dynamic enhancers, with a probability per sample"],
    activity: Annotated[Output, "Their normalised counts per sample"],
    dynamic_sites: Annotated[Output, "The id and cluster of each site that they hold"],
    test: PermutationTest,
    clustering: Patterns,
    significance: Significance,
) -> None:
    sequences, sites = read_genome(genome), read_site_counts(counts)
    design = {name: group for name, group in read_samples(samples).items() if name in probability}
    conditions, usable = list(dict.fromkeys(design.values())), sites.design.samples
    pairs = list(_pairs(differences, count_tests, conditions))
    # A condition meets several others, and each time may seem to differ by chance.
    chances = max(Counter(side for pair in pairs for side in pair[:2]).values(), default=1)
    max_q, (first, stop) = significance.dynamic_fdr / chances, bin_ranges(sites.sites, sequences)
    regions, at_summits, normalised = patterns.dynamic_regions(
        patterns.backed_differences(pairs, first, stop, max_q, clustering.min_fold_change),
        partial(_probabilities, [probability[name] for name in usable]),
        sites.by_site.normalised(),
        np.equal.outer(np.array(sites.design.conditions, str), conditions),
        sequences,
        test.significant_flank,
        clustering.pattern_gap,
    )

    ids = sites.sites["id"].to_numpy()
    table = _describe(regions, ids, sequences, conditions)
    for left, values, path in (table, at_summits, enhancers), (table["id"], normalised, activity):
        per_sample = pd.DataFrame(values, columns=usable).reindex(columns=list(design))
        write_table(pd.concat([left, per_sample], axis=1), path)
    held = table[["cluster"]].assign(id=[ids[rows] for rows in regions["sites"]])
    write_table(held.explode("id"), dynamic_sites)
    clusters = f" in {counted(table['pattern'].nunique(), 'cluster')}" if len(table) else ""
    log.info(f"Found {counted(len(table), 'dynamic enhancer')}{clusters}.")


def _pairs(
    differences: list[Path], count_tests: Path, conditions: list[str]
) -> Iterator[patterns.Pair]:
    """The pairs of conditions in which both have a sample that passed QC."""
    bins = {frozenset(names): (names, found) for names, found in map(read_differences, differences)}
    tested, results = read_count_tests(count_tests)
    for row, pair in enumerate(tested):
        names, found = bins[frozenset(pair)]
        signal, counts = (results[name][row] for name in ("log2_fold_change", "log2_count_ratio"))
        lesser = np.clip(counts, np.minimum(signal, 0), np.maximum(signal, 0))
        fold_change = lesser if tuple(names) == pair else -lesser
        first, second = map(conditions.index, names)
        yield patterns.Pair(
            first, second, Differences(**found), fold_change, results["q_value"][row]
        )


def _probabilities(paths: list[Path], bins: np.ndarray) -> np.ndarray:
    values = np.empty((len(bins), len(paths)), np.float32, order="F")
    for column, track in enumerate(map(read_track, paths)):
        values[:, column] = track.values[bins] * track.scale
    return values


def _describe(
    regions: pd.DataFrame, ids: np.ndarray, genome: Genome, conditions: list[str]
) -> pd.DataFrame:
    first, stop, summit = regions[["first", "stop", "summit"]].to_numpy(np.int64).T
    chrom, start = genome.locate(first)
    pattern = regions["pattern"].tolist()
    return pd.DataFrame(
        {
            "chrom": chrom,
            "start": start,
            "end": start + (stop - first) * BIN_SIZE,
            "id": ids[regions["enhancer"]],
            "summit": start + (summit - first) * BIN_SIZE + BIN_SIZE // 2,
            "p_value": regions["p_value"].to_numpy(),
            "q_value": regions["q_value"].to_numpy(),
            "pattern": pattern,
            "active_in": [",".join(patterns.active_in(p, conditions)) for p in pattern],
            "cluster": [patterns.cluster_name(p, conditions) for p in pattern],
        }
    )
