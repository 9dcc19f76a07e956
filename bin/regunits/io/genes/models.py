"""Where the readers of gene files gather what they find."""

import re
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from regunits.annotation import MODEL_COLUMNS, PART_COLUMNS, Annotation
from regunits.errors import InputError

_MAX_POSITION = 1 << 36
_NCBI_ID = re.compile(r"(?:GeneID|EntrezGene):(\d+)")


class Naming(NamedTuple):
    """What a file calls a gene."""

    id: str
    name: str
    biotype: str = ""
    ncbi_id: str = ""


def ncbi_id(attributes: str) -> str:
    """NCBI's GeneID, from the cross-references of a GTF or GFF3 row."""
    found = ("GeneID:" in attributes or "EntrezGene:" in attributes) and _NCBI_ID.search(attributes)
    return found[1] if found else ""


class Models:
    """Gene models, and in `parts` four numbers for each of their stretches (`PART_COLUMNS`)."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[tuple[str | bool, ...]] = []
        self.parts = array("q")

    def add(self, gene: Naming, chrom: str, strand: str, is_gene: bool = False) -> int:
        """A new model's number."""
        self.rows.append((*gene, chrom, strand if strand in ("+", "-") else ".", is_gene))
        return len(self.rows) - 1

    def annotation(self, without: Sequence[int] = ()) -> Annotation:
        """Of all models but those numbered in `without`."""
        numbers = np.frombuffer(self.parts, np.int64).reshape(-1, len(PART_COLUMNS))
        if without:
            numbers = numbers[~np.isin(numbers[:, 0], without)]
        if not len(numbers):
            raise InputError("it holds no gene, transcript or exon with an id.", self.path)
        parts = pd.DataFrame(numbers, columns=PART_COLUMNS, copy=False)
        wrong = (parts["start"] < 0) | (parts["end"] < parts["start"])
        wrong |= parts["end"] >= _MAX_POSITION
        if wrong.any():
            model, _, start, end = numbers[wrong.argmax()]
            raise InputError(
                f"a part of {self.rows[model][0]} runs from {start + 1:,} to {end:,}. Positions "
                "must lie on the sequence, the lower one first on either strand.",
                self.path,
            )
        return Annotation.assemble(pd.DataFrame(self.rows, columns=MODEL_COLUMNS), parts)
