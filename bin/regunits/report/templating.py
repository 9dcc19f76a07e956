"""Filling in the templates. Every value is escaped, so users' names stay text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from regunits.errors import counted
from regunits.report.blocks import listed

_TEMPLATES = Environment(
    loader=PackageLoader("regunits.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(counted=counted, listed=listed)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
