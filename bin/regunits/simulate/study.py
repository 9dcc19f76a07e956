"""A landscape as the files that a user would bring."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regunits.io.sheet import COLUMNS
from regunits.io.tables import write_table
from regunits.io.tracks import write_track
from regunits.marks import CONTROL
from regunits.simulate import assays
from regunits.simulate.bam import write_bam
from regunits.simulate.landscape import Landscape

_EXONS = ((0, 400), (1800, 2000), (3200, 4000))


def write_study(
    landscape: Landscape,
    folder: Path,
    seed: int,
    depth: float = 0.7,
    reads: dict[str, Any] | None = None,
) -> dict[str, Path]:
    """Write a study and its truth, and return the options that name its files.

    `reads` holds arguments for `write_bam`. Without it, libraries are stored as binned tracks.
    """
    folder.mkdir(parents=True, exist_ok=True)
    suffix = "npz" if reads is None else "bam"
    rows = []
    for sample, condition in landscape.samples.items():
        files = {mark: f"{sample}.{mark}.{suffix}" for mark in (*assays.MARKS, CONTROL)}
        rows += [(sample, condition, mark, files[mark], files[CONTROL]) for mark in assays.MARKS]
        for number, (mark, file) in enumerate(files.items()):
            track = assays.chip(landscape, sample, mark, seed, depth)
            if reads is None:
                write_track(track, folder / file)
            else:
                write_bam(track, folder / file, seed + 4 * len(rows) + number, **reads)
    pd.DataFrame(rows, columns=COLUMNS).to_csv(folder / "samples.csv", index=False)
    return {"input": folder / "samples.csv", **write_annotation(landscape, folder, seed)}


def write_annotation(landscape: Landscape, folder: Path, seed: int) -> dict[str, Path]:
    """Genes, expression, domains and the planted enhancers."""
    files = {"gtf": "genes.gtf", "expression": "expression.tsv", "tads": "tads.bed"}
    paths = {option: folder / name for option, name in files.items()}
    paths["gtf"].write_text(_gtf(landscape.genes))
    write_table(assays.gene_counts(landscape, seed), paths["expression"])
    write_table(landscape.tads, paths["tads"], header=False)
    write_table(landscape.enhancers, folder / "planted_enhancers.tsv")
    return paths


def _gtf(genes: pd.DataFrame) -> str:
    lines = []
    for gene in genes.itertuples():
        about = f'gene_id "{gene.gene_id}"; transcript_id "{gene.gene_id}.t"; '
        about += f'gene_name "{gene.gene_name}";'
        coding = np.clip(_EXONS, 200, 3600)
        for feature, spans in (("exon", _EXONS), ("CDS", coding)):
            for start, end in spans:
                fields = (gene.chrom, "regunits", feature, gene.start + start + 1, gene.start + end)
                lines.append("\t".join(map(str, (*fields, ".", gene.strand, ".", about))) + "\n")
    return "".join(lines)
