"""The motifs of every site, as they pass between steps."""

from pathlib import Path

import pandas as pd

from regunits.io.arrays import load_arrays, save_arrays
from regunits.motif_sites import MotifSites

_KIND, _VERSION = "motif sites", 1


def write_motif_sites(found: MotifSites, path: Path) -> None:
    arrays = {str(name): column.to_numpy() for name, column in found.sites.items()}
    arrays |= {"row": found.sites.index.to_numpy(), "presence": found.presence}
    save_arrays(path, _KIND, _VERSION, {"motifs": found.motifs.to_dict("list")}, arrays)


def read_motif_sites(path: Path) -> MotifSites:
    header, arrays = load_arrays(path, _KIND, _VERSION)
    rows, presence = arrays.pop("row"), arrays.pop("presence")
    return MotifSites(pd.DataFrame(header["motifs"]), pd.DataFrame(arrays, rows), presence)
