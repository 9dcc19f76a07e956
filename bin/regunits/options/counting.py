"""Which reads count, and where."""

from dataclasses import dataclass

from regunits.options.declare import option


@dataclass(frozen=True)
class ChipCounting:
    """Counting ChIP-seq reads"""

    min_mapq: int = option(10, "Least mapping quality of a read", minimum=0, maximum=255)
    keep_duplicates: bool = option(
        False, "Count reads that are flagged as duplicates, as is usual for CUT&RUN and CUT&Tag"
    )
    keep_improper_pairs: bool = option(
        False, "Count pairs that the aligner did not flag as proper, and reads with no mapped mate"
    )
    max_fragment_size: int = option(
        1000, "Longest paired-end fragment, in bp", minimum=1, maximum=1_000_000
    )
    single_end_shift: int = option(
        100, "Bases from a single-end read's 5′ end to where it counts", minimum=0, maximum=10_000
    )


@dataclass(frozen=True)
class RnaCounting:
    """Counting RNA-seq reads"""

    strandedness: str = option(
        "auto",
        "Whether the first read lies on its gene's strand (forward), on the other one (reverse, "
        "as with dUTP kits) or on either; auto infers it for each library",
        choices=("auto", "unstranded", "forward", "reverse"),
    )
    rna_min_mapq: int = option(10, "Least mapping quality of a read", minimum=0, maximum=255)
    rna_keep_multimappers: bool = option(
        False, "Count a read with several alignments at each of them; lower --rna_min_mapq too"
    )
    rna_keep_duplicates: bool = option(
        True, "Count reads that are flagged as duplicates, which highly expressed genes are full of"
    )


@dataclass(frozen=True)
class Quality:
    """Quality control"""

    min_enriched_share: float = option(
        0.03,
        "A ChIP has failed if less of its signal lies in enriched regions; 0 accepts every ChIP",
        minimum=0,
        maximum=1,
    )
    trust_marks: bool = option(False, "Keep samples whose marks look swapped")
