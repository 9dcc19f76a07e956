"""Files in, files out. Each module is one step, and its `run` function is its command line.

The module's docstring is the help. Each keyword parameter of `run` becomes a flag:

    Annotated[Path, "help"]                   an input file; with `| None = None`, an optional one
    Annotated[list[Path], "help"]             --flag FILE, repeated
    Annotated[dict[str, Path], "help"]        --flag NAME=FILE, repeated
    Annotated[dict[str, list[Path]], "help"]  the same, where a name may come again
    Annotated[list[Path], "help", OPTIONAL]   any of those three, if it may be empty
    Annotated[Output, "help"]                 a file to write
    Annotated[dict[str, Output], "help"]      files to write, by name
    Annotated[str, "help"]                    likewise int, float, bool and list[str]
    a class from `regunits.options`           all the options of that group
    Settings                                  every option of a run, as typed
    threads: int                              the cores that the driver grants

An input is required unless it has a default or is marked `OPTIONAL`. Where optional inputs depend
on each other, the step raises an `InputError` that names the missing flag.

A step writes every `Output`. The runner hands it temporary paths and moves them into place when
the step succeeds, so outputs are whole or absent.
"""

from pathlib import Path
from typing import NewType

from regunits.findings import Finding

Output = NewType("Output", Path)
Settings = NewType("Settings", dict[str, str])
OPTIONAL = "optional"


def with_names(findings: list[Finding], names: dict[str, str]) -> list[Finding]:
    """The findings, with each path of `names` replaced by what the user calls that file."""

    def renamed(text: str) -> str:
        for path in sorted(names, key=len, reverse=True):
            text = text.replace(path, names[path])
        return text

    return [Finding(kind, renamed(subject), renamed(text)) for kind, subject, text in findings]
