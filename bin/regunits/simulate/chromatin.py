"""Binary marks of many cell types with planted specific states, for CsreHMM."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from regunits.marks import ACTIVITY, OTHER_ACTIVE, PRIMING, PROMOTER, REPRESSIVE, TRANSCRIBED

MARKS = (
    PRIMING,
    PROMOTER,
    ACTIVITY,
    REPRESSIVE[0],
    TRANSCRIBED,
    *OTHER_ACTIVE,
    "H4K20me1",
    "CTCF",
    "WCE",
)
_CODES = ([0], [0, 2, 5], [1, 2, 5, 6], [3], [4, 7])  # which marks go together


@dataclass(frozen=True)
class Epigenomes:
    """`state[t]` is 0 where nothing is, −1 where all cell types agree, else 1 + a code's index."""

    cell_types: list[str]
    marks: list[str]
    codes: list[tuple[list[str], list[str]]]  # each specific state's cell types and marks
    state: np.ndarray
    seed: int

    def calls(self, cell_type: str, noise: float = 0.002) -> np.ndarray:
        """Bins × marks. A planted mark is called in four bins of five, and any mark by `noise`."""
        rng = np.random.default_rng([self.seed, self.cell_types.index(cell_type)])
        calls = np.zeros((len(self.state), len(self.marks)), bool)
        calls.flat[rng.integers(calls.size, size=int(noise * calls.size))] = True
        planted = {-1: self.marks[:3]}
        planted |= {k: code[1] for k, code in enumerate(self.codes, 1) if cell_type in code[0]}
        for k, marks in planted.items():
            bins = np.flatnonzero(self.state == k)
            for mark in marks:
                calls[bins[rng.random(len(bins)) < 0.8], self.marks.index(mark)] = True
        return calls


def plant_states(cell_types: int, marks: int, states: int, bins: int, seed: int) -> Epigenomes:
    """Cell types take turns at owning a state, and every seventh state has two owners."""
    rng = np.random.default_rng(seed)
    cells, names = [f"cell{i + 1}" for i in range(cell_types)], list(MARKS[:marks])
    codes = []
    for k in range(states):
        owners = {k % cell_types, (k + (k % 7 == 6)) % cell_types}
        code = _CODES[(k % cell_types + 2 * (k // cell_types)) % len(_CODES)]
        codes.append(([cells[i] for i in sorted(owners)], [names[i] for i in code if i < marks]))
    shares = np.r_[states / 2, 0, rng.uniform(0.3, 1.7, states)]
    runs = bins // 20 + 100
    kinds = np.zeros(2 * runs, np.int16)
    kinds[1::2] = rng.choice(states + 2, runs, p=shares / shares.sum()) - 1
    lengths = np.c_[rng.geometric(1 / 35, runs), 2 + rng.geometric(1 / 6, runs)].ravel()
    return Epigenomes(cells, names, codes, np.repeat(kinds, lengths)[:bins], seed)


def write_binary(
    path: Path, cell_type: str, sequence: str, marks: list[str], calls: np.ndarray
) -> None:
    """Bins × marks in ChromHMM's format, compressed."""
    text = np.full((len(calls), 2 * len(marks)), ord("\t"), np.uint8)
    text[:, ::2], text[:, -1] = calls + np.uint8(ord("0")), ord("\n")
    header = f"{cell_type}\t{sequence}\n" + "\t".join(marks) + "\n"
    path.write_bytes(gzip.compress(header.encode() + text.tobytes(), compresslevel=1, mtime=0))


def write_epigenomes(epigenomes: Epigenomes, folder: Path, sequences: int = 1) -> Path:
    """A binary file per cell type and sequence. Returns their sample sheet."""
    rows = ["sample,condition,mark,file"]
    for cell in epigenomes.cell_types:
        for i, calls in enumerate(np.array_split(epigenomes.calls(cell), sequences), 1):
            name = f"{cell}_chr{i}_binary.txt.gz"
            write_binary(folder / name, cell, f"chr{i}", epigenomes.marks, calls)
            rows.append(f"{cell},{cell},,{name}")
    (sheet := folder / "samples.csv").write_text("\n".join(rows) + "\n")
    return sheet
