"""The rows that GTF and GFF3 have in common."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from regunits.annotation import CDS, EXON
from regunits.errors import InputError
from regunits.io.numbers import parse_position

# GTF leaves the stop codon out of the CDS; the other formats do not.
PART_KINDS = {"exon": EXON, "pseudogenic_exon": EXON, "CDS": CDS, "stop_codon": CDS}
_LIMIT = 1 << 62

Feature = tuple[str, str, str, int, int, str, str]


def features(lines: Iterable[str], path: Path, first_line: int = 1) -> Iterator[Feature]:
    """Each row's sequence, source, type, start (0-based), end, strand and attributes."""
    for number, line in enumerate(lines, first_line):
        if line[0] == "#":
            continue
        try:
            fields = line.split("\t", 8)
            if line[0] == '"':  # as R's write.table quotes them
                fields = [field.replace('\\"', '"').strip('"\n') for field in fields]
            chrom, source, type_, first, last, _, strand, _, attributes = fields
            try:
                start, end = int(first) - 1, int(last)
            except ValueError:
                start, end = parse_position(first) - 1, parse_position(last)
            if not -1 <= start <= end < _LIMIT:
                raise ValueError(line)
        except ValueError:
            if line[0] == ">":  # GFF3 may end with the sequences
                return
            if not line.strip() or line.startswith(("track", "browser")):
                continue
            raise InputError(
                "expected nine tab-separated columns, with the lower position in the fourth "
                f"and the higher in the fifth, but found {line.strip()[:60]!r}.",
                path,
                number,
            ) from None
        yield chrom, source, type_, start if start > 0 else 0, end, strand, attributes
