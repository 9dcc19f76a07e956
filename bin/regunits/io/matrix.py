"""Feature × sample tables, as spreadsheets, R, featureCounts, nf-core and FANTOM5 save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.errors import InputError, a_few
from regunits.io.numbers import MISSING, decimal_marks, parse_number
from regunits.io.text import text_lines

_HEAD = 60  # lines from which the layout is learnt
_BLOCK = 1_000_000  # cells parsed at once
# Names of columns that describe the feature, even if they hold numbers.
_ANNOTATION = re.compile(
    r"((gene|transcript|tx|feature|entrez|entrezgene|hgnc|ensembl(.gene)?|peak|enhancer).?)?"
    r"(ids?|names?|symbol|(bio)?type|description|(effective.?)?length|width|start|end)"
    r"|genes?|features?|enhancers?|regions?|entrez(gene)?|chr(om(osome)?)?|seqnames?|strand|stop"
    r"|chrom(start|end)|score|tss|gc.content|total|basemean|",
    re.IGNORECASE,
)
# Rows of totals, by HTSeq, STAR, FANTOM5 or a spreadsheet.
_SUMMARY = re.compile(
    r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|\d\dSTAT:.*|(?i:(grand )?totals?|sum):?"
)

# A column of `12 TPM`, `3%` or `<0.1` is a sample's, to be refused and not passed over.
_ADORNED = re.compile(r"^[<>≤≥~≈$€£] *|(?<=\d) *(%|[^\W\d_]+(/[^\W\d_]+)?)$")
_OPEN_QUOTE = re.compile(r'(^|[\t,;])"(?:[^"]|"")*$')
_MAX_QUOTED = 100_000

Line = tuple[int, str]


@dataclass(frozen=True)
class Matrix:
    text: pd.DataFrame  # every column that is no sample; there is at least one
    samples: list[str]
    values: np.ndarray  # features × samples
    lines: np.ndarray  # where each feature stands in the file, for messages


def read_matrix(
    path: Path, *, rows: int | None = None, missing: bool = False, dtype: type = np.float64
) -> Matrix:
    """The table, or its first `rows`. Empty and `NA` cells are NaN if `missing`, else an error."""
    layout = _learn_layout(path)
    decimal = _decimal_mark(layout, rows)
    lines, numbers, texts = islice(layout.body(), rows), [], []
    blocks: list[np.ndarray] = []
    while block := list(islice(lines, _BLOCK // len(layout.names) + 1)):
        text, values = _parse_block(block, layout, decimal, missing)
        numbers += [number for number, _ in block]
        texts += text
        blocks.append(values.astype(dtype, copy=False))
    if not blocks:
        raise InputError("the table has a header but no rows.", path)
    return Matrix(
        pd.DataFrame(texts, columns=[layout.names[i] for i in layout.text], dtype=str),
        [layout.names[i] for i in layout.numeric],
        _stack(blocks),
        np.array(numbers),
    )


@dataclass(frozen=True)
class _Layout:
    path: Path
    delimiter: str
    header: str
    start: int  # the first line that may hold a feature
    names: list[str]
    text: list[int]
    numeric: list[int]

    def body(self) -> Iterator[Line]:
        """The lines of features: no comments, notes, totals or repeats of the header."""
        padding = self.delimiter + '" '
        for number, line in _lines(self.path):
            first, _, rest = line.partition(self.delimiter)
            if number < self.start or line == self.header or _is_comment(line):
                continue
            if rest.strip(padding) and not _SUMMARY.fullmatch(first.strip(padding)):
                yield number, line

    def cells(self, number: int, line: str) -> list[str]:
        cells = _split(line, self.delimiter)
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


def _is_comment(line: str) -> bool:
    return line.startswith(("#", '"#'))


def _split(line: str, delimiter: str) -> list[str]:
    cells = line.split(delimiter.strip(" ") or None)
    if '"' in line:
        cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _filled(cells: list[str]) -> int:
    """How many cells there are, without empty ones at the end."""
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell), 0)


def _learn_layout(path: Path) -> _Layout:
    head = list(islice((line for line in _lines(path) if not _is_comment(line[1])), _HEAD))
    delimiter = _delimiter([line for _, line in head], path)
    rows = [_split(line, delimiter) for _, line in head]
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
    if not text:
        text, numeric = [0], numeric[1:]  # ids that are numbers
    _check_samples([names[i] for i in numeric], path, header[0])
    names[0] = names[0] or "id"
    return _Layout(path, delimiter, header[1], start, names, text, numeric)


def _delimiter(lines: list[str], path: Path) -> str:
    """The sign that cuts most lines alike. Commas yield to others, being decimal marks too."""

    def agreement(delimiter: str) -> int:
        widths = Counter(len(_split(line, delimiter)) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    scores = {delimiter: agreement(delimiter) for delimiter in "\t;,| "}
    for delimiter, score in scores.items():
        if 3 * score >= max(2 * max(scores.values()), len(lines), 1):
            return delimiter
    found = "it has a single column" if lines else "it is empty"
    raise InputError(f"{found}. A column of features and one per sample are needed.", path)


def _header(path: Path, delimiter: str, head: list[Line], width: int) -> tuple[Line, list[str]]:
    """The line that names the columns; `head` ends with the first wide line that has numbers."""
    above = [line for line in islice(_lines(path), head[-1][0]) if line[0] < head[-1][0]]
    candidates = [*head[-3:-1][::-1], *above[-1:]]  # the last may be a comment: `#chrom start end`
    if _ANNOTATION.fullmatch(corner := _split(head[-1][1], delimiter)[0]):
        candidates.insert(0 if corner else len(candidates), head[-1])  # samples named 0, 24 and 48
    fitting = []
    for number, line in candidates:
        names = _split(line.lstrip("# ") if line[0] == "#" else line, delimiter)
        names = names[: _filled(names)]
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


def _decimal_mark(layout: _Layout, rows: int | None) -> str:
    """The mark that the first unambiguous number shows. `1,234` alone could be either."""
    signs = ".," if layout.delimiter != "," else '."'
    doubt = None
    for count, (number, line) in enumerate(layout.body()):
        if count == rows and not doubt:
            break
        rest = line.split(layout.delimiter, layout.numeric[0])[-1]
        if not any(sign in rest for sign in signs):
            continue
        cells = layout.cells(number, line)
        for column in (i for i in layout.numeric if "." in cells[i] or "," in cells[i]):
            marks = decimal_marks(cell := cells[column])
            if len(marks) == 1 or (marks and layout.delimiter == "," and "." in cell):
                return marks[0]
            if marks and not doubt:
                doubt = InputError(
                    f"{cell!r} in column {layout.names[column]} may have three decimals or a "
                    "thousands separator. Save the table without thousands separators, or with "
                    "another number of decimals.",
                    layout.path,
                    number,
                )
    if doubt:
        raise doubt
    return "."


def _parse_block(
    block: list[Line], layout: _Layout, decimal: str, missing: bool
) -> tuple[list[list[str]], np.ndarray]:
    """Text cells and numbers. Whatever numpy's strict parser refuses is read cell by cell."""
    with suppress(ValueError):
        return _parse_plain([line for _, line in block], layout, decimal)
    texts, values = [], np.empty((len(block), len(layout.numeric)))
    for row, (number, line) in zip(values, block, strict=True):
        cells = layout.cells(number, line)
        texts.append([cells[i] for i in layout.text])
        for k, i in enumerate(layout.numeric):
            try:
                row[k] = parse_number(cells[i], decimal)
                if not missing and np.isnan(row[k]):
                    raise ValueError(cells[i])
            except ValueError:
                found = f"column {layout.names[i]} holds {cells[i]!r}, which is not a number"
                raise InputError(f"{found}. Correct or remove it.", layout.path, number) from None
    return texts, values


def _parse_plain(
    lines: list[str], layout: _Layout, decimal: str
) -> tuple[list[list[str]], np.ndarray]:
    delimiter = layout.delimiter
    if any(line.count(delimiter) != len(layout.names) - 1 for line in lines):
        raise ValueError("quoted delimiters, or ragged lines")
    if decimal == "," and delimiter == ",":
        raise ValueError("quoted decimal commas")

    def load(lines: list[str], columns: list[int], dtype: type) -> np.ndarray:
        return np.loadtxt(
            lines,
            dtype,
            comments=None,
            delimiter=delimiter,
            quotechar='"',
            usecols=columns,
            ndmin=2,
        )

    plain = lines if decimal == "." else [x.replace(".", "!").replace(",", ".") for x in lines]
    values = load(plain, layout.numeric, np.float64)
    if len(values) != len(lines) or not np.isfinite(values).all():
        raise ValueError("unclosed quotes, or missing values")
    return [[cell.strip() for cell in row] for row in load(lines, layout.text, object)], values


def _stack(blocks: list[np.ndarray]) -> np.ndarray:
    """`np.concatenate` that lets go of each block, so that the table is in memory only once."""
    stop = sum(map(len, blocks))
    values = np.empty((stop, blocks[0].shape[1]), blocks[0].dtype)
    while blocks:
        block = blocks.pop()
        values[stop - len(block) : stop] = block
        stop -= len(block)
    return values
