"""Findings: what speaks against the data or a result, kept as records.

A step that doubts something calls `note`. The log, the closing summary, `qc/findings.tsv` and the
report's first screen then show it. A plain `log.warning` is a finding too, of the kind `warning`.
"""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

_log = logging.getLogger("regunits")


class Finding(NamedTuple):
    """`subject` names the samples, comparison or file. `message` is whole without it."""

    kind: str
    subject: str
    message: str


def note(kind: str, subject: str, message: str) -> None:
    _log.warning("%s", message, extra={"kind": kind, "subject": subject})


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.found: list[Finding] = []

    def emit(self, record: logging.LogRecord) -> None:
        kind, subject = getattr(record, "kind", "warning"), getattr(record, "subject", "")
        self.found.append(Finding(kind, subject, record.getMessage()))


@contextmanager
def collected() -> Iterator[list[Finding]]:
    """A list that receives every finding made inside the block."""
    _log.addHandler(collector := _Collector())
    try:
        yield collector.found
    finally:
        _log.removeHandler(collector)


def to_json(findings: Iterable[Finding]) -> str:
    return json.dumps(list(findings)) + "\n"


def from_json(text: str) -> list[Finding]:
    return [Finding(*fields) for fields in json.loads(text)]
