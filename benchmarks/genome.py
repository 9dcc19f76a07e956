"""Whole mouse genomes from reads to report, through both drivers. Needs 40 GB of disk."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.macs import call_peaks
from benchmarks.measure import ROOT, Cost, Result, command
from benchmarks.study import FLOOR, floor, regunits_run
from regunits.genome import Genome
from regunits.io.sheet import COLUMNS
from regunits.marks import ACTIVITY, CONTROL
from regunits.simulate import assays
from regunits.simulate.bam import write_bam
from regunits.simulate.landscape import plant
from regunits.simulate.study import write_annotation

SEED = 2634
_MEGABASES = (195, 182, 160, 157, 152, 150, 145, 129, 125, 131, 122, 120, 120, 125, 104, 98, 95, 91)
MOUSE = Genome.of({f"chr{i}": mb * 10**6 for i, mb in enumerate((*_MEGABASES, 61, 171), 1)})


def run(scratch: Path) -> Iterator[Result]:
    options = one_mark(scratch / "one_mark")
    work = "2.6 Gb, H3K27ac and Input, 3 against 3, 12 BAMs of 30 M reads"
    ours = regunits_run(options, scratch / "out")
    yield Result(work, ours, FLOOR, floor(scratch / "one_mark"))
    yield _through_nextflow(options, ours, scratch)
    options = three_marks(scratch / "three_marks")
    work = "2.6 Gb, three marks and Input, 1 against 1, 8 BAMs of 50 M reads"
    yield Result(
        work, regunits_run(options, scratch / "out"), FLOOR, floor(scratch / "three_marks")
    )
    pair = (scratch / f"one_mark/a_1.{mark}.bam" for mark in (ACTIVITY, CONTROL))
    _, peer = call_peaks(next(pair), sum(MOUSE.lengths), scratch, "-f", "BAMPE", "-c", next(pair))
    note = "MACS3 ran on one of the six samples; its time is multiplied by six"
    yield Result("The first study again", ours, "MACS3", Cost(6 * peer.cpu, 6 * peer.wall), note)


def _through_nextflow(options: dict[str, Path], ours: Cost, scratch: Path) -> Result:
    nextflow = shutil.which("nextflow") or ROOT / ".tools/nextflow/bin/nextflow"
    words = (f"--{name}={value}" for name, value in options.items())
    piped = command(nextflow, "run", ROOT, *words, f"--outdir={scratch}/piped", cwd=scratch)
    shutil.rmtree(scratch / "work")
    note = f"wall time {piped.wall / ours.wall:.2f}× that of `regunits run`"
    return Result("The same through Nextflow", piped, "`regunits run`", ours, note)


def one_mark(folder: Path) -> dict[str, Path]:
    return _simulate(folder, (ACTIVITY, CONTROL), replicates=3, depth=0.54)


def three_marks(folder: Path) -> dict[str, Path]:
    return _simulate(folder, (*assays.MARKS, CONTROL), replicates=1, depth=0.9)


def _simulate(
    folder: Path, marks: tuple[str, ...], replicates: int, depth: float
) -> dict[str, Path]:
    """Samples differ in H3K27ac. Their other BAMs are hard links, each counted anew."""
    folder.mkdir(parents=True, exist_ok=True)
    landscape, rows = plant(MOUSE, ["a", "b"], replicates, SEED, dynamic_share=0.15), []
    for sample, condition in landscape.samples.items():
        for mark in marks:
            bam, twin = folder / f"{sample}.{mark}.bam", folder / f"a_1.{mark}.bam"
            rows.append((sample, condition, mark, bam.name, ""))
            if bam.exists():
                continue
            if twin.exists() and mark != ACTIVITY:
                bam.hardlink_to(twin)
            else:
                track = assays.chip(landscape, sample, mark, SEED, depth)
                write_bam(track, bam, SEED + len(rows), threads=2)
    pd.DataFrame(rows, columns=COLUMNS).to_csv(folder / "samples.csv", index=False)
    return {"input": folder / "samples.csv", **write_annotation(landscape, folder, SEED)}
