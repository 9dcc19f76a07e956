"""Variants: VCF, of which only the first five columns matter, or BED."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.io.bed import MAX_POSITION, data_lines, parse_position, read_bed
from regunits.io.delimiters import Rows, sniff, split
from regunits.io.text import open_bytes, text_lines

# Limits of time and memory. VCF is read in blocks, and BED whole.
MAX_VCF_VARIANTS, MAX_BED_VARIANTS = 20_000_000, 2_000_000
_BLOCK, _FIRST_LINES = 500_000, 100
_COLUMNS = ["variant", "chrom", "start", "end"]
_BASES = re.compile(r"[ACGTNRYKMSWBDHV]+", re.IGNORECASE)
_HEADING = re.compile(r"\W*CHROM\W+POS\W+ID\W+REF\b", re.IGNORECASE)
_END = re.compile(r"(?:^|[;\s\",])END=(\d+)")


def variant_blocks(path: Path) -> Iterator[pd.DataFrame]:
    """Tables of `variant chrom start end`, at least one. A variant covers at least one base.

    Its name is the file's own, or else `chrom:position`, counted from 1, with a VCF's alleles.
    """
    with open_bytes(path) as stream:
        if stream.read(4) == b"BCF\2":
            raise InputError("this is BCF. Convert it with `bcftools view`.", path)
    if not (delimiter := _vcf_delimiter(path)):
        yield _read_bed_variants(path)
        return
    records = _vcf_records(path, delimiter)
    for _ in range(MAX_VCF_VARIANTS // _BLOCK + 1):
        rows = list(islice(records, _BLOCK))
        yield pd.DataFrame(rows, columns=_COLUMNS).astype({"start": "int64", "end": "int64"})
        if len(rows) < _BLOCK:
            return


def _vcf_delimiter(path: Path) -> str:
    """ "" unless it is VCF. BED's third column is a position, where VCF has an id or a dot."""

    def records(rows: Rows) -> int:
        return sum(map(_is_record, rows))

    top = [line.strip() for _, line in islice(data_lines(path), _FIRST_LINES)]
    heading = next(filter(_HEADING.match, islice(text_lines(path), _FIRST_LINES**2)), "")
    delimiter = sniff(top, records, "\t;, ")
    if heading:
        return delimiter or "\t"
    rows = (split(line, delimiter) for line in top) if delimiter else ()
    return delimiter if any(_is_record(row) and not row[2][:1].isdigit() for row in rows) else ""


def _is_record(fields: list[str]) -> bool:
    return len(fields) >= 5 and fields[1][:1].isdigit() and bool(_BASES.fullmatch(fields[3]))


def _vcf_records(path: Path, delimiter: str) -> Iterator[tuple[str, str, int, int]]:
    count = 0
    for number, line in data_lines(path):
        fields = line.split("\t", 5)  # genotypes may fill thousands of further columns
        if delimiter != "\t" or '"' in line or " " in line:
            fields = split(line.strip(), delimiter)
        if not count and not any(field[:1].isdigit() for field in fields[1:2]) and len(fields) < 5:
            continue  # a title
        if not count and (_HEADING.match(line) or not any(fields[1:]) or fields[0].startswith("#")):
            continue
        if (count := count + 1) > MAX_VCF_VARIANTS:
            raise _too_many(MAX_VCF_VARIANTS, "VCF", path)
        try:
            yield _variant(fields)
        except ValueError:
            found = " ".join(fields[:5]).strip()[:80]
            fault = f"expected VCF's CHROM, POS, ID, REF and ALT, but found {found!r}."
            raise InputError(fault, path, number) from None


def _variant(fields: list[str]) -> tuple[str, str, int, int]:
    """It covers the bases of REF, or reaches to END if ALT is symbolic, as `<DEL>` is."""
    chrom, place, name, reference, other = fields[:5]
    position, other = parse_position(place), other.strip()
    if not (0 <= position < MAX_POSITION and _BASES.fullmatch(reference)):
        raise ValueError(fields)
    start = max(position - 1, 0)  # 0 is a telomere
    end = start + len(reference)
    if other.startswith("<") and (given := _END.search("\t".join(fields[5:]))):
        end = min(max(end, int(given[1])), MAX_POSITION)
    return name if name.strip(".") else f"{chrom}:{position}:{reference}>{other}", chrom, start, end


def _read_bed_variants(path: Path) -> pd.DataFrame:
    if next(islice(data_lines(path), MAX_BED_VARIANTS, None), None):
        raise _too_many(MAX_BED_VARIANTS, "BED", path)
    table = read_bed(path, columns=4)
    # Lists of variants that are typed by hand give a position twice, and count it from 1.
    start = table["start"].where(table["end"] > table["start"], table["start"] - 1).clip(0)
    place = table["chrom"] + ":" + (start + 1).astype(str)
    name = table["name"].mask(table["name"].isin(["", "."]), place)
    return table.assign(variant=name, start=start, end=table["end"].clip(1))[_COLUMNS]


def _too_many(limit: int, kind: str, path: Path) -> InputError:
    return InputError(f"{kind} may hold {limit:,} variants. Keep those of interest.", path)
