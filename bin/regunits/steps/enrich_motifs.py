"""Scan every site for motifs, and find those that are enriched in each cluster of changed ones."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from tqdm import tqdm

from regunits.count_model import SITE
from regunits.enrichment.motifs import cluster_table, logos, placed_hits
from regunits.enrichment.survey import survey
from regunits.errors import InputError, a_few, counted
from regunits.findings import note
from regunits.genome import Genome
from regunits.io.fasta import read_regions
from regunits.io.motif_sites import write_motif_sites
from regunits.io.motifs import jaspar_vertebrates, read_motifs
from regunits.io.tables import read_genome, read_table, write_table
from regunits.options.enrichment import Motifs
from regunits.steps import Output

log = logging.getLogger(__name__)

_MOST_CELLS = 400_000_000  # sites × motifs, a byte each and held twice; a limit of memory
_MOST_LEFT_OUT = 0.1  # of the changed sites, before the user is warned; chosen by judgement


def run(
    *,
    enhancers: Annotated[Path, "The changed sites: chrom, start, end, id and cluster"],
    sites: Annotated[Path | None, "All sites, from describe_sites, to compare them with"] = None,
    fasta: Annotated[Path, "The genome"],
    motifs: Annotated[Path | None, "JASPAR, MEME or HOMER file, in place of JASPAR CORE"] = None,
    genome: Annotated[Path | None, "Sequence lengths that the FASTA must agree with"] = None,
    enrichment: Annotated[Output, "Enrichment of each motif in each cluster"],
    hits: Annotated[Output, "The best hits of each changed site"],
    matrices: Annotated[Output, "Base frequencies of the motifs"],
    families: Annotated[Output, "The family of each motif"],
    motif_sites: Annotated[Output, "The motifs of every site, for find_factors (.npz)"],
    options: Motifs,
    threads: int,
) -> None:
    profiles = read_motifs(motifs) if motifs else jaspar_vertebrates()
    changed = read_table(enhancers)
    regions = read_table(sites) if sites else changed.assign(kind=SITE)
    regions["group"] = regions["id"].map(changed.set_index("id")["cluster"])
    regions = _at_most(_with_sequences(regions, fasta, genome), _MOST_CELLS // len(profiles))
    with tqdm(total=len(regions), desc="Motifs", unit=" sites", disable=None) as bar:
        scanned = survey(regions, profiles, options, threads, bar.update)
    regions = regions.drop(columns="sequence")
    tested = scanned.found.motifs
    write_table(cluster_table(scanned), enrichment)
    write_table(placed_hits(scanned, regions), hits)
    ids = set(tested["id"])
    write_table(logos([motif for motif in profiles if motif.id in ids]), matrices)
    write_table(tested[["family", "id", "name"]].sort_values(["family", "id"]), families)
    write_motif_sites(scanned.found, motif_sites)
    log.info(f"Scanned {counted(len(regions), 'site')} for {counted(len(ids), 'motif')}.")
    if len(regions) and (left_out := [motif.id for motif in profiles if motif.id not in ids]):
        log.info(f"Motifs too short for --motif_alpha ({len(left_out)}): {a_few(left_out)}.")


def _with_sequences(regions: pd.DataFrame, fasta: Path, genome: Path | None) -> pd.DataFrame:
    """The sites whose bases the FASTA holds, with their `sequence`."""
    if regions.empty:
        return regions.assign(sequence=b"")
    sequences, held = read_regions(
        fasta, regions[["chrom", "start", "end"]].itertuples(index=False)
    )
    if genome:
        study = read_genome(genome)
        # In the study's spelling, as the log has already told of aliases.
        shared = {ours: held.sizes[name] for name, ours in study.spellings(held.names).items()}
        study.check_assembly(Genome.of(shared), fasta)
    absent = regions[[not sequence for sequence in sequences]]
    if len(absent) == len(regions) or held.spellings(absent["chrom"]):
        raise InputError(
            f"it does not hold the sites {a_few(absent['id'])} on "
            f"{a_few(absent['chrom'].unique())}. Use the genome that the reads were aligned to.",
            fasta,
        )
    known = np.array([bool(s.strip(b"Nn")) for s in sequences])
    if not known.all():
        message = (
            f"Motifs are sought in {known.sum():,} of {counted(len(regions), 'site')}, as --fasta "
            f"has too few bases of the others, on {a_few(regions['chrom'][~known].unique())}."
        )
        if pd.Series(~known)[regions["group"].notna().to_numpy()].mean() > _MOST_LEFT_OUT:
            note("sequence", "--fasta", message)
        else:
            log.info(message)
    return regions.assign(sequence=sequences)[known]


def _at_most(regions: pd.DataFrame, count: int) -> pd.DataFrame:
    """Evenly spaced sites, where there are too many."""
    if len(regions) <= count:
        return regions
    message = (
        f"Motifs are sought in {count:,} of {len(regions):,} sites, evenly spaced, to bound the "
        "memory. With fewer --motifs, all would be used."
    )
    note("sequence", "--motifs", message)
    return regions.iloc[np.arange(count) * len(regions) // count]
