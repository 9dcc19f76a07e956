"""Options of domain calling and of linking enhancers to genes."""

from dataclasses import dataclass
from pathlib import Path

from regunits.options.declare import option


@dataclass(frozen=True)
class Linking:
    """Target genes"""

    min_link_probability: float = option(
        0.02,
        "Least probability in enhancer_genes.tsv, besides each site's best gene",
        minimum=0,
        maximum=1,
    )
    min_correlation: float | None = option(
        None,
        "Pearson correlation that a regulatory unit needs. Default: 0.9, or less if the unit is "
        "more likely true than false",
        minimum=-1,
        maximum=1,
    )
    min_link_score: float = option(
        0.1,
        "Without a correlation, the score that links an enhancer to more than its best gene",
        minimum=0,
        maximum=1,
    )
    link_window: int = option(
        500_000,
        "Bases searched on each side of an enhancer; for regulatory units, only without domains",
        minimum=1,
        maximum=10_000_000,
    )
    max_link_distance: int = option(
        3_000_000,
        "Bases between enhancer and gene at most, however large their domain",
        minimum=1,
        maximum=10_000_000,
    )


@dataclass(frozen=True)
class Contacts:
    """Contact maps"""

    hic_resolution: int = option(
        25_000, "Bin size; the nearest serves if a map cannot give it", minimum=1000
    )
    hic_balance: bool = option(True, "Balance the map, with its own weights if it has some")


@dataclass(frozen=True)
class Domains:
    """Domain calling"""

    tad_window: int = option(750_000, "TopDom's window, in bases", minimum=3000, maximum=5_000_000)


@dataclass(frozen=True)
class LoopInputs:
    """Loops"""

    loops: Path | None = option(None, "Loops or Capture-C contacts as BEDPE, to mark units with")
