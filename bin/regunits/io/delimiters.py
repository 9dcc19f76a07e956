"""Which sign separates the cells of a user's table, and the cells of a line."""

import csv
from collections.abc import Callable, Sequence

Rows = list[list[str]]


def split(line: str, delimiter: str) -> list[str]:
    """Cells without their quotes and padding. A space as `delimiter` is any run of blanks."""
    line = line.rstrip("\r\n")
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter.strip(" ") or None)]
    if delimiter == " ":
        line = line.replace("\t", " ").strip()
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def sniff(lines: Sequence[str], score: Callable[[Rows], int], signs: str = "\t;,") -> str:
    """The sign that cuts `lines` into what the reader expects, or "" if none does.

    `score` says how many of the rows look right. A sign yields to an earlier one that does nearly
    as well, since commas and spaces also stand inside numbers and names.
    """
    scores = {sign: score([split(line, sign) for line in lines]) for sign in signs}
    enough = max(2 * max(scores.values()), 1)
    return next((sign for sign in signs if 3 * scores[sign] >= enough), "")
