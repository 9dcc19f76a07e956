"""Named sequences, their bins, and the spellings of their names."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike

import numpy as np

from regunits.errors import InputError, a_few
from regunits.sequence_names import not_excluded, plain_name

__all__ = ["BIN_SIZE", "Genome", "natural_key", "not_excluded", "plain_name"]

log = logging.getLogger(__name__)

BIN_SIZE = 100  # bp, as in CRUP (Ramisch 2019)
# Of a file, or else of the genome, this share must match by name. Chosen by judgement.
_MIN_MATCHED = 0.5


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts `chr2` before `chr10`."""
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


@dataclass(frozen=True)
class Genome:
    """Sequences in order. Binned tracks lay their whole bins end to end in this order."""

    names: tuple[str, ...]
    lengths: tuple[int, ...]

    @classmethod
    def of(cls, lengths: dict[str, int]) -> "Genome":
        return cls(tuple(lengths), tuple(int(length) for length in lengths.values()))

    @cached_property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.names, self.lengths, strict=True))

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    def offsets(self, bin_size: int = BIN_SIZE) -> np.ndarray:
        """Each sequence's first bin, then the number of bins. A shorter last bin is dropped."""
        return np.cumsum([0, *(length // bin_size for length in self.lengths)], dtype=np.int64)

    def locate(self, bins: np.ndarray, bin_size: int = BIN_SIZE) -> tuple[np.ndarray, np.ndarray]:
        """The sequence name and start position of each bin."""
        offsets = self.offsets(bin_size)
        sequence = np.searchsorted(offsets, bins, side="right") - 1
        return np.array(self.names, dtype=object)[sequence], (bins - offsets[sequence]) * bin_size

    def spellings(
        self, names: Iterable[str], source: str | PathLike[str] | None = None
    ) -> dict[str, str]:
        """Our spelling of those `names` that we hold: exact matches first, then aliases.

        With `source`, the file that the names come from, aliases are logged and a match that covers
        little is an error. The check step passes it; later steps need not say it again. `names`
        may map each name to how much of the file lies there, in rows or in bases.
        """
        theirs = dict(names) if isinstance(names, Mapping) else Counter(names)
        found = {name: name for name in theirs if name in self.index}
        if unmatched := [name for name in theirs if name not in found]:
            aliases = {plain_name(name): name for name in self.names if name not in found}
            found |= {n: alias for n in unmatched if (alias := aliases.get(plain_name(n)))}
        if source and (renamed := [f"{a} as {b}" for a, b in found.items() if a != b]):
            log.info("%s: reading %s", source, a_few(renamed, 2))
        if source and theirs:
            self._check_match(theirs, found, source)
        return found

    def _check_match(
        self, theirs: Mapping[str, int], found: dict[str, str], source: str | PathLike[str]
    ) -> None:
        """Either may be a part of the other, such as one chromosome. A shared scaffold is not."""
        ours = set(found.values())
        of_file = sum(theirs[name] for name in found) / max(sum(theirs.values()), 1)
        of_genome = sum(self.sizes[name] for name in ours) / max(sum(self.lengths), 1)
        if len(found) == len(theirs) or max(of_file, of_genome) >= _MIN_MATCHED:
            return
        shared = f"only {a_few(found, 2)} ({of_genome:.1%} of the genome)" if found else "no name"
        raise InputError(
            f"its sequences ({a_few(name for name in theirs if name not in found)}) share {shared} "
            f"with the study's ({a_few(name for name in self.names if name not in ours)}). Use "
            "files of one assembly, or rename the sequences.",
            source,
        )

    def check_assembly(self, other: "Genome", source: str | PathLike[str]) -> None:
        """Stop if a sequence of `other`, read from `source`, has another length here."""
        for theirs, ours in self.spellings(other.sizes, source).items():
            if other.sizes[theirs] != self.sizes[ours]:
                raise InputError(
                    f"{theirs} has {other.sizes[theirs]:,} bp here but {self.sizes[ours]:,} bp in "
                    "the study's other files. Use files of one assembly.",
                    source,
                )

    def check_reach(
        self,
        what: str,
        reach: Mapping[str, int],
        spellings: Mapping[str, str],
        source: str | PathLike[str],
    ) -> None:
        """Stop if `what`, such as "a gene starts", does so beyond the end of a sequence.

        `reach` has the last such base, counted from 1, for each of `source`'s names in `spellings`.
        """
        for theirs, ours in spellings.items():
            if reach[theirs] > self.sizes[ours]:
                raise InputError(
                    f"{what} at {theirs}:{reach[theirs]:,}, but {ours} has only "
                    f"{self.sizes[ours]:,} bp in the study's files. Use files of one assembly.",
                    source,
                )
