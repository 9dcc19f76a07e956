"""An enhancer model, and the tracks that its forests read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from regunits.marks import ACCESSIBILITY, ACTIVITY, PRIMING, PROMOTER, REPRESSIVE, TRANSCRIBED

CORE_MARKS = (ACTIVITY, PRIMING, PROMOTER)
SIX_MARKS = (*CORE_MARKS, REPRESSIVE[0], TRANSCRIBED, REPRESSIVE[1])
MAIN_MARKS = (ACTIVITY, *ACCESSIBILITY)  # each is enough to find enhancers
OPEN = "open"  # what features and bundled models call either assay of accessibility
RATIO = "ratio"  # the paper's H3K4me1/H3K4me3 track
BUNDLED_MODEL = Path(__file__).parent / "enhancers" / "default_model.npz"

Feature = tuple[str, int]  # a track, and the offset in bins at which it is read
Recipe = Literal["rings", "paper"]


def role_of(mark: str) -> str:
    return OPEN if mark in ACCESSIBILITY else mark


def model_marks(available: Iterable[str], main: str = "") -> tuple[str, ...]:
    """Those that a bundled model reads, the `main` one first; () if none can be that."""
    marks = set(available)
    main = main or next((mark for mark in MAIN_MARKS if mark in marks), "")
    return (main, *(m for m in CORE_MARKS if m in marks and m != main)) if main else ()


def uses_genes(marks: Iterable[str]) -> bool:
    """Whether genes help to tell promoters apart. CRUP's three marks do that by themselves."""
    return not set(CORE_MARKS) <= set(marks)


def bundled_path(marks: tuple[str, ...]) -> Path:
    """The file of the bundled model that reads these `model_marks`."""
    name = "_".join(map(role_of, marks))
    return BUNDLED_MODEL if marks == CORE_MARKS else BUNDLED_MODEL.parent / "models" / f"{name}.npz"


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in post-order: left subtree, right subtree, then their split.

    A split sends a bin left when `features[feature]` is at most `value`. A leaf has feature -1,
    and its value is the probability of the positive class.
    """

    features: tuple[Feature, ...]
    feature: np.ndarray
    value: np.ndarray

    @classmethod
    def of(cls, features: tuple[Feature, ...], trees: Iterable[tuple[np.ndarray, ...]]) -> "Forest":
        """From each tree's (left, right, feature, value) by node, where node 0 is the root."""
        nodes = []
        for left, right, feature, value in trees:
            order, pending = [], [0]
            while pending:
                order.append(node := pending.pop())
                if len(order) > len(feature):
                    raise ValueError("the nodes do not form a tree")
                if feature[node] >= 0:
                    pending += [left[node], right[node]]
            nodes.append((feature[order[::-1]], value[order[::-1]]))
        feature, value = map(np.concatenate, zip(*nodes, strict=True))
        return cls(features, feature.astype(np.int32), value.astype(np.float64))

    @classmethod
    def certain(cls, features: tuple[Feature, ...]) -> "Forest":
        """One leaf, which always votes 1."""
        return cls(features[:1], np.array([-1], np.int32), np.ones(1))

    @property
    def trees(self) -> int:
        """A tree has one leaf more than it has splits."""
        return int(2 * (self.feature < 0).sum() - len(self.feature))

    @property
    def reach(self) -> int:
        return max(abs(offset) for _, offset in self.features)


@dataclass(frozen=True)
class Distribution:
    """A sorted vector as its distinct values, and how often each occurs."""

    values: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True)
class Model:
    """P(enhancer) = P(active) × P(enhancer | active), each from a forest.

    `recipe` says how reads become the forests' tracks. The paper's needs quantile `targets`.
    The first of `marks` shows activity. Without H3K4me3, the second forest is `Forest.certain`.
    """

    recipe: Recipe
    marks: tuple[str, ...]
    active: Forest
    enhancer: Forest
    targets: dict[str, Distribution] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)

    @property
    def main_mark(self) -> str:
        return self.marks[0]


@dataclass(frozen=True)
class Coded:
    """A track with few distinct values: bin k holds `levels[codes[k]]`."""

    codes: np.ndarray
    levels: np.ndarray


@dataclass(frozen=True)
class Normalised:
    """A sample's quantile-normalised tracks, and the bins whose H3K27ac was 0 before that."""

    tracks: dict[str, Coded]
    silent: np.ndarray
