"""Imports point one way."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import regunits

LIBRARY = Path(regunits.__file__).parent
METHODS = {
    "reads",
    "quality",
    "offsets",
    "enhancers",
    "dynamics",
    "targets",
    "enrichment",
    "csre",
    "serna",
}
# A part may import from itself and from lower layers. Modules at the top are layer 0.
LAYERS = {"options": 0, "io": 1, **dict.fromkeys(METHODS, 1)}
LAYERS |= {"plan": 2, "report": 2, "simulate": 2, "draft": 2, "steps": 3, "cli": 4}
MODULES = sorted(str(path.relative_to(LIBRARY)) for path in LIBRARY.rglob("*.py"))


def imported_parts(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "regunits" and name[1:])


@pytest.mark.parametrize("module", MODULES)
def test_imports_point_down(module):
    part = Path(module).parts[0]
    tree = ast.parse((LIBRARY / module).read_text("utf-8"))
    for other in set(imported_parts(tree)) - {part}:
        assert LAYERS.get(other, 0) <= LAYERS.get(part, 0), f"{part} imports {other}"
        assert {part, other} - METHODS != {"io"} or not {part, other} & METHODS
    if part in METHODS:
        called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        assert not called & {"open", "print"}


@pytest.mark.parametrize("command", ["", "run"])
def test_help_loads_nothing_heavy(command):
    words = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("regunits")]
    done = subprocess.run([*words, *command.split(), "--help"], capture_output=True, text=True)
    assert done.returncode == 0
    assert "numpy" not in done.stderr
