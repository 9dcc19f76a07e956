"""Contact maps: .cool, .mcool and Juicer's .hic. Only the band along the diagonal is kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from regunits.errors import InputError
from regunits.genome import Genome

# Both keep a step under 2 GB.
_PIXELS_AT_ONCE = 4_000_000
_MAX_BAND_CELLS = 60_000_000
_DIVISIVE_WEIGHTS = ("KR", "SCALE", "ICE")  # Juicer's; cooler's `weight` multiplies

Pixels = tuple[np.ndarray, np.ndarray, np.ndarray]  # row, column and count, within one sequence


class ContactMap(ABC):
    """A map read in bins of `resolution`, which are sums of its `stored` bins."""

    genome: Genome

    def __init__(self, path: Path, available: list[int], wanted: int) -> None:
        self.path, self.available = path, available
        self.stored, self.resolution = choose_resolution(available, wanted)

    def band(self, name: str, diagonals: int) -> np.ndarray:
        """bins × diagonals: `band[i, d]` counts the contacts of bins i and i + d."""
        bins = -(-self.genome.sizes[name] // self.resolution)
        if bins * diagonals > _MAX_BAND_CELLS:
            raise InputError(
                f"{name} is too large for bins of {self.resolution:,} bp. Raise --hic_resolution.",
                self.path,
            )
        band, factor = np.zeros(bins * diagonals), self.resolution // self.stored
        with _reading(self.path):
            for row, column, count in self._pixels(name, diagonals * factor):
                near = (column >= row) & (column - row < diagonals * factor) & np.isfinite(count)
                row, column, count = row[near] // factor, column[near] // factor, count[near]
                near = (column - row < diagonals) & (column < bins)
                cells = (row * diagonals + column - row)[near]
                np.add.at(band, cells, count[near].astype(float))
        return band.reshape(bins, diagonals)

    def weights(self, name: str) -> np.ndarray | None:
        """The file's own balancing: a factor per bin, 0 for masked bins. None if it has none."""
        if self.resolution != self.stored:
            return None
        with _reading(self.path), np.errstate(divide="ignore"):
            weights = self._weights(name)
        # Juicer leaves a sequence without weights if its balancing does not converge.
        if weights is None or not np.isfinite(weights).any():
            return None
        return np.where(np.isfinite(weights), weights, 0)

    @abstractmethod
    def _pixels(self, name: str, diagonals: int) -> Iterator[Pixels]: ...

    @abstractmethod
    def _weights(self, name: str) -> np.ndarray | None: ...


def choose_resolution(available: list[int], wanted: int) -> tuple[int, int]:
    """The stored bin size to read, and the multiple of it that comes nearest to `wanted`."""
    nearest = min(available, key=lambda size: abs(np.log(size / wanted)))
    stored = max((size for size in available if wanted % size == 0), default=nearest)
    return stored, stored * max(round(wanted / stored), 1)


class PooledMap:
    """The sum of maps of one resolution, in the study's spelling of sequences."""

    def __init__(self, paths: list[Path], resolution: int, genome: Genome) -> None:
        maps = [open_contacts(path, resolution) for path in paths]
        self.resolution = maps[0].resolution
        self.sizes: dict[str, int] = {}
        self._parts: dict[str, list[tuple[ContactMap, str]]] = {}
        for one in maps:
            if one.resolution != self.resolution:
                raise InputError("its bins differ from those of the first map.", one.path)
            maps[0].genome.check_assembly(one.genome, one.path)
            for theirs, ours in (
                (genome if genome.names else maps[0].genome).spellings(one.genome.names).items()
            ):
                self._parts.setdefault(ours, []).append((one, theirs))
                self.sizes[ours] = one.genome.sizes[theirs]

    def read(self, name: str, diagonals: int) -> tuple[np.ndarray, np.ndarray | None]:
        """The band of a sequence and, if a single map holds it, that map's own weights."""
        (first, spelling), *others = self._parts[name]
        band = first.band(spelling, diagonals)
        for other, theirs in others:
            band += other.band(theirs, diagonals)
        return band, None if others else first.weights(spelling)


def read_map_header(path: Path) -> dict[str, Any]:
    """What planning needs to know. A map's sequences are checked, but add none to the genome."""
    contacts = open_contacts(path)
    return {"map_sequences": contacts.genome.sizes, "resolutions": contacts.available}


def open_contacts(path: Path, resolution: int = 25_000) -> ContactMap:
    with _reading(path):
        with path.open("rb") as stream:
            is_juicer = stream.read(3) == b"HIC"
        return (_Juicer if is_juicer else _Cooler)(path, resolution)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"not a whole .cool, .mcool or .hic file: {error}", path) from None


class _Cooler(ContactMap):
    def __init__(self, path: Path, wanted: int) -> None:
        from cooler import Cooler, fileops

        groups = fileops.list_coolers(str(path)) or ["/"]  # the oldest files do not mark theirs
        maps = [Cooler(f"{path}::{group}") for group in groups]
        if any(one.info.get("bin-type") == "variable" for one in maps):
            raise InputError("its bins vary in size. Bin the contacts at a fixed size.", path)
        levels = {int(one.binsize): one for one in maps}
        if len(levels) < len(maps):
            raise InputError("it holds several maps of one resolution. Merge them first.", path)
        super().__init__(path, sorted(levels), wanted)
        self._map = levels[self.stored]
        self.genome = Genome.of(self._map.chromsizes.to_dict())
        # The columns themselves, so that pixels come in blocks of a bounded size.
        self._tables = self._map.open("r")

    def _bins(self, name: str) -> tuple[int, int]:
        first, stop = self._map.extent((name, None, None))
        return int(first), int(stop)

    def _pixels(self, name: str, diagonals: int) -> Iterator[Pixels]:
        first, stop = self._bins(name)
        row_starts = self._tables["indexes/bin1_offset"][first : stop + 1].astype(np.int64)
        for start in range(row_starts[0], row_starts[-1], _PIXELS_AT_ONCE):
            end = min(start + _PIXELS_AT_ONCE, row_starts[-1])
            row = np.repeat(np.arange(stop - first), np.diff(row_starts.clip(start, end)))
            column = self._tables["pixels/bin2_id"][start:end].astype(np.int64) - first
            cis = column < stop - first
            yield row[cis], column[cis], self._tables["pixels/count"][start:end][cis]

    def _weights(self, name: str) -> np.ndarray | None:
        columns = self._tables["bins"]
        for kind in (kind for kind in ("weight", *_DIVISIVE_WEIGHTS) if kind in columns):
            values = columns[kind][slice(*self._bins(name))]
            divisive = columns[kind].attrs.get("divisive_weights", kind != "weight")
            return 1 / values if divisive else values
        return None


class _Juicer(ContactMap):
    def __init__(self, path: Path, wanted: int) -> None:
        import hictkpy

        super().__init__(path, [int(r) for r in hictkpy.MultiResFile(path).resolutions()], wanted)
        self._file: Any = hictkpy.File(path, self.stored)
        self.genome = Genome.of(self._file.chromosomes())
        self._first_bins = np.cumsum(
            [0, *(-(-size // self.stored) for size in self.genome.lengths)]
        )
        kinds = [kind for kind in _DIVISIVE_WEIGHTS if self._file.has_normalization(kind)]
        self._divisors = self._file.weights(kinds[0]) if kinds else None

    def _pixels(self, name: str, diagonals: int) -> Iterator[Pixels]:
        found = self._file.fetch(name, count_type="float64", diagonal_band_width=diagonals).to_coo()
        yield found.row.astype(np.int64), found.col.astype(np.int64), found.data

    def _weights(self, name: str) -> np.ndarray | None:
        if self._divisors is None:
            return None
        index = self.genome.index[name]
        return 1 / self._divisors[self._first_bins[index] : self._first_bins[index + 1]]
