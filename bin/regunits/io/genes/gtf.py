"""GTF: every row names its gene and its transcript."""

import io
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from regunits.annotation import SPAN, Annotation
from regunits.io.genes.features import PART_KINDS, features
from regunits.io.genes.models import Models, Naming, ncbi_id
from regunits.io.text import MAX_LINE, open_bytes, text_lines
from regunits.io.workbook import is_workbook

# The scanner needs `gene` first.
_KINDS = {"gene": SPAN, **PART_KINDS, "transcript": SPAN, "mRNA": SPAN}
_NO_ROW = "\n\n"  # what no attributes begin with
_WORTH_COMPILING = 10_000_000  # bytes; a smaller file is read before the scanner has started
_BLOCK = 1 << 19  # bytes, which stay in the processor's cache


def _attribute(*keys: str) -> list[re.Pattern[str]]:
    """Patterns for `; key "value"`. Quotes may be absent, or doubled by a spreadsheet."""
    return [re.compile(rf';[ "]*{key} +(?:"+(?!;)([^"]*)|([^\s;"]*))') for key in keys]


_GENE_ID, _TRANSCRIPT_ID = _attribute("gene_id", "transcript_id")
_GENE_NAME = _attribute("gene_name", "gene_symbol", "gene")
_BIOTYPE = _attribute("gene_type", "gene_biotype")


def read_gtf(path: Path) -> Annotation:
    reader = _Reader(path)
    if path.stat().st_size < _WORTH_COMPILING or is_workbook(path):
        reader.add_lines(text_lines(path), 1)
    else:
        for first_line, block in _blocks(path):
            if not reader.add_plain(block):
                reader.add_lines(io.StringIO(block.decode(), newline=None), first_line)
    return reader.models.annotation()


def _blocks(path: Path) -> Iterator[tuple[int, bytes]]:
    """Whole lines, with the number of the first."""
    with open_bytes(path) as stream:
        first_line = 1
        while block := stream.read(_BLOCK):
            block = (block + stream.readline(MAX_LINE)).removeprefix(BOM_UTF8)
            yield first_line, block
            first_line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


class _Reader:
    def __init__(self, path: Path) -> None:
        self.models = Models(path)
        self._numbers: dict[tuple[str, str, str, str, bool], int] = {}
        self._gene = Naming("", "")

    def add_lines(self, lines: Iterable[str], first_line: int) -> None:
        last_chrom, last_strand, lead, model = "", "", _NO_ROW, 0
        rows = features(lines, self.models.path, first_line)
        for chrom, _, type_, start, end, strand, attributes in rows:
            if (kind := _KINDS.get(type_)) is None:
                continue
            # A transcript's rows usually follow each other, and begin with the same ids.
            if not (attributes.startswith(lead) and chrom == last_chrom and strand == last_strand):
                gene, transcript, lead = _ids(";" + attributes)
                if not gene:
                    continue
                model = self._model((chrom, strand, gene, transcript, type_ == "gene"), attributes)
                last_chrom, last_strand = chrom, strand
                lead = _NO_ROW if type_ == "gene" else lead
            self.models.parts.extend((model, kind, start, end))

    def add_plain(self, block: bytes) -> bool:
        """`add_lines`, several times as fast. False, with nothing added, unless all are plain."""
        from regunits.io.genes import gtf_scan as s

        if not block.endswith(b"\n") or not block.isascii():
            return False
        if (rows := s.scan(block, list(_KINDS))) is None:
            return False
        text, is_new, models = block.decode("latin-1"), rows[:, s.IS_NEW], []
        for row in zip(*rows[is_new > 0].T.tolist(), strict=True):
            type_, _, _, _, line, chrom_end, strand, gene, gene_end, tx, tx_end, line_end = row
            ids = text[gene:gene_end].strip(), text[tx:tx_end].strip()
            key = (sys.intern(text[line:chrom_end]), text[strand], *ids, type_ == 0)
            models.append(self._model(key, text[strand + 4 : line_end]))
        model = np.array(models, np.int64)[np.cumsum(is_new) - 1]
        kind = np.array(list(_KINDS.values()))[rows[:, s.TYPE]]
        parts = np.column_stack([model, kind, rows[:, s.START], rows[:, s.END]])
        self.models.parts.frombytes(parts.tobytes())
        return True

    def _model(self, key: tuple[str, str, str, str, bool], attributes: str) -> int:
        number = self._numbers.setdefault(key, new := len(self._numbers))
        if number == new:
            chrom, strand, gene, _, is_gene = key
            if gene != self._gene.id or not (self._gene.name and self._gene.biotype):
                told = ";" + attributes
                names = _first_value(told, _GENE_NAME), _first_value(told, _BIOTYPE)
                self._gene = Naming(gene, *names, ncbi_id(told))
            self.models.add(self._gene, chrom, strand, is_gene)
        return number


def _ids(attributes: str) -> tuple[str, str, str]:
    """A row's gene and transcript, and how a further row of that transcript would begin."""
    gene, transcript = _GENE_ID.search(attributes), _TRANSCRIPT_ID.search(attributes)
    gene_id, transcript_id = _value(gene), _value(transcript)
    if gene and transcript and gene_id and transcript_id:
        return gene_id, transcript_id, attributes[1 : max(gene.end(), transcript.end()) + 1]
    return gene_id or _first_value(attributes, _GENE_NAME) or transcript_id, transcript_id, _NO_ROW


def _value(found: re.Match[str] | None) -> str:
    return (found[1] or found[2] or "").strip() if found else ""


def _first_value(attributes: str, patterns: list[re.Pattern[str]]) -> str:
    for pattern in patterns:
        if value := _value(pattern.search(attributes)):
            return value
    return ""
