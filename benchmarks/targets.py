"""Expression tables, the variance-stabilising transformation, domains and links."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import cooler
import hictkpy
import numpy as np
import pandas as pd

from benchmarks.measure import REGUNITS, Result, command
from regunits.count_model import ENHANCER, CountModel, SiteCounts
from regunits.design import Design
from regunits.dynamics.sites import start_sites, with_nearest_gene
from regunits.genome import Genome
from regunits.io.genes import read_genes, save_genes
from regunits.io.site_counts import write_site_counts
from regunits.io.tables import write_table

GENOME = Genome.of({f"chr{i}": 130_000_000 for i in range(1, 21)})
SAMPLES = {
    f"c{condition}_{replicate}": f"c{condition}" for condition in range(8) for replicate in (1, 2)
}
BIN = 25_000


def run(scratch: Path) -> Iterator[Result]:
    rng = np.random.default_rng(11)
    yield _wide_table(scratch / "wide.tsv", rng)
    write_table(pd.DataFrame(GENOME.sizes.items()), scratch / "genome", header=False)
    write_table(pd.DataFrame(SAMPLES.items(), columns=["sample", "condition"]), scratch / "samples")
    _write_genes(scratch, rng)

    def step(work: str, name: str, *files: str, **others: str) -> Result:
        named = {file: file for file in files} | others
        words = [f"--{flag}={scratch / file}" for flag, file in named.items()]
        return Result(work, command(REGUNITS, name, *words))

    work = "Transform the counts of 60,000 genes in 16 samples"
    yield step(work, "transform_expression", "table", "samples", "expression", genes="genes.bed")
    _write_map(scratch / "small.cool", Genome.of({"chr1": GENOME.lengths[0]}), rng)
    ours = step("Balance a 130 Mb map and call domains", "find_tads", "tads", maps="small.cool")
    peer = command(
        sys.executable, "-m", "cooler", "balance", "--nproc=1", "--stdout", scratch / "small.cool"
    )
    yield Result(ours.work, ours.ours, "cooler balance, which calls no domains", peer)
    _write_map(scratch / "hic", GENOME, rng)
    yield step("Balance a 2.6 Gb map and call domains", "find_tads", "tads", maps="hic")
    if find_spec("pyarrow"):  # hictkpy needs it to write, though not to read
        for size, name in (("130 Mb", "small.cool"), ("2.6 Gb", "hic")):
            _convert(scratch / name, scratch / f"{name}.hic")
            yield step(f"The {size} map as .hic", "find_tads", "tads", maps=f"{name}.hic")

    files, genes = ("genome", "samples", "counts", "enhancer_genes"), {"genes": "genes.npz"}
    save_genes(read_genes(scratch / "genes.bed"), scratch / "genes.npz")
    units = *files, "changed", "expression", "tads", "units", "candidates"
    for sites, conditions in (100_000, 8), (10_000, 2), (100_000, 2):
        _write_sites(scratch, sites, conditions, rng)
        work = f"Link {sites:,} sites to 60,000 genes in {conditions} conditions"
        yield step(f"{work}, a tenth of them changed", "link_genes", *units, **genes)
    yield step("The last, with the map", "link_genes", *units, "hic", **genes)
    yield step("The last, with no units", "link_genes", *files, **genes)
    _write_variants(scratch / "variants", 1_000_000, rng)
    inputs = "variants", "genome", "counts", "enhancer_genes"
    yield step("Place a million variants in those sites", "place_variants", *inputs, "placed")


def _wide_table(path: Path, rng: np.random.Generator) -> Result:
    """The shape of FANTOM5's enhancer table, and as sparse."""
    values = rng.exponential(0.5, (500, 1827)) * (rng.random((500, 1827)) < 0.12)
    rows = ["\t".join(f"{value:.9g}" for value in row) for row in values]
    with path.open("w") as stream:
        stream.write("Id\t" + "\t".join(f"CNhs{i}" for i in range(1827)) + "\n")
        stream.writelines(f"chr1:{i}-{i + 1}\t{rows[i % 500]}\n" for i in range(65_423))
    ours = f"from regunits.io.matrix import *; read_matrix(Path({str(path)!r}))"
    theirs = f"import pandas; pandas.read_table({str(path)!r})"
    costs = [command(sys.executable, "-c", code) for code in (ours, theirs)]
    path.unlink()
    return Result("Read a table of 65,423 × 1,827", costs[0], "pandas.read_table", costs[1])


def _places(number: int, length: int, rng: np.random.Generator) -> pd.DataFrame:
    chrom, start = GENOME.locate(np.sort(rng.choice(GENOME.offsets()[-1], number, replace=False)))
    return pd.DataFrame({"chrom": chrom, "start": start, "end": start + length})


def _patterns(number: int, rng: np.random.Generator, conditions: int = 8) -> np.ndarray:
    """Off before a condition and on from then, or the reverse."""
    late = np.arange(2 * conditions) // 2 >= rng.integers(1, conditions, (number, 1))
    return late ^ (rng.random((number, 1)) < 0.5)


def _write_genes(scratch: Path, rng: np.random.Generator) -> None:
    ids = [f"G{i}" for i in range(60_000)]
    genes = _places(len(ids), 5000, rng).assign(name=ids, score=0, strand="+")
    write_table(genes, scratch / "genes.bed", header=False)
    change = 1 + 4 * _patterns(len(ids), rng) * (rng.random((len(ids), 1)) < 0.2)
    means = rng.lognormal(4, 2, (len(ids), 1)) * change
    counts = pd.DataFrame(
        rng.poisson(means * rng.gamma(30, 1 / 30, means.shape)), columns=list(SAMPLES)
    )
    write_table(pd.DataFrame({"gene_id": ids}).join(counts), scratch / "table")


def _write_sites(scratch: Path, number: int, conditions: int, rng: np.random.Generator) -> None:
    samples = dict(list(SAMPLES.items())[: 2 * conditions])
    sites = _places(number, 1100, rng).eval("summit = start + 550")
    sites = sites.assign(id=[f"enh{i}" for i in range(number)], kind=ENHANCER)
    changed = rng.random(number) < 0.1
    on = _patterns(number, rng, conditions) | ~changed[:, None]
    counts = rng.poisson(10 + on * rng.lognormal(4.5, 1, (number, 1))).astype(np.float32)
    model = CountModel.plain(counts, np.ones(len(samples)))
    design = Design(list(samples), list(samples.values()))
    starts = start_sites(read_genes(scratch / "genes.npz"))
    table = SiteCounts(
        with_nearest_gene(sites, starts), np.arange(number), model, design, pd.DataFrame()
    )
    write_site_counts(table, scratch / "counts")
    change = {"cluster": "c0", "dynamic": True, "comparison": "c1_vs_c0", "log2_fold_change": 3}
    write_table(sites.loc[changed, ["id"]].assign(**change), scratch / "changed")


def _write_variants(path: Path, number: int, rng: np.random.Generator) -> None:
    places = _places(number, 1, rng)[["chrom", "end"]]
    write_table(places.assign(id=".", ref="A", alt="G"), path, header=False)


def _convert(cool: Path, hic: Path) -> None:
    source = cooler.Cooler(str(cool))
    quick = {"n_threads": 2, "compression_lvl": 1, "skip_all_vs_all_matrix": True}
    writer = hictkpy.hic.FileWriter(hic, source.chromsizes.to_dict(), BIN, **quick)
    writer.add_pixels(source.pixels()[:])
    writer.finalize()


def _write_map(path: Path, genome: Genome, rng: np.random.Generator) -> None:
    """Contacts up to 4 Mb apart, in domains of about 800 kb, with uneven coverage."""
    bins = genome.lengths[0] // BIN

    def pixels(offset: int) -> pd.DataFrame:
        row, distance = np.divmod(np.arange(bins * 160), 160)
        row, column = (index[row + distance < bins] for index in (row, row + distance))
        tad, bias = np.cumsum(rng.random(bins) < 1 / 32), rng.lognormal(0, 0.3, bins)
        mean = 300 / (column - row + 1) * (1 + (tad[row] == tad[column])) * bias[row] * bias[column]
        table = {"bin1_id": row + offset, "bin2_id": column + offset, "count": rng.poisson(mean)}
        return pd.DataFrame(table).query("count > 0")

    table = cooler.binnify(pd.Series(genome.sizes), BIN)
    chunks = map(pixels, genome.offsets(BIN)[:-1])
    cooler.create_cooler(str(path), table, chunks, ordered=True, dupcheck=False)
