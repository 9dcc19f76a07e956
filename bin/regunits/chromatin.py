"""What the steps of CsreHMM hand to each other: calls, observations and models."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BINARY_BIN_SIZE = 200  # ChromHMM's files do not state theirs
SPECIFIC, ARTEFACT, NON_SPECIFIC = "specific", "artefact", "non-specific"  # the kinds of state


class CellMark(NamedTuple):
    """One of the paper's cell-mark combinations."""

    cell_type: str
    mark: str

    def __str__(self) -> str:
        return f"{self.cell_type}:{self.mark}"


@dataclass(frozen=True)
class Calls:
    """The bins in which one cell type has one mark.

    `strength` is what the calls were made from, per bin; peaks and binary files have none.
    `background` is its mean outside the calls if it is counted, as reads and coverage are.
    """

    present: np.ndarray
    source: Literal["reads", "coverage", "log10p", "peaks", "binary", "several"]
    threshold: float | None = None
    strength: np.ndarray | None = None
    background: float = 0.0
    libraries: int = 1  # that were pooled
    cv: float = 0.0  # their biological variation in the calls, if they are reads


@dataclass(frozen=True)
class Observations:
    """The paper's matrix O, transposed: sparse booleans, bins × `cell_marks`.

    The bins are those of one stretch of each of `sequences`, laid end to end. Stretch i starts at
    bin `origins[i]` of its sequence and fills rows `offsets[i]` to `offsets[i + 1]`. `blocked`
    lists the rows that lie in the blacklist.
    """

    matrix: "csr_array"
    cell_marks: list[CellMark]
    sequences: list[str]
    origins: np.ndarray
    offsets: np.ndarray
    blocked: np.ndarray
    bin_size: int
    max_cells: int  # the paper's s

    def locate(self, bins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sequence name and start position of each bin."""
        stretch = self.offsets.searchsorted(bins, "right") - 1
        start = (bins - self.offsets[stretch] + self.origins[stretch]) * self.bin_size
        return np.array(self.sequences, dtype=object)[stretch], start


@dataclass(frozen=True)
class Hmm:
    """A hidden Markov model whose K states emit R independent Bernoulli variables."""

    initial: np.ndarray  # K
    transition: np.ndarray  # K × K, from row to column
    emission: np.ndarray  # K × R

    @property
    def states(self) -> int:
        return len(self.initial)


@dataclass(frozen=True)
class Fit:
    """A trained model, what it was trained on, and how the training went."""

    hmm: Hmm
    cell_marks: list[CellMark]
    bin_size: int
    max_cells: int
    bins: int
    requested_states: int
    start: str  # entropy, or random_1, random_2, …
    log_likelihood: float
    iterations: int
    converged: bool
