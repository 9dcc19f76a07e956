"""MACS3 as a peer, and how many of its peaks in real studies are among the sites that we test."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import DATA, REGUNITS, ROOT, Cost, Result, command
from regunits import intervals
from regunits.genome import BIN_SIZE, Genome
from regunits.io.bed import read_bed
from regunits.io.genes import read_genes
from regunits.io.tables import read_table, write_table
from regunits.io.tracks import write_track
from regunits.marks import ACTIVITY, ATAC, PROMOTER
from regunits.options.counting import ChipCounting
from regunits.track import Track

MACS3 = os.environ.get("MACS3", ROOT / ".tools/macs3/bin/macs3")
DISTAL = 2000  # bp from a summit to any transcript's start
STUDIES = DATA / "replicates"
COLUMNS = ["sample", "condition", "mark", "file", "for_macs"]


def call_peaks(
    reads: Path, size: int, scratch: Path, *options: object
) -> tuple[pd.DataFrame, Cost]:
    """`chrom start end summit score`."""
    name = ["-n", reads.name, "--outdir", scratch]
    cost = command(MACS3, "callpeak", "-t", reads, "-g", size, *name, *options)
    columns = {0: "chrom", 1: "start", 2: "end", 8: "score", 9: "summit"}
    path = scratch / f"{reads.name}_peaks.narrowPeak"
    peaks = pd.read_csv(path, sep="\t", header=None, dtype={0: str}).rename(columns=columns)
    return peaks.assign(summit=peaks["start"] + peaks["summit"])[list(columns.values())], cost


def consensus(peaks: list[pd.DataFrame], least: int) -> pd.DataFrame:
    """Merged peaks of at least so many samples, each with the summit of its best."""
    every = pd.concat([own.assign(sample=i) for i, own in enumerate(peaks)], ignore_index=True)
    groups = every.groupby(intervals.cluster(every))
    merged = intervals.merge(every).assign(
        summit=every["summit"].to_numpy()[groups["score"].idxmax()]
    )
    return merged[groups["sample"].nunique().to_numpy() >= least]


def distal(peaks: pd.DataFrame, genes: Path) -> pd.DataFrame:
    _, gap = intervals.nearest(at_summits(peaks), read_genes(genes).start_sites())
    return peaks[gap >= DISTAL]


def at_summits(peaks: pd.DataFrame) -> pd.DataFrame:
    return peaks.assign(start=peaks["summit"], end=peaks["summit"] + 1)


def run(scratch: Path) -> Iterator[Result]:
    yield compare("CUT&Tag", cut_and_tag(ACTIVITY), "mm10", 7 * 10**6, scratch, "-f", "BAMPE")
    both = cut_and_tag(ACTIVITY, PROMOTER)
    yield compare(f"CUT&Tag with {PROMOTER}", both, "mm10", 7 * 10**6, scratch, "-f", "BAMPE")
    centred = ["-f", "BED", "--nomodel", "--shift", "-100", "--extsize", "200", "--keep-dup", "all"]
    yield compare("Lymphoblasts", lymphoblasts(scratch), "hg19", 35 * 10**6, scratch, *centred)
    yield compare("T-cell ATAC", t_cells(scratch), "hg38", 27 * 10**6, scratch, *centred)


def compare(
    name: str, sheet: pd.DataFrame, assembly: str, size: int, scratch: Path, *options: str
) -> Result:
    """`size` is how much of the genome the reads cover."""
    genes = DATA / f"annotation/{assembly}.refGene.txt.gz"
    sheet[COLUMNS[:4]].to_csv(scratch / "sheet.csv", index=False)
    words = ["--input=sheet.csv", f"--gtf={genes}", f"--outdir={name}", "--cpus=1"]
    ours = command(REGUNITS, "run", *words, cwd=scratch)
    tested = read_table(scratch / name / "dynamics/all_enhancers.tsv")
    files = sheet["for_macs"][sheet["mark"] != PROMOTER]
    files = [well_mapped(file, scratch) if file.suffix == ".bam" else file for file in files]
    peaks, costs = zip(*(call_peaks(f, size, scratch, *options) for f in files), strict=True)
    wanted = distal(consensus(list(peaks), len(peaks) // 2 + 1), genes)
    met, held = (np.mean(intervals.covered(p, tested) > 0) for p in (wanted, at_summits(wanted)))
    note = (
        f"our {len(tested):,} tested sites meet {met:.0%} of its {len(wanted):,} distal peaks of "
        f"most samples, and hold {held:.0%} of their summits"
    )
    theirs = Cost(sum(cost.cpu for cost in costs), sum(cost.wall for cost in costs))
    return Result(f"{name}, to the report", ours, "MACS3 alone", theirs, note)


def well_mapped(bam: Path, scratch: Path) -> Path:
    """The reads that we count. MACS3 has no filter, and would call piles of repeats."""
    command("samtools", "view", "-q", ChipCounting.min_mapq, "-o", scratch / f"q.{bam.name}", bam)
    return scratch / f"q.{bam.name}"


def cut_and_tag(*marks: str) -> pd.DataFrame:
    rows = [
        (f"{c}{r}", c, mark, *[STUDIES / f"cuttag_mouse_chr1/{mark}_rep{r}_{c}.bam"] * 2)
        for c in "CT"
        for r in "123"
        for mark in marks
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def t_cells(scratch: Path) -> pd.DataFrame:
    """MACS3 gets both ends of each fragment, as is usual for ATAC-seq."""
    rows = []
    for file in sorted((STUDIES / "tcell_atac/fragments").glob("*.bed.gz")):
        name, fragments = file.name.split(".")[0], read_bed(file)
        cuts = pd.concat([fragments, fragments.assign(start=fragments["end"] - 1)])
        write_table(cuts.assign(end=cuts["start"] + 1), scratch / f"{name}.bed", header=False)
        rows.append((name, name.split("_")[1], ATAC, file, scratch / f"{name}.bed"))
    return pd.DataFrame(rows, columns=COLUMNS)


def lymphoblasts(scratch: Path) -> pd.DataFrame:
    """The data are counts per bin, so MACS3 gets reads at random places in their bins."""
    bins = pd.read_csv(STUDIES / "yri_h3k27ac_chr22/H3K27ac.100bp.hg19.tsv.gz", sep="\t")
    genome, rng, rows = Genome.of({"chr22": bins["end"].max()}), np.random.default_rng(0), []
    for i, name in enumerate(bins.columns[3:]):
        start = bins["start"].to_numpy().repeat(bins[name])
        counts = np.bincount(start // BIN_SIZE, minlength=genome.offsets()[-1])
        write_track(Track(genome, counts.astype(np.uint16)), scratch / f"{name}.npz")
        start = start + rng.integers(BIN_SIZE, size=len(start))
        reads = pd.DataFrame({"chrom": "chr22", "start": start, "end": start + 36})
        write_table(reads, scratch / f"{name}.bed", header=False)
        rows.append((name, "AB"[i % 2], ACTIVITY, scratch / f"{name}.npz", scratch / f"{name}.bed"))
    return pd.DataFrame(rows, columns=COLUMNS)
