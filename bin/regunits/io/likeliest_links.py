"""Reading back the table of every site's genes, which has a row for each condition too."""

from pathlib import Path

import pandas as pd

from regunits.io.columns import unescape

_ROWS_AT_ONCE = 2_000_000  # about 400 MB
_NAMES = ("enhancer_id", "gene_id", "gene_name", "condition")
_NUMBERS = {"start": "int64", "end": "int64", "tss": "int64", "distance": "int64"}


def read_likeliest_links(path: Path) -> pd.DataFrame:
    """Each pair of site and gene once, in the condition in which it is likeliest; best first."""
    types = dict.fromkeys(_NAMES, "str") | _NUMBERS | {"probability": "float64"}
    with pd.read_csv(
        path, sep="\t", usecols=list(types), dtype=types, na_filter=False, chunksize=_ROWS_AT_ONCE
    ) as blocks:
        first, *others = (_unescaped(_likeliest(block)) for block in blocks)
    return _likeliest(pd.concat([first, *others])) if others else first


def _likeliest(links: pd.DataFrame) -> pd.DataFrame:
    links = links.sort_values("probability", ascending=False, kind="stable")
    return links.drop_duplicates(["enhancer_id", "gene_id"])


def _unescaped(links: pd.DataFrame) -> pd.DataFrame:
    return links.assign(
        **{name: links[name].astype("category").cat.rename_categories(unescape) for name in _NAMES}
    )
