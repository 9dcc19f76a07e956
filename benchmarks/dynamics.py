"""A whole-genome time course from tracks, with every analysis, task by task."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.genome import MOUSE
from benchmarks.measure import REGUNITS, Cost, Result, command
from regunits.io.sheet import COLUMNS
from regunits.io.tracks import write_track
from regunits.marks import CONTROL
from regunits.plan.task import Task
from regunits.simulate import assays
from regunits.simulate.landscape import plant
from regunits.simulate.study import write_annotation

SEED = 828


def run(scratch: Path) -> Iterator[Result]:
    costs = run_tasks(_simulate(scratch / "course"), scratch / "course/out")
    note = f"report.html has {(scratch / 'course/out/report.html').stat().st_size / 1e6:.1f} MB"
    work = "2.6 Gb, three marks, 8 conditions × 2, each task a process"
    yield Result(work, _total([cost for own in costs.values() for cost in own]), note=note)
    for step, own in costs.items():
        yield Result(f"`{step}` in that study", _total(own), note=f"{len(own)} ×")


def _simulate(folder: Path) -> dict[str, Path]:
    """Replicates share their methylation tracks, and all samples their Input, to save time."""
    folder.mkdir()
    landscape, rows = plant(MOUSE, [f"day{day}" for day in range(8)], 2, SEED), []
    for sample, condition in landscape.samples.items():
        for mark, owner in zip(
            (*assays.MARKS, CONTROL), (sample, condition, condition, ""), strict=True
        ):
            track = folder / f"{owner}{mark}.npz"
            if not track.exists():
                write_track(assays.chip(landscape, sample, mark, SEED), track)
            own = folder / f"{sample}.{mark}.npz"
            own.hardlink_to(track)
            rows.append((sample, condition, mark, own.name, ""))
    pd.DataFrame(rows, columns=COLUMNS).to_csv(folder / "samples.csv", index=False)
    return {"input": folder / "samples.csv", **write_annotation(landscape, folder, SEED)}


def run_tasks(options: dict[str, Path], outdir: Path) -> dict[str, list[Cost]]:
    """Each task as a process of its own, as under Nextflow."""
    words = (f"--{name}={value}" for name, value in options.items())
    planned = outdir.with_suffix(".json")
    costs = {"check_inputs": [command(REGUNITS, "check_inputs", *words, f"--plan={planned}")]}
    plan = json.loads(planned.read_bytes())
    for name, text in plan["files"].items():
        (outdir / name).parent.mkdir(parents=True, exist_ok=True)
        (outdir / name).write_text(text, "utf-8")
    for task in (Task(**task) for task in plan["tasks"]):
        cost = command(REGUNITS, task.step, *task.command(outdir.joinpath))
        costs.setdefault(task.step, []).append(cost)
    return costs


def _total(costs: list[Cost]) -> Cost:
    cpu, wall, memory = np.array([(cost.cpu, cost.wall, cost.memory) for cost in costs]).T
    return Cost(cpu.sum(), wall.sum(), memory.max())
