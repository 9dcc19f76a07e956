"""Tables of links between sites and genes, which have up to millions of rows."""

from pathlib import Path

import numpy as np
import pandas as pd

from regunits.count_model import PLACE
from regunits.io.tables import table_blocks, write_joined

_STEPS = 10_000  # probabilities have four decimals
_GENE = ["gene_id", "gene_name"]


def write_links(
    links: pd.DataFrame,
    pairs: pd.DataFrame,
    sites: pd.DataFrame,
    genes: pd.DataFrame,
    starts: pd.DataFrame,
    path: Path,
) -> None:
    """`links` has `pair condition probability`, and `pairs` has `site gene start distance`."""
    pair, condition = links["pair"].to_numpy(), links["condition"].cat
    site, gene, start = (pairs[name].to_numpy()[pair] for name in ("site", "gene", "start"))
    steps = np.rint(links["probability"].to_numpy() * _STEPS).astype(int)
    parts = [
        (sites[PLACE].rename(columns={"id": "enhancer_id"}), site),
        (genes[_GENE], gene),
        (pd.DataFrame({"condition": condition.categories}), condition.codes.to_numpy()),
        (pd.DataFrame({"probability": np.arange(_STEPS + 1) / _STEPS}), steps),
        (pairs[["distance"]], pair),
        (starts[["tss"]], start),
    ]
    write_joined(parts, path)


def write_candidates(
    pairs: pd.DataFrame, sites: pd.DataFrame, genes: pd.DataFrame, path: Path
) -> None:
    """`enhancer_id gene_id gene_name`."""
    ids = sites[["id"]].rename(columns={"id": "enhancer_id"})
    write_joined([(ids, pairs["site"].to_numpy()), (genes[_GENE], pairs["gene"].to_numpy())], path)


def read_best_links(path: Path, enhancers: pd.Series) -> pd.DataFrame:
    """These enhancers' genes, each in the first `condition` with its highest `probability`."""
    kept = ["enhancer_id", *_GENE, "probability", "condition"]
    links = pd.concat(
        block.loc[block["enhancer_id"].isin(enhancers), kept] for block in table_blocks(path)
    )
    links = links.sort_values("probability", ascending=False, kind="stable")
    return links.drop_duplicates(["enhancer_id", "gene_id"])
