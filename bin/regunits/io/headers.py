"""What each file of the sheet is, learned as cheaply as its format allows."""

import re
from pathlib import Path
from typing import Any

from regunits.errors import InputError
from regunits.io.tracks import read_track_header

_WIDEST_BIN = 200  # of ChromHMM binary files and CsreHMM
_SUFFIXES = {
    **dict.fromkeys(["bam", "cram", "sam"], "alignments"),
    **dict.fromkeys(["bw", "bigwig"], "bigwig"),
    **dict.fromkeys(["bedgraph", "bg", "bdg"], "bedgraph"),
    **dict.fromkeys(["bed", "bedpe", "tagalign", "tsv"], "intervals"),
    **dict.fromkeys(["narrowpeak", "broadpeak", "gappedpeak"], "peaks"),
    **dict.fromkeys(["cool", "mcool", "hic"], "contacts"),
    "npz": "track",
    "txt": "binary",
}


def describe(path: Path, location: str) -> dict[str, Any]:
    """The header, or else a `problem`, of the file that the sheet calls `location`."""
    try:
        return {"location": location, **read_header(path)}
    except InputError as error:
        return {"location": location, "problem": str(error).replace(str(path), location)}


def read_header(path: Path) -> dict[str, Any]:
    """`format`; `sequences`, {name: length}; and `exact_lengths`.

    Formats that state no lengths give how far their data reach. Binary files also give `marks`,
    and stored tracks and reads as BED their `unit`.
    """
    if not path.is_file():
        raise InputError("no such file. Relative paths start at the sheet's folder.", path)
    if (suffix := _suffix(path)) not in _SUFFIXES:
        raise InputError(f"unknown format. The name should end in .{', .'.join(_SUFFIXES)}.", path)
    kind = _SUFFIXES[suffix]
    if not path.stat().st_size and kind != "peaks" and suffix != "bed":
        raise InputError("the file is empty. Copy it again, or make it anew.", path)
    return {"format": kind, "sequences": {}, "exact_lengths": False} | _READERS[kind](path)


def holds_intervals(path: Path) -> bool:
    """Whether reads in a file of this name are lines of BED, and not alignment records."""
    return _SUFFIXES.get(_suffix(path)) == "intervals"


def _suffix(path: Path) -> str:
    return re.sub(r"\.b?gz$", "", path.name.lower()).rpartition(".")[2]


def _alignments(path: Path) -> dict[str, Any]:
    from regunits.io.bam import open_alignments

    with open_alignments(path) as file:
        return {"format": file.format, "sequences": file.genome.sizes, "exact_lengths": True}


def _bigwig(path: Path) -> dict[str, Any]:
    from regunits.io.bigwig import open_bigwig

    with open_bigwig(path) as file:
        return {"sequences": file.genome.sizes, "exact_lengths": True}


def _bedgraph(path: Path) -> dict[str, Any]:
    from regunits.io.bedgraph import read_bedgraph

    ends: dict[str, int] = {}
    for name, rows in read_bedgraph(path):
        ends[name] = max(ends.get(name, 0), int(rows[-1, 1]))
    return _reach(ends)


def _intervals(path: Path) -> dict[str, Any]:
    """Reads and peaks both come as BED, and only their content tells them apart."""
    from regunits.io.fragments import FragmentFile, named_as_reads

    are_reads = named_as_reads(path) or FragmentFile(path).holds_reads()
    if not are_reads and _suffix(path) == "bed":
        return {"format": "peaks"} | _peaks(path)
    file = FragmentFile(path)
    for _ in file.reads():
        pass
    if not are_reads:
        raise InputError("this table holds no fragments. Peaks need a name in .bed.", path)
    return {"format": "fragments", "unit": "fragments"} | _reach(file.reach)


def _peaks(path: Path) -> dict[str, Any]:
    from regunits.io.bed import read_bed

    return _reach(read_bed(path).groupby("chrom")["end"].max().to_dict())


def _reach(ends: dict[str, int]) -> dict[str, Any]:
    return {"sequences": {name: -(-end // _WIDEST_BIN) * _WIDEST_BIN for name, end in ends.items()}}


def _contacts(path: Path) -> dict[str, Any]:
    from regunits.io.contacts import read_map_header

    return read_map_header(path)


def _track(path: Path) -> dict[str, Any]:
    header = read_track_header(path)
    exact = header["notes"].get("exact_lengths", header["unit"] == "fragments")
    return {"sequences": header["sequences"], "exact_lengths": exact, "unit": header["unit"]}


def _binary(path: Path) -> dict[str, Any]:
    from regunits.io.chromhmm import read_binary

    sequence, marks, calls = read_binary(path)
    return {"sequences": {sequence: _WIDEST_BIN * len(calls)}, "marks": list(marks)}


_READERS = {
    "alignments": _alignments,
    "bigwig": _bigwig,
    "bedgraph": _bedgraph,
    "intervals": _intervals,
    "peaks": _peaks,
    "contacts": _contacts,
    "track": _track,
    "binary": _binary,
}
