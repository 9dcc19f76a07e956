"""A compiled scanner for the plain rows of a large GTF, as Ensembl, GENCODE and NCBI write them.

It finds where the fields are and interprets nothing. `gtf` reads whatever it turns down.
"""

from collections.abc import Sequence

import numpy as np

from regunits.jit import kernel

# The columns of a scanned row. From LINE on they are offsets in the block.
TYPE, START, END, IS_NEW, LINE, CHROM_END, STRAND, GENE, GENE_END, TX, TX_END, LINE_END = range(12)
_TAB, _NEWLINE, _QUOTE, _SEMICOLON, _SPACE, _HASH, _ZERO = b'\t\n"; #0'
_GENE_KEY, _TX_KEY = (np.frombuffer(key, np.uint8) for key in (b'gene_id "', b'transcript_id "'))
_MAX_DIGITS = 18


def scan(block: bytes, types: Sequence[str]) -> np.ndarray | None:
    """A row for each line of one of `types`, or None unless every line is plain.

    IS_NEW is 0 where a line has the sequence, strand and ids of the row before it.
    """
    text = np.frombuffer(block, np.uint8)
    names = np.array([f"{name}\t" for name in types], "S").view(np.uint8).reshape(len(types), -1)
    ends = np.flatnonzero(text == _NEWLINE)
    rows = np.zeros((len(ends), LINE_END + 1), np.int64)
    found = _scan(text, ends, names, rows)
    return rows[:found] if found >= 0 else None


@kernel
def _scan(text: np.ndarray, ends: np.ndarray, names: np.ndarray, rows: np.ndarray) -> int:
    tabs, found = np.zeros(8, np.int64), 0
    for i in range(len(ends)):
        line, stop = ends[i - 1] + 1 if i else 0, ends[i]
        if text[line] == _HASH:
            continue
        at, seen = line, 0
        while at < stop and seen < len(tabs):
            tabs[seen] = at
            seen += text[at] == _TAB
            at += 1
        if seen < len(tabs) or tabs[6] - tabs[5] != 2:
            return -1
        start, end = _number(text, tabs[2] + 1, tabs[3]), _number(text, tabs[3] + 1, tabs[4])
        if not 0 < start <= end:
            return -1
        kind = _type(text, tabs[1] + 1, names)
        if kind < 0:
            continue
        row = rows[found]
        row[TYPE], row[START], row[END] = kind, start - 1, end
        row[LINE], row[CHROM_END], row[STRAND], row[LINE_END] = line, tabs[0], tabs[5] + 1, stop
        if not _find_ids(text, at, row):
            return -1
        row[IS_NEW] = not found or _differs(text, row, rows[found - 1])
        found += 1
    return found


@kernel(inline="always")
def _number(text: np.ndarray, start: int, stop: int) -> int:
    value = 0
    for at in range(start, stop):
        if not _ZERO <= text[at] <= _ZERO + 9 or at - start >= _MAX_DIGITS:
            return -1
        value = 10 * value + text[at] - _ZERO
    return value


@kernel(inline="always")
def _type(text: np.ndarray, start: int, names: np.ndarray) -> int:
    for kind in range(len(names)):
        k = 0
        while names[kind, k] == text[start + k]:
            if names[kind, k] == _TAB:
                return kind
            k += 1
    return -1


@kernel(inline="always")
def _find_ids(text: np.ndarray, at: int, row: np.ndarray) -> bool:
    """Walks the attributes until it has both ids. True if there is a gene's."""
    stop = row[LINE_END]
    while at < stop and not (row[GENE] and row[TX]):
        column, key = (GENE, _GENE_KEY) if text[at] == _GENE_KEY[0] else (TX, _TX_KEY)
        k = 0
        while k < len(key) and text[at + k] == key[k]:  # ends at the newline at the latest
            k += 1
        at += k
        if k == len(key) and not row[column]:
            row[column] = at
            while at < stop and text[at] != _QUOTE:
                at += 1
            row[column + 1] = at
        while at < stop and text[at] != _SEMICOLON:
            at += 1
        at += 1
        while at < stop and text[at] == _SPACE:
            at += 1
    # Only a gene's own row, which is the first type, may lack a transcript.
    return bool(row[GENE_END] > row[GENE] and (row[TX_END] > row[TX] or row[TYPE] == 0))


@kernel(inline="always")
def _differs(text: np.ndarray, row: np.ndarray, last: np.ndarray) -> bool:
    if text[row[STRAND]] != text[last[STRAND]] or row[TYPE] == 0 or last[TYPE] == 0:
        return True
    for column in (LINE, GENE, TX):
        ours, theirs, length = row[column], last[column], row[column + 1] - row[column]
        if length != last[column + 1] - theirs:
            return True
        for k in range(length):
            if text[ours + k] != text[theirs + k]:
                return True
    return False
