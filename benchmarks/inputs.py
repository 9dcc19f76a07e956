"""Reading users' tables and genomes, and writing our own tables."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import Result, call
from regunits.genome import Genome
from regunits.io.counts import read_counts
from regunits.io.fasta import read_gc
from regunits.io.tables import write_table

REGIONS, SAMPLES = 160_000, [f"s{i}" for i in range(48)]


def run(scratch: Path) -> Iterator[Result]:
    rng, path = np.random.default_rng(5), scratch / "input"
    start = np.arange(REGIONS) * 2000
    counts = pd.DataFrame(rng.negative_binomial(2, 0.02, (REGIONS, len(SAMPLES))), columns=SAMPLES)
    places = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 500})
    write_table(places.join(counts), path)
    ours, theirs = call(lambda: read_counts(path, SAMPLES)), call(lambda: pd.read_table(path))
    yield Result("Read and check 160,000 × 48 counts", ours, "pandas.read_table", theirs)

    table = places.join(counts / 7)[:40_000]
    ours = call(lambda: write_table(table, path))
    theirs = call(lambda: table.to_csv(path, sep="\t", index=False, float_format="%.6g"))
    yield Result("Write 40,000 × 48 fractions", ours, "pandas' to_csv", theirs)

    genome = Genome.of({f"chr{i}": 6_000_000 for i in range(50)})
    bases = rng.choice(np.frombuffer(b"ACGTacgt", np.uint8), genome.lengths[0])
    lines = np.insert(bases, range(60, len(bases) + 1, 60), ord("\n")).tobytes()
    with path.open("wb") as stream:
        stream.writelines(f">{name}\n".encode() + lines for name in genome.names)
    yield Result("GC content of 300 Mb", call(lambda: read_gc(path, genome)))
