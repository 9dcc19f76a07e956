"""Excel and OpenDocument workbooks, presented as the tab-separated text that readers take."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

from regunits.errors import InputError, a_few

# A workbook is unpacked whole, into about ten times its size; this keeps a step under 2 GB.
MAX_WORKBOOK_BYTES = 30_000_000
_MAX_UNPACKED_BYTES = 300_000_000
_OLD_EXCEL, _ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
_NEEDS_QUOTES = re.compile(r'[\t"]')


def is_workbook(path: Path) -> bool:
    """By content, since staged files need not keep their names."""
    try:
        if not path.is_file():  # a pipe can be read only once
            return False
        with path.open("rb") as stream:
            start = stream.read(4)
        if start != _ZIP:
            return start == _OLD_EXCEL
        with zipfile.ZipFile(path) as archive:
            return any(n.startswith("xl/") or n == "content.xml" for n in archive.namelist())
    except zipfile.BadZipFile:
        raise InputError("this workbook or archive is cut short. Save it again.", path) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error}", path) from None


def workbook_lines(path: Path) -> Iterator[str]:
    """A line per row of the one visible sheet that holds anything."""
    import pandas as pd
    from python_calamine import SheetVisibleEnum

    _check_size(path)
    try:
        # The engine warns of defaults that pandas leaves to it.
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(path, "calamine") as book:
            about = book.book.sheets_metadata
            shown = [sheet.name for sheet in about if sheet.visible == SheetVisibleEnum.Visible]
            sheets = pd.read_excel(book, shown, header=None, dtype=object, na_filter=False)
    except Exception as error:  # the engine's own kinds, for damage and for passwords
        raise InputError(f"this workbook cannot be read: {error}", path) from None
    filled = {name: table for name, table in sheets.items() if table.size}
    if len(filled) > 1:
        raise InputError(
            f"this workbook has several sheets ({a_few(filled)}). Save the one to use on its own.",
            path,
        )
    for table in filled.values():
        for row in table.to_numpy().tolist():
            yield "\t".join(map(_cell, row)) + "\n"


def _check_size(path: Path) -> None:
    unpacked = 0
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    if path.stat().st_size > MAX_WORKBOOK_BYTES or unpacked > _MAX_UNPACKED_BYTES:
        raise InputError("this workbook is too large to unpack. Save it as 'CSV UTF-8'.", path)


def _cell(value: object) -> str:
    if isinstance(value, float):
        text = repr(value)
        # As text, 1.234 might be read as a thousand. A fourth decimal rules that out.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    text = " ".join(str(value).splitlines())
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
