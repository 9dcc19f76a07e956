"""Opening text files."""

import csv
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from xopen import xopen

from regunits.errors import InputError
from regunits.io.workbook import is_workbook, workbook_lines

MAX_LINE = 10_000_000  # characters; the header of FANTOM5's widest table has under a million
_SHOWN = 20  # bytes before one that cannot be decoded
csv.field_size_limit(2**31 - 1)  # lines are limited instead


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """A file, plain or compressed. A failure to read or decode it becomes an `InputError`."""
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except UnicodeDecodeError as error:
        found = ascii(error.object[max(error.start - _SHOWN, 0) : error.end].decode("latin-1"))
        raise InputError(
            f"this is not UTF-8 text, at {found}. Save it as 'CSV UTF-8', or convert it, as with "
            "`iconv -f cp1252 -t utf-8`.",
            path,
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read: {error}", path) from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """`open_bytes` as UTF-8 text."""
    with open_bytes(path) as stream, io.TextIOWrapper(stream, "utf-8-sig") as text:
        yield text


def text_lines(path: Path) -> Iterator[str]:
    """The lines of `open_text`, or the rows of a workbook.

    A file without line breaks is refused before it fills memory.
    """
    if is_workbook(path):
        yield from workbook_lines(path)
        return
    with open_text(path) as stream:
        for line in iter(partial(stream.readline, MAX_LINE), ""):
            if len(line) == MAX_LINE:
                raise InputError(
                    f"a line has over {MAX_LINE:,} characters. Is this the right file?", path
                )
            yield line


def data_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines, but for blank ones, comments and a genome browser's settings."""
    for number, line in enumerate(text_lines(path), 1):
        if line.strip('\t,;" \r\n') and not line.lstrip().startswith(("#", "track ", "browser ")):
            yield number, line
