"""Numbers as spreadsheets spell them: `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`."""

import math
import re

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "."])
MAX_POSITION = 1 << 38

_SPACES = " '’\u00a0\u202f"  # what else may stand between groups of three digits
THOUSANDS = re.compile(rf"(?<=\d)[,{_SPACES}](?=\d{{3}}(?!\d))")  # their separator in a position


def _spelling(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return re.compile(rf"[-+−]?{digits}(?:[eE][-+]?\d+)?", re.ASCII)


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}


def decimal_marks(text: str) -> list[str]:
    """The decimal marks with which `text` is a number: none, one, or both as for `1,234`."""
    return [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(text)]


def parse_number(text: str, decimal: str) -> float:
    """NaN for a missing value; `ValueError` for anything else that is no finite number."""
    if text.lower() in MISSING:
        return math.nan
    if _SPELLINGS[decimal].fullmatch(text):
        value = float(text.translate(_TO_PLAIN[decimal]))
        if math.isfinite(value):
            return value
    raise ValueError(text)


def parse_position(text: str) -> int:
    """Also as R (`1e+05`), pandas (`100000.0`) and genome browsers (`100,000`) write it."""
    if text.isdecimal():
        return int(text)
    if re.fullmatch(rf"\d{{1,3}}({THOUSANDS.pattern}\d{{3}})+", text):
        return int(THOUSANDS.sub("", text))
    # Not 1.23E+08, which a spreadsheet has rounded, nor 100.000, which may mean either.
    if re.fullmatch(r"\d+\.00?|\d(\.\d+)?e\+\d\d", text):
        return int(float(text))
    return int(text)
