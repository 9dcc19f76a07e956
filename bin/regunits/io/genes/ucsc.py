"""UCSC's formats, with a row per transcript: genePred (refGene, refFlat, knownGene) and BED."""

import re
from pathlib import Path

from regunits.annotation import CDS, EXON, SPAN, Annotation
from regunits.errors import InputError
from regunits.io.bed import read_bed
from regunits.io.genes.models import Models, Naming
from regunits.io.numbers import parse_position
from regunits.io.text import text_lines

_STRANDS = ("+", "-", ".")
_SPELLED = {  # by BioMart, NCBI, pandas and word processors
    "+": re.compile(r"\+?1(\.0)?|plus|forward", re.IGNORECASE),
    "-": re.compile(r"[-−–](1(\.0)?)?|minus|reverse", re.IGNORECASE),
}


def read_gene_pred(path: Path) -> Annotation:
    models = Models(path)
    for number, line in enumerate(text_lines(path), 1):
        fields = [field.strip('" \n') for field in line.split("\t")]
        if not any(fields) or fields[0].startswith("#") or "txStart" in fields:
            continue
        try:
            _add_gene_pred(models, fields)
        except (ValueError, IndexError, OverflowError):
            raise InputError(
                "expected a genePred row (name, chrom, strand, txStart, txEnd, cdsStart, "
                f"cdsEnd, exonCount, exonStarts, exonEnds), but found {line.strip()[:60]!r}.",
                path,
                number,
            ) from None
    return models.annotation()


def _add_gene_pred(models: Models, fields: list[str]) -> None:
    # Before the name, refGene has a bin number and refFlat the gene's symbol.
    lead = "" if fields[2] in _STRANDS else fields.pop(0)
    name, chrom, strand, start, end, cds_start, cds_end, count, starts, ends, *more = fields
    if lead and not lead.isdigit() and not any(more):
        symbol = lead
    else:  # knownGene has a protein where the extended format has a score and then the symbol
        symbol = more[1] if len(more) > 1 and (lead or more[0].isdigit()) else ""
    exons = list(zip(_numbers(starts), _numbers(ends), strict=True))
    if len(exons) != int(count) or strand not in _STRANDS:
        raise ValueError(fields)
    first, last, cds_first, cds_last = map(parse_position, (start, end, cds_start, cds_end))
    model = models.add(Naming(symbol or name, symbol), chrom, strand)
    _add_parts(models, model, (first, last), (cds_first, cds_last), exons)


def read_bed_genes(path: Path) -> Annotation:
    """Rows of one name that lie together are transcripts of one gene."""
    models = Models(path)
    for chrom, start, end, *more in read_bed(path, columns=12).to_numpy(object).tolist():
        try:
            _add_bed(models, chrom, (start, end), more)
        except (ValueError, OverflowError):
            raise InputError(
                f"the gene at {chrom}:{start}-{end} has blocks (columns 10 to 12) or a coding "
                "stretch (7 and 8) that do not fit it.",
                path,
            ) from None
    return models.annotation()


def _add_bed(models: Models, chrom: str, span: tuple[int, int], more: list[str]) -> None:
    name, score, strand, thick_start, thick_end, _, count, sizes, offsets = more
    # Lists of genes that were put together by hand often have the strand a column or two early.
    strand = next((sign for sign, words in _SPELLED.items() if words.fullmatch(strand)), strand)
    strand = next((field for field in (strand, score, name) if field in ("+", "-")), ".")
    name = name if name not in ("", *_STRANDS) else f"{chrom}:{span[0]}-{span[1]}"
    coding, exons = (0, 0), []
    if count.isdigit() and re.fullmatch(r"[\d, ]+", sizes):
        coding = int(thick_start), int(thick_end)
        blocks = zip(_numbers(offsets), _numbers(sizes), strict=True)
        exons = [(span[0] + offset, span[0] + offset + size) for offset, size in blocks]
        if len(exons) != int(count) or any(end > span[1] for _, end in exons):
            raise ValueError(more)
    _add_parts(models, models.add(Naming(name, name), chrom, strand), span, coding, exons)


def _numbers(listed: str) -> list[int]:
    return list(map(int, listed.replace(",", " ").split()))


def _add_parts(
    models: Models,
    model: int,
    span: tuple[int, int],
    coding: tuple[int, int],
    exons: list[tuple[int, int]],
) -> None:
    models.parts.extend((model, SPAN, *span))
    if coding[0] < coding[1]:
        models.parts.extend((model, CDS, *coding))
    for exon in exons or [span]:
        models.parts.extend((model, EXON, *exon))
