"""Options that concern the whole study."""

from dataclasses import dataclass
from pathlib import Path

from regunits.options.declare import option
from regunits.sequence_names import EXCLUDED_SEQUENCES


@dataclass(frozen=True)
class Inputs:
    """Inputs"""

    input: Path | None = option(None, "Sample sheet: sample, condition, mark, file, control")
    gtf: Path | None = option(None, "Genes: GTF, GFF3, refGene/genePred or BED")
    expression: Path | None = option(None, "Gene × sample table, in place of RNA rows")
    tads: Path | None = option(None, "Domains as BED")
    hic: Path | None = option(None, "Contact map (.cool, .mcool or .hic) to call domains from")
    fasta: Path | None = option(None, "Genome, for motifs and GC bias")
    motifs: Path | None = option(None, "Motifs, in place of JASPAR CORE vertebrates")
    gene_sets: Path | None = option(None, "Gene sets as GMT")
    blacklist: Path | None = option(None, "Regions to leave out, as BED")
    erna: Path | None = option(None, "Enhancer × sample expression table")
    regions: Path | None = option(
        None, "Sites to count, test and link, as BED, in place of predicted enhancers"
    )
    counts: Path | None = option(None, "Raw counts, region × sample, in place of reads")
    variants: Path | None = option(None, "Variants to place in enhancers: VCF or BED")
    model: Path | None = option(
        None,
        "A model from `regunits train`, or a folder with CRUP's three .rds files, "
        "in place of the bundled model",
    )


@dataclass(frozen=True)
class Scope:
    """Scope"""

    analyses: str | None = option(
        None, "Comma-separated subset of crup,csre,serna, in place of all that the inputs allow"
    )
    exclude_sequences: str = option(
        EXCLUDED_SEQUENCES,
        "Sequences to leave out: a regular expression, matched in any case",
    )
    seed: int = option(1, "Seed of every random choice", minimum=0, maximum=2**31 - 1)
