"""Analyse a study on this machine. Each analysis runs when its inputs are there."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from regunits.cli.arguments import add_group, new_parser
from regunits.cli.disk import needing_room
from regunits.cli.outdir import new_results
from regunits.cli.step import run_step
from regunits.cli.workers import run_tasks
from regunits.options.declare import Option
from regunits.options.groups import GROUPS
from regunits.plan.task import SUMMARY, Task

_MEMORY_PER_STEP = 2 << 30  # the limit that every step is built to keep
_CPUS = Option(
    "cpus", int, None, "Cores to use (default: all, at 2 GB of memory each)", 1, None, ()
)


def main(argv: Sequence[str]) -> None:
    parser = new_parser("run", __doc__)
    parser.usage = "regunits run --input SHEET --outdir DIR [options]"
    parser.add_argument("--outdir", type=Path, required=True, metavar="DIR", help="Results folder")
    parser.add_argument("--cpus", metavar="N", help=_CPUS.help)
    for group in GROUPS:
        add_group(parser, group)
    settings = vars(parser.parse_args(argv))
    outdir, cpus = settings.pop("outdir"), settings.pop("cpus", None)
    run(settings, outdir, _CPUS.parse(cpus) if cpus else _usable_cores())
    print((outdir / SUMMARY).read_text("utf-8"), end="")
    print(f"Report: {outdir / 'report.html'}")


def run(settings: dict[str, Any], outdir: Path, cpus: int = 1) -> None:
    """Check the inputs, then run the plan's tasks. `settings` maps option names to values."""
    with TemporaryDirectory() as folder:
        words = [f"--{name}={value}" for name, value in settings.items()]
        run_step("check_inputs", [*words, f"--plan={folder}/plan.json"])
        plan = json.loads(Path(folder, "plan.json").read_bytes())
    tasks = [Task(**task) for task in plan["tasks"]]
    with needing_room(outdir), new_results(outdir, tasks, plan["files"]) as draft:
        run_tasks(tasks, draft, cpus)


def _usable_cores() -> int:
    from joblib import cpu_count

    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cpu_count(), memory // _MEMORY_PER_STEP))
