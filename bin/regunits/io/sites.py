"""Files of sites: transcripts, our own peaks, accessible regions and labelled sites."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from regunits.errors import InputError, a_few
from regunits.genome import Genome
from regunits.io.bed import read_bed
from regunits.io.genes.stored import load_genes


def read_transcripts(genes: Path, genome: Genome) -> pd.DataFrame:
    """The transcripts on the genome, from the file that `read_genes` wrote."""
    annotation = load_genes(genes)
    return replace(annotation, exons=annotation.exons[:0]).on(genome).transcripts


def read_peaks(path: Path) -> pd.DataFrame:
    """`chrom start end` of a BED that a step wrote, without the cost of `read_bed`'s checks."""
    kinds = {"chrom": "str", "start": "int64", "end": "int64"}
    if not path.stat().st_size:
        return pd.DataFrame(columns=list(kinds)).astype(kinds)
    return pd.read_csv(
        path, sep="\t", names=list(kinds), usecols=[0, 1, 2], dtype=kinds, na_filter=False
    )


def read_accessible(path: Path) -> pd.DataFrame:
    """`chrom start end summit`. The summit is a narrowPeak's own, or else the middle."""
    peaks = read_bed(path, columns=11)
    width, offset = peaks["end"] - peaks["start"], pd.to_numeric(peaks["10"], errors="coerce")
    # BED12 has a number in its tenth column too, but has more columns.
    stated = (peaks["11"] == "") & (offset >= 0) & (offset < width)
    summit = peaks["start"] + offset.where(stated, width // 2).astype("int64")
    return peaks[["chrom", "start", "end"]].assign(summit=summit)


def read_sites(path: Path, labels: Sequence[str]) -> pd.DataFrame:
    """`chrom start end label`, each site narrowed to its middle base."""
    sites = read_bed(path, columns=4)
    label = sites["name"].str.lower().str.replace(r"[ -]", "_", regex=True)
    if unknown := sites["name"][~label.isin(labels)].unique().tolist():
        raise InputError(
            f"its fourth column has {a_few(map(repr, unknown))}. Label each site as one of "
            f"{', '.join(labels)}.",
            path,
        )
    middle = (sites["start"] + sites["end"]) // 2
    return pd.DataFrame(
        {"chrom": sites["chrom"], "start": middle, "end": middle + 1, "label": label}
    )
