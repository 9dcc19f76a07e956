"""Reading bedGraph files, plain or compressed. They run to gigabytes, so numba parses them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from regunits.errors import InputError
from regunits.io.checks import check_size
from regunits.io.fields import NEWLINE, SPACE, next_line, skip_blanks
from regunits.io.lines import line_chunks
from regunits.io.numbers import MISSING
from regunits.jit import kernel

_MAX_POSITION, _MAX_VALUE = (1 << 32) - 1, 1e30
_HASH, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"#+-.09e"
_POWERS = 10.0 ** np.arange(64)


def read_bedgraph(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """A sequence's name with rows of (start, end, value). A name may come many times."""
    reach: dict[str, float] = {}
    lines = size = 0
    for text in line_chunks(path, "bedGraph"):
        chunk = _Chunk(text, path, lines, below_data=bool(reach))
        for name, rows in chunk.by_sequence():
            growth = max(rows[-1, 1] - reach.get(name, 0), 0)
            reach[name] = reach.get(name, 0) + growth
            check_size(size := size + int(growth), path)
            yield name, rows
        lines += len(chunk.rows)
    if not reach:
        raise InputError("no line holds a sequence name, a start, an end and a value.", path)


class _Chunk:
    """Parsed lines. The kernel takes plain ones; comments, headings and `NA` are seen to here."""

    def __init__(self, text: bytes, path: Path, lines_above: int, below_data: bool) -> None:
        self._text, self._path, self._lines_above = text, path, lines_above
        data = np.frombuffer(text, np.uint8)
        n = np.count_nonzero(data == NEWLINE)
        self.rows, self._starts = np.empty((n, 3)), np.empty(n + 1, np.int64)
        self._renamed, plain = np.empty(n, bool), np.empty(n, bool)
        _parse(data, self._starts, self._renamed, plain, self.rows)
        first_plain = int(plain.argmax()) if plain.any() else n
        for line in np.flatnonzero(~plain).tolist():
            below_data = below_data or bool(line > first_plain)
            self.rows[line] = row = self._odd_row(line, below_data)
            below_data = below_data or row[1] > 0

    def by_sequence(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each sequence's intervals, sorted. Empty ones, which stand for comments too, are gone."""
        codes: dict[str, int] = {}
        names = ("".join(self._fields(line)[:1]) for line in np.flatnonzero(self._renamed).tolist())
        runs = np.array([codes.setdefault(name, len(codes)) for name in names])
        sequence = runs[np.cumsum(self._renamed) - 1]
        start, end = self.rows[:, 0], self.rows[:, 1]
        lines = np.flatnonzero(start < end)
        origin = sequence * (_MAX_POSITION + 1.0)
        lines = lines[np.argsort((origin + start)[lines], kind="stable")]
        if (overlap := (origin + start)[lines[1:]] < (origin + end)[lines[:-1]]).any():
            line = lines[overlap.argmax() + 1]
            raise self._fault("this interval overlaps another, which bedGraph forbids.", line)
        bounds = sequence[lines].searchsorted(np.arange(1, len(codes)))
        for name, rows in zip(codes, np.split(self.rows.take(lines, 0), bounds), strict=True):
            if len(rows):
                yield name, rows

    def _fields(self, line: int) -> list[str]:
        text = self._text[self._starts[line] : self._starts[line + 1]].decode()
        return [field.strip('"') for field in text.split()]

    def _odd_row(self, line: int, below_data: bool) -> tuple[float, float, float]:
        fields = self._fields(line)
        is_heading = not below_data and not any(field[:1].isdigit() for field in fields[1:3])
        if not fields or fields[0].startswith("#") or is_heading:
            return 0, 0, 0
        if fields[0] == "track":
            raise self._fault("a second track starts here. Give each its own file.", line)
        try:
            start, end = map(float, fields[1:-1])
            value = 0.0 if fields[3].lower().replace("-n", "n") in MISSING else float(fields[3])
        except ValueError:
            found = " ".join(fields)[:80]
            message = f"expected a sequence name, start, end and value, but found {found!r}."
            raise self._fault(message, line) from None
        if not (start.is_integer() and end.is_integer() and 0 <= start <= end <= _MAX_POSITION):
            raise self._fault(f"{fields[1]} to {fields[2]} is not an interval of a sequence.", line)
        if not abs(value) < _MAX_VALUE:
            raise self._fault(f"the value {fields[3]} is out of range.", line)
        return start, end, value

    def _fault(self, message: str, line: int) -> InputError:
        return InputError(message, self._path, self._lines_above + int(line) + 1)


@kernel(_nrt=False)  # counting references to `data` would double the time
def _parse(
    data: np.ndarray, starts: np.ndarray, renamed: np.ndarray, plain: np.ndarray, rows: np.ndarray
) -> None:
    """`data` ends with a newline, at which every scan stops."""
    at = 0
    for line in range(len(rows)):
        starts[line] = at
        above, same = starts[max(line - 1, 0)], line > 0
        while data[at] > SPACE:
            same = same and data[at] == data[above]
            at, above = at + 1, above + 1
        named = at > starts[line] and data[starts[line]] != _HASH
        renamed[line] = not (named and same and data[above] <= SPACE)
        start, at, _ = _digits(data, skip_blanks(data, at), 0.0)
        end, at, has_end = _digits(data, skip_blanks(data, at), 0.0)
        valid = named and has_end > 0 and data[at] <= SPACE and start <= end <= _MAX_POSITION
        value, at = _decimal(data, skip_blanks(data, at))
        at = skip_blanks(data, at)
        plain[line] = valid and abs(value) < _MAX_VALUE and data[at] == NEWLINE
        rows[line, 0], rows[line, 1], rows[line, 2] = start, end, value
        at = next_line(data, at)
    starts[-1] = at


@kernel(inline="always")
def _digits(data: np.ndarray, first: int, value: float) -> tuple[float, int, int]:
    """`value` with the digits at `first` appended; where they end; how many they are."""
    at = first
    while _ZERO <= data[at] <= _NINE:
        value, at = 10 * value + (data[at] - _ZERO), at + 1
    return value, at, at - first


@kernel(inline="always")
def _decimal(data: np.ndarray, at: int) -> tuple[float, int]:
    """A number such as `-1.5e-03`, or else NaN, and where it ends."""
    sign = -1 if data[at] == _MINUS else 1
    value, at, whole = _digits(data, at + (sign < 0), 0.0)
    decimals, exponent = 0, 0.0
    if data[at] == _POINT:
        value, at, decimals = _digits(data, at + 1, value)
    if data[at] == _E and data[at + 1] in (_PLUS, _MINUS):
        direction = -1 if data[at + 1] == _MINUS else 1
        exponent, at, digits = _digits(data, at + 2, 0.0)
        exponent = direction * exponent if digits else np.nan
    power = exponent - decimals
    if not (whole and abs(power) < len(_POWERS)):
        return np.nan, at
    scale = _POWERS[int(abs(power))]
    return sign * (value / scale if power < 0 else value * scale), at
