"""GMT: a gene set per line, as its id, a description and its genes."""

import csv
import re
from pathlib import Path

import pandas as pd

from regunits.errors import InputError
from regunits.io.delimiters import sniff
from regunits.io.text import text_lines

_NO_NAME = re.compile(r"(na|n/a|nan|null|none|\.|-|\w+://.*)?", re.IGNORECASE)
_HEADING = re.compile(r"(genes?|members?|symbols?)([ _]?(symbols?|names?|ids?|1))?", re.IGNORECASE)


def read_gmt(path: Path) -> pd.DataFrame:
    """A row per set: `id`, `name`, and `genes` as a list. Lines of one id are joined."""
    lines = [line for line in text_lines(path) if line.strip() and not line.startswith("#")]
    delimiter = sniff(lines[:100], lambda rows: sum(len(row) > 2 for row in rows)) or "\t"
    names: dict[str, str] = {}
    genes: dict[str, list[str]] = {}
    for line in lines:
        id, description, *rest = *_fields(line, delimiter), ""
        members = _members(rest)
        if id and members and not _HEADING.fullmatch(members[0]):
            names.setdefault(id, id if _NO_NAME.fullmatch(description) else description)
            genes.setdefault(id, []).extend(members)
    if not genes:
        raise InputError(
            "no gene set found. Each line needs an id, a description and genes, separated by tabs.",
            path,
        )
    return pd.DataFrame({"id": [*names], "name": [*names.values()], "genes": [*genes.values()]})


def _fields(line: str, delimiter: str) -> list[str]:
    """A spreadsheet's quotes are undone. Other quotes, as in a pathway's name, are text."""
    try:
        fields = next(csv.reader([line.rstrip("\n")], delimiter=delimiter, strict=True))
    except csv.Error:
        fields = line.split(delimiter)
    return [field.strip() for field in fields]


def _members(fields: list[str]) -> list[str]:
    """Also from several genes in one field, and without Enrichr's weights (`SOX2,1.0`)."""
    text = re.sub(r",\d\.\d+", "", "\t".join(fields))
    return [gene for word in re.split("[\t,;]", text) if (gene := word.strip())]
