"""Which of the library's files a module depends on, found without importing it."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

LIBRARY = Path(__file__).parent
_IMPORT = re.compile(rb"^ *from regunits([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
# They start every step. The options that they declare reach a step through its own imports.
_RUNNER = ("cli/main.py", "cli/step.py", "cli/arguments.py", "options/declare.py", "findings.py")


def step_digest(step: str) -> str:
    """Changes with the code and data that a step uses, and with nothing else."""
    modules = dependencies(LIBRARY / "steps" / f"{step}.py")
    data = [file for file in _data_files() if any(_uses(module, file) for module in modules)]
    return digest([*(LIBRARY / name for name in _RUNNER), *modules, *data])


def dependencies(module: Path) -> list[Path]:
    """`module`, and every module of the library that it imports, however indirectly."""
    modules = [module]
    for source in modules:
        modules += [found for found in _imported(source) if found not in modules]
    return modules


def digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(map(_content, files))).hexdigest()


@cache
def _content(file: Path) -> bytes:
    return file.read_bytes()


@cache
def _imported(module: Path) -> list[Path]:
    files = []
    for package, names in _IMPORT.findall(_content(module)):
        parts = package.decode().split(".")
        path = LIBRARY.joinpath(*parts)
        files += [LIBRARY.joinpath(*parts[:n], "__init__.py") for n in range(1, len(parts) + 1)]
        files += [path.with_suffix(".py")] if package else []
        for name in re.findall(r"\w+", names.decode()):
            files += [path / f"{name}.py", path / name / "__init__.py"]
    return [file for file in dict.fromkeys(files) if file.is_file()]


@cache
def _data_files() -> list[Path]:
    files = (file for file in LIBRARY.rglob("*.*") if "__pycache__" not in file.parts)
    return sorted(file for file in files if file.suffix != ".py" and file.is_file())


@cache
def _uses(module: Path, data: Path) -> bool:
    """A module uses the data that it names, and the folders of data beside it, like templates."""
    return f'{data.name}"'.encode() in _content(module) or (
        module.parent != LIBRARY and module.parent in data.parent.parents
    )
