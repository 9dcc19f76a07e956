"""Place variants in the study's sites, and add those sites' genes and changes."""

import logging
from pathlib import Path
from typing import Annotated

import pandas as pd

from regunits.errors import counted
from regunits.intervals import on_genome, overlaps
from regunits.io.dynamics import read_count_tests
from regunits.io.links import read_best_links
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_genome, read_table, write_table
from regunits.io.variants import variant_blocks
from regunits.steps import ChangedFile, CountTestsFile, GenomeFile, Output, SiteCountsFile
from regunits.targets.variants import annotate, site_changes

log = logging.getLogger(__name__)


def run(
    *,
    variants: Annotated[Path, "Variants as VCF or BED"],
    genome: GenomeFile,
    counts: SiteCountsFile,
    enhancer_genes: Annotated[Path | None, "The sites' genes, from link_genes"] = None,
    count_tests: CountTestsFile | None = None,
    changed: ChangedFile | None = None,
    placed: Annotated[Output, "A row for each variant in a site, and each gene of that site"],
) -> None:
    sequences, sites = read_genome(genome), read_site_counts(counts).sites
    parts, total = [], 0
    for block in variant_blocks(variants):
        total, block = total + len(block), on_genome(block, sequences)
        variant, site = overlaps(block, sites)
        parts.append(block.iloc[variant].assign(enhancer_id=sites["id"].array[site]))
    inside = pd.concat(parts).drop_duplicates()
    links = read_best_links(enhancer_genes, inside["enhancer_id"]) if enhancer_genes else None
    changes = None
    if count_tests and changed:
        changes = site_changes(
            sites["id"], *read_count_tests(count_tests), read_table(changed)["id"]
        )
    write_table(annotate(inside, links, changes, sequences), placed, digits=4)
    found = len(inside.drop(columns="enhancer_id").drop_duplicates())
    log.info(f"{found:,} of {counted(total, 'variant')} lie in a site.")
