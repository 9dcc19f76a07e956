"""Guessing sample, condition and mark from a library's name."""

import re
from dataclasses import dataclass, replace

from regunits.io.sheet import canonical_mark
from regunits.marks import CONTROL

_MARK = re.compile(
    r"(?:h\d[ab]?[-_]?[kr]|(?<![a-z])k)\d+[-_]?(?:me\d|ac|ub)"
    r"|(?<![a-z])(?:input|igg|wce|(?:rna|dnase|atac)(?:[-_]?seq)?|ctcf|ep300)(?![a-z])",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"(?<![a-z])(?:control|ctrl)(?![a-z])", re.IGNORECASE)
_REPLICATE = re.compile(r"(?:(?<![a-z0-9])r|rep(?:licate)?[-_]?)(\d+)(?![a-z0-9])", re.IGNORECASE)


@dataclass(frozen=True)
class Guess:
    """`mark` is empty where the name gives no hint."""

    sample: str
    condition: str
    mark: str


def mark_in(name: str) -> str:
    """The mark that a name holds, or ""."""
    return canonical_mark(found[0]) if (found := _MARK.search(name)) else ""


def as_control(name: str) -> Guess | None:
    """The reading of a name without a mark in which "control" stands for the Input.

    As often it is a condition, which only the other files can show.
    """
    found = _CONTROL.search(name)
    return replace(guess(_without(name, found)), mark=CONTROL) if found else None


def guess(name: str, antibody: str = "") -> Guess:
    """`WT_H3K27ac_REP2` is H3K27ac of sample `WT_2` in condition `WT`."""
    mark = canonical_mark(antibody) or mark_in(name)
    found = _MARK.search(name) or (antibody and re.search(re.escape(antibody), name, re.IGNORECASE))
    name = _without(name, found) if found else name
    replicate = _REPLICATE.search(name) or re.search(r"[._-](\d)$", name)
    condition = (_without(name, replicate) if replicate else name) or "sample"
    return Guess(f"{condition}_{replicate[1]}" if replicate else condition, condition, mark)


def _without(name: str, part: re.Match[str]) -> str:
    sides = (name[: part.start()].strip("._- "), name[part.end() :].strip("._- "))
    return "_".join(filter(None, sides))
