"""Link every active site to its genes, and weigh the links of changed sites by expression."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from tqdm import tqdm

from regunits import marks
from regunits.errors import counted
from regunits.findings import note
from regunits.genome import Genome
from regunits.io.bed import read_bed
from regunits.io.bedpe import read_bedpe, write_bedpe, write_interact
from regunits.io.genes import read_genes
from regunits.io.links import write_candidates, write_links
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_genome, read_samples, read_table, write_table
from regunits.io.tracks import read_track
from regunits.options.targets import Contacts, Linking
from regunits.steps import (
    OPTIONAL,
    ChangedFile,
    ExpressionFile,
    GenesFile,
    GenomeFile,
    Output,
    SamplesFile,
    Seed,
    SiteCountsFile,
)
from regunits.targets.changed import CHANGE_COLUMNS, Changed
from regunits.targets.contacts import (
    PairContacts,
    diagonals_for,
    observed_and_expected,
    weights_for,
)
from regunits.targets.link_model import ACCESSIBILITY, ACTIVITY, CONTACT, bundled_model
from regunits.targets.linker import Linker
from regunits.targets.promoters import Expression
from regunits.targets.study import Libraries, active_sites, levels_and_promoters
from regunits.targets.summary import summarise
from regunits.targets.units import LIKELY

log = logging.getLogger(__name__)


def run(
    *,
    genome: GenomeFile,
    samples: SamplesFile,
    counts: SiteCountsFile,
    mark: Annotated[str, "The mark that they count"] = marks.ACTIVITY,
    activity: Annotated[dict[str, list[Path]], "A sample's track of the activity mark", OPTIONAL],
    accessibility: Annotated[dict[str, list[Path]], "A sample's ATAC or DNase track", OPTIONAL],
    changed: ChangedFile | None = None,
    genes: GenesFile,
    expression: ExpressionFile | None = None,
    tads: Annotated[Path | None, "Domains from find_tads"] = None,
    hic: Annotated[Path | None, "A contact map for all conditions"] = None,
    condition_maps: Annotated[dict[str, list[Path]], "A map of the condition NAME", OPTIONAL],
    loops: Annotated[Path | None, "Loops as BEDPE"] = None,
    enhancer_genes: Annotated[Output, "The genes of every active site in each condition"],
    units: Annotated[Output, "Regulatory units, best first"],
    bedpe: Annotated[Output, "The units as BEDPE"],
    interact: Annotated[Output, "The units as a UCSC interact track"],
    summary: Annotated[Output, "Distances, genes per enhancer and enhancers per gene"],
    candidates: Annotated[Output, "Every pair that was tested for a unit"],
    linking: Linking,
    contacts: Contacts,
    seed: Seed = 1,
) -> None:
    sequences, conditions = read_genome(genome), read_samples(samples)
    table, annotation = read_site_counts(counts), read_genes(genes).on(sequences)
    rna = Expression.of(
        read_table(expression) if expression else None, annotation.genes, conditions
    )
    maps = {"": [hic], **condition_maps} if hic else condition_maps
    role, tracks = (
        ACCESSIBILITY if mark in marks.ACCESSIBILITY else ACTIVITY,
        {ACTIVITY: activity, ACCESSIBILITY: accessibility},
    )
    tracks[role] = {
        name: tracks[role][name] for name in table.design.samples if name in tracks[role]
    }
    libraries = {name: _libraries(own, conditions, sequences) for name, own in tracks.items()}
    levels, promoters = levels_and_promoters(table, role, libraries, annotation, rna, sequences)
    model = bundled_model([*levels, *([CONTACT] if maps else [])])
    linker = Linker(
        table.sites, levels, promoters, read_bed(tads) if tads else None, model, linking
    )

    active = active_sites(table, levels[role])
    pairs = linker.plausible(np.flatnonzero(active.any(axis=1)))
    changes = read_table(changed) if changed else pd.DataFrame(columns=["id", *CHANGE_COLUMNS])
    differing = Changed(changes, table, rna, linker)
    measured = _contacts(linker, [pairs, differing.candidates], maps, sequences, contacts)
    links = linker.links(pairs, active, table.design.levels, measured.rows(slice(len(pairs))))
    write_links(links, pairs, table.sites, promoters.genes, table.design.levels, enhancer_genes)
    write_candidates(differing.candidates, differing.enhancers, promoters.genes, candidates)
    log.info(f"Linked {counted(pairs['site'].nunique(), 'active site')} to genes.")

    anchors = read_bedpe(loops, sequences) if loops else None
    found = differing.units(measured.rows(slice(len(pairs), None)), anchors, seed)
    write_table(found, units)
    write_bedpe(found, bedpe)
    write_interact(found, interact)
    write_table(summarise(found), summary)
    if changed:
        _say_units(found, differing, expression is not None)


def _libraries(
    tracks: dict[str, list[Path]], conditions: dict[str, str], genome: Genome
) -> Libraries:
    """By condition. Each is read only when its turn comes."""

    def read(condition: str) -> Iterator[np.ndarray]:
        paths = (
            path
            for name in sorted(tracks)
            if conditions[name] == condition
            for path in tracks[name]
        )
        return (read_track(path).on(genome).values for path in dict.fromkeys(paths))

    return {condition: read(condition) for condition in {conditions[name] for name in tracks}}


def _contacts(
    linker: Linker,
    tables: list[pd.DataFrame],
    maps: dict[str, list[Path]],
    genome: Genome,
    options: Contacts,
) -> PairContacts:
    """Of the pairs of these tables, end to end, so that each map is read once."""
    if not maps:
        return PairContacts({})
    from regunits.io.contacts import PooledMap

    ends = pd.concat(map(linker.ends, tables))
    rows_of, positions = ends.groupby("chrom").indices, ends[["summit", "tss"]].to_numpy()
    found = {name: np.zeros((2, len(ends)), np.float32) for name in maps}
    for name, paths in maps.items():
        pooled = PooledMap(paths, options.hic_resolution, genome)
        shared = [str(chrom) for chrom in rows_of if chrom in pooled.sizes]
        for chrom in tqdm(shared, "Reading contacts", unit="sequence", disable=None, leave=False):
            a, b = positions[rows_of[chrom]].T
            band, own = pooled.read(chrom, diagonals_for(np.abs(a - b).max(), pooled.resolution))
            weights = weights_for(band, own, options.hic_balance)
            bins = a // pooled.resolution, b // pooled.resolution
            found[name][:, rows_of[chrom]] = observed_and_expected(band, weights, *bins)
    return PairContacts(found)


def _say_units(units: pd.DataFrame, differing: Changed, has_expression: bool) -> None:
    if covariation := differing.covariation:
        if means := ", ".join(point.condition for point in covariation.points if not point.paired):
            log.info(f"No sample of {means} has both ChIP and RNA, so means are compared.")
        if not covariation.correlates:
            log.info(
                "Two points allow no correlation: units rest on direction of change and score."
            )
    elif has_expression:
        message = "Fewer than two conditions have both ChIP and RNA: units rest on their score."
        note("expression", "targets", message)
    found = counted(len(units), "possible link")
    if len(units):
        found += f" between {counted(units['enhancer_id'].nunique(), 'enhancer')}"
        found += f" and {counted(units['gene_id'].nunique(), 'gene')}"
        found += f", {(units['probability'] > LIKELY).sum():,} more likely true than false"
    log.info(f"Found {found}.")
