"""What sequencing a landscape gives: ChIP fragments per bin, and RNA counts."""

import zlib

import numpy as np
import pandas as pd

from regunits.genome import BIN_SIZE
from regunits.marks import ACTIVITY, PRIMING, PROMOTER
from regunits.simulate.landscape import Landscape
from regunits.track import Track, narrow

MARKS = (ACTIVITY, PRIMING, PROMOTER)

# Two humps around a nucleosome-free centre: (fold over background, distance and width in bp).
_ENHANCER = {ACTIVITY: (22, 300, 260), PRIMING: (9, 600, 480), PROMOTER: (1.5, 250, 200)}
_PROMOTER = {ACTIVITY: (25, 350, 330), PRIMING: (3, 1700, 500), PROMOTER: (70, 400, 400)}
_REACH = np.arange(-35, 36)  # bins


def chip(
    landscape: Landscape,
    sample: str,
    mark: str,
    seed: int,
    depth: float = 0.7,
    efficiency: float = 1.0,
) -> Track:
    """`depth` is fragments per bin, and `efficiency` scales all enrichment. `Input` has none."""
    rate = expected_rate(landscape, sample, mark, efficiency)
    counts = generator(seed, sample, mark).poisson(rate * (depth / rate.mean()))
    return Track(landscape.genome, narrow(counts))


def expected_rate(
    landscape: Landscape, sample: str, mark: str, efficiency: float, background: float = 1.0
) -> np.ndarray:
    """Per bin, in times the usual background."""
    rate = _background(landscape) * background
    if mark in MARKS:
        enhancers, genes = landscape.enhancers, landscape.genes
        activity = landscape.enhancer_activity[sample].to_numpy()
        if mark == PRIMING:  # an enhancer that is switched off stays primed
            activity = 0.25 + 0.75 * activity
        gene_activity = np.sqrt(landscape.gene_activity[sample].to_numpy())
        for elements, centre, level, shape in (
            (enhancers, "summit", activity, _ENHANCER[mark]),
            (genes, "tss", gene_activity, _PROMOTER[mark]),
        ):
            first = landscape.genome.offsets()[elements["chrom"].map(landscape.genome.index)]
            bins = first + elements[centre].to_numpy() // BIN_SIZE
            height = efficiency * level * elements["strength"].to_numpy()
            np.add.at(rate, bins[:, None] + _REACH, np.outer(height, _humps(*shape)))
    return rate


def _humps(fold: float, distance: int, width: int) -> np.ndarray:
    position = np.abs(_REACH) * BIN_SIZE
    hump = np.exp(-0.5 * ((position - distance) / width) ** 2)
    tail = 0.15 * np.exp(-position / 1200)
    return fold * (hump + tail) * (1 - 0.6 * np.exp(-0.5 * (position / 90) ** 2))


def _background(landscape: Landscape) -> np.ndarray:
    """Chromatin is sheared and mapped unevenly, and alike in every library."""
    bins = landscape.genome.offsets()[-1]
    rng = np.random.default_rng(bins)
    return rng.lognormal(0, 0.2, bins // 20 + 1).repeat(20)[:bins]


def gene_counts(landscape: Landscape, seed: int) -> pd.DataFrame:
    """`gene_id`, then reads per sample."""
    genes = landscape.genes
    counts = _reads(landscape.gene_activity, 600 * genes["strength"] ** 3, generator(seed, "RNA"))
    return genes[["gene_id"]].join(counts)


def enhancer_counts(landscape: Landscape, seed: int) -> pd.DataFrame:
    """`enhancer` as `chr1:100-400`, then CAGE tags per sample."""
    sites = landscape.enhancers
    ids = sites["chrom"] + ":" + sites["start"].astype(str) + "-" + sites["end"].astype(str)
    tags = _reads(landscape.enhancer_activity, 25 * sites["strength"] ** 3, generator(seed, "CAGE"))
    return ids.to_frame("enhancer").join(tags)


def _reads(activity: pd.DataFrame, mean: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    depths = rng.uniform(0.7, 1.4, activity.shape[1])
    return pd.DataFrame(rng.poisson(activity * np.outer(mean, depths)), columns=activity.columns)


def generator(seed: int, *names: str) -> np.random.Generator:
    return np.random.default_rng([seed, *(zlib.crc32(name.encode()) for name in names)])
