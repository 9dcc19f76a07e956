"""A whole-genome time course from counts, task by task, and the count test beside edgeR."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.genome import MOUSE
from benchmarks.measure import REGUNITS, Cost, Result, call, command
from regunits.cli.outdir import prepare_outdir
from regunits.dynamics.count_test import count_test
from regunits.io.sheet import COLUMNS
from regunits.io.tracks import write_track
from regunits.marks import CONTROL
from regunits.plan.task import Task
from regunits.simulate import assays
from regunits.simulate.landscape import plant
from regunits.simulate.study import write_annotation

SEED = 828
DYNAMICS = ("compare_conditions", "count_enhancers", "compare_counts", "cluster_enhancers")
LINKS = ("transform_expression", "find_tads", "link_genes")
QUALITY = ("assess_sample", "gather_quality")
_EDGER = """
y <- edgeR::DGEList(read.table(commandArgs(TRUE)), lib.size = rep(1e6, 4))
design <- cbind(1, c(0, 0, 1, 1))
fit <- edgeR::glmQLFit(edgeR::estimateDisp(y, design), design)
result <- edgeR::glmQLFTest(fit)
"""


def run(scratch: Path) -> Iterator[Result]:
    costs = _run_tasks(_simulate(scratch / "study"), scratch / "out")
    yield Result(
        "2.6 Gb, 8 conditions × 2 replicates: 28 pairs, clusters and links",
        _total([cost for step in (*DYNAMICS, *LINKS) for cost in costs[step]]),
        "predicting the 16 samples",
        _total(costs["predict_enhancers"]),
    )
    for step in (*DYNAMICS, *QUALITY):
        yield Result(f"`{step}` in that study", _total(costs[step]), note=f"{len(costs[step])} ×")
    yield _count_test(scratch / "counts.txt")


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


def _run_tasks(options: dict[str, Path], outdir: Path) -> dict[str, list[Cost]]:
    """Each task as a process of its own, as under Nextflow."""
    words = (f"--{name}={value}" for name, value in options.items())
    planned = outdir.with_suffix(".json")
    command(REGUNITS, "check_inputs", *words, "--analyses=crup", f"--plan={planned}")
    plan = json.loads(planned.read_bytes())
    tasks = [Task(**task) for task in plan["tasks"]]
    prepare_outdir(outdir, tasks, plan["files"])
    costs: dict[str, list[Cost]] = {}
    for task in tasks:
        if task.step in ("read_genes", "predict_enhancers", *DYNAMICS, *LINKS, *QUALITY):
            cost = command(REGUNITS, task.step, *task.command(outdir.joinpath))
            costs.setdefault(task.step, []).append(cost)
    return costs


def _total(costs: list[Cost]) -> Cost:
    cpu, wall, memory = np.array([(cost.cpu, cost.wall, cost.memory) for cost in costs]).T
    return Cost(cpu.sum(), wall.sum(), memory.max())


def _count_test(path: Path) -> Result:
    rng = np.random.default_rng(SEED)
    counts = rng.poisson(rng.lognormal(4, 1, (50_000, 1)) * rng.lognormal(0, 0.2, (50_000, 4)))
    np.savetxt(path, counts, "%d")
    ours = call(lambda: count_test(counts, np.ones(4), np.arange(4) > 1), repeats=3)
    script = path.with_suffix(".R")
    script.write_text(_EDGER)
    work, note = "Count test of 50,000 enhancers, 2 against 2", "edgeR's time includes starting R"
    return Result(work, ours, "edgeR glmQLFTest", command("Rscript", script, path), note)
