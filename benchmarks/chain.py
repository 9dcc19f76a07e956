"""One command beside the chain that it replaces: MACS3, featureCounts and edgeR.

The study is simulated, unless REGUNITS_STUDY names a folder with `samples.csv` (two conditions of
BAMs, with `Input` rows), `genes.gtf` and `truth.tsv` (`chrom position kind level_<condition>…`).
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from benchmarks.macs import call_peaks, consensus, distal
from benchmarks.measure import REGUNITS, Cost, Result, command
from regunits import intervals
from regunits.genome import Genome
from regunits.io.tables import read_table, write_table
from regunits.marks import ACTIVITY, CONTROL
from regunits.simulate.assays import chip
from regunits.simulate.bam import write_bam
from regunits.simulate.landscape import plant
from regunits.simulate.study import write_annotation

SEED, DEPTH = 3141, 0.5  # fragments per bin
SLACK = 500  # bp by which a call may miss an enhancer
EDGER = """
suppressMessages(library(edgeR))
words <- commandArgs(TRUE)
table <- read.delim(words[1], comment.char = "#")
design <- model.matrix(~ factor(words[-(1:2)]))
y <- estimateDisp(calcNormFactors(DGEList(table[-(1:6)])), design)
tested <- glmQLFTest(glmQLFit(y, design))$table
writeLines(as.character(p.adjust(tested$PValue, "BH")), words[2])
"""


def run(scratch: Path) -> Iterator[Result]:
    given = os.environ.get("REGUNITS_STUDY")
    folder = Path(given).absolute() if given else simulate(scratch / "study")
    sheet = pd.read_csv(folder / "samples.csv").query("mark in (@ACTIVITY, @CONTROL)")
    sheet = sheet.assign(file=[folder / name for name in sheet["file"]])
    truth = pd.read_csv(folder / "truth.tsv", sep="\t")
    ours, our_cost = by_regunits(sheet, folder / "genes.gtf", scratch)
    theirs, their_cost = by_chain(sheet, folder / "genes.gtf", scratch)
    note = f"Ours: {score(ours, truth)}. Theirs: {score(theirs, truth)}"
    work = f"{sheet['sample'].nunique()} samples of {ACTIVITY}, reads to changed enhancers"
    yield Result(work, our_cost, "MACS3, featureCounts, edgeR", their_cost, note)


def simulate(folder: Path) -> Path:
    """Three against three, with enhancers of widely different strength."""
    folder.mkdir()
    landscape = plant(Genome.of({"chr1": 50_000_000}), ["A", "B"], 3, SEED, dynamic_share=0.2)
    enhancers, rows = landscape.enhancers, []
    enhancers["strength"] *= np.random.default_rng(SEED).lognormal(-1, 0.7, len(enhancers))
    for sample, condition in landscape.samples.items():
        for mark in (ACTIVITY, CONTROL):
            rows.append((sample, condition, mark, f"{sample}.{mark}.bam"))
            track = chip(landscape, sample, mark, SEED, DEPTH)
            write_bam(track, folder / rows[-1][-1], SEED + len(rows), paired=False)
    sheet = pd.DataFrame(rows, columns=["sample", "condition", "mark", "file"])
    sheet.to_csv(folder / "samples.csv", index=False)
    write_annotation(landscape, folder, SEED)
    a, b = (landscape.enhancer_activity[f"{name}_1"] > 0.3 for name in "AB")
    truth = {"chrom": enhancers["chrom"], "position": enhancers["summit"]}
    truth |= {"kind": np.where(a != b, "switched", "same"), "level_A": 1 * a, "level_B": 1 * b}
    write_table(pd.DataFrame(truth), folder / "truth.tsv")
    return folder


def by_regunits(sheet: pd.DataFrame, genes: Path, scratch: Path) -> tuple[pd.DataFrame, Cost]:
    sheet.to_csv(scratch / "sheet.csv", index=False)
    words = ["--input=sheet.csv", f"--gtf={genes}", "--outdir=ours", "--cpus=1"]
    cost = command(REGUNITS, "run", *words, cwd=scratch)
    sites, changed = (
        read_table(scratch / f"ours/dynamics/{n}.tsv") for n in ("sites", "changed_enhancers")
    )
    return sites[sites["id"].isin(changed["id"])], cost


def by_chain(sheet: pd.DataFrame, genes: Path, scratch: Path) -> tuple[pd.DataFrame, Cost]:
    """Default settings; the distal peaks of at least two samples, as DiffBind keeps them."""
    chips = sheet[sheet["mark"] == ACTIVITY]
    controls = sheet[sheet["mark"] == CONTROL].set_index("sample")["file"]
    with pysam.AlignmentFile(chips["file"].iloc[0]) as reads:
        size, paired = sum(reads.lengths), next(reads).is_paired
    # Without --nomodel it gives up on genomes as small as these.
    options = ["-f", "BAMPE"] if paired else ["-f", "BAM", "--nomodel", "--extsize", "200"]
    peaks, costs = [], []
    for sample, file in zip(chips["sample"], chips["file"], strict=True):
        control = ["-c", controls[sample]] if sample in controls else []
        found, cost = call_peaks(file, size, scratch, *options, *control)
        peaks.append(found)
        costs.append(cost)
    sites = distal(consensus(peaks, 2), genes)
    saf = sites[["chrom", "start", "end"]].assign(start=sites["start"] + 1, strand=".")
    write_table(saf.reset_index(), scratch / "sites.saf", header=False)
    counting = ["-F", "SAF", "-a", "sites.saf", "-o", "counts.tsv", "--ignoreDup", "-Q", "10"]
    counting += ["-p", "--countReadPairs"] if paired else []
    costs.append(command("featureCounts", *counting, *chips["file"], cwd=scratch))
    testing = ["-e", EDGER, "counts.tsv", "q_values", *chips["condition"]]
    costs.append(command("Rscript", *testing, cwd=scratch))
    total = Cost(sum(cost.cpu for cost in costs), sum(cost.wall for cost in costs))
    return sites[np.loadtxt(scratch / "q_values") <= 0.05], total


def score(calls: pd.DataFrame, truth: pd.DataFrame) -> str:
    """A call is false if it holds no enhancer whose level differs."""
    levels = truth.filter(like="level_")
    truth = truth[levels.max(axis=1) > levels.min(axis=1)]
    points = truth.assign(start=truth["position"] - SLACK, end=truth["position"] + SLACK)
    call, site = intervals.overlaps(calls, points)
    switched = np.flatnonzero(truth["kind"] == "switched")
    off = np.abs(calls["summit"].to_numpy()[call] - truth["position"].to_numpy()[site])
    distance = pd.Series(off).groupby(call).min()
    return (
        f"{np.isin(switched, site).sum()} of {len(switched)} switched enhancers, "
        f"{len(calls) - len(distance)} of {len(calls)} calls false, summits off by "
        f"{distance.mean():.0f} bp on average"
    )
