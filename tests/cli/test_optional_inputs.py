"""No step ends in a traceback when a flag is left out."""

import json
import pkgutil
from contextlib import suppress

import pytest

from example_files import DEMO, saved, sheet_of
from regunits import steps
from regunits.cli.outdir import write_tables
from regunits.cli.step import run_step
from regunits.errors import InputError
from regunits.options.groups import OPTIONS
from regunits.plan.task import Task
from regunits.simulate import demo

STEPS = [module.name for module in pkgutil.iter_modules(steps.__path__)]


@pytest.fixture(scope="module")
def study(tmp_path_factory, demo_results):
    """A folder with every product of a study that takes most steps, and a task of each step."""
    folder = tmp_path_factory.mktemp("study")
    (folder / "markers.txt").write_text("Gene1\n")
    (folder / "motif.jaspar").write_text(
        ">M1 one\n" + "".join(f"{b} [ 9 1 1 9 3 1 9 1 ]\n" for b in "ACGT")
    )
    sheet = sheet_of("stem_1", "stem_2", "progenitor_1", "neuron_1", results=demo_results)
    options = {option: DEMO / file for option, file in demo.OPTIONS.items()}
    options |= saved(sheet.assign(spike_in=1000), folder) | {"nmf_starts": 2, "csre_shuffles": 10}
    options |= {"marker_genes": folder / "markers.txt", "motifs": folder / "motif.jaspar"}
    run_step("check_inputs", [*(f"--{n}={v}" for n, v in options.items()), f"--plan={folder}/plan"])
    plan = json.loads((folder / "plan").read_text())
    write_tables(folder, plan["files"])
    tasks = [Task(**task) for task in plan["tasks"]]
    for task in tasks:
        run_step(task.step, task.command(folder.joinpath))
    return folder, tasks


def flag_of(word):
    return word[2:].partition("=")[0]


def assert_no_traceback(step, words):
    with suppress(InputError):
        try:
            run_step(step, words)
        except SystemExit as stop:
            assert stop.code == 2


@pytest.mark.parametrize("step", STEPS)
def test_a_step_works_or_says_what_it_lacks(step, study, tmp_path, capsys):
    folder, tasks = study
    assert_no_traceback(step, [f"--findings={tmp_path}/findings"])
    kinds = {
        frozenset(flag_of(prefix) for prefix, _ in t.inputs): t for t in tasks if t.step == step
    }
    for task in kinds.values():
        written = set(task.writes())
        words = task.command(lambda file: (tmp_path if file in written else folder) / file)  # noqa: B023
        inputs = {flag_of(prefix) for prefix, _ in task.inputs}
        optional = set()
        for flag in sorted(inputs | set(map(flag_of, task.options)) - set(OPTIONS)):
            assert_no_traceback(step, [word for word in words if flag_of(word) != flag])
            optional |= set() if "are required" in capsys.readouterr().err else {flag}
        # With no more than the help requires, and a single output.
        needed = {*inputs, *map(flag_of, task.options), flag_of(task.outputs[-1][0])} - optional
        assert_no_traceback(step, [word for word in words if flag_of(word) in needed])
