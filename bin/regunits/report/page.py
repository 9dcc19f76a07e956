"""Putting the page together: its text, its data, its scripts and the libraries that they use."""

import base64
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from regunits.plan.study import LIBRARIES
from regunits.report import problems
from regunits.report.blocks import Section, listed
from regunits.report.explorer import Limits, page_data
from regunits.report.methods import methods
from regunits.report.packing import compressed, pack
from regunits.report.results import Results
from regunits.report.summary import verdict
from regunits.report.templating import render

MOST_BYTES = 20_000_000  # mail servers refuse much more
_TEXT_BYTES = 300_000  # left for the text and our own scripts
_MOST_IN_TITLE = 5  # conditions
_SHRINK, _MOST_TRIES = 0.7, 12

# Plotly draws the figures and DataTables the tables. Each comes from a package that ships it.
_LIBRARIES = {
    "plotly": ("plotly", "package_data/plotly.min.js"),
    "datatables": ("itables", "html/dt_bundle.js"),
}


class Condition(NamedTuple):
    name: str
    colour: str
    samples: list[str]
    marks: list[str]


def page(results: Results, sections: list[Section], title: str | None) -> str:
    libraries = {name: compressed(_shipped(*place)) for name, place in _LIBRARIES.items()}
    room = MOST_BYTES - _TEXT_BYTES - sum(map(len, libraries.values()))
    return render(
        "page.html",
        title=title or _title(results, sections),
        sections=sections,
        problems=problems.grouped(results.findings),
        verdict=verdict(results),
        design=list(_design(results)),
        methods=methods(results),
        packed=libraries | {"data": _data(results, sections, room)},
        imports=_scripts(),
        **results.parameters,
    )


def _title(results: Results, sections: list[Section]) -> str:
    if not results.colours:
        return sections[-1].title
    n = len(results.colours)
    conditions = listed(results.colours) if n <= _MOST_IN_TITLE else f"{n} conditions"
    return f"{results.mark} in {conditions}" if results.mark else f"A study of {conditions}"


def _design(results: Results) -> Iterator[Condition]:
    marks = results[LIBRARIES].groupby("condition")["mark"].unique()
    for name, colour in results.colours.items():
        samples = [sample for sample, own in results.samples.items() if own == name]
        yield Condition(name, colour, samples, [m or "binary marks" for m in marks.get(name, [])])


def _data(results: Results, sections: list[Section], room: int) -> str:
    """With as much detail as fits."""
    for tries in range(_MOST_TRIES):
        data = compressed(pack(page_data(results, sections, Limits().times(_SHRINK**tries))))
        if len(data) <= room:
            break
    return data


def _shipped(package: str, file: str) -> bytes:
    """A package's file. Importing the package would take longer than the rest of the page."""
    spec = find_spec(package)
    if not spec or not spec.origin:
        raise ModuleNotFoundError(f"The report needs the package {package}.", name=package)
    return (Path(spec.origin).parent / file).read_bytes()


def _scripts() -> dict[str, str]:
    """An import map that holds each module of `scripts/` itself."""
    urls = {}
    for path in sorted(Path(__file__).with_name("scripts").glob("*.js")):
        source = path.read_bytes() + f"//# sourceURL={path.name}\n".encode()
        urls[f"report/{path.name}"] = (
            f"data:text/javascript;base64,{base64.b64encode(source).decode()}"
        )
    return urls
