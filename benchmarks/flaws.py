"""How many changes are found, and how many calls are false, in studies with each flaw."""

import logging
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.measure import Cost, Result, call
from regunits.cli.run import run as analyse
from regunits.io.tables import read_table
from regunits.marks import ACTIVITY, CONTROL
from regunits.plan.dynamics import CHANGED_ENHANCERS, DYNAMIC_ENHANCERS
from regunits.simulate.assays import MARKS
from regunits.simulate.flaws import FlawedStudy, Flaws

SEEDS, MEGABASES = (701, 702, 703), 100
_NULL, _ALONE = {"switched": 0, "graded": 0}, {"marks": (ACTIVITY,)}
_DONORS = Flaws(switched=0, graded=0.15, donor=0.6)
_SPARSE = {"background": 0.03, "depth": 0.12}
STUDIES = {
    "No flaw": (Flaws(), {}),
    "Three marks": (Flaws(), {"marks": (*MARKS, CONTROL)}),
    "1 against 1": (Flaws(), {"replicates": 1}),
    "Four conditions": (Flaws(), {"conditions": 4}),
    "Four donors, 2.5-fold": (_DONORS, {"replicates": 4}),
    "The same, `--covariates none`": (_DONORS, {"replicates": 4, "covariates": "none"}),
    "Aneuploid": (Flaws(aneuploid=0.4), {}),
    "Aneuploid, no Input": (Flaws(aneuploid=0.4), _ALONE),
    "Shallow CUT&Tag as signal": (Flaws(as_signal=True, **_SPARSE), _ALONE),
    "Uneven global loss, no other change": (Flaws(loss=0.2, uneven_loss=True, **_NULL), {}),
    "GC bias, no change": (Flaws(gc_batch=0.2, **_NULL), {}),
    "Duplicates, no change": (
        Flaws(duplicates=0.7, **_SPARSE, **_NULL),
        _ALONE | {"replicates": 1},
    ),
}


def run(scratch: Path) -> Iterator[Result]:
    logging.disable(logging.WARNING)
    for name, (flaws, design) in STUDIES.items():
        runs = [_run(scratch / "study", flaws, seed, **design) for seed in SEEDS]
        notes = []
        for table in (CHANGED_ENHANCERS, DYNAMIC_ENHANCERS):
            calls, gains, found, false = np.mean([scores[table] for _, scores in runs], axis=0)
            notes.append(
                f"{calls:.0f} calls, {gains:.1f} in B, {found:.0%} found, {false:.1%} false"
            )
        yield Result(name, runs[0][0], note="changed: {}; dynamic: {}".format(*notes))
    logging.disable(logging.NOTSET)


def _run(
    folder: Path,
    flaws: Flaws,
    seed: int,
    marks: tuple[str, ...] = (ACTIVITY, CONTROL),
    conditions: int = 2,
    replicates: int = 2,
    **options: str,
) -> tuple[Cost, dict[str, tuple[float, ...]]]:
    study = FlawedStudy.of(flaws, seed, MEGABASES, conditions, replicates)
    files = study.write(folder, marks)
    settings = {"input": files["input"], "gtf": files["gtf"], "analyses": "crup", **options}
    with patch("regunits.plan.report.plan"):
        cost = call(partial(analyse, settings, folder / "out"))
    wanted, scores = (
        study.switched if flaws.switched else study.levels.min(axis=1).to_numpy() < 1,
        {},
    )
    for table in (CHANGED_ENHANCERS, DYNAMIC_ENHANCERS):
        calls = read_table(folder / "out" / table)
        score = study.score(calls, wanted)
        scores[table] = len(calls), (calls["cluster"] == "B").sum(), score.found, score.false
    shutil.rmtree(folder)
    return cost, scores
