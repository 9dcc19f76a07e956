"""Training the two forests of the default recipe.

One sample shows one depth and one antibody, so its sites are sequenced again many times in
simulation, at random depth and signal-to-noise, and the forests learn from those.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from regunits.enhancers import rings, sites
from regunits.enhancers.forest import from_sklearn
from regunits.enhancers.levels import Levels
from regunits.enhancers.rings import RING_BINS, Rings
from regunits.enhancers.sites import ACTIVE_PROMOTER, ENHANCER
from regunits.marks import ACCESSIBILITY, ACTIVITY, PRIMING, PROMOTER
from regunits.model import MAIN_MARKS, Forest, Model

# The numbers here were chosen by judgement, and checked on the test across cell types.
_ROWS = 60_000  # simulated sites, for a share of 1
# Hard negatives get more than their share of a genome, because plain background is soon learnt.
_ACTIVE_MIX = {
    ENHANCER: 0.30,
    ACTIVE_PROMOTER: 0.04,
    sites.INACTIVE_PROMOTER: 0.05,
    sites.INACTIVE_ENHANCER: 0.08,
    sites.INTRAGENIC: 0.12,
    sites.INTERGENIC: 0.50,
}
# Enhancers that keep their other marks, but at most a quarter of their H3K27ac or of their
# accessibility, count as inactive.
_PRIMED_SHARE, _PRIMED_ACTIVITY = 0.08, 0.25
_ENHANCER_MIX = {ENHANCER: 0.55, ACTIVE_PROMOTER: 0.45}
# Beside a promoter, H3K4me3 gives way to H3K4me1, as at an enhancer. Labelled sites are centres,
# so such flanks are added: promoters as seen from this many bp away.
_FLANK_SHARE, _FLANK_DISTANCE = 0.2, (1000, 2500)

_DEPTHS = (0.05, 4.0)  # background fragments per bin
_FOLDS = {ACTIVITY: (6, 100), PRIMING: (4, 40), PROMOTER: (12, 200)}  # strong ÷ background
_FOLDS |= dict.fromkeys(ACCESSIBILITY, (6, 100))
_FOLDS_OF_OTHERS = (3, 20)
_LEVEL_ERROR = 0.3  # SD of the log of a sample's strong level, which depends on its peak density
_MOST_LEAVES = 128

Sample = Mapping[str, Rings]


def train_rings(
    sample: Sample, labels: np.ndarray, trees: int, seed: int, threads: int = 1
) -> Model:
    """`sample` has a column per site, with the main mark first; `labels` is each site's class."""
    rng = np.random.default_rng(seed)

    def drawn(mix: dict[str, float]) -> tuple[Sample, np.ndarray]:
        rows = sites.draw(labels, mix, _ROWS, rng)
        return {mark: own.at(rows) for mark, own in sample.items()}, labels[rows]

    def fit(real: Sample, positive: np.ndarray, *decoys: Sample) -> Forest:
        """`positive` is per real site. Decoys are negatives."""
        features = [
            rings.features({mark: _resequence(mark, own, rng) for mark, own in part.items()})
            for part in (real, *decoys)
        ]
        table = np.vstack([np.column_stack(list(part.values())) for part in features])
        forest = RandomForestClassifier(
            trees,
            max_leaf_nodes=_MOST_LEAVES,
            min_samples_leaf=10,
            max_samples=0.3,
            random_state=seed,
            n_jobs=threads,
        ).fit(table, np.pad(positive, (0, len(table) - len(positive))))
        return from_sklearn(forest, tuple((name, 0) for name in features[0]))

    real, label = drawn(_ACTIVE_MIX)
    needed = [mark for mark in sample if mark in MAIN_MARKS]
    primed = [_primed(drawn({ENHANCER: _PRIMED_SHARE})[0], mark, rng) for mark in needed]
    active = fit(real, np.isin(label, list(_ENHANCER_MIX)), *primed)
    if PROMOTER not in sample:  # the other marks do not tell promoters apart, but genes do
        return Model("rings", tuple(sample), active, Forest.certain(active.features))
    real, label = drawn(_ENHANCER_MIX)
    promoters, _ = drawn({ACTIVE_PROMOTER: _FLANK_SHARE})
    enhancer = fit(real, label == ENHANCER, _flanks(promoters, rng))
    return Model("rings", tuple(sample), active, enhancer)


def _primed(enhancers: Sample, mark: str, rng: np.random.Generator) -> Sample:
    own = enhancers[mark]
    lost = 1 - rng.uniform(0, _PRIMED_ACTIVITY, len(own.means[0]))
    means = own.means - lost * np.maximum(own.means - own.levels.background, 0)
    return {**enhancers, mark: replace(own, means=means)}


def _flanks(promoters: Sample, rng: np.random.Generator) -> Sample:
    nearest, farthest = _FLANK_DISTANCE
    distance = rng.uniform(nearest, farthest, len(promoters[PROMOTER].means[0]))
    return {mark: own.seen_from(distance) for mark, own in promoters.items()}


def _resequence(mark: str, own: Rings, rng: np.random.Generator) -> Rings:
    """Each site as another library would show it."""
    n = own.means.shape[1]
    depth, fold = (
        np.exp(rng.uniform(np.log(low), np.log(high), n))
        for low, high in (_DEPTHS, _FOLDS.get(mark, _FOLDS_OF_OTHERS))
    )
    base = np.minimum(own.means / own.levels.background, 1)
    enrichment = np.maximum(own.means - own.levels.background, 0) / rings.span(mark, own.levels)
    counts = rng.poisson(RING_BINS * depth * (base + (fold - 1) * enrichment))
    strong = depth * fold * rng.lognormal(0, _LEVEL_ERROR, n)
    return Rings(counts / RING_BINS, Levels(depth, strong, 1.0))
