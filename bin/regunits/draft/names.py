"""Guessing sample, condition and mark from a library's name."""

import re
from dataclasses import dataclass

from regunits.io.sheet import canonical_mark
from regunits.marks import CONTROL

_MARK = re.compile(
    r"h\d[ab]?[kr]\d+(?:me\d|ac|ub)"
    r"|(?<![a-z])(?:input|igg|wce|rna(?:[-_]?seq)?|ctcf|dnase|atac|ep300)(?![a-z])",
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


def guess(name: str, antibody: str = "") -> Guess:
    """`WT_H3K27ac_REP2` is H3K27ac of sample `WT_2` in condition `WT`."""
    # "control" is often a condition, so it stands for the Input only if no mark is named.
    found = _MARK.search(name) or (antibody and re.search(re.escape(antibody), name, re.IGNORECASE))
    if found:
        name, mark = _without(name, found), canonical_mark(antibody or found[0])
    elif not antibody and (found := _CONTROL.search(name)):
        name, mark = _without(name, found), CONTROL
    else:
        mark = canonical_mark(antibody)
    replicate = _REPLICATE.search(name) or re.search(r"[._-](\d)$", name)
    condition = (_without(name, replicate) if replicate else name) or "sample"
    return Guess(f"{condition}_{replicate[1]}" if replicate else condition, condition, mark)


def _without(name: str, part: re.Match[str]) -> str:
    sides = (name[: part.start()].strip("._- "), name[part.end() :].strip("._- "))
    return "_".join(filter(None, sides))
