"""Each call in modules/workflows/ takes exactly the outputs that the plan has its step read.

The workflows are read without Nextflow: their statements are calls and lists, valid as Python.
"""

import json
import re
from collections import defaultdict
from dataclasses import replace
from textwrap import dedent
from unittest.mock import patch

import pandas as pd
import pytest

from example_files import DEMO, replace_files, saved, sheet_of
from nextflow_runs import CHECKS, ROOT
from regunits.cli.step import run_step
from regunits.io.models import read_model
from regunits.model import BUNDLED_MODEL
from regunits.simulate.demo import OPTIONS

SAMPLES = ("stem_1", "stem_2", "progenitor_1", "progenitor_2", "neuron_1", "neuron_2")


def studies(folder):
    """Options that between them have every step read every product that it can. Only planned."""
    demo = {option: DEMO / file for option, file in OPTIONS.items()}
    (folder / "markers.txt").write_text("Gene1\n")
    (folder / "variants.bed").write_text("chr1\t9\t10\n")
    demo["variants"] = folder / "variants.bed"
    (folder / "model").mkdir()

    def as_signal(bam):
        signal = folder / f"{bam.stem}.bedgraph"
        signal.write_text("chr1\t0\t3500000\t1\nchr2\t0\t2500000\t1\n")
        return signal

    sheet = sheet_of(*SAMPLES)
    first = sheet.drop_duplicates("sample").assign(control="")
    more = [first.assign(mark="RNA"), first.assign(mark="DNase", file=first["file"].map(as_signal))]
    rich = {"marker_genes": folder / "markers.txt", "svm_min_samples": 2, "svm_folds": 2}

    yield demo | rich
    yield demo | {"regions": DEMO / "tads.bed"}
    yield demo | saved(first[["sample", "condition"]], folder) | {"counts": DEMO / "erna.tsv"}
    yield saved(sheet.assign(spike_in=1000), folder)
    yield saved(replace_files(sheet, as_signal), folder) | {"spike_in": "chr2"}
    with_rna = saved(pd.concat([sheet, *more]), folder) | {"gtf": demo["gtf"]}
    yield with_rna | {"model": folder / "model"}
    yield saved(sheet.query("mark == 'H3K27ac'"), folder) | {"gtf": demo["gtf"]}
    yield demo | saved(replace_files(sheet, as_signal), folder)


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    """{step: the outputs that it reads in any of the studies}"""
    folder, reads = tmp_path_factory.mktemp("wiring"), defaultdict(set)
    # A folder stands for a model of the paper's recipe, which is imported and normalises samples.
    papers = replace(read_model(BUNDLED_MODEL), targets={"any": None})
    for options in studies(folder):
        with patch("regunits.plan.enhancers.read_model", return_value=papers):
            words = (f"--{name}={value}" for name, value in options.items())
            run_step("check_inputs", [*words, f"--plan={folder}/plan.json"])
        tasks = json.loads((folder / "plan.json").read_text())["tasks"]
        made = {
            file: f"{task['step'].upper()}.out.{prefix[2:].partition('=')[0]}"
            for task in tasks
            for prefix, file in task["outputs"]
        }
        for task in tasks:
            reads[task["step"]] |= {made[file] for _, file in task["inputs"] if file in made}
    return reads


def flat(nested):
    return {nested} if isinstance(nested, str) else set().union(*map(flat, nested))


class Outputs:
    def __init__(self, path, emits):
        self._path, self._emits = path, emits

    def __getattr__(self, name):
        assert name in self._emits, f"{self._path.name} emits {list(self._emits)}, not {name!r}"
        return self._emits[name]


class Process:
    def __init__(self, path, taken):
        self.path, self.taken = path, taken

    def __call__(self, ready):
        step, sources = ready
        assert step == self.path.stem, f"{self.path.stem.upper()} is given the tasks of {step}"
        self.taken[step] = flat(sources)
        emits = re.findall(r"emit: (\w+)", self.path.read_text())
        self.out = Outputs(self.path, {name: f"{step.upper()}.out.{name}" for name in emits})


class Workflow:
    def __init__(self, path, taken):
        self.path, self.taken = path, taken

    def __call__(self, *arguments):
        source = re.sub(r"//.*", "", self.path.read_text())
        take, main, emit = re.search(r"take:(.*)main:(.*)emit:(.*?)}", source, re.DOTALL).groups()
        assert len(take.split()) == len(arguments), f"{self.path} takes {take.split()}"
        names = dict(zip(take.split(), arguments, strict=True)) | {
            "ready": lambda step, _, sources: (step, sources),
            "allOf": lambda steps: [step.all for step in steps],
            "toReport": lambda analyses: [analysis.to_report for analysis in analyses],
            "gathered": lambda _, analyses: [analysis.results for analysis in analyses],
        }
        for name, file in re.findall(r"include { ([A-Z_]+) } from '(.*)'", source):
            kind = Process if "steps/" in file else Workflow
            names[name] = kind(self.path.parent / f"{file}.nf", self.taken)
        exec(compile(dedent(main), f"main: of {self.path.name}", "exec"), names)
        self.out = Outputs(self.path, {name: names[name] for name in emit.split()})


@pytest.fixture(scope="module")
def wired():
    """{step: the outputs that its call takes}, and the outputs that are published."""
    pipeline = Workflow(ROOT / "modules/analyses.nf", taken := {})
    pipeline("plan")
    return taken, flat(pipeline.out.results)


def test_every_step_is_planned_called_and_published(planned, wired):
    taken, published = wired
    steps = {path.stem for path in ROOT.glob("bin/regunits/steps/[!_]*.py")}
    steps -= {check.lower() for check in CHECKS}
    assert not steps - set(planned), "add a study that plans these steps to `studies` above"
    assert not steps - set(taken), "call these steps in modules/workflows/"
    unlisted = {f"{step.upper()}.out.all" for step in steps} - published
    assert not unlisted, "add these processes to their workflow's `steps`"


def test_each_call_takes_what_its_step_reads(planned, wired):
    faults = []
    for step, taken in wired[0].items():
        whole = {output.removesuffix("all") for output in taken if output.endswith(".out.all")}
        assert not whole or step == "write_report", f"{step} must name the outputs that it reads"
        read = {
            re.sub(r"\w+$", "all", o) if o.startswith(tuple(whole)) else o for o in planned[step]
        }
        if lacking := sorted(read - taken):
            faults.append(f"ready('{step}', ...) lacks {', '.join(lacking)}")
        if unread := sorted(taken - read):
            faults.append(
                f"ready('{step}', ...) takes {', '.join(unread)}, which it reads in none of "
                "`studies`: drop that, or add a study"
            )
    assert not faults, "\n".join(["in modules/workflows/:", *faults])
