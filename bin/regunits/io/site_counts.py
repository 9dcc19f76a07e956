"""The table of sites × samples, as it passes between steps."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.count_model import CountModel, SiteCounts
from regunits.design import Design
from regunits.genome import Genome
from regunits.intervals import covered, in_genome_order, on_genome
from regunits.io.arrays import load_arrays, save_arrays
from regunits.io.bed import read_bed
from regunits.io.counts import read_sites
from regunits.io.design import SPIKE_IN
from regunits.io.tables import read_table

_KIND, _VERSION = "site counts", 1
_MODEL = [field.name for field in fields(CountModel)]


def write_site_counts(table: SiteCounts, path: Path) -> None:
    design = table.design
    header = {
        "samples": design.samples,
        "conditions": design.conditions,
        "covariates": {name: values.tolist() for name, values in design.covariates.items()},
        "sites": table.sites.to_dict("list"),
        "libraries": table.libraries.to_dict("list"),
    }
    arrays = {name: getattr(table.model, name) for name in _MODEL}
    save_arrays(path, _KIND, _VERSION, header, arrays | {"site": table.site})


def read_site_counts(path: Path) -> SiteCounts:
    header, arrays = load_arrays(path, _KIND, _VERSION)
    covariates = {name: np.array(values) for name, values in header["covariates"].items()}
    sites = pd.DataFrame(header["sites"])
    numbers = dict.fromkeys(["start", "end", "summit", "distance"], np.int64)
    return SiteCounts(
        sites.astype(dict.fromkeys(sites, str) | numbers),
        arrays.pop("site"),
        CountModel(**arrays),
        Design(header["samples"], header["conditions"], covariates),
        pd.DataFrame(header["libraries"]),
    )


def read_given_sites(path: Path, genome: Genome, blacklist: Path | None) -> pd.DataFrame:
    return kept_sites(read_sites(path), genome, blacklist).reset_index(drop=True)


def kept_sites(regions: pd.DataFrame, genome: Genome, blacklist: Path | None) -> pd.DataFrame:
    """The regions on the genome and off the blacklist, in its order, with their index labels."""
    regions = on_genome(regions, genome)
    if blacklist:
        regions = regions[covered(regions, on_genome(read_bed(blacklist), genome)) == 0]
    return (
        in_genome_order(regions.assign(row=regions.index), genome)
        .set_index("row")
        .rename_axis(None)
    )


def read_spike_in(path: Path | None, design: Design) -> np.ndarray | None:
    """Each sample's spike-in, if there is a table and it has that column."""
    if not path or SPIKE_IN not in (table := read_table(path)):
        return None
    return table.set_index("sample").loc[design.samples, SPIKE_IN].to_numpy(float)
