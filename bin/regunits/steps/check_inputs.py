"""Check the options, the sheet and every file's header, and write the plan of a run."""

import json
from pathlib import Path
from typing import Annotated, Any

from regunits import findings
from regunits.errors import raise_all
from regunits.io.headers import describe
from regunits.io.sheet import files_of
from regunits.options.groups import OPTIONS
from regunits.plan.build import make_plan, option_problems
from regunits.plan.jobs import JOBS_PER_STEP, jobs_of
from regunits.plan.study import INPUT_FINDINGS
from regunits.plan.task import Task
from regunits.steps import OPTIONAL, Output, Settings, with_names
from regunits.steps.list_files import Home, read_rows


def run(
    *,
    settings: Settings,
    staged: Annotated[dict[str, Path], "A copy of the file that the option NAME names", OPTIONAL],
    copies: Annotated[dict[str, Path], "A copy, or a BAM's header, of the sheet's NAME", OPTIONAL],
    headers: Annotated[list[Path], "From `read_header`, in place of opening that file", OPTIONAL],
    home: Home = None,
    jobs_per_step: Annotated[int, "Beyond this many, tasks share Nextflow's jobs"] = JOBS_PER_STEP,
    plan: Annotated[Output, "Tasks and small tables, as JSON"],
) -> None:
    located = {n: _locate(text) for n, text in settings.items() if OPTIONS[n].type is Path}
    texts, staged = settings | located, {n: Path(text) for n, text in located.items()} | staged
    with findings.collected() as found:
        raise_all(list(option_problems(texts, staged)))
        rows = read_rows(staged["input"], texts["input"], home) if "input" in texts else []
        made = make_plan(rows, _describe(files_of(rows), copies, headers), texts, staged)
    names = {str(path): texts[option] for option, path in staged.items()}
    names |= {str(path): location for location, path in copies.items()}
    made["files"][INPUT_FINDINGS] = findings.to_json(with_names(found, names))
    made["jobs"] = jobs_of([Task(**task) for task in made["tasks"]], rows, max(1, jobs_per_step))
    plan.write_text(json.dumps(made, indent=1))


def _locate(text: str) -> str:
    if "://" in text:
        return text
    return str(Path(text).expanduser() if text.startswith("~/") else Path(text).absolute())


def _describe(
    files: list[str], copies: dict[str, Path], headers: list[Path]
) -> dict[str, dict[str, Any]]:
    known = {found["location"]: found for found in (json.loads(h.read_bytes()) for h in headers)}
    described = {}
    for file in files:
        described[file] = known.get(file) or describe(copies.get(file, Path(file)), file)
        for finding in described[file].pop("findings", []):
            findings.note(*finding)
    raise_all([header["problem"] for header in described.values() if "problem" in header])
    return described
