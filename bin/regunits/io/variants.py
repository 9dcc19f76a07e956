"""Variants: VCF, of which only the first five columns matter, or BED."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.io.bed import read_bed
from regunits.io.delimiters import sniff, split
from regunits.io.numbers import MAX_POSITION, parse_position
from regunits.io.text import data_lines, open_bytes, text_lines

# Limits of time and memory. VCF is read in blocks, and BED whole.
MAX_VCF_VARIANTS, MAX_BED_VARIANTS = 20_000_000, 2_000_000
_BLOCK, _FIRST_LINES, _HEADER_LINES = 500_000, 100, 500_000  # a header has a line per scaffold
_COLUMNS = ["variant", "chrom", "start", "end"]
_BASES = re.compile(r"[ACGTNRYKMSWBDHV]+", re.IGNORECASE)
_HEADING = re.compile(r'\W*CHROM[" ]*([\t;, ])\W*POS\W+ID\W+REF\b', re.IGNORECASE)
_END = re.compile(r"(?:^|[;\s\",])END=(\d+)")


def variant_blocks(path: Path) -> Iterator[pd.DataFrame]:
    """Tables of `variant chrom start end`, at least one. A variant covers at least one base.

    Its name is the file's own, or else `chrom:position`, counted from 1, with a VCF's alleles.
    """
    with open_bytes(path) as stream:
        if stream.read(4) == b"BCF\2":
            raise InputError("this is BCF. Convert it with `bcftools view`.", path)
    if not (layout := _vcf_layout(path)):
        yield _read_bed_variants(path)
        return
    records = _vcf_records(path, *layout)
    for _ in range(MAX_VCF_VARIANTS // _BLOCK + 1):
        rows = list(islice(records, _BLOCK))
        yield pd.DataFrame(rows, columns=_COLUMNS).astype({"start": "int64", "end": "int64"})
        if len(rows) < _BLOCK:
            return


def _vcf_layout(path: Path) -> tuple[str, int] | None:
    """A VCF's delimiter and the line of its column names, or 0. None for other files.

    Without those names, VCF shows by an id or a dot in the third column, where BED has a position.
    """
    numbered = enumerate(islice(text_lines(path), _HEADER_LINES), 1)
    for number, line in numbered:
        if heading := _HEADING.match(line):
            return heading[1], number
    top = [line.strip() for _, line in islice(data_lines(path), _FIRST_LINES)]
    delimiter = sniff(top, lambda rows: sum(map(_is_record, rows)), "\t;, ")
    return (delimiter, 0) if delimiter else None


def _is_record(fields: list[str]) -> bool:
    if len(fields) < 5 or fields[2][:1].isdigit():
        return False
    return fields[1][:1].isdigit() and bool(_BASES.fullmatch(fields[3]))


def _vcf_records(path: Path, delimiter: str, heading: int) -> Iterator[tuple[str, str, int, int]]:
    lines = ((number, line) for number, line in data_lines(path) if number > heading)
    for count, (number, line) in enumerate(lines):
        if count == MAX_VCF_VARIANTS:
            raise _too_many(MAX_VCF_VARIANTS, "VCF", path)
        fields = line.split("\t", 5)  # genotypes may fill thousands of further columns
        if delimiter != "\t" or '"' in line or " " in line:
            fields = split(line.strip(), delimiter)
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
    try:
        table = read_bed(path, columns=4)
    except InputError as error:
        raise InputError(f"{error} --variants takes VCF or BED, with positions.") from None
    # Lists of variants that are typed by hand give a position twice, and count it from 1.
    start = table["start"].where(table["end"] > table["start"], table["start"] - 1).clip(0)
    place = table["chrom"] + ":" + (start + 1).astype(str)
    name = table["name"].mask(table["name"].isin(["", "."]), place)
    return table.assign(variant=name, start=start, end=table["end"].clip(1))[_COLUMNS]


def _too_many(limit: int, kind: str, path: Path) -> InputError:
    return InputError(f"{kind} may hold {limit:,} variants. Keep those of interest.", path)
