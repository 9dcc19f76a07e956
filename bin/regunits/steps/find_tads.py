"""Write the study's domains: those given, or those that TopDom calls on contact maps."""

import logging
from pathlib import Path
from typing import Annotated

import pandas as pd
from tqdm import tqdm

from regunits.errors import InputError, counted
from regunits.genome import Genome
from regunits.intervals import in_genome_order, on_genome
from regunits.io.contacts import PooledMap
from regunits.io.domains import read_domains
from regunits.io.tables import read_genome, write_table
from regunits.options.targets import Contacts, Domains
from regunits.steps import OPTIONAL, Output
from regunits.targets import topdom
from regunits.targets.contacts import diagonals_for, weighted, weights_for

log = logging.getLogger(__name__)


def run(
    *,
    given: Annotated[Path | None, "Domains as BED"] = None,
    maps: Annotated[list[Path], "Or: a contact map; several are added up", OPTIONAL],
    genome: Annotated[Path | None, "Sequences to keep, in their spelling: name and length"] = None,
    tads: Annotated[Output, "Domains as BED"],
    contacts: Contacts,
    domains: Domains,
) -> None:
    if bool(given) == bool(maps):
        raise InputError("Give either --given or --maps.")
    sequences = read_genome(genome) if genome else Genome.of({})
    if given:
        found = read_domains(given)
    else:
        pooled = PooledMap(maps, contacts.hic_resolution, sequences)
        found = _call(pooled, domains.tad_window, contacts.hic_balance)
    if sequences.names:
        found = in_genome_order(on_genome(found, sequences), sequences)
    write_table(found, tads, header=False)
    if len(found):
        size = (found["end"] - found["start"]).median() / 1000
        log.info(f"{counted(len(found), 'domain')}, with a median length of {size:,.0f} kb.")


def _call(pooled: PooledMap, window_size: int, balanced: bool) -> pd.DataFrame:
    size, rows = pooled.resolution, []
    window = topdom.window_in_bins(window_size, size)
    if not window:
        log.warning("Bins of %d kb are too coarse to call domains on.", size // 1000)
    # A sequence no longer than the window cannot show a boundary.
    names = [name for name, length in pooled.sizes.items() if window and length > window_size]
    for name in tqdm(names, "Calling domains", unit="sequence", disable=None, leave=False):
        band, own = pooled.read(name, diagonals_for(2 * window * size, size))
        band = weighted(band[:, : 2 * window + 1], weights_for(band, own, balanced))
        spans = (topdom.call_domains(band, window) * size).clip(max=pooled.sizes[name])
        rows += [(name, start, end) for start, end in spans]
    return pd.DataFrame(rows, columns=["chrom", "start", "end"])
