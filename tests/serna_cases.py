"""Planted cell states, and runs on them, for the tests of super-enhancers."""

import json

import numpy as np
import pandas as pd

from regunits.cli.step import run_step
from regunits.io.tables import read_table, write_table
from regunits.plan.task import Task
from regunits.serna.levels import common_floor, log_levels


def planted_counts(
    states, replicates=2, loci=500, seed=0, fold=8, dispersion=0.1, mixture=None, depth_range=1
):
    """Loci × samples, and each sample's group. 70% of loci are `fold` times higher in one state.

    `mixture` adds a last group halfway between the last two states, on the "linear" or "log" scale.
    """
    rng = np.random.default_rng(seed)
    sizes = rng.uniform(0.5, 1.5, states)
    owner = rng.choice(states + 1, loci, p=[*0.7 * sizes / sizes.sum(), 0.3])
    means = np.where(owner[:, None] == np.arange(states), fold, 1.0)
    means *= rng.lognormal(0, 0.7, (loci, 1)) * rng.lognormal(0, 0.2, (loci, states))
    means /= means.sum(axis=0)
    if mixture:
        pair = means[:, -2:]
        half = pair.mean(axis=1) if mixture == "linear" else np.sqrt(pair.prod(axis=1))
        means = np.column_stack([means, half / half.sum()])
    groups = np.repeat(np.arange(means.shape[1]), replicates)
    depths = 100 * loci / depth_range ** rng.random(len(groups))
    return rng.poisson(rng.gamma(1 / dispersion, means[:, groups] * depths * dispersion)), groups


def planted_levels(*args, **kwargs):
    counts, groups = planted_counts(*args, **kwargs)
    factors = 1e6 / counts.sum(axis=0)
    signal = (counts * factors).astype(np.float32)
    return log_levels(signal, common_floor(signal, factors)), groups


def planted_table(states=3, replicates=2, **kwargs):
    """`id`, then counts for `t0_1`, `t0_2`, …: 60 strong loci of three enhancers, then 600 weak.

    Locus i starts at chr1:100,000 (i + 1).
    """
    strong, groups = planted_counts(states, replicates, loci=60, **kwargs)
    rng = np.random.default_rng(1)
    weak = rng.poisson(rng.gamma(2, 2, (600, 1)) * strong.sum(axis=0) / 6000)
    starts = 100_000 * np.arange(1, 661)
    starts = np.r_[(starts[:60, None] + [0, 4000, 9000]).ravel(), starts[60:]]
    names = [f"t{group}_{i % replicates + 1}" for i, group in enumerate(groups)]
    table = pd.DataFrame(np.r_[strong.repeat(3, axis=0), weak], columns=names)
    table.insert(0, "id", [f"chr1:{start}-{start + 400}" for start in starts])
    return table


def plan(folder, **settings):
    words = [f"--{name}={value}" for name, value in settings.items()]
    run_step("check_inputs", [*words, f"--plan={folder}/plan.json"])
    return json.loads((folder / "plan.json").read_bytes())


def analyse(folder, **settings):
    """Run the tasks that super-enhancers need, and return a reader of the tables in `serna/`."""
    planned = plan(folder, **settings)
    for name, text in planned["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    needed, tasks = set(), []
    for task in (Task(**task) for task in reversed(planned["tasks"])):
        if task.id in ("serna", "super_enhancers") or needed.intersection(task.writes()):
            needed.update(task.reads())
            tasks.insert(0, task)
    for task in tasks:
        run_step(task.step, task.command(folder.joinpath))
    return lambda name: read_table(folder / f"serna/{name}.tsv", ["super_in", "mixture"])


def saved(table, path, header=True):
    path.parent.mkdir(exist_ok=True)
    write_table(table, path, header)
    return path


def sheet(folder, samples, **columns):
    """`t0_1` is of the condition `t0`."""
    conditions = [name.split("_")[0] for name in samples]
    table = pd.DataFrame({"sample": samples, "condition": conditions, **columns})
    return saved(table, folder / "sheet.tsv")
