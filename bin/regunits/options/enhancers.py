"""Options of enhancer prediction."""

from dataclasses import dataclass

from regunits.options.declare import option


@dataclass(frozen=True)
class Peaks:
    """Enhancer peaks"""

    peak_cutoff: float = option(0.5, "Least probability of a peak", minimum=0.01, maximum=1)
    peak_flank: int = option(
        5, "Bins of 100 bp on each side of a peak's summit", minimum=0, maximum=100
    )
    peak_cluster_distance: int = option(
        12_500, "Peaks less than this many bp apart form a cluster", minimum=1, maximum=10**9
    )


@dataclass(frozen=True)
class PromoterZone:
    """Enhancers and promoters"""

    promoter_distance: int = option(
        2000,
        "A promoter reaches this many bp from each transcript's start in --gtf",
        minimum=0,
        maximum=100_000,
    )


@dataclass(frozen=True)
class Candidates:
    """Dynamic enhancers: sites to test"""

    weak_probability: float = option(
        0.02,
        "Besides peaks and enriched sites, test those that reach this probability in any sample",
        minimum=0.01,
        maximum=1,
    )
