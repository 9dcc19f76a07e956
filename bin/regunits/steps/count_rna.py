"""Count the fragments of one RNA-seq library in the exons of each gene."""

import json
import logging
from pathlib import Path
from typing import Annotated, Any

from regunits.errors import InputError
from regunits.findings import note
from regunits.io.bam import open_alignments
from regunits.io.genes import read_genes
from regunits.io.tables import write_table
from regunits.options.counting import RnaCounting
from regunits.reads.exons import ExonMap
from regunits.reads.filters import explain_none_passed
from regunits.reads.genes import count_genes
from regunits.steps import GenesFile, Output

log = logging.getLogger(__name__)

_REMEDIES = {
    "duplicate": "--rna_keep_duplicates",
    "low_mapq": "--rna_min_mapq",
    "multimapper": "--rna_keep_multimappers",
}
_FEW_IN_GENES = 0.2  # of fragments; chosen by judgement


def run(
    *,
    alignments: Annotated[Path, "BAM, CRAM or SAM, in any order"],
    genes: GenesFile,
    counts: Annotated[Output, "Table: gene_id count"],
    summary: Annotated[Output, "What became of the reads, and the strandedness, as JSON"],
    options: RnaCounting,
    threads: int = 1,
) -> None:
    annotation = read_genes(genes)
    with open_alignments(alignments, threads, tags=True) as file:
        spellings = annotation.spellings(file.genome) or annotation.spellings(file.genome, genes)
        exons = ExonMap.of(annotation, file.genome, spellings)
        counted, facts = count_genes(file.spliced_reads(), exons, len(annotation.genes), options)
    if not facts["fragments"]:
        raise InputError(explain_none_passed(facts["lost"], _REMEDIES), alignments)
    if not facts["assigned"]:
        raise InputError(
            f"none of its {facts['fragments']:,} fragments lies in the exons of one gene. Check "
            "that --gtf is of the same assembly, and any --strandedness.",
            alignments,
        )
    write_table(annotation.genes[["gene_id"]].assign(count=counted), counts)
    summary.write_text(json.dumps(facts))
    _log_facts(alignments.name, facts)


def _log_facts(name: str, facts: dict[str, Any]) -> None:
    used, inferred = facts["strandedness"], facts["inferred_strandedness"]
    share, sense = facts["assigned"] / facts["fragments"], facts["sense_share"]
    evidence = "" if sense is None else f" ({sense:.0%} of first reads lie on their gene's strand)"
    log.info(
        f"{name}: {facts['fragments']:,} fragments, {share:.0%} of them in genes; "
        f"counted as {used}{evidence}."
    )
    if used not in (inferred, "unstranded"):
        message = f"{name}: --strandedness is {used}, but the reads look {inferred}."
        note("strandedness", name, message)
    elif share < _FEW_IN_GENES:
        message = f"{name}: few fragments lie in genes. Is this RNA-seq, and --gtf its assembly?"
        note("few_in_genes", name, message)
