"""ChromHMM's binary files: a line of cell and sequence, a line of marks, then 0 or 1 per bin."""

import re
from pathlib import Path

import numpy as np

from regunits.errors import InputError
from regunits.io.text import MAX_LINE, open_text

_HEADER_LINES = 2


def read_binary(path: Path) -> tuple[str, list[str], np.ndarray]:
    """The sequence, the marks, and booleans of bins × marks."""
    with open_text(path) as stream:
        title, marks = (_fields(stream.readline(MAX_LINE)) for _ in range(_HEADER_LINES))
        if len(title) != 2 or not marks:
            raise InputError(
                "not a ChromHMM binary file, whose first line is a cell type, a tab and a "
                "sequence, and whose second line names the marks.",
                path,
            )
        body = stream.read()
    if len({mark.casefold() for mark in marks}) < len(marks):
        raise InputError("a mark is named twice.", path, 2)
    calls = _regular_rows(body.rstrip() + "\n", len(marks))
    if calls is None:
        rows = (_row(line, n, marks, path) for n, line in enumerate(body.rstrip().splitlines(), 1))
        calls = np.array(list(rows), bool).reshape(-1, len(marks))
    return title[1], marks, calls


def _fields(line: str) -> list[str]:
    return [name for field in line.split("\t") if (name := field.strip().strip('"'))]


def _regular_rows(body: str, width: int) -> np.ndarray | None:
    """The rows at once, if every line is exactly as ChromHMM writes it."""
    if len(body) % (2 * width):
        return None
    text = np.frombuffer(body.encode(), "<u2", len(body) // 2)  # a digit and what follows it
    zeros = np.frombuffer(("\t".join("0" * width) + "\n").encode(), "<u2")
    digits = text.reshape(-1, width) ^ zeros
    return digits.astype(bool) if digits.max(initial=0) <= 1 else None


def _row(line: str, number: int, marks: list[str], path: Path) -> list[bool]:
    values = re.findall(r'[^\s"]+', line)
    if len(values) != len(marks) or not {*values} <= {"0", "1"}:
        raise InputError(
            f"expected 0 or 1 for each of {len(marks)} marks, but found {line[:60]!r}.",
            path,
            number + _HEADER_LINES,
        )
    return [value == "1" for value in values]
