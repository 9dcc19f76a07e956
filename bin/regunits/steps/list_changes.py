"""List every site that differs in any comparison, and cluster them by their profiles."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.count_model import PLACE
from regunits.dynamics.changes import clusters
from regunits.errors import counted
from regunits.io.design import read_comparisons
from regunits.io.dynamics import read_count_tests
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_samples, read_table, write_table
from regunits.options.dynamics import Significance
from regunits.steps import ComparisonsFile, CountTestsFile, Output, SamplesFile, SiteCountsFile

log = logging.getLogger(__name__)


def run(
    *,
    counts: SiteCountsFile,
    samples: SamplesFile,
    comparisons: ComparisonsFile,
    count_tests: CountTestsFile,
    dynamic_sites: Annotated[
        Path | None, "The sites of dynamic enhancers, from cluster_enhancers"
    ] = None,
    changed: Annotated[Output, "The changed sites, with a mean per condition"],
    bed: Annotated[Output, "The same as BED"],
    significance: Significance,
) -> None:
    table, (pairs, tests) = read_site_counts(counts), read_count_tests(count_tests)
    named = {
        *table.design.levels,
        *(name for pair in read_comparisons(comparisons) for name in pair),
    }
    conditions = [name for name in dict.fromkeys(read_samples(samples).values()) if name in named]
    on_off = read_table(dynamic_sites).set_index("id")["cluster"] if dynamic_sites else {}
    dynamic_cluster = table.sites["id"].map(on_off).astype(object)
    dynamic = dynamic_cluster.notna().to_numpy()
    rows = np.flatnonzero(
        dynamic | (tests["overall_q_value"] <= significance.dynamic_fdr) & bool(pairs)
    )

    means, clearest = table.condition_means(conditions).iloc[rows], tests["clearest"][rows]
    found = table.sites.iloc[rows][[*PLACE, "gene_name"]].assign(
        cluster=np.where(
            dynamic[rows], dynamic_cluster.iloc[rows], clusters(means.to_numpy(), conditions)
        ),
        dynamic=dynamic[rows],
        log2_fold_change=tests["log2_fold_change"][clearest, rows],
        q_value=tests["overall_q_value"][rows],
        summit=table.sites["summit"].iloc[rows],
        comparison=[pairs[number].name for number in clearest],
    )
    write_table(pd.concat([found, means], axis=1), changed, digits=4)
    write_table(found[PLACE], bed, header=False)
    log.info(f"Found {counted(len(found), 'changed site')}.")
