"""Super-enhancers and cell states: a table of FANTOM5's size, and NMF beside scikit-learn's."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_limits

from benchmarks.measure import REGUNITS, ROOT, Cost, Result, call, command
from regunits.count_model import ENHANCER, CountModel, SiteCounts
from regunits.io.design import read_design
from regunits.io.erna import read_loci, read_signal
from regunits.io.site_counts import write_site_counts
from regunits.io.tables import read_table, write_table
from regunits.serna.levels import common_floor, log_levels
from regunits.serna.nmf import factorise

ENHANCERS, SAMPLES, CELL_TYPES = 65_423, 1_827, 12
STARTS = 200
SEED = 7


def run(scratch: Path) -> Iterator[Result]:
    small = _steps(scratch / "small", f"--erna={ROOT / 'assets/demo/erna.tsv'}")
    yield Result("Super-enhancers and states of the demo's table", _sum_of(small))

    for sites, conditions, donors in (100_000, 2, 3), (160_000, 4, 12):
        counts, sheet = _write_sites(scratch, sites, conditions, donors)
        costs = _steps(scratch / "sites", f"--counts={counts}", covariates=sheet)
        size = f"{sites:,} sites × {conditions * donors} samples"
        yield Result(f"Super-enhancers, their tests and states of {size}", _sum_of(costs))

    table, sheet = _write_atlas(scratch)
    size = f"{ENHANCERS:,} enhancers × {SAMPLES:,} samples"
    for name, extra, their_starts in ("types", [f"--samples={sheet}"], STARTS), ("atlas", [], 4):
        folder = scratch / name
        stitching, states = _steps(folder, f"--erna={table}", *extra)
        design = f"{CELL_TYPES} conditions" if extra else "no sheet"
        found = read_table(folder / "states")["state"].nunique()
        yield Result(f"Super-enhancers of {size}, {design}", stitching)
        yield Result("Their clustering and states", states, note=f"{found} of {CELL_TYPES} found")
        yield _beside_scikit_learn(folder, their_starts)
    table.unlink()
    inputs = _stitched(scratch / "types")
    cost = command(
        REGUNITS,
        "classify_cell_types",
        *inputs,
        f"--classification={scratch}/svm",
        "--svm_draws=10",
    )
    yield Result(f"SVM comparison of {CELL_TYPES} cell types, a tenth of the draws", cost)


def _sum_of(costs: tuple[Cost, ...]) -> Cost:
    cpu, wall, memory = zip(*((cost.cpu, cost.wall, cost.memory) for cost in costs), strict=True)
    return Cost(sum(cpu), sum(wall), max(memory))


def _stitched(folder: Path) -> list[str]:
    return [f"--loci={folder}/loci", f"--samples={folder}/samples", f"--signal={folder}/signal"]


def _steps(folder: Path, *inputs: str, covariates: Path | None = None) -> tuple[Cost, Cost]:
    adjusting = [f"--covariates={covariates}"] if covariates else []
    outputs = f"--loci={folder}/loci", f"--sample_table={folder}/samples"
    return (
        command(REGUNITS, "stitch_enhancers", *inputs, *outputs, f"--all_signal={folder}/signal"),
        command(
            REGUNITS,
            "find_cell_states",
            *_stitched(folder),
            *adjusting,
            f"--sample_states={folder}/states",
        ),
    )


def _write_sites(scratch: Path, sites: int, conditions: int, donors: int) -> tuple[Path, Path]:
    """A paired study on one long sequence, in which a seventh of the sites switch."""
    rng, samples = np.random.default_rng(SEED), conditions * donors
    start = np.where(rng.random(sites) < 0.55, 45_000, 5000).cumsum()
    places = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 1100, "summit": start})
    off = (rng.random((sites, 1)) < 0.15) & (rng.random((sites, conditions)) < 0.5)
    means = np.where(off, 0.1, 1).repeat(donors, axis=1) * rng.lognormal(4, 0.9, (sites, 1))
    counts = rng.poisson(means * rng.lognormal(0, 0.25, means.shape)).astype(np.float32)
    rows = [(f"c{c}_{d}", f"c{c}", f"d{d}") for c in range(conditions) for d in range(donors)]
    write_table(pd.DataFrame(rows, columns=["sample", "condition", "donor"]), scratch / "sheet")
    table = SiteCounts(
        places.assign(id=places.index.astype(str), kind=ENHANCER, distance=-1),
        np.arange(sites),
        CountModel.plain(counts, np.ones(samples)),
        read_design(scratch / "sheet"),
        pd.DataFrame({"signal_per_fragment": 1, "spike_in": np.nan, "level": 0}, range(samples)),
    )
    write_site_counts(table, scratch / "sites.npz")
    return scratch / "sites.npz", scratch / "sheet"


def _write_atlas(scratch: Path) -> tuple[Path, Path]:
    """Sparse tags per million, in FANTOM5's layout. Clusters of enhancers share a cell type."""
    rng = np.random.default_rng(SEED)
    opens_cluster = rng.random(ENHANCERS) < 0.6
    starts = np.where(opens_cluster, 70_000, 4000).cumsum()
    cluster = opens_cluster.cumsum()
    active = rng.random((cluster[-1] + 1, CELL_TYPES)) < 0.15
    rates = np.where(active[cluster], 1, 0.03) * rng.lognormal(-0.5, 1.5, (ENHANCERS, 1))
    types, depths = rng.integers(CELL_TYPES, size=SAMPLES), rng.lognormal(0, 0.5, SAMPLES)
    texts = np.array([[f"{n / (4 * depth):.9g}" for n in range(3000)] for depth in depths], object)
    names = [f"CNhs{10_000 + i}" for i in range(SAMPLES)]
    table, sheet = scratch / "atlas.tsv", scratch / "sheet.tsv"
    with table.open("w") as stream:
        print("Id", *names, sep="\t", file=stream)
        for start, rate in zip(starts, rates, strict=True):
            tags = rng.poisson(rate[types] * depths * rng.gamma(2, 0.5, SAMPLES))
            row, seen = np.full(SAMPLES, "0", object), np.flatnonzero(tags)
            row[seen] = texts[seen, np.minimum(tags[seen], 2999)]
            chrom, start = divmod(start, 150_000_000)
            print(
                f"chr{chrom + 1}:{start}-{start + 300}",
                "\t".join(row.tolist()),
                sep="\t",
                file=stream,
            )
    rows = (f"{name}\ttype{kind}\n" for name, kind in zip(names, types, strict=True))
    sheet.write_text("sample\tcondition\n" + "".join(rows))
    return table, sheet


def _beside_scikit_learn(folder: Path, their_starts: int) -> Result:
    """With fewer than all starts, the loop's cost is scaled up."""
    signal = read_signal(folder / "signal")[read_loci(folder / "loci")["is_super"].to_numpy()]
    limits = read_table(folder / "samples")["detection_limit"].to_numpy()
    levels = log_levels(signal, common_floor(signal, limits))
    fits, errors = [], []

    def loop() -> None:
        for seed in range(their_starts):
            model = NMF(CELL_TYPES, init="random", random_state=seed).fit(levels)
            errors.append(model.reconstruction_err_)

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        ours = call(lambda: fits.append(factorise(levels, CELL_TYPES, STARTS, SEED)))
        theirs = call(loop)
    residual = levels - fits[0].profiles.T @ fits[0].weights
    scale = STARTS / their_starts
    return Result(
        f"NMF of {len(levels):,} super-enhancers × {SAMPLES:,} samples, {STARTS} starts",
        ours,
        "scikit-learn" + (f", {their_starts} starts × {scale:g}" if scale > 1 else ""),
        Cost(theirs.cpu * scale, theirs.wall * scale),
        f"error {np.linalg.norm(residual) / min(errors):.4f} of their least",
    )
