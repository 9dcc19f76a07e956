"""The findings of a run, in the order and the length in which a reader should meet them."""

from collections.abc import Iterable
from typing import NamedTuple

from regunits.findings import Finding

GLOBAL_SHIFT, UNCONFIRMED_FACTORS = "global_shift", "unconfirmed_factors"
_FIRST = (GLOBAL_SHIFT, "swap", "swapped_marks", "failed")  # these change how all else is read
# Kinds that leave the comparison of conditions its power. Any other may hide a true change.
_HARMLESS = {
    *("warning", "copy_number", "regions", "assembly", "strandedness", "few_in_genes"),
    *("unknown_gene", "not_converged", UNCONFIRMED_FACTORS),
}
_MOST_OPEN = 3  # findings of one kind; of more, all but two are folded


class Group(NamedTuple):
    """The findings of one kind."""

    kind: str
    open: list[Finding]
    folded: list[Finding]

    @property
    def size(self) -> int:
        return len(self.open) + len(self.folded)

    @property
    def is_shift(self) -> bool:
        return self.kind == GLOBAL_SHIFT


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Each once, the gravest kinds first."""
    ranks = {kind: rank for rank, kind in enumerate(_FIRST)}
    return sorted(dict.fromkeys(findings), key=lambda found: ranks.get(found.kind, len(ranks)))


def grouped(findings: Iterable[Finding]) -> list[Group]:
    by_kind: dict[str, list[Finding]] = {}
    for finding in findings:
        by_kind.setdefault(finding.kind, []).append(finding)
    return [
        Group(kind, own, []) if len(own) <= _MOST_OPEN else Group(kind, own[:2], own[2:])
        for kind, own in by_kind.items()
    ]


def cost_power(findings: Iterable[Finding]) -> bool:
    return any(finding.kind not in _HARMLESS for finding in findings)
