"""One call of a step, in a form that either driver can turn into a command line."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, is_dataclass
from typing import Any

from regunits.options.declare import options_of

SCRATCH = "scratch/"  # products under it pass between steps and are not published
SUMMARY = "pipeline_info/summary.txt"  # what a driver prints at the end
FINDINGS = "scratch/findings/"  # each task leaves its own here, for the report to gather


class File(str):
    """A file that a step reads: a user's (absolute path or URL) or a product (relative path)."""


class Out(str):
    """A product that a step writes, as a path relative to the results folder."""


def file_name(text: str) -> str:
    """A condition or mark such as `-/-` as part of a file name. Samples are safe as they are."""
    return re.sub(r"[/\\%]|^\.", lambda found: f"%{ord(found[0]):02X}", text)


@dataclass
class Task:
    """A driver completes each (prefix, file) pair to one word: `--peaks=` + the file's place."""

    step: str
    id: str
    options: list[str] = field(default_factory=list)
    inputs: list[tuple[str, str]] = field(default_factory=list)
    outputs: list[tuple[str, str]] = field(default_factory=list)

    def reads(self) -> list[str]:
        return [file for _, file in self.inputs]

    def writes(self) -> list[str]:
        return [file for _, file in self.outputs]

    def command(self, place: Callable[[str], object]) -> list[str]:
        """The step's arguments, with each file where `place` says that it is."""
        files = (f"{prefix}{place(file)}" for prefix, file in [*self.inputs, *self.outputs])
        return [*self.options, *files]


def task(step: str, id: str, /, **arguments: Any) -> Task:
    """A call of `steps.<step>.run`, with `File` and `Out` for its paths. None is left out."""
    made = Task(step, id)
    for name, argument in arguments.items():
        for prefix, value in _words(f"--{name}=", argument):
            if isinstance(value, File):
                made.inputs.append((prefix, str(value)))
            elif isinstance(value, Out):
                made.outputs.append((prefix, str(value)))
            else:
                made.options.append(f"{prefix}{value}")
    return made


def _words(prefix: str, value: Any) -> Iterator[tuple[str, Any]]:
    if is_dataclass(value):
        for option in options_of(type(value)):
            if (chosen := getattr(value, option.name)) != option.default:
                yield f"--{option.name}=", chosen
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _words(f"{prefix}{key.replace('%', '%25').replace('=', '%3D')}=", item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _words(prefix, item)
    elif value is not None:
        yield prefix, value
