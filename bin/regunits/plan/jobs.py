"""What Nextflow needs beside the tasks: whose data each handles, and which share a job."""

from collections import Counter, defaultdict
from typing import Any

from regunits.io.sheet import Row
from regunits.marks import CONTROL
from regunits.plan.task import Task
from regunits.sources import step_digest

JOBS_PER_STEP = 100  # chosen by judgement: beyond it, starting jobs costs more than their work
_FIELDS = ("sample", "condition", "mark")

Labels = dict[str, set[str]]  # the samples, conditions and marks that a file belongs to


def jobs_of(tasks: list[Task], rows: list[Row], most: int = JOBS_PER_STEP) -> list[dict[str, Any]]:
    """Each has a `step`, its `meta` map, its `tasks` by index, and a digest of its `code`.

    A job is one task. But if a step has over `most` tasks, those of one sample share a job, and
    those of no single sample are dealt out to `most` jobs.
    """
    metas, sizes = _metas(tasks, rows), Counter(task.step for task in tasks)
    unowned: Counter[str] = Counter()
    groups = defaultdict(list)
    for i, (task, meta) in enumerate(zip(tasks, metas, strict=True)):
        key: object = i
        if sizes[task.step] > most:
            key = meta["sample"] or unowned[task.step] // -(-sizes[task.step] // most)
            unowned[task.step] += not meta["sample"]
        groups[task.step, key].append(i)
    code = {step: step_digest(step) for step in sizes}
    return [
        {"step": step, "meta": _shared([metas[i] for i in own]), "tasks": own, "code": code[step]}
        for (step, _), own in groups.items()
    ]


def _metas(tasks: list[Task], rows: list[Row]) -> list[dict[str, str | None]]:
    """A task has the sample, condition or mark that all its inputs from the sheet have."""
    labels: dict[str, Labels] = defaultdict(lambda: {field: set() for field in _FIELDS})
    for row in rows:
        for file, mark in ((row.file, row.mark), (row.control, CONTROL)):
            for field, value in zip(_FIELDS, (row.sample, row.condition, mark), strict=True):
                labels[file][field].add(value)
    metas = []
    for task in tasks:
        known = [labels[file] for file in task.reads() if file in labels]
        common = {f: set.intersection(*[own[f] for own in known] or [set()]) for f in _FIELDS}
        labels.update(dict.fromkeys(task.writes(), common) if known else {})
        metas.append({"id": task.id} | {field: _only(common[field]) for field in _FIELDS})
    return metas


def _shared(metas: list[dict[str, str | None]]) -> dict[str, str | None]:
    common = {field: _only({meta[field] for meta in metas}) for field in _FIELDS}
    more = f" and {len(metas) - 1} more" if metas[1:] else ""
    return {"id": f"{metas[0]['id']}{more}"} | common


def _only(values: set[Any]) -> str | None:
    return next(iter(values)) or None if len(values) == 1 else None
