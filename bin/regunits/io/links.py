"""Tables of links between sites and genes, which have up to millions of rows."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.count_model import PLACE
from regunits.io.tables import table_blocks, write_joined

_STEPS = 10_000  # probabilities have four decimals
_GENE = ["gene_id", "gene_name"]


def write_links(
    blocks: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]],
    pairs: pd.DataFrame,
    sites: pd.DataFrame,
    genes: pd.DataFrame,
    conditions: list[str],
    path: Path,
) -> None:
    """A block is rows of `pairs` (`site gene distance tss`) and `conditions`, and their chances."""
    site, gene = pairs["site"].to_numpy(), pairs["gene"].to_numpy()
    tables = [
        sites[PLACE].rename(columns={"id": "enhancer_id"}),
        genes[_GENE],
        pd.DataFrame({"condition": conditions}),
        pd.DataFrame({"probability": np.arange(_STEPS + 1) / _STEPS}),
        pairs[["distance", "tss"]],
    ]
    rows = (
        (site[pair], gene[pair], condition, np.rint(probability * _STEPS).astype(int), pair)
        for pair, condition, probability in blocks
    )
    write_joined(tables, rows, path)


def write_candidates(
    pairs: pd.DataFrame, enhancers: pd.DataFrame, genes: pd.DataFrame, path: Path
) -> None:
    """`enhancer_id gene_id gene_name`, from the row numbers `enhancer` and `gene`."""
    ids = enhancers[["id"]].rename(columns={"id": "enhancer_id"})
    write_joined(
        [ids, genes[_GENE]], [(pairs["enhancer"].to_numpy(), pairs["gene"].to_numpy())], path
    )


def read_best_links(path: Path, enhancers: pd.Series) -> pd.DataFrame:
    """These enhancers' genes, each in the first `condition` with its highest `probability`."""
    kept = ["enhancer_id", *_GENE, "probability", "condition"]
    links = pd.concat(
        block.loc[block["enhancer_id"].isin(enhancers), kept] for block in table_blocks(path)
    )
    links = links.sort_values("probability", ascending=False, kind="stable")
    return links.drop_duplicates(["enhancer_id", "gene_id"])
