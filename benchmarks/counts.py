"""A large table of counts with donors, to the report, beside edgeR's fit and test alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.edger import edger
from benchmarks.genome import MOUSE
from benchmarks.measure import Cost, Result
from benchmarks.study import regunits_run
from regunits.design import Comparison, Design
from regunits.io.tables import write_table
from regunits.simulate.landscape import plant
from regunits.simulate.study import write_annotation
from regunits.statistics import size_factors

SEED, REGIONS, CONDITIONS, DONORS = 4816, 160_000, 4, 12


def run(scratch: Path) -> Iterator[Result]:
    options, counts, design = simulate(scratch / "counts", REGIONS, CONDITIONS, DONORS)
    ours = regunits_run(options, scratch / "counts/out")
    for work, shape in {
        "A tenth of the regions": (REGIONS // 10, CONDITIONS, DONORS),
        "Ten times the donors": (REGIONS // 10, CONDITIONS, 10 * DONORS),
        "Ten times the conditions, with --reference": (REGIONS // 10, 10 * CONDITIONS, DONORS),
    }.items():
        smaller = simulate(scratch / "other", *shape)[0] | (
            {"reference": "c0"} if shape[1] > 32 else {}
        )
        note = "{:,} regions, {} conditions, {} donors".format(*shape)
        yield Result(work, regunits_run(smaller, scratch / "other/out"), note=note)
    _, seconds = edger(scratch, counts, size_factors(counts), design, Comparison("c0", "c1"))
    work = f"{REGIONS:,} regions × {len(design.samples)} samples with genes, all 6 comparisons"
    yield Result(work, ours, "edgeR, one comparison", Cost(seconds, seconds))


def simulate(
    folder: Path, regions: int, conditions: int, donors: int
) -> tuple[dict[str, Path], np.ndarray, Design]:
    """In each condition a fiftieth of the regions is changed."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, density = np.random.default_rng(SEED), regions * 1e6 / sum(MOUSE.lengths)
    landscape = plant(MOUSE, [f"c{i}" for i in range(conditions)], donors, SEED, density)
    sites, names = landscape.enhancers[["chrom", "start", "end"]], list(landscape.samples)
    effects = rng.normal(0, 1, (len(sites), conditions, 1))
    logs = effects * (rng.random(effects.shape) < 0.02) + rng.normal(3.5, 1, (len(sites), 1, 1))
    logs = logs + rng.normal(0, 0.3, (len(sites), 1, donors))
    counts = rng.poisson(np.exp(rng.normal(logs, 0.2)).reshape(len(sites), -1))
    write_table(sites.join(pd.DataFrame(counts, columns=names)), folder / "counts.tsv")
    donor = np.array([name.rpartition("_")[2] for name in names])
    design = Design(names, list(landscape.samples.values()), {"donor": donor})
    sheet = {"sample": names, "condition": design.conditions, "donor": donor}
    pd.DataFrame(sheet).to_csv(folder / "samples.csv", index=False)
    options = {"input": folder / "samples.csv", "counts": folder / "counts.tsv"}
    return options | {"gtf": write_annotation(landscape, folder, SEED)["gtf"]}, counts, design
