"""The sample sheet."""

import csv
import posixpath
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from regunits.errors import InputError, raise_all
from regunits.io.columns import TEXT_COLUMNS, unescape
from regunits.io.delimiters import sniff, split
from regunits.io.text import text_lines
from regunits.marks import ATAC, CONTROL, DNASE, HIC, RNA

COLUMNS = ("sample", "condition", "mark", "file", "control")
MAX_ROWS = 50_000
_TITLE_ROWS = 50  # that are searched for the header

_HISTONE_MARK = re.compile(r"(h\d[ab]?(?:[kr]\d+)?)((?:me\d|ac|ub\d?|cr|la)?)", re.IGNORECASE)
_MARK_SYNONYMS = {
    **{"rna": RNA, "rnaseq": RNA, "hic": HIC, "input": CONTROL, "control": CONTROL},
    **{"igg": CONTROL, "wce": CONTROL, "dnase": DNASE, "atac": ATAC, "ctcf": "CTCF"},
}
_NO_CONTROL = {"", "-", "na", "n/a", "#n/a", "none"}
# Result tables have a column per sample beside these.
_RESERVED = {*TEXT_COLUMNS, "start", "end", "summit", "p_value", "q_value", "family", "motif"}
_READS_OR_SIGNAL = re.compile(r"\.(bam|cram|sam|bw|bigwig|bed|bedgraph|gz)$", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """`file` and `control` are absolute paths or URLs, or empty.

    `extra` has the sheet's further columns, by their `column_name`.
    """

    line: int
    sample: str
    condition: str
    mark: str
    file: str
    control: str
    extra: dict[str, str] = field(default_factory=dict)


def read_sheet(path: Path, location: str | None = None) -> list[Row]:
    """The rows, if all are sound. Relative paths start beside `location` (default: `path`)."""
    folder = posixpath.dirname(location or path.absolute())
    rows = [
        Row(
            line,
            unicodedata.normalize("NFC", unescape(cells["sample"])),
            unicodedata.normalize("NFC", unescape(cells["condition"])),
            canonical_mark(cells["mark"]),
            _locate(cells["file"], folder),
            _locate("" if cells["control"].lower() in _NO_CONTROL else cells["control"], folder),
            {
                column_name(name): cell
                for name, cell in cells.items()
                if name and name not in COLUMNS
            },
        )
        for line, cells in _records(path)
    ]
    if not 0 < len(rows) <= MAX_ROWS:
        raise InputError(f"has {len(rows):,} rows; a sheet takes 1 to {MAX_ROWS:,}.", path)
    has_files = any(row.file for row in rows)
    faults = [(row.line, fault) for row in rows for fault in _faults(row, has_files)]
    raise_all([str(InputError(fault, path, line)) for line, fault in [*faults, *_clashes(rows)]])
    spelling = {row.mark.lower(): row.mark for row in sorted(rows, key=lambda row: row.mark)[::-1]}
    return [replace(row, mark=spelling[row.mark.lower()]) for row in rows]


def files_of(rows: list[Row]) -> list[str]:
    """Every file that the rows name, once."""
    return sorted({file for row in rows for file in (row.file, row.control) if file})


def column_name(text: str) -> str:
    """`spike_in` for `Spike-in` or `SpikeIn`, and `cell_line` for `Cell line`."""
    return re.sub(r"[-_\s]+|(?<=^spike)(?=in$)", "_", text.strip().lower())


def canonical_mark(text: str) -> str:
    """`H3K27ac` for `h3k27AC`, `RNA` for `rna-seq`; other names as they are."""
    squeezed = re.sub(r"[-_ ]", "", text).lower()
    # K27ac and the like are short for marks of H3.
    squeezed = re.sub(r"^(?=k(4|9|27|36|79)(me\d|ac)$)", "h3", squeezed)
    squeezed = re.sub("(?<=atac)seq$|(?<=dnase)seq$", "", squeezed)
    if histone := _HISTONE_MARK.fullmatch(squeezed):
        return histone[1].upper() + histone[2]
    return _MARK_SYNONYMS.get(squeezed, text)


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    lines = text_lines(path)
    top = list(islice(lines, _TITLE_ROWS))
    first, delimiter, header = _find_header(top, path)
    reader = csv.reader(chain(top[first + 1 :], lines), delimiter=delimiter, skipinitialspace=True)
    for fields in reader:
        line = first + 1 + reader.line_num
        cells = [_clean(cell) for cell in fields]
        # A note may run over several lines, but not over what looks like further rows.
        below = [part for cell in cells for part in cell.split("\n")[1:]]
        if any(part.count(delimiter) >= min(len(header) - 1, 3) for part in below):
            message = "a cell takes in the rows below it. Is a quote left open?"
            raise InputError(message, path, line - len(below))
        comment = cells[:1] and cells[0].startswith("#") and sum(map(bool, cells)) < 3
        if not any(cells) or comment or [cell.lower() for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            message = f"has more fields than the header. Quote names that hold {delimiter!r}."
            raise InputError(message, path, line)
        yield line, dict.fromkeys([*COLUMNS, *header], "") | dict(zip(header, cells, strict=False))


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header's line, the delimiter and the column names. Titles may stand above it."""
    delimiter = sniff(lines, lambda rows: any(map(_is_header, rows)))
    if not delimiter:
        wanted = f"The first row should be {','.join(COLUMNS)}."
        raise InputError(f"found no header with `sample` and `condition`. {wanted}", path)
    rows = [split(line, delimiter) for line in lines]
    index = next(i for i, row in enumerate(rows) if _is_header(row))
    names = _column_names(rows[index])
    needed = COLUMNS[:4] if "file" in names else COLUMNS[:2]
    for name in COLUMNS:
        if names.count(name) > 1 or (name in needed and name not in names):
            message = f"the header needs one column `{name}`, but has: {', '.join(names)}."
            raise InputError(message, path, index + 1)
    return index, delimiter, names


def _column_names(row: list[str]) -> list[str]:
    return [_clean(name).strip('"# ').lower() for name in row]


def _is_header(row: list[str]) -> bool:
    known = set(_column_names(row)) & set(COLUMNS)
    return "sample" in known and len(known) > 1


def _clean(cell: str) -> str:
    """Without the spaces and invisible marks that come with pasted text."""
    return cell.replace("\u200b", "").replace("\ufeff", "").replace("\xa0", " ").strip()


def _locate(file: str, folder: str) -> str:
    if not file or "://" in file:
        return file
    file = posixpath.expanduser(file)
    scheme, separator, rest = posixpath.join(folder, file).rpartition("://")
    # `..` is left to the file system, where it follows symbolic links.
    return scheme + separator + (posixpath.normpath(rest) if scheme else str(Path(rest)))


def _faults(row: Row, has_files: bool) -> Iterator[str]:
    for column in ("sample", "condition", *(["file"] if has_files and row.mark else [])):
        if not getattr(row, column):
            yield f"`{column}` is empty. Fill it in on every row."
    if row.mark and not has_files:
        for column in (name for name, cell in row.extra.items() if _READS_OR_SIGNAL.search(cell)):
            yield f"the column `{column}` holds a file, but only `file` is read. Rename it."
    if row.control and not row.file:
        yield "names a control but no file."
    for column in ("sample", "condition", "mark"):
        name = getattr(row, column)
        if not name.isprintable() or len(name.encode()) > 100:
            yield f"the {column} {name[:40]!r} is over 100 bytes long or holds a control character."
    if sys.getfilesystemencoding() != "utf-8" and not str(replace(row, extra={})).isascii():
        yield "names beyond ASCII need a UTF-8 locale. Run `export LC_ALL=C.UTF-8` first."
    if row.sample.startswith("#"):
        yield f"a sample cannot be named {row.sample!r}. If the row is a comment, delete it."
    if has_files and (re.search(r"[/\\]", row.sample) or row.sample.startswith(".")):
        yield f"the sample {row.sample!r} cannot name a file. Avoid slashes and a leading dot."
    if row.sample in _RESERVED:
        yield f"the sample {row.sample!r} has the name of a column in the results. Rename it."
    if "," in row.condition:
        yield f"the condition {row.condition!r} has a comma, which separates them in results."


def _clashes(rows: list[Row]) -> Iterator[tuple[int, str]]:
    for column in ("sample", "condition"):
        seen: dict[str, Row] = {}
        told = set()
        for row in rows:
            name = getattr(row, column)
            other = seen.setdefault(name.casefold(), row)
            if (name, row.condition) in told:
                continue
            told.add((name, row.condition))
            if name != (spelled := getattr(other, column)):
                yield (
                    row.line,
                    f"the {column} {name!r} differs only by case from {spelled!r} on line "
                    f"{other.line}. Use one spelling, or clearly different names.",
                )
            elif row.condition.casefold() != other.condition.casefold():
                yield (
                    row.line,
                    f"the sample {name!r} is in condition {row.condition!r} here but in "
                    f"{other.condition!r} on line {other.line}. Give each sample its own name.",
                )
