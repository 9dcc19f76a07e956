"""A sample's marks and their controls, from stored tracks."""

import struct
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from regunits.binned import LazyTrack, Summed, Values, chunks
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.tracks import read_track, read_track_header

_MOST_NEGATIVE_SHARE = 0.05  # of the bins with signal; chosen by judgement
_ZIP_ENTRY = struct.Struct("<26xHH")  # ends in the lengths of the two fields that follow it


def read_marks(
    marks: Iterable[str],
    tracks: Mapping[str, Sequence[Path]],
    controls: Mapping[str, Sequence[Path]],
    genome: Genome,
) -> tuple[dict[str, LazyTrack], dict[str, LazyTrack]]:
    """Each of `marks`, and the controls of those that have one. A shared control is one object.

    The files must stay in place while the tracks are in use.
    """

    @cache
    def read(*paths: Path) -> LazyTrack:
        first, *others = pool = [open_track(path, genome) for path in paths]
        summed = Summed([track.values for track in pool], [1] * len(pool))
        return LazyTrack(genome, summed, first.unit) if others else first

    if missing := [mark for mark in marks if mark not in tracks]:
        raise InputError(f"The model needs a track of {', '.join(missing)}.")
    return (
        {mark: read(*tracks[mark]) for mark in marks},
        {mark: read(*controls[mark]) for mark in marks if mark in controls},
    )


def open_track(path: Path, genome: Genome) -> LazyTrack:
    """A stored track on the study's genome. Rare negative values read as 0; many are refused."""
    header = read_track_header(path)
    stored = _stored_values(path)
    if header["unit"] == "signal":
        _refuse_log_ratio(stored, path)
    moved = _Rearranged(stored, Genome.of(header["sequences"]), genome)
    return LazyTrack(genome, moved, header["unit"])


def _refuse_log_ratio(values: Values, path: Path) -> None:
    negative, filled = 0, 0
    for part in (values[bins] for bins in chunks(len(values))):
        negative += int(np.count_nonzero(part < 0))
        filled += int(np.count_nonzero(part != 0))
    if negative > _MOST_NEGATIVE_SHARE * filled:
        raise InputError(
            f"{negative / filled:.0%} of the signal in {path.stem} is negative, as in a log ratio "
            "or a difference. Enhancers need coverage, on any scale: give that, and Input as "
            "`control`."
        )


def _stored_values(path: Path) -> Values:
    """Read in place, as steps write them, or whole if someone has compressed the file."""
    with zipfile.ZipFile(path) as archive:
        member = archive.getinfo("values.npy")
    if member.compress_type != zipfile.ZIP_STORED:
        return read_track(path).values
    with path.open("rb") as file:
        file.seek(member.header_offset)
        file.seek(sum(_ZIP_ENTRY.unpack(file.read(_ZIP_ENTRY.size))), 1)
        np.lib.format.read_magic(file)
        (length,), _, dtype = np.lib.format.read_array_header_1_0(file)
        return _InFile(path, file.tell(), length, dtype)


class _InFile:
    """A memory map would be simpler, but every page that it has shown counts as memory used."""

    def __init__(self, path: Path, offset: int, length: int, dtype: np.dtype) -> None:
        self._path, self._offset, self._length, self._dtype = path, offset, length, dtype

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, bins: slice) -> np.ndarray:
        start, stop, _ = bins.indices(self._length)
        offset = self._offset + start * self._dtype.itemsize
        return np.fromfile(self._path, self._dtype, stop - start, offset=offset)


class _Rearranged:
    """What `Track.on` gives, a stretch at a time, and with no value below 0."""

    def __init__(self, values: Values, theirs: Genome, ours: Genome) -> None:
        source, target = theirs.offsets().tolist(), ours.offsets().tolist()
        pairs = ours.spellings(theirs.names).items()
        runs = [[0, 0, 0]]  # our first bin, one past our last, and how far on theirs lie
        for j, i in sorted((ours.index[b], theirs.index[a]) for a, b in pairs):
            stop = min(target[j] + source[i + 1] - source[i], target[j + 1])
            if runs[-1][1:] == [target[j], shift := source[i] - target[j]]:
                runs[-1][1] = stop
            else:
                runs.append([target[j], stop, shift])
        self._values, self._length, self._dtype = values, target[-1], values[0:0].dtype
        self._runs = np.array(runs, np.int64).T.copy()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, bins: slice) -> np.ndarray:
        start, stop, _ = bins.indices(self._length)
        found = np.zeros(stop - start, self._dtype)
        touched = slice(
            self._runs[1].searchsorted(start, "right"), self._runs[0].searchsorted(stop)
        )
        for first, last, shift in self._runs[:, touched].T.tolist():
            low, high = max(first, start), min(last, stop)
            found[low - start : high - start] = self._values[low + shift : high + shift]
        return found if self._dtype.kind == "u" else np.maximum(found, 0, out=found)
