"""Sites of known class, to train and test models on (Ramisch 2019, §5.8)."""

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.genome import Genome

ENHANCER, ACTIVE_PROMOTER = "enhancer", "active_promoter"
INACTIVE_PROMOTER, INACTIVE_ENHANCER = "inactive_promoter", "inactive_enhancer"
INTRAGENIC, INTERGENIC = "intragenic", "intergenic"
# The paper's picture of a genome, for training sets and for weighting test sets.
PAPER_MIX = {
    ENHANCER: 0.10,
    ACTIVE_PROMOTER: 0.02,
    INACTIVE_PROMOTER: 0.02,
    INTRAGENIC: 0.06,
    INTERGENIC: 0.80,
}
LABELS = (*PAPER_MIX, INACTIVE_ENHANCER)
FOLDS = 5

_CLEARANCE = 2_000  # bp that enhancers keep from promoters, and background from both
_BACKGROUND_SITES = 20_000
_FOLD_BINS = 1_000  # neighbouring sites share reads, so they share a fold


def label_sites(
    candidates: pd.DataFrame,
    accessible: pd.DataFrame,
    genes: pd.DataFrame,
    active_fpkm: float,
) -> pd.DataFrame:
    """Enhancers and promoters, as `chrom start end label` of one base.

    `accessible` has a `summit`. `genes` has a `tss`, and the `least` and `most` FPKM of any
    replicate, which are NaN if the gene was not measured.
    """
    starts = _points(genes, "tss")
    _, peak = intervals.overlaps(candidates, accessible)
    centres = _points(accessible.iloc[np.unique(peak)], "summit")
    active = (genes["least"] > active_fpkm) & _near(starts, accessible, 0)
    inactive = (genes["most"] == 0) & ~_near(starts, starts[genes["most"] != 0], _CLEARANCE)
    parts = {
        ENHANCER: centres[~_near(centres, starts, _CLEARANCE)],
        ACTIVE_PROMOTER: starts[active],
        INACTIVE_PROMOTER: starts[inactive],
    }
    return pd.concat([part.assign(label=label) for label, part in parts.items()]).drop_duplicates()


def background_sites(
    bins: np.ndarray, genome: Genome, candidates: pd.DataFrame, genes: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """A random draw of `bins`, away from candidate enhancers and promoters."""
    rng = np.random.default_rng(seed)
    drawn = np.sort(rng.choice(bins, min(len(bins), _BACKGROUND_SITES), replace=False))
    chrom, start = genome.locate(drawn)
    sites = pd.DataFrame({"chrom": chrom, "start": start, "end": start + 1})
    for elements in (candidates, _points(genes, "tss")):
        sites = sites[~_near(sites, elements, _CLEARANCE)]
    return sites.assign(label=np.where(_near(sites, genes, 0), INTRAGENIC, INTERGENIC))


def held_out(bins: np.ndarray) -> np.ndarray:
    """Every fifth stretch of 100 kb, which training leaves for testing."""
    return bins // _FOLD_BINS % FOLDS == 0


def fold_of(bins: np.ndarray) -> np.ndarray:
    """The cross-validation fold of bins that are not `held_out`."""
    return bins // (_FOLD_BINS * FOLDS) % FOLDS


def draw(
    labels: np.ndarray, mix: dict[str, float], size: int, rng: np.random.Generator
) -> np.ndarray:
    """`size` × its share of sites from each class of `mix` that occurs, repeated only if few."""
    pools = ((np.flatnonzero(labels == label), round(size * share)) for label, share in mix.items())
    return np.concatenate([np.resize(rng.permutation(pool), n) for pool, n in pools if len(pool)])


def _points(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return pd.DataFrame({"chrom": table["chrom"], "start": table[column], "end": table[column] + 1})


def _near(a: pd.DataFrame, b: pd.DataFrame, distance: int) -> np.ndarray:
    wider = b.assign(start=b["start"] - distance, end=b["end"] + distance)
    return intervals.covered(a, wider) > 0
