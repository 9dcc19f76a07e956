"""Check the options, the sheet and every file's header, and write the plan of a run."""

import json
from pathlib import Path
from typing import Annotated, Any

from regunits import findings
from regunits.errors import raise_all
from regunits.io.headers import describe
from regunits.io.sheet import files_of, read_sheet
from regunits.options.groups import OPTIONS
from regunits.plan.build import make_plan, option_problems
from regunits.plan.study import INPUT_FINDINGS
from regunits.steps import Output, Settings


def run(
    *,
    settings: Settings,
    staged: Annotated[dict[str, Path], "A local copy of the file that the option NAME names"],
    headers: Annotated[list[Path], "Output of `read_header`, used in place of opening that file"],
    plan: Annotated[Output, "Tasks and small tables, as JSON"],
) -> None:
    with findings.collected() as found:
        made = _plan(settings, staged, headers)
    made["files"][INPUT_FINDINGS] = findings.to_json(found)
    plan.write_text(json.dumps(made, indent=1))


def _plan(settings: Settings, staged: dict[str, Path], headers: list[Path]) -> dict[str, Any]:
    given = {name: text for name, text in settings.items() if OPTIONS[name].type is Path}
    located = {
        n: text if "://" in text else str(Path(text).absolute()) for n, text in given.items()
    }
    staged = {name: Path(text) for name, text in given.items()} | staged
    texts = settings | located
    raise_all(list(option_problems(texts, staged)))

    rows = read_sheet(staged["input"], texts["input"]) if "input" in texts else []
    known = {found["location"]: found for found in (json.loads(h.read_bytes()) for h in headers)}
    described = {file: known.get(file) or describe(Path(file), file) for file in files_of(rows)}
    raise_all([header["problem"] for header in described.values() if "problem" in header])
    return make_plan(rows, described, texts, staged)
