"""What a section of the page is made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Picture:
    """Saved as `figures/<name>.svg`. `reading` says in one line how to read it."""

    name: str
    title: str
    reading: str
    svg: str


@dataclass(frozen=True)
class Table:
    """The first rows of `source`, a path under the results folder."""

    title: str
    rows: pd.DataFrame
    source: str


@dataclass
class Section:
    """`numbers` and `findings` also make the first screen and the closing summary."""

    id: str
    title: str
    numbers: dict[str, int] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    blocks: list[Picture | Table] = field(default_factory=list)
    explorer: dict[str, Any] | None = None  # the data of the table of regulatory units


def listed(items: Iterable[object], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c, d and 5 more`."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
