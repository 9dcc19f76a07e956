"""Compare how well super-enhancers and typical enhancers classify the samples' conditions."""

import logging
from typing import Annotated

from tqdm import tqdm

from regunits.io.erna import read_loci, read_signal
from regunits.io.tables import read_table, write_table
from regunits.options.serna import Classification
from regunits.serna.classification import LOCI, compare_kinds
from regunits.serna.levels import log_levels
from regunits.serna.samples import in_large_conditions
from regunits.steps import LociFile, LocusSamplesFile, LocusSignalFile, Output, Seed

log = logging.getLogger(__name__)


def run(
    *,
    loci: LociFile,
    samples: LocusSamplesFile,
    signal: LocusSignalFile,
    classification: Annotated[Output, "Accuracy by number and kind of loci, with the test"],
    options: Classification,
    seed: Seed = 1,
    threads: int = 1,
) -> None:
    conditions = read_table(samples)["condition"]
    taken = in_large_conditions(conditions, options.svm_min_samples)
    levels = log_levels(read_signal(signal)[:, taken])
    is_super, types = read_loci(loci)["is_super"].to_numpy(bool), conditions[taken].to_numpy()
    with tqdm(
        total=2 * len(LOCI) * options.svm_draws, unit="draw", disable=None, leave=False
    ) as bar:
        table = compare_kinds(levels, is_super, types, options, seed, threads, bar.update)
    write_table(table, classification)
    if len(table):
        log.info(
            "%d super-enhancers classify %.0f%% of the samples; as many typical ones, %.0f%%.",
            *(table["loci"][0], *100 * table["mean"][:2]),
        )
    else:
        log.info("There are too few loci or samples to compare classifiers.")
