"""The report of whole-genome studies: what it costs to write, its size, and how soon it opens."""

import shutil
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.genome import MOUSE
from benchmarks.measure import REGUNITS, Result, command
from regunits.cli.run import run as analyse
from regunits.cli.step import run_step
from regunits.intervals import bin_mask
from regunits.io.tables import write_table
from regunits.io.tracks import write_track
from regunits.plan.coverage import coverage_track_of
from regunits.simulate.landscape import Landscape, plant
from regunits.simulate.study import write_annotation
from regunits.track import Track

SEED = 1810
_MOST_TRACKS = 8  # of 52 MB; further conditions share them
STUDIES = ((50_000, 2, 3), (100_000, 8, 2), (24_000, 32, 1))  # enhancers, conditions, replicates


def run(scratch: Path) -> Iterator[Result]:
    for enhancers, conditions, replicates in STUDIES:
        yield from study(scratch / f"report_{conditions}", enhancers, conditions, replicates)


def study(folder: Path, enhancers: int, conditions: int, replicates: int) -> Iterator[Result]:
    """From a table of counts, which is quick. Coverage is added, as reads would give it."""
    names, density = [f"day{day}" for day in range(conditions)], enhancers / sum(MOUSE.lengths)
    landscape = plant(MOUSE, names, replicates, SEED, enhancers_per_mb=density * 1e6)
    options, costs = _write_inputs(landscape, folder), []
    tracks = zip(names, cycle(_write_coverage(landscape, folder, min(conditions, _MOST_TRACKS))))
    coverage = [f"--results={coverage_track_of(name)}={path}" for name, path in tracks]

    def measured(step: str, words: list[str]) -> None:
        if step == "write_report":
            costs.append(command(REGUNITS, step, *words, *coverage))
        else:
            run_step(step, words)

    with patch("regunits.cli.workers.run_step", measured):
        analyse(options, folder / "out")
    page = folder / "out/report.html"
    work = f"{enhancers:,} enhancers, {conditions} conditions × {replicates}"
    note = (
        f"{page.stat().st_size / 1e6:.1f} MB; takes a search after {_seconds_to_open(page):.1f} s"
    )
    yield Result(f"The report of {work}", costs[0], note=note)
    plot = command(REGUNITS, "plot", folder / "out", "Gene100", f"--output={folder}/gene.pdf")
    yield Result("`regunits plot` of a gene in it", plot)


def _write_inputs(landscape: Landscape, folder: Path) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    rng, sites = np.random.default_rng(SEED), landscape.enhancers
    means = 5 + 150 * landscape.enhancer_activity.mul(sites["strength"], axis=0)
    counts = pd.DataFrame(rng.poisson(means), columns=means.columns)
    write_table(sites[["chrom", "start", "end"]].join(counts), folder / "counts.tsv")
    sheet = pd.DataFrame(landscape.samples.items(), columns=["sample", "condition"])
    sheet.to_csv(folder / "samples.csv", index=False)
    tables = {"input": folder / "samples.csv", "counts": folder / "counts.tsv"}
    return tables | write_annotation(landscape, folder, SEED)


def _write_coverage(landscape: Landscape, folder: Path, tracks: int) -> Iterator[Path]:
    rng, means = np.random.default_rng(SEED), np.where(bin_mask(landscape.enhancers, MOUSE), 20, 2)
    for path in (folder / f"coverage{number}.npz" for number in range(tracks)):
        write_track(Track(MOUSE, rng.poisson(means).astype(np.uint16), "signal", 0.5), path)
        yield path


def _seconds_to_open(page: Path) -> float:
    offline = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        tab = browser.new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector("#query:enabled")
        return time.perf_counter() - start
