"""Where a table's header, rows and columns of numbers are, learnt from its first lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from regunits.errors import InputError, a_few
from regunits.io.delimiters import Rows, sniff, split
from regunits.io.numbers import MISSING, decimal_marks
from regunits.io.text import text_lines

_HEAD = 60  # lines from which the layout is learnt
# Names of columns that describe the feature, even if they hold numbers.
_ANNOTATION = re.compile(
    r"((gene|transcript|tx|feature|entrez|entrezgene|ncbi(.gene)?|hgnc|ensembl(.gene)?|peak|tax"
    r"|interval|enhancer).?)?(ids?|names?|symbol|(bio)?type|description|(effective.?)?length|width"
    r"|(start|end|stop)(.?pos(ition)?)?|strand|(chr(om(osome)?)?|contig|scaffold|seq)"
    r"(.scaffold)?(.?(names?|id|start|end))?)(.?\(?bp\)?)?"
    r"|genes?|features?|enhancers?|regions?|entrez(gene)?"
    r"|score|tss|.*gc.content|total|basemean|",
    re.IGNORECASE,
)
# Rows of totals, by HTSeq, STAR, FANTOM5 or a spreadsheet.
_SUMMARY = re.compile(
    r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|\d\dSTAT:.*|(?i:(grand )?totals?|sum):?"
)

# A column of `12 TPM`, `3%` or `<0.1` is a sample's, to be refused and not passed over.
_ADORNED = re.compile(r"^[<>≤≥~≈$€£] *|(?<=\d) *(%|[^\W\d_]+(/[^\W\d_]+)?)$")
_OPEN_QUOTE = re.compile(r'(^|[\t,;])"(?:[^"]|"")*$')
_MAX_QUOTED = 100_000  # characters of a cell with line breaks
_COMMENT = ("#", '"#')

Line = tuple[int, str]


@dataclass(frozen=True)
class Layout:
    path: Path
    delimiter: str
    header: str
    start: int  # the first line that may hold a feature
    names: list[str]
    text: list[int]
    numeric: list[int]

    def body(self) -> Iterator[Line]:
        """The lines of features: no comments, notes, totals or repeats of the header."""
        delimiter, padding = self.delimiter, self.delimiter + '" '
        for number, line in _lines(self.path):
            first, _, rest = line.partition(delimiter)
            if number < self.start or line == self.header or line.startswith(_COMMENT):
                continue
            if rest.strip(padding) and not _SUMMARY.fullmatch(first.strip(padding)):
                yield number, line

    def cells(self, number: int, line: str) -> list[str]:
        cells = split(line, self.delimiter)
        if len(cells) < len(self.names) or any(cells[len(self.names) :]):
            found = f"{len(cells)} fields where the other lines have {len(self.names)}"
            raise InputError(f"{found}. Is the file cut short or edited?", self.path, number)
        return cells


def _lines(path: Path) -> Iterator[Line]:
    for number, line in (numbered := enumerate(text_lines(path), 1)):
        while '"' in line and line.count('"') % 2 and _OPEN_QUOTE.search(line):
            if not (more := next(numbered, None)) or len(line) > _MAX_QUOTED:
                raise InputError("a quotation mark is never closed.", path, number)
            line = f"{line.rstrip()} {more[1]}"  # a cell with a line break
        if line.strip('\t;," \r\n'):
            yield number, line.rstrip("\r\n")


def _filled(cells: list[str]) -> int:
    """How many cells there are, without empty ones at the end."""
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell), 0)


def learn_layout(path: Path) -> Layout:
    head = list(islice((line for line in _lines(path) if not line[1].startswith(_COMMENT)), _HEAD))
    delimiter = _delimiter([line for _, line in head], path)
    rows = [split(line, delimiter) for _, line in head]
    with_numbers = [i for i, row in enumerate(rows) if any(map(decimal_marks, row[1:]))]
    if not with_numbers:
        raise InputError("no rows of numbers were found. Is this a feature × sample table?", path)
    width = Counter(_filled(rows[i]) for i in reversed(with_numbers)).most_common(1)[0][0]
    first = next(i for i in with_numbers if _filled(rows[i]) > width / 2)
    header, names = _header(path, delimiter, head[: first + 1], width)
    start = max(head[first][0], header[0] + 1)
    body = [row for (number, _), row in zip(head, rows, strict=True) if number >= start]
    numeric = [i for i, name in enumerate(names) if (name or i) and _is_sample(name, body, i)]
    text = sorted({0, *(i for i, name in enumerate(names) if name)} - set(numeric))
    if len(text) > 1 and not names[0] and not any(row[0] for row in body):
        text = text[1:]  # a spreadsheet's margin
    if not text:
        text, numeric = [0], numeric[1:]  # ids that are numbers
    _check_samples([names[i] for i in numeric], path, header[0])
    names[0] = names[0] or "id"
    return Layout(path, delimiter, header[1], start, names, text, numeric)


def _delimiter(lines: list[str], path: Path) -> str:
    if delimiter := sniff(lines, _rows_of_one_width, "\t;,| "):
        return delimiter
    found = "it has a single column" if lines else "it is empty"
    raise InputError(f"{found}. A column of features and one per sample are needed.", path)


def _rows_of_one_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    most = max(widths.values(), default=0)
    return most if 3 * most >= len(rows) else 0


def _header(path: Path, delimiter: str, head: list[Line], width: int) -> tuple[Line, list[str]]:
    """The line that names the columns; `head` ends with the first wide line that has numbers."""
    above = [line for line in islice(_lines(path), head[-1][0]) if line[0] < head[-1][0]]
    candidates = [*head[-3:-1][::-1], *above[-1:]]  # the last may be a comment: `#chrom start end`
    if _ANNOTATION.fullmatch(corner := split(head[-1][1], delimiter)[0]):
        candidates.insert(0 if corner else len(candidates), head[-1])  # samples named 0, 24 and 48
    fitting = []
    for number, line in candidates:
        names = split(line.lstrip("# ") if line[0] == "#" else line, delimiter)
        names = names[: _filled(names)]
        if all(len(name) > 2 and name[0] == name[-1] == "'" for name in names):  # deepTools
            names = [name[1:-1] for name in names]
        if len(names) == width - 1:  # R writes no name above the row names
            names.insert(0, "")
        if len(names) >= width:
            fitting.append(((number, line), names))
    if fitting:
        # A line of units may stand between, which is all alike.
        return next((found for found in fitting if len(set(found[1][1:]) - {""}) > 1), fitting[0])
    remedy = f"Add a line that names the {width} columns."
    raise InputError(f"no header was found above these numbers. {remedy}", path, head[-1][0])


def _is_sample(name: str, rows: list[list[str]], column: int) -> bool:
    cells = [row[column] for row in rows if len(row) > column]
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    if column:
        filled = [_ADORNED.sub("", cell) for cell in filled]
    if name and _ANNOTATION.fullmatch(name):
        return False
    return 2 * sum(bool(decimal_marks(cell)) for cell in filled) >= max(len(filled), 1)


def _check_samples(samples: list[str], path: Path, line: int) -> None:
    if not samples:
        raise InputError("no column holds a sample's numbers.", path, line)
    if "" in samples:
        raise InputError("a column of numbers has no name. Name it, or remove it.", path, line)
    if repeated := [name for name, count in Counter(samples).items() if count > 1]:
        raise InputError(f"several columns are named {a_few(repeated)}. Rename them.", path, line)
