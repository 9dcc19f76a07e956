"""Enhancer models, and the normalised tracks that some of them read, as array files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from regunits.errors import InputError
from regunits.io.arrays import load_arrays, save_arrays
from regunits.io.rds import read_published_model
from regunits.model import Coded, Distribution, Forest, Model, Normalised, bundled_path

_VERSION = 1


def write_model(model: Model, path: Path) -> None:
    forests = {"active": model.active, "enhancer": model.enhancer}
    header = {
        "recipe": model.recipe,
        "marks": model.marks,
        "features": {name: forest.features for name, forest in forests.items()},
        "targets": list(model.targets),
        "notes": model.notes,
    }
    arrays: dict[str, np.ndarray] = {}
    for name, forest in forests.items():
        arrays |= {f"{name}.feature": forest.feature, f"{name}.value": forest.value}
    for name, target in model.targets.items():
        arrays |= {f"{name}.values": target.values, f"{name}.counts": target.counts}
    save_arrays(path, "model", _VERSION, header, arrays, compress=True)


def read_model(path: Path) -> Model:
    """A file from `write_model`, or a folder with the three files that CRUP's authors published."""
    if path.is_dir():
        return read_published_model(path)
    if path.suffix.lower() == ".rds":
        raise InputError("give --model the folder that holds all three .rds files.", path)
    header, arrays = load_arrays(path, "model", _VERSION)
    try:
        forests = {
            name: Forest(
                tuple(map(tuple, read)), arrays[f"{name}.feature"], arrays[f"{name}.value"]
            )
            for name, read in header["features"].items()
        }
        targets = {
            name: Distribution(arrays[f"{name}.values"], arrays[f"{name}.counts"])
            for name in header["targets"]
        }
        active, enhancer = _checked(forests["active"]), _checked(forests["enhancer"])
        return Model(
            header["recipe"], tuple(header["marks"]), active, enhancer, targets, header["notes"]
        )
    except (KeyError, ValueError) as error:
        raise InputError(f"this model is damaged ({error}). Train it again.", path) from None


def bundled_model(marks: tuple[str, ...]) -> Model:
    """The one that reads these `model_marks`."""
    return replace(read_model(bundled_path(marks)), marks=marks)


def _checked(forest: Forest) -> Forest:
    """Inference does not check its indices, so a forest from a file must be sound."""
    waiting = np.cumsum(np.where(forest.feature < 0, 1, -1))
    if waiting.min() < 1 or forest.feature.max() >= len(forest.features):
        raise ValueError("the nodes do not form trees")
    if forest.value.shape != forest.feature.shape:
        raise ValueError("not every node has a value")
    return forest


def write_normalised(normalised: Normalised, path: Path) -> None:
    arrays = {"silent": np.packbits(normalised.silent)}
    for name, track in normalised.tracks.items():
        arrays |= {f"{name}.codes": track.codes, f"{name}.levels": track.levels}
    header = {"tracks": list(normalised.tracks), "bins": len(normalised.silent)}
    save_arrays(path, "normalised sample", _VERSION, header, arrays)


def read_normalised(path: Path) -> Normalised:
    header, arrays = load_arrays(path, "normalised sample", _VERSION)
    tracks = {n: Coded(arrays[f"{n}.codes"], arrays[f"{n}.levels"]) for n in header["tracks"]}
    return Normalised(tracks, np.unpackbits(arrays["silent"], count=header["bins"]).view(bool))
