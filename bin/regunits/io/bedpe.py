"""Pairs of intervals: BEDPE, and UCSC's interact format."""

import re
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.bed import read_by_position
from regunits.io.numbers import parse_position
from regunits.io.tables import write_table

_INTERACT_TRACK = (
    'track type=interact name="Regulatory units" description="Enhancers and their target genes" '
    "interactDirectional=true useScore=on maxHeightPixels=200:100:50 visibility=full\n"
)


def read_bedpe(path: Path, genome: Genome | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The two anchors of each pair as `chrom start end`, in the genome's spelling if it has one."""
    table = read_by_position(path, columns=6)
    second = []
    for row in table.itertuples(index=False):
        try:
            start, end = parse_position(row[4]), parse_position(row[5])
            if not 0 <= start <= end:
                raise ValueError(row)
        except ValueError:
            found = " ".join(map(str, row)).strip()
            raise InputError(
                f"the line {found!r} has no second interval in columns 4 to 6. Is this BEDPE?", path
            ) from None
        second.append((row[3], start, end))
    first = table[["chrom", "start", "end"]]
    other = pd.DataFrame(second, columns=first.columns).astype(first.dtypes)
    ours = genome.spellings({*first["chrom"], *other["chrom"]}) if genome else {}
    first, other = (t.assign(chrom=[ours.get(c, c) for c in t["chrom"]]) for t in (first, other))
    return first, other


def write_bedpe(units: pd.DataFrame, path: Path) -> None:
    """Enhancer, then the gene's first base; name, score and strands."""
    columns = [
        *(units["chrom"], units["start"], units["end"]),
        *(units["chrom"], units["tss"], units["tss"] + 1),
        *(_names(units), units["score"], ".", units["strand"]),
    ]
    write_table(pd.DataFrame(dict(enumerate(columns))), path, header=False)


def write_interact(units: pd.DataFrame, path: Path) -> None:
    """Arcs from enhancer to gene, shaded by score, in the order that bedToBigBed needs."""
    chrom, tss = units["chrom"], units["tss"]
    columns = [
        *(chrom, units["start"].clip(upper=tss), units["end"].clip(lower=tss + 1), _names(units)),
        *((1000 * units["score"]).round().astype(int), units["score"], ".", "0"),
        *(chrom, units["start"], units["end"], _word(units["enhancer_id"]), "."),
        *(chrom, tss, tss + 1, _word(units["gene_name"]), units["strand"]),
    ]
    write_table(pd.DataFrame(dict(enumerate(columns))).sort_values([0, 1, 2, 3]), path, False)
    path.write_bytes(_INTERACT_TRACK.encode() + path.read_bytes())


def _names(units: pd.DataFrame) -> pd.Series:
    return _word(units["enhancer_id"]) + "/" + _word(units["gene_name"])


def _word(names: pd.Series) -> pd.Series:
    """Genome browsers split fields at any space."""
    words = {name: re.sub(r'[\s"]', "_", name) for name in names.unique()}
    return names.map(words).astype(object)
