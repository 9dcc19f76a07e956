"""Motif matrices: JASPAR's collection, and a user's file or archive of them."""

import re
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np

from regunits.errors import InputError
from regunits.io.motif_formats import Record, cisbp_names, parse_motifs
from regunits.io.text import open_bytes, text_lines
from regunits.io.workbook import is_workbook
from regunits.motif import BASES, MAX_MOTIF_LENGTH, Motif

JASPAR_RELEASE = "JASPAR2024"
MAX_MOTIFS = 20_000  # which bounds the time of a scan
_MAX_UNPACKED = 200_000_000  # bytes of an archive's matrices, which are held at once
_NO_MATRIX = re.compile(
    r"(^|/)(\.[^/]|readme|licen[cs]e)|_all_motifs[^/]*$|\.(png|svg|pdf)$|/$", re.I
)


def jaspar_vertebrates() -> list[Motif]:
    """JASPAR's non-redundant CORE collection for vertebrates."""
    from pyjaspar import jaspardb

    database = jaspardb(release=JASPAR_RELEASE)
    with closing(database.conn):
        found = database.fetch_motifs(collection="CORE", tax_group="vertebrates")
    return [
        Motif.of(motif.matrix_id, motif.name, np.array([motif.counts[base] for base in BASES]).T)
        for motif in sorted(found, key=lambda motif: motif.matrix_id)
    ]


def read_motifs(path: Path) -> list[Motif]:
    """The file's motifs in order. An id that comes again gets `_2`, `_3` and so on."""
    if zipfile.is_zipfile(path) and not is_workbook(path):
        records = _from_archive(_zip_members(path), path)
    elif _is_tar(path):
        records = _from_archive(_tar_members(path), path)
    else:
        records = parse_motifs(list(text_lines(path)), path)
    if not records:
        formats = "JASPAR, MEME, HOMER, TRANSFAC, HOCOMOCO or CIS-BP"
        raise InputError(f"no motif found. Give matrices in the format of {formats}.", path)
    if len(records) > MAX_MOTIFS:
        raise InputError(f"it has {len(records):,} motifs; the limit is {MAX_MOTIFS:,}.", path)
    copies: Counter[str] = Counter()
    for record in records:
        while copies[record.id]:
            copies[record.id] += 1
            record.id += f"_{copies[record.id]}"
        copies[record.id] = 1
    return [_motif(record) for record in records]


def _is_tar(path: Path) -> bool:
    with open_bytes(path) as stream:
        return stream.read(262)[257:] == b"ustar"


def _zip_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as stream:
                yield name, stream


def _tar_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with open_bytes(path) as whole, tarfile.open(fileobj=whole, mode="r|") as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield member.name, stream


def _from_archive(members: Iterator[tuple[str, IO[bytes]]], path: Path) -> list[Record]:
    """A file per motif, in the order of their names. CIS-BP names the factors in a table apart."""
    texts, room = {}, _MAX_UNPACKED
    try:
        for name, stream in members:
            if not _NO_MATRIX.search(name):
                texts[name] = stream.read(room + 1)
                if (room := room - len(texts[name])) < 0:
                    raise InputError(f"it unpacks to over {_MAX_UNPACKED:,} bytes.", path)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, RuntimeError) as error:
        raise InputError(f"this archive cannot be unpacked: {error}", path) from None
    records, factors = [], {}
    for name, text in sorted(texts.items()):
        lines = text.decode("utf-8-sig", "replace").splitlines()
        if name.endswith("TF_Information.txt"):
            factors = cisbp_names(lines)
        else:
            records += parse_motifs(lines, path / name.lstrip("/"))
    return [replace(record, name=factors.get(record.id, record.name)) for record in records]


def _motif(record: Record) -> Motif:
    def refusal(problem: str) -> InputError:
        return InputError(f"motif {record.id} {problem}.", record.path, record.line or None)

    if len({len(row) for row in record.rows}) != 1 or not record.rows[0]:
        raise refusal("has rows of unequal length" if record.rows else "has no matrix")
    counts = np.array(record.rows)
    if record.labels:
        if sorted(record.labels) != list(BASES) or len(counts) != len(BASES):
            raise refusal("needs one row each for A, C, G and T")
        counts = counts[np.argsort(list(record.labels))].T
    elif len(counts) == len(BASES) and not record.is_by_position:
        counts = counts.T
    if counts.shape[1] != len(BASES):
        raise refusal(f"has {counts.shape[1]} letters, where DNA has 4")
    if record.width not in (None, len(counts)):
        raise refusal(f"has {len(counts)} rows but says w= {record.width}")
    if len(counts) > MAX_MOTIF_LENGTH:
        raise refusal(f"has {len(counts)} positions; the limit is {MAX_MOTIF_LENGTH}")
    if not (((counts >= 0) & (counts < 1e15)).all() and counts.any(axis=1).all()):
        raise refusal("needs counts or frequencies at every position, not log-odds or zeros")
    return Motif.of(record.id, record.name, counts)
