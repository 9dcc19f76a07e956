"""All option groups, in the order in which help and manual show them."""

from dataclasses import is_dataclass
from importlib import import_module

from regunits.options.declare import Option, options_of

_MODULES = (
    *("study", "counting", "enhancers", "dynamics", "expression", "targets", "enrichment"),
    *("csre", "serna", "report"),
)

GROUPS: list[type] = [
    member
    for module in (import_module(f"regunits.options.{name}") for name in _MODULES)
    for member in vars(module).values()
    if isinstance(member, type) and is_dataclass(member) and member.__module__ == module.__name__
]
OPTIONS: dict[str, Option] = {o.name: o for group in GROUPS for o in options_of(group)}
