"""Options of `regunits train` and `regunits evaluate`, which are no part of a run."""

from dataclasses import dataclass
from pathlib import Path

from regunits.options.declare import option
from regunits.options.study import Scope


@dataclass(frozen=True)
class KnownSample:
    """The sample and its known sites"""

    input: Path | None = option(None, "Sample sheet, as for `regunits run`")
    sample: str | None = option(None, "Which sample, if the sheet has several")
    enhancers: Path | None = option(None, "Enhancers active in the sample, as from CAGE: BED")
    accessible: Path | None = option(None, "ATAC-seq or DNase-seq peaks: BED or narrowPeak")
    gtf: Path | None = option(None, "Genes: GTF, GFF3, refGene/genePred or BED")
    expression: Path | None = option(None, "Gene × sample table of counts, FPKM or TPM")
    active_fpkm: float = option(2.0, "A gene above this in all replicates is active", minimum=0)
    sites: Path | None = option(
        None, "Sites labelled in a BED's fourth column, in place of enhancers, gtf and expression"
    )
    blacklist: Path | None = option(None, "Regions to leave out, as BED")
    exclude_sequences: str = option(Scope.exclude_sequences, "Sequences to leave out")
    seed: int = option(Scope.seed, "Seed of every random choice", minimum=0, maximum=2**30)
    cpus: int = option(1, "Cores to use", minimum=1, maximum=1024)


@dataclass(frozen=True)
class Training:
    """Training"""

    recipe: str = option("rings", "Ours, or the CRUP paper's", choices=("rings", "paper"))
    marks: str = option(
        "auto", "Marks to read, such as H3K27ac,H3K4me3; 3 or 6 for the paper's; auto for all"
    )
    trees: int = option(70, "Trees in each forest", minimum=1, maximum=2000)
    flanking_bins: int = option(5, "Bins on each side (paper recipe)", minimum=0, maximum=10)
    search: bool = option(False, "Choose trees and bins by cross-validation (paper recipe)")
    search_repeats: int = option(10, "Training sets per fold of the search", minimum=1, maximum=100)
