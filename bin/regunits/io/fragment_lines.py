"""The parser of BED lines that hold reads or fragments. They run to gigabytes, hence numba."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regunits.alignments import FIRST_MATE, PAIRED, PROPER_PAIR, READ, REVERSE, SECOND_MATE
from regunits.io.fields import NEWLINE, hashed_word, next_line, next_number, skip_blanks
from regunits.io.numbers import parse_position
from regunits.io.read_names import name_key
from regunits.jit import kernel

MAX_POSITION = (1 << 31) - 1  # as in BAM
NO_MAPQ = 255
_SHORTEST_LINE = len("1\t0\t1\n")
_QUOTE, _HASH, _PLUS, _MINUS, _POINT, _SLASH, _ONE, _TWO = b'"#+-./12'
_FIELD = re.compile(r'"[^"]*"|[^\s,;]+')
_NO_DATA = re.compile(r"[#.]|(track|browser|total)$", re.IGNORECASE)

OnFault = Callable[[int, str], None]  # is told a line's number and fault; may raise, or let it pass


@dataclass(frozen=True)
class Lines:
    """The intervals of a chunk, each as a single read or, if named `x/1` or `x/2`, as a mate."""

    reads: np.ndarray  # READ; `sequence` is a position in `names`, and `mapq` is the score
    names: list[str]
    stranded: int  # how many state a strand
    count: int  # of lines, comments included


def parse_lines(text: bytes, below_data: bool, on_fault: OnFault) -> Lines:
    """`text` is whole lines. Only above the data may a line be a heading."""
    most = len(text) // _SHORTEST_LINE + 1
    reads, runs = np.empty(most, READ), np.empty((most, 3), np.int64)
    n, changes, stranded, count = _parse(np.frombuffer(text, np.uint8), reads, runs)
    if n < 0:
        return parse_lines(_tidy(text, below_data, on_fault), True, on_fault)
    _, first, code = np.unique(runs[:changes, 0], return_index=True, return_inverse=True)
    reads["sequence"][:n] = code[reads["sequence"][:n]]
    names = [text[start:end].decode() for start, end in runs[first, 1:].tolist()]
    return Lines(reads[:n], names, stranded, count)


def _tidy(text: bytes, below_data: bool, on_fault: OnFault) -> bytes:
    """Lines with headings, quotes or other separators, as the kernel takes them."""
    lines = []
    for number, line in enumerate(text.decode().split("\n")[:-1], 1):
        try:
            fields = _fields(line, below_data)
        except ValueError as error:
            on_fault(number, str(error))
            fields = []
        lines.append("\t".join(fields) + "\n")
        below_data |= bool(fields)
    return "".join(lines).encode()


def _fields(line: str, below_data: bool) -> list[str]:
    """None of a comment or heading."""
    tabbed = "\t" in line
    cells = line.split("\t") if tabbed else _FIELD.findall(line)
    fields = [field for cell in cells if (field := "".join(cell.replace('"', "").split()))]
    numbers = sum(field[:1].isdigit() for field in fields[1:3])
    is_heading = not below_data and numbers < (1 if tabbed else 2)
    if not fields or is_heading or _NO_DATA.match(fields[0]):
        return []
    try:
        start, end = map(parse_position, fields[1:3])
        named = fields[0][:1] > '"' and fields[0].isprintable()
    except ValueError:
        named = False
    if not named:
        raise ValueError(f"expected a sequence name, a start and an end, but found {line[:80]!r}.")
    if not 0 <= start <= end <= MAX_POSITION:
        raise ValueError(f"{start} to {end} is not an interval of a sequence.")
    rest = ("".join(filter(str.isprintable, field)) for field in fields[3:6])
    return [fields[0], str(start), str(end), *rest]


@kernel(_nrt=False)  # counting references to `data` would double the time
def _parse(data: np.ndarray, reads: np.ndarray, runs: np.ndarray) -> tuple[int, int, int, int]:
    """How many reads, runs, strands and lines there are, or -1 at a line that is not plain.

    A run of lines on one sequence is its name's hash, start and end.
    """
    at = n = changes = stranded = lines = 0
    while at < len(data):
        if data[at] not in (_HASH, NEWLINE, _POINT):  # BEDPE has a point for an unmapped read
            first, (name, last) = at, hashed_word(data, at)
            start, at = next_number(data, last)
            plain = data[first] > _QUOTE and data[at] == data[last]  # not `1 000` between tabs
            end, at = next_number(data, at)
            if not plain or not 0 <= start <= end <= MAX_POSITION:
                return -1, 0, 0, 0
            if changes == 0 or name != runs[changes - 1, 0]:
                runs[changes, 0], runs[changes, 1], runs[changes, 2] = name, first, last
                changes += 1
            flag, key, score = 0, np.uint64(0), -1
            if data[at] != NEWLINE:
                first = skip_blanks(data, at)
                label, at = hashed_word(data, first)
                if data[first] == _QUOTE:
                    return -1, 0, 0, 0
                if data[at - 2] == _SLASH and data[at - 1] in (_ONE, _TWO):
                    flag = PAIRED | PROPER_PAIR
                    flag |= FIRST_MATE if data[at - 1] == _ONE else SECOND_MATE
                    key = name_key(data, first, at, key)
                score, at = next_number(data, at)
                mate_end = next_number(data, at)[0] if label == name else -1
                if 0 <= score <= mate_end <= MAX_POSITION:  # BEDPE: that was the mate's start
                    start, end = min(start, score), max(end, mate_end)
                first = skip_blanks(data, at)
                at = hashed_word(data, first)[1]
                if at == first + 1 and data[first] in (_PLUS, _MINUS):
                    flag |= REVERSE * (data[first] == _MINUS)
                    stranded += 1
            read = reads[n]
            read["sequence"], read["start"], read["end"] = changes - 1, start, end
            read["flag"], read["template_length"], read["pair_key"] = flag, 0, key
            read["mapq"] = score if 0 <= score < NO_MAPQ else NO_MAPQ
            n += 1
        at, lines = next_line(data, at), lines + 1
    return n, changes, stranded, lines
