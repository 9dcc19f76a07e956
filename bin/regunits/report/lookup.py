"""Finding the locus that a user names: a gene, a site or a region."""

import re
from difflib import get_close_matches

import pandas as pd

from regunits.errors import InputError
from regunits.genome import Genome
from regunits.report.blocks import listed
from regunits.report.locus import Locus, Window, around, links_where
from regunits.report.results import Results
from regunits.targets.units import LIKELY

_REGION = re.compile(r"(.+):(\d[\d,]{0,18})(?:(?:[-–]|\.\.)(\d[\d,]{0,18}))?")
_AROUND_A_BASE = 10_000  # bp on each side


def find_locus(results: Results, name: str) -> Locus:
    """A region is counted from 1, as in genome browsers. An exact name comes before any other."""
    name, sites, genes = name.strip(), results.sites, results.genes
    for spelled in (lambda names: names == name, lambda names: names.str.lower() == name.lower()):
        if len(sites) and len(site := sites[spelled(sites["id"])].head(1)):
            links = links_where(results, "enhancer_id", site["id"])
            return around(results, site["id"].iloc[0], site, links)
        if len(genes) and len(
            gene := genes[spelled(genes["gene_name"]) | spelled(genes["gene_id"])]
        ):
            return _gene(results, gene, name)
    if region := _REGION.fullmatch(name.replace(" ", "")):
        return _region(results, *region.groups())
    raise _unknown(results, name)


def _gene(results: Results, genes: pd.DataFrame, name: str) -> Locus:
    if len(genes) > 1:
        ids = listed(genes["gene_id"])
        raise InputError(f"{len(genes)} genes are called {name}. Give one of their ids: {ids}.")
    links = links_where(results, "gene_id", genes["gene_id"])
    return around(results, genes["gene_name"].iloc[0], genes, links)


def _region(results: Results, chrom: str, first: str, last: str | None) -> Locus:
    genome = results.genome if results.genome.names else _extents(results)
    if not (ours := genome.spellings([chrom]).get(chrom)):
        raise InputError(f"The run has no sequence {chrom}. It has {listed(genome.names)}.")
    start, end = int(first.replace(",", "")) - 1, int((last or first).replace(",", ""))
    if end <= start:
        raise InputError(f"The region ends at {end:,}, before it starts.")
    if start >= (length := genome.sizes[ours]):
        raise InputError(f"The region starts at {start + 1:,}, but {ours} ends at {length:,}.")
    flank = 0 if last else _AROUND_A_BASE
    window = Window(ours, max(start - flank, 0), min(end + flank, length))
    sites = window.of(results.sites)
    links = links_where(results, "enhancer_id", sites.get("id", []))
    likely = links[links["probability"] > LIKELY] if len(links) else links
    return Locus(f"{ours}:{window.start + 1:,}-{window.end:,}", window, links=likely)


def _extents(results: Results) -> Genome:
    """Of a run that read no file with sequence lengths."""
    tables = [table[["chrom", "end"]] for table in (results.sites, results.genes) if len(table)]
    return Genome.of(pd.concat(tables).groupby("chrom", sort=False)["end"].max().to_dict())


def _unknown(results: Results, name: str) -> InputError:
    hint = "The run had no --gtf, so it knows no genes."
    if len(results.genes):
        names = {own.lower(): own for own in results.genes["gene_name"]}
        close = [names[own] for own in get_close_matches(name.lower(), names, 3, 0.75)]
        hint = f"Genes with like names: {listed(close)}." if close else ""
    return InputError(
        f"{name} is no gene, site or region (as chr1:1,000-2,000) of this run. {hint}".strip()
    )
