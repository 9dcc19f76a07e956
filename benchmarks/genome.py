"""A whole mouse genome from reads to report, through both drivers. Needs 15 GB of disk."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.measure import ROOT, Result, command
from benchmarks.study import FLOOR, floor, regunits_run
from regunits.genome import Genome
from regunits.io.sheet import COLUMNS
from regunits.marks import CONTROL
from regunits.simulate import assays
from regunits.simulate.bam import write_bam
from regunits.simulate.landscape import plant
from regunits.simulate.study import write_annotation, write_study

SEED = 2634
_MEGABASES = (195, 182, 160, 157, 152, 150, 145, 129, 125, 131, 122, 120, 120, 125, 104, 98, 95, 91)
MOUSE = Genome.of({f"chr{i}": mb * 10**6 for i, mb in enumerate((*_MEGABASES, 61, 171), 1)})


def run(scratch: Path) -> Iterator[Result]:
    options = simulate(scratch / "study") | {"analyses": "crup"}
    ours = regunits_run(options, scratch / "out")
    work = "2.6 Gb, 2 conditions, 8 BAMs of 50 M reads, CRUP to the report"
    note = f"wall time {ours.wall / ours.cpu:.2f}× CPU"
    yield Result(work, ours, FLOOR, floor(scratch / "study"), note)
    nextflow = shutil.which("nextflow") or ROOT / ".tools/nextflow/bin/nextflow"
    words = (f"--{name}={value}" for name, value in options.items())
    piped = command(nextflow, "run", ROOT, *words, f"--outdir={scratch}/piped", cwd=scratch)
    note = f"wall time {piped.wall / ours.wall:.2f}× that of `regunits run`"
    yield Result("The same through Nextflow", piped, "`regunits run`", ours, note)
    shutil.rmtree(scratch / "study")
    yield _sixteen_samples(scratch)


def _sixteen_samples(scratch: Path) -> Result:
    landscape = plant(MOUSE, [f"day{day}" for day in range(8)], 2, SEED)
    cost = regunits_run(write_study(landscape, scratch / "tracks", SEED), scratch / "sixteen")
    note = f"report.html has {(scratch / 'sixteen/report.html').stat().st_size / 1e6:.1f} MB"
    return Result("2.6 Gb, 8 conditions × 2, every analysis, from tracks", cost, note=note)


def simulate(folder: Path) -> dict[str, Path]:
    """The conditions differ in H3K27ac. Their other BAMs are hard links, and counted twice."""
    folder.mkdir()
    landscape, rows = plant(MOUSE, ["a", "b"], 1, SEED), []
    for sample, condition in landscape.samples.items():
        for mark in (*assays.MARKS, CONTROL):
            bam, twin = folder / f"{sample}.{mark}.bam", folder / f"a_1.{mark}.bam"
            if twin.exists() and mark != "H3K27ac":
                bam.hardlink_to(twin)
            else:
                write_bam(assays.chip(landscape, sample, mark, SEED, 0.9), bam, SEED, threads=2)
            rows.append((sample, condition, mark, bam.name, ""))
    pd.DataFrame(rows, columns=COLUMNS).to_csv(folder / "samples.csv", index=False)
    return {"input": folder / "samples.csv", **write_annotation(landscape, folder, SEED)}
