"""Options of the report."""

from dataclasses import dataclass

from regunits.options.declare import option


@dataclass(frozen=True)
class Report:
    """Report"""

    title: str | None = option(
        None, "The study's title, in place of one made from its mark and conditions"
    )
