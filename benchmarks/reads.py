"""Counting reads and binning signal, beside samtools, deepTools and featureCounts."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pybigtools
from xopen import xopen

from benchmarks.measure import DATA, REGUNITS, Cost, Result, command
from regunits.genome import BIN_SIZE, Genome
from regunits.simulate.bam import write_bam
from regunits.track import Track

GENOME = Genome.of({f"chr{i}": 130_000_000 for i in range(1, 21)})  # as large as the mouse's
SMALL, MEDIUM = Genome.of({"chr1": 10_000_000}), Genome.of({"chr1": 130_000_000})
FRAGMENTS_PER_BIN = 0.9  # 50 M reads on GENOME


def run(scratch: Path) -> Iterator[Result]:
    yield from _alignments(scratch)
    yield from _fragments(scratch)
    yield from _signal(scratch)
    yield from _rna(scratch)


def _alignments(scratch: Path) -> Iterator[Result]:
    def count(path: Path, threads: int = 1, repeats: int = 1) -> Cost:
        words = "--alignments", path, "--track", scratch / "track.npz", "--threads", threads
        return command(REGUNITS, "count_reads", *words, repeats=repeats)

    for genome, reads in (SMALL, "190,000"), (MEDIUM, "2.5 M"):
        bam = _write_chip(genome, scratch / "chip.bam")
        sam, cram = bam.with_suffix(".sam"), bam.with_suffix(".cram")
        _samtools("view", "-h", "-o", sam, bam)
        _samtools("view", "-C", "--output-fmt-option", "no_ref=1", "-o", cram, bam)
        _samtools("index", bam)
        words = "--bam", bam, "--outFileName", scratch / "coverage.bw", "--binSize", BIN_SIZE
        deeptools = command("bamCoverage", *words, "--extendReads", "--centerReads")
        yield Result(f"Count {reads} reads, BAM", count(bam, repeats=2), "bamCoverage", deeptools)
        if genome == MEDIUM:
            yield _long_sam(bam, scratch)
        for path in bam, cram, sam:
            work = f"Count {reads} reads, {path.suffix[1:].upper()}"
            floor = command("samtools", "view", "-c", path, repeats=2)
            yield Result(work, count(path, repeats=2), "samtools view -c", floor)
            path.unlink()
    half = _write_chip(GENOME, scratch / "half.bam", FRAGMENTS_PER_BIN / 2)
    _samtools("cat", "-o", bam, half, half)  # simulating takes far longer than counting
    half.unlink()
    floor, one, two = command("samtools", "view", "-c", bam), count(bam), count(bam, threads=2)
    yield Result("Count 50 M reads, BAM", one, "samtools view -c", floor)
    note = f"{one.wall / two.wall:.2f}× as fast as one thread"
    yield Result("The same on two threads", two, "samtools view -c", floor, note)
    bam.unlink()


def _long_sam(bam: Path, scratch: Path) -> Result:
    joined, sam = scratch / "joined.bam", scratch / "joined.sam"
    _samtools("cat", "-o", joined, *[bam] * 4)
    _samtools("view", "-h", "-o", sam, joined)
    words = "--alignments", sam, "--track", scratch / "track.npz"
    floor = command("samtools", "view", "-c", sam, repeats=2)
    ours = command(REGUNITS, "count_reads", *words, repeats=2)
    joined.unlink()
    sam.unlink()
    return Result("Count 10 M reads, SAM", ours, "samtools view -c", floor)


def _fragments(scratch: Path) -> Iterator[Result]:
    rng, path = np.random.default_rng(4), scratch / "fragments.bed.gz"
    barcodes = np.array(["".join(bases) for bases in rng.choice(list("ACGT"), (5000, 16))])
    for kind, sequences, cells in ("fragment BED", 20, False), ("10x fragments", 10, True):
        with xopen(path, "wt") as stream:
            for name, length in list(GENOME.sizes.items())[:sequences]:
                starts = np.sort(rng.integers(0, length - 1000, 1_000_000))
                table = {
                    "chrom": name,
                    "start": starts,
                    "end": starts + rng.integers(40, 500, len(starts)),
                }
                if cells:
                    table |= {"cell": rng.choice(barcodes, len(starts)), "reads": 1}
                pd.DataFrame(table).to_csv(stream, sep="\t", header=False, index=False)
        words = "--alignments", path, "--cut_sites", "--track", scratch / "track.npz"
        ours = command(REGUNITS, "count_reads", *words, repeats=2)
        floor = command("gzip", "-t", path, repeats=2)  # inflates as -dc does, but writes nothing
        yield Result(f"Count {sequences} M fragments, {kind}", ours, "gzip -t", floor)
    path.unlink()


def _write_chip(genome: Genome, path: Path, depth: float = FRAGMENTS_PER_BIN) -> Path:
    counts = np.random.default_rng(1).poisson(depth, genome.offsets()[-1])
    write_bam(Track(genome, counts), path, seed=1, threads=2)
    return path


def _signal(scratch: Path) -> Iterator[Result]:
    rng = np.random.default_rng(2)
    for n in 50_000, 5_000_000:
        ends = np.cumsum(rng.integers(1, 50, n)).tolist()
        values = (rng.poisson(3, n) * 0.37).tolist()
        rows = list(zip(["chr1"] * n, [0, *ends[:-1]], ends, values, strict=True))
        bigwig, plain, gzipped = (scratch / f"signal.{end}" for end in ("bw", "bg", "bg.gz"))
        pybigtools.open(str(bigwig), "w").write({"chr1": ends[-1]}, iter(rows))
        text = "".join(f"{c}\t{start}\t{end}\t{value:.5g}\n" for c, start, end, value in rows)
        for path in plain, gzipped:
            with xopen(path, "wt") as stream:
                stream.write(text)
        for kind, path in ("bigWig", bigwig), ("bedGraph", plain), ("gzipped bedGraph", gzipped):
            words = "--signal", path, "--track", scratch / "track.npz"
            cost = command(REGUNITS, "bin_signal", *words, repeats=2)
            yield Result(f"Bin {n:,} intervals, {kind}", cost)


def _rna(scratch: Path) -> Iterator[Result]:
    gtf, bam = scratch / "genes.gtf", scratch / "rna.bam"
    _write_rna(gtf, bam)
    yield _count_rna("Count 10 M RNA reads in 60,000 genes", bam, gtf, scratch)
    airway = DATA / "expression" / "airway_paired"
    if airway.is_dir():
        with xopen(next(airway.glob("*.gtf.gz")), "rb") as stream:
            gtf.write_bytes(stream.read())
        parts = sorted(airway.glob("*.bam"))
        _samtools("cat", "-o", bam, *parts)
        yield _count_rna("Count 134,000 real spliced reads", bam, gtf, scratch)
        _samtools("cat", "-o", bam, *parts * 75)
        yield _count_rna("Count 10 M real spliced reads (75 copies)", bam, gtf, scratch)


def _count_rna(work: str, bam: Path, gtf: Path, scratch: Path) -> Result:
    """A study reads its GTF once, so each library starts from the compact form."""
    genes, counts = scratch / "genes.npz", scratch / "counts.tsv"
    reading = command(REGUNITS, "read_genes", "--gtf", gtf, "--genes", genes)
    words = "--alignments", bam, "--genes", genes, "--counts", counts
    ours = command(REGUNITS, "count_rna", *words, repeats=2)
    words = "-p", "--countReadPairs", "-Q", "10", "-a", gtf, "-o", counts, bam
    note = f"reading the GTF, once a study, takes {reading.cpu:.1f} s more"
    return Result(work, ours, "featureCounts", command("featureCounts", *words), note)


def _write_rna(gtf: Path, bam: Path) -> None:
    """60,000 genes of 4 transcripts with 6 of 8 exons each, and reads of skewed abundance."""
    rng = np.random.default_rng(3)
    first_bins = np.sort(rng.integers(0, GENOME.offsets()[-1] // 1000, 60_000)) * 1000
    bins = first_bins[:, None] + np.cumsum(rng.integers(5, 100, (len(first_bins), 8)), axis=1)
    counts = np.zeros(GENOME.offsets()[-1], np.int64)
    abundance = rng.lognormal(0, 2, (len(bins), 1)).repeat(8, axis=1)
    counts[bins + 1] = rng.poisson(4.7e6 * abundance / abundance.sum())
    write_bam(Track(GENOME, counts), bam, seed=3, threads=2)
    exons = rng.permuted(bins.repeat(4, axis=0), axis=1)[:, :6].ravel()
    transcript = np.arange(len(exons)) // 6
    chroms, starts = GENOME.locate(exons)
    with gtf.open("w") as stream:
        stream.writelines(
            f"{chrom}\tsimulated\texon\t{start + 1}\t{start + 3 * BIN_SIZE}\t.\t{'+-'[t // 4 % 2]}"
            f'\t.\tgene_id "G{t // 4}"; transcript_id "T{t}";\n'
            for chrom, start, t in zip(chroms, starts.tolist(), transcript.tolist(), strict=True)
        )


def _samtools(*words: object) -> None:
    subprocess.run(["samtools", *map(str, words)], check=True)
