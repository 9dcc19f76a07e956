"""CsreHMM's array files: one cell type's calls, the specificity matrix, and models."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from regunits.chromatin import Calls, CellMark, Fit, Hmm, Observations
from regunits.errors import InputError
from regunits.io.arrays import load_arrays, save_arrays

_CALLS, _OBSERVATIONS, _MODEL = "mark calls", "specificity matrix", "CsreHMM model"
_VERSION, _CALLS_VERSION = 1, 2
_ABOUT_CALLS = ("source", "threshold", "background", "libraries", "cv")


def write_calls(calls: dict[str, Calls], failed: dict[str, str], bin_size: int, path: Path) -> None:
    """`failed` gives the reason for each mark that was sequenced but cannot be used."""
    marks, arrays = {}, {}
    for i, (mark, called) in enumerate(calls.items()):
        arrays[f"present_{i}"] = np.packbits(called.present)
        if called.strength is not None:
            arrays[f"strength_{i}"] = called.strength
        marks[mark] = {
            **{name: getattr(called, name) for name in _ABOUT_CALLS},
            "bins": len(called.present),
            "arrays": [name for name in (f"present_{i}", f"strength_{i}") if name in arrays],
        }
    header = {"marks": marks, "failed": failed, "bin_size": bin_size}
    save_arrays(path, _CALLS, _CALLS_VERSION, header, arrays)


def read_calls_header(path: Path) -> dict[str, Any]:
    """`marks`, each with `_ABOUT_CALLS`; `failed`; and `bin_size`."""
    return load_arrays(path, _CALLS, _CALLS_VERSION, names=())[0]


def read_calls(path: Path, mark: str) -> Calls:
    about = read_calls_header(path)["marks"][mark]
    packed, *strength = load_arrays(path, _CALLS, _CALLS_VERSION, about["arrays"])[1].values()
    present = np.unpackbits(packed, count=about["bins"]).view(bool)
    told = {name: about[name] for name in _ABOUT_CALLS}
    return Calls(present, strength=next(iter(strength), None), **told)


def write_observations(observations: Observations, path: Path) -> None:
    members = vars(observations)
    header = {name: members[name] for name in ("cell_marks", "sequences", "bin_size", "max_cells")}
    arrays = {name: members[name] for name in ("origins", "offsets", "blocked")}
    arrays["marks_per_bin"] = np.diff(observations.matrix.indptr).astype(np.uint16)
    arrays["marks"] = observations.matrix.indices.astype(np.uint16)
    save_arrays(path, _OBSERVATIONS, _VERSION, header, arrays)


def read_observations(path: Path) -> Observations:
    from scipy.sparse import csr_array

    header, arrays = load_arrays(path, _OBSERVATIONS, _VERSION)
    cell_marks = [CellMark(*pair) for pair in header["cell_marks"]]
    marks, sizes = arrays.pop("marks"), arrays.pop("marks_per_bin")
    ends = np.zeros(len(sizes) + 1, np.int32 if len(marks) < 1 << 31 else np.int64)
    np.cumsum(sizes, out=ends[1:])
    parts = np.ones(len(marks), bool), marks.astype(ends.dtype), ends
    matrix = csr_array(parts, shape=(len(sizes), len(cell_marks)))
    about: dict[str, Any] = dict(arrays)
    about |= {name: header[name] for name in ("sequences", "bin_size", "max_cells")}
    return Observations(matrix, cell_marks, **about)


def write_fit(fit: Fit, path: Path) -> None:
    header = {name: value for name, value in vars(fit).items() if name != "hmm"}
    save_arrays(path, _MODEL, _VERSION, header, asdict(fit.hmm))


def read_fit(path: Path) -> Fit:
    header, arrays = load_arrays(path, _MODEL, _VERSION)
    try:
        about = {name: header[name] for name in Fit.__dataclass_fields__ if name != "hmm"}
        about["cell_marks"] = [CellMark(*pair) for pair in about["cell_marks"]]
        return Fit(Hmm(**arrays), **about)
    except (KeyError, TypeError) as error:
        raise InputError(f"not a whole {_MODEL} ({error}).", path) from None
