"""Families of motifs that look alike, and so cannot be told apart by DNA alone."""

import re
from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix

import numpy as np

from regunits.motif import Motif

# Chosen on JASPAR 2024, to keep AP-1 apart from CREB, and each of ETS, GATA and RFX together.
_ALIKE = 0.8
_CORE = 20  # positions that are compared; a resource limit, and above 99% of JASPAR's lengths
_FREE = -1
_AT_ONCE = 1000  # motifs; bounds the memory
_NAMED, _STEM = 3, 3  # factors in a name, and the letters that related ones share


def factors_of(motif_name: str) -> list[str]:
    """Upper-case gene symbols, from `Pou5f1::Sox2`, `JUN(var.2)` or HOMER's `Atf3(bZIP)/GBM…`."""
    return re.split(r"[(/ ]|_HUMAN|_MOUSE", motif_name.upper())[0].split("::")


def families(motifs: Sequence[Motif]) -> list[str]:
    """The name of each motif's family.

    The motif with the most look-alikes founds a family of them, and so on among the rest, unless
    most of its look-alikes are in one family already. Unlike hierarchical clustering, this needs
    no table of all distances, which 20,000 motifs forbid.
    """
    alike = _look_alikes(np.array([_core(motif) for motif in motifs]))
    founder_of, degree = np.full(len(motifs), _FREE), alike.sum(axis=1)
    while (free := founder_of == _FREE).any():
        founder = int(np.where(free, degree, -1).argmax())
        members = alike[founder] & free
        founder_of[members] = founder
        founder_of[members] = Counter(founder_of[alike[founder]].tolist()).most_common(1)[0][0]
        degree -= alike[members].sum(axis=0)
    names, used = np.empty(len(motifs), object), Counter[str]()
    for founder in np.unique(founder_of):
        name = _name([motifs[member] for member in np.flatnonzero(founder_of == founder).tolist()])
        used[name] += 1
        names[founder_of == founder] = name if used[name] == 1 else f"{name} ({used[name]})"
    return names.tolist()


def _name(members: list[Motif]) -> str:
    """The commonest stems of the members' names, such as ELF/ELK/ETV."""
    named = [factors_of(motif.name) for motif in members]
    # A dimer's partner is often of another family.
    factors = [own[0] for own in named if len(own) == 1] or [name for own in named for name in own]
    related: dict[str, list[str]] = {}
    for factor in filter(None, factors):
        # Zinc fingers are numbered, not named, so a shared stem means nothing.
        related.setdefault(factor if factor[0] == "Z" else factor[:_STEM], []).append(factor)
    commonest = sorted(related.values(), key=len, reverse=True)[:_NAMED]
    return "/".join(sorted(map(commonprefix, commonest))) or members[0].id


def _core(motif: Motif) -> np.ndarray:
    """The most informative stretch, less even frequencies and scaled to a length of 1."""
    centred = np.pad(motif.frequencies - 0.25, [(0, max(_CORE - len(motif), 0)), (0, 0)])
    first = np.convolve((centred**2).sum(axis=1), np.ones(_CORE), "valid").argmax()
    core = centred[first : first + _CORE]
    return (core / (np.linalg.norm(core) or 1)).astype(np.float32)


def _look_alikes(cores: np.ndarray) -> np.ndarray:
    """Motif × motif: whether the two correlate well at some shift, on either strand."""
    flat = cores.reshape(len(cores), -1)
    alike = np.eye(len(cores), dtype=bool)
    for first in range(0, len(cores), _AT_ONCE):
        rows = slice(first, first + _AT_ONCE)
        for other in (flat, flat[:, ::-1].copy()):
            for shift in range(0, flat.shape[1], 4):
                stop = flat.shape[1] - shift
                alike[rows] |= flat[rows, shift:] @ other[:, :stop].T >= _ALIKE
                alike[rows] |= flat[rows, :stop] @ other[:, shift:].T >= _ALIKE
    alike |= alike.T
    return alike
