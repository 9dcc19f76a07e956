"""Options of super-enhancers and the cell states behind them."""

from dataclasses import dataclass
from pathlib import Path

from regunits.options.declare import option


@dataclass(frozen=True)
class SuperEnhancerFiles:
    """Super-enhancers: further inputs"""

    known_super_enhancers: Path | None = option(
        None, "Known super-enhancers to compare with, as BED"
    )
    marker_genes: Path | None = option(
        None, "Genes to follow over the conditions: one a line, perhaps with a group beside it"
    )


@dataclass(frozen=True)
class SuperEnhancers:
    """Super-enhancers"""

    erna_unit: str = option(
        "auto",
        "What --erna holds; auto takes whole numbers for counts and the rest as normalised",
        choices=("auto", "counts", "normalised", "log2"),
    )
    stitch_distance: int = option(
        12_500, "Enhancers whose midpoints are this close are stitched, in bp", minimum=0
    )
    super_promoters: bool = option(
        False, "Also stitch the elements within --promoter_distance of a start site of --gtf"
    )
    proximal_distance: int = option(
        5_000, "Genes this close to a stitched locus are its proximal genes, in bp", minimum=0
    )
    super_min_reads: int = option(
        10, "Reads that a super-enhancer needs in the samples of its condition", minimum=0
    )
    min_known_overlap: float = option(
        0.5,
        "A locus matches a known one if they share more than this part of either",
        minimum=0,
        maximum=1,
    )


@dataclass(frozen=True)
class CellStates:
    """Cell states"""

    serna_states: int | None = option(
        None, "Number of cell states, k (default: chosen from the data)", minimum=1, maximum=100
    )
    serna_max_states: int = option(20, "Largest k that is considered", minimum=2, maximum=100)
    nmf_starts: int = option(200, "Seeded starts of the factorisation", minimum=1, maximum=10_000)
    state_top_loci: int = option(200, "Most super-enhancers listed for a state", minimum=1)
    state_min_fold: float = option(
        1.5, "Fold by which a listed locus exceeds its level in every other state", minimum=1
    )


@dataclass(frozen=True)
class Classification:
    """Classification of cell types"""

    svm_min_samples: int = option(
        20, "Samples that a condition needs to take part in the SVM comparison", minimum=2
    )
    svm_draws: int = option(100, "Random draws of loci of each number", minimum=2, maximum=10_000)
    svm_folds: int = option(5, "Folds of cross-validation", minimum=2, maximum=100)
