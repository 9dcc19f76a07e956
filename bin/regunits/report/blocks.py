"""What a section of the page is made of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from regunits.report.figures import Card, Figure
from regunits.report.glossary import TERMS, Term


class Number(NamedTuple):
    """A count of the first screen. If it is `doubtful`, 0 does not show that there are none."""

    n: int
    noun: str
    doubtful: bool = False

    @property
    def shown(self) -> str:
        return "?" if self.doubtful and not self.n else f"{self.n:,}"

    @property
    def label(self) -> str:
        plural = self.noun if self.n == 1 else f"{self.noun}s"
        return f"{plural}: inconclusive" if self.shown == "?" else plural


class Choice(NamedTuple):
    """An entry of a menu above a table. It keeps the rows whose `column` has that relation."""

    label: str
    column: str = ""
    relation: Literal["=", "≠", "≤", ">"] = "="
    value: str | float = ""


@dataclass(frozen=True)
class Table:
    """Rows of `source`, a path under the results folder, best first.

    The glossary explains the columns that `terms` does not. A card lists the rows that name its
    subject in the column given by `keys`, and a locus view draws them if they are a `track`.
    Rows that are `ranked_by` a column, highest first, are stored in the order of their index, in
    which neighbours are alike and so compress, and the page ranks them again.
    """

    name: str
    title: str
    rows: pd.DataFrame
    source: str
    reading: str = ""
    terms: Mapping[str, Term] = field(default_factory=dict)
    menus: Sequence[Sequence[Choice]] = ()
    keys: Mapping[Card, str] = field(default_factory=dict)
    track: str = ""
    ranked_by: str = ""

    def term(self, column: str) -> Term:
        if column == "chrom" and not {"start", "end"} <= set(self.rows):
            return Term("sequence")
        if found := self.terms.get(column) or TERMS.get(column):
            return found
        raise LookupError(
            f"The column `{column}` of the table `{self.name}` needs a Term: in the table's "
            "`terms`, or in report/glossary.py."
        )


@dataclass
class Section:
    """`numbers` and `headlines` also make the first screen, which links to the cards in `leads`.

    A block that is a string names a part that the page's script builds. `lookups` show only on
    cards, and `files` are figures that are only saved.
    """

    id: str
    title: str
    numbers: list[Number] = field(default_factory=list)
    headlines: list[str] = field(default_factory=list)
    leads: list[tuple[Card, str, str]] = field(default_factory=list)  # view, id and label
    notes: list[str] = field(default_factory=list)
    blocks: list[Figure | Table | str] = field(default_factory=list)
    lookups: list[Table] = field(default_factory=list)
    files: list[Figure] = field(default_factory=list)


def pick(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Those of the columns that the table has, and that are not empty throughout."""
    present = table[[name for name in dict.fromkeys(columns) if name in table]]
    return present.loc[:, [any(map(_is_given, own)) for _, own in present.items()]]


def _is_given(value: object) -> bool:
    return value == value and value != ""


def menu_of(table: pd.DataFrame, column: str, everything: str) -> list[Choice]:
    """A choice for each value of a column."""
    values = table[column].dropna().unique().tolist() if column in table else []
    choices = [Choice(str(value), column, "=", value) for value in values if value != ""]
    return [Choice(everything), *choices] if len(choices) > 1 else []


def listed(items: Iterable[object], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c, d and 5 more`."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def spoken(comparison: str) -> str:
    """`B against A`, for `B_vs_A`."""
    return comparison.replace("_vs_", " against ")


def short(text: object, most: int = 28) -> str:
    """Cut in the middle, since names often differ at their ends."""
    text = str(text)
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"
