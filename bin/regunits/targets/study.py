"""What the link model reads of a study: its sites' levels and its promoters, by condition."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from regunits.annotation import Annotation
from regunits.count_model import SiteCounts
from regunits.genome import Genome
from regunits.targets import activity
from regunits.targets.link_model import ACCESSIBILITY
from regunits.targets.promoters import (
    Expression,
    Promoters,
    PromoterSignal,
    flanked,
    signal_of_sites,
)

Libraries = Mapping[str, Iterable[np.ndarray]]  # by condition; a library has a value per bin

_ENRICHED = 1  # twice the genome's average coverage; chosen by judgement


def levels_and_promoters(
    table: SiteCounts,
    counted: str,
    libraries: Mapping[str, Libraries],
    annotation: Annotation,
    expression: Expression,
    genome: Genome,
) -> tuple[dict[str, np.ndarray], Promoters]:
    """`counted` says whether the table holds activity or accessibility, as do `libraries`' keys.

    Libraries tell of the promoters, which the table may lack, and of the other mark at the sites.
    """
    sites, conditions, starts = table.sites, table.design.levels, annotation.start_sites()
    own = activity.relative(activity.density(_mean_signal(table), sites), sites)
    levels, signals = {counted: own}, {}
    for role, by_condition in libraries.items():
        if not by_condition.keys() & conditions:
            continue
        places = pd.concat([flanked(starts), sites[: 0 if role == counted else None]])
        measure = activity.Enrichment(places, genome)
        found = np.full((len(places), len(conditions)), np.nan, np.float32)
        for column, name in enumerate(conditions):
            if name in by_condition:
                found[:, column] = measure(by_condition[name])
        signals[role] = PromoterSignal(found[: len(starts)], _ENRICHED)
        if (
            role != counted
            and (other := _second_mark(found[len(starts) :], sites, own)) is not None
        ):
            levels[role] = other
    told = list(signals.values()) or [signal_of_sites(starts, sites, own)]
    means = expression.means(conditions)
    return levels, Promoters.of(annotation, sites, means, told, signals.get(ACCESSIBILITY))


def active_sites(table: SiteCounts, level: np.ndarray) -> np.ndarray:
    """Sites × conditions. A table of counts shows no background, so there the level decides."""
    model = table.by_site
    if model.background.any():
        return model.above_background(table.design.members)
    return level >= activity.FLOOR


def _mean_signal(table: SiteCounts) -> np.ndarray:
    """Sites × conditions, above the background."""
    model = table.by_site
    return table.design.means(model.signal / model.efficiency.astype(np.float32))


def _second_mark(enrichment: np.ndarray, sites: pd.DataFrame, own: np.ndarray) -> np.ndarray | None:
    """Its relative level. The first mark's stands in where a condition's is absent or flat."""
    strong = np.array([activity.strong_level(column[:, None], sites) for column in enrichment.T])
    if not (usable := strong > _ENRICHED).any():
        return None
    return np.where(usable, enrichment.clip(0) / strong.clip(_ENRICHED), own)
