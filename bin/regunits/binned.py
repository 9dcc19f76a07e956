"""Tracks that are read a stretch at a time, so that no genome is too large for a step's memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regunits.genome import Genome
from regunits.track import Unit

CHUNK = 256_000  # bins; a whole number of 20 kb blocks, whose values stay in the processor's cache


class Values(Protocol):
    """A value per bin. An array will do."""

    def __len__(self) -> int: ...
    def __getitem__(self, bins: slice, /) -> np.ndarray: ...


class Binned(Protocol):
    """A `Track` or a `LazyTrack`."""

    @property
    def genome(self) -> Genome: ...
    @property
    def values(self) -> Values: ...
    @property
    def unit(self) -> Unit: ...


@dataclass(frozen=True)
class LazyTrack:
    genome: Genome
    values: Values
    unit: Unit = "fragments"


@dataclass(frozen=True)
class Summed:
    """The weighted sum of several libraries."""

    parts: Sequence[Values]
    weights: Sequence[float]

    def __len__(self) -> int:
        return len(self.parts[0])

    def __getitem__(self, bins: slice) -> np.ndarray:
        total = np.zeros(len(range(len(self))[bins]), np.float32)
        for part, weight in zip(self.parts, self.weights, strict=True):
            total += part[bins] if weight == 1 else part[bins] * np.float32(weight)
        return total


@dataclass(frozen=True)
class Masked:
    """`values`, with zeros in the sorted bins `hidden`."""

    values: Values
    hidden: np.ndarray

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, bins: slice) -> np.ndarray:
        start, stop, _ = bins.indices(len(self))
        first, last = self.hidden.searchsorted([start, stop])
        shown = self.values[bins].copy()
        shown[self.hidden[first:last] - start] = 0
        return shown


def chunks(stop: int, start: int = 0) -> Iterator[slice]:
    return (slice(i, min(i + CHUNK, stop)) for i in range(start, stop, CHUNK))
