"""Forest inference beside scikit-learn and R, a whole genome, and training."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree._tree import NODE_DTYPE, Tree

from benchmarks.measure import DATA, REGUNITS, Cost, Result, call, command
from regunits.enhancers.forest import engine_for
from regunits.enhancers.quantiles import normalise
from regunits.genome import Genome
from regunits.io.models import read_model
from regunits.io.tables import write_table
from regunits.io.tracks import write_track
from regunits.model import CORE_MARKS, Coded, Forest
from regunits.simulate.assays import chip
from regunits.simulate.landscape import Landscape, plant
from regunits.simulate.study import write_annotation

PUBLISHED = DATA / "crupr" / "model"
SEED = 2718
R_SCRIPT = """
suppressMessages(library(randomForest))
files <- commandArgs(TRUE)
forest <- readRDS(files[1])
names <- names(forest$forest$xlevels)
values <- readBin(files[2], "double", file.size(files[2]) / 8)
rows <- as.data.frame(matrix(values, ncol = length(names)))
names(rows) <- names
spent <- system.time(votes <- predict(forest, rows, type = "prob")[, 2])
cat(spent[1] + spent[2], spent[3], sum(votes))
"""


def run(scratch: Path) -> Iterator[Result]:
    yield from inference(scratch)
    yield from whole_genome(scratch)


def landscape(chromosomes: int, length: int) -> Landscape:
    return plant(Genome.of({f"chr{i + 1}": length for i in range(chromosomes)}), ["a"], 1, SEED)


def inference(scratch: Path) -> Iterator[Result]:
    """Peers get a ready feature matrix; our time includes ranking the tracks."""
    model, truth = read_model(PUBLISHED), landscape(1, 50_000_000)
    marks = {mark: chip(truth, "a_1", mark, SEED) for mark in CORE_MARKS}
    controls = dict.fromkeys(CORE_MARKS, chip(truth, "a_1", "Input", SEED))
    tracks = normalise(marks, controls, model.targets).tracks
    files = {"active_vs_inactive": model.active, "enhancer_vs_active_promoter": model.enhancer}
    for name, forest in files.items():
        yield from one_forest(name, forest, tracks, scratch)


def one_forest(
    name: str, forest: Forest, tracks: dict[str, Coded], scratch: Path
) -> Iterator[Result]:
    codes = {track: coded.codes for track, coded in tracks.items()}
    votes = engine_for(forest, tracks).probability(codes)
    ours = call(lambda: engine_for(forest, tracks).probability(codes), repeats=3)
    bins = np.arange(len(votes)) + forest.reach
    rows = np.column_stack([tracks[t].levels[codes[t][bins + at]] for t, at in forest.features])
    work = f"Published forest {name}, 0.5 M bins"

    peer, matrix = as_scikit_learn(forest), rows.astype(np.float32)
    same = np.mean(np.isclose(peer.predict_proba(matrix[::10])[:, 1], votes[::10]))
    theirs = call(lambda: peer.predict_proba(matrix))
    yield Result(work, ours, "scikit-learn", theirs, f"same votes in {same:.2%} of bins")

    rows.T.tofile(scratch / "rows")
    words = ["Rscript", "-e", R_SCRIPT, str(PUBLISHED / f"{name}.rds"), str(scratch / "rows")]
    cpu, wall, total = map(float, subprocess.check_output(words).split())
    note = f"votes sum to {votes.sum():.1f} here and {total:.1f} in R"
    yield Result(work, ours, "R randomForest", Cost(cpu, wall), note)


def as_scikit_learn(forest: Forest) -> RandomForestClassifier:
    """The same trees, with the nodes reversed so that each root comes first."""
    width = len(forest.features)
    peer = RandomForestClassifier(forest.trees).fit(np.eye(width), np.arange(width) % 2)
    nodes, waiting = np.zeros(len(forest.feature), NODE_DTYPE), []
    nodes["feature"], nodes["left_child"], nodes["right_child"] = forest.feature, -1, -1
    nodes["threshold"] = forest.value.astype(np.float32)  # as scikit-learn rounds the features
    for k, feature in enumerate(forest.feature):
        if feature >= 0:
            nodes["right_child"][k], nodes["left_child"][k] = waiting.pop(), waiting.pop()
        waiting.append(k)
    for estimator, previous, root in zip(peer, [-1, *waiting], waiting, strict=False):
        own = nodes[previous + 1 : root + 1][::-1].copy()
        for side in ("left_child", "right_child"):
            own[side] = np.where(own[side] < 0, -1, root - own[side])
        values = np.column_stack([1 - own["threshold"], own["threshold"]])[:, None]
        estimator.tree_ = Tree(width, np.array([2]), 1)
        state = {"max_depth": len(own), "node_count": len(own), "nodes": own, "values": values}
        estimator.tree_.__setstate__(state)
    return peer


def whole_genome(scratch: Path) -> Iterator[Result]:
    truth = landscape(20, 130_000_000)
    write_table(pd.DataFrame(truth.genome.sizes.items()), scratch / "genome", header=False)
    for mark in (*CORE_MARKS, "Input"):
        write_track(chip(truth, "a_1", mark, SEED), scratch / f"{mark}.npz")
    sample = ["--genome=genome"]
    for mark in CORE_MARKS:
        sample += [f"--tracks={mark}={mark}.npz", f"--controls={mark}=Input.npz"]

    def cost(*words: object) -> Cost:
        return command(REGUNITS, *words, cwd=scratch)

    predict = ["predict_enhancers", *sample, "--bigwig=out.bw", "--peaks=out.bed"]
    work = "26 M bins, counts to peaks and bigWig"
    yield Result(f"{work}, bundled model", cost(*predict))
    yield Result(f"{work}, bundled model, 2 threads", cost(*predict, "--threads=2"))
    alone = ["--genome=genome", "--tracks=H3K27ac=H3K27ac.npz", "--controls=H3K27ac=Input.npz"]
    written = ["--bigwig=out.bw", "--peaks=out.bed", "--probability=out.npz"]
    yield Result(f"{work}, H3K27ac alone", cost("predict_enhancers", *alone, *written))
    given = ["--tracks=a=H3K27ac.npz", "--controls=a=Input.npz", "--probability=a=out.npz"]
    listed = cost("list_sites", "--genome=genome", "--peaks=out.bed", *given, "--sites=sites.tsv")
    yield Result("26 M bins, list_sites of one sample", listed)
    cost("import_model", f"--folder={PUBLISHED}", "--model=model.npz")
    published = ["--model=model.npz", "--normalised=normalised.npz"]
    yield Result("26 M bins, normalise_sample", cost("normalise_sample", *sample, *published))
    yield Result(f"{work}, published model, once normalised", cost(*predict, *published))

    known = known_sites(truth, scratch)
    for recipe in ("rings", "paper"):
        trained = cost("train", *known, f"--recipe={recipe}", "--output=trained.npz")
        yield Result(f"26 M bins, train --recipe {recipe}", trained)
    yield Result("26 M bins, evaluate", cost("evaluate", *known, "--outdir=evaluation"))


def known_sites(truth: Landscape, scratch: Path) -> list[str]:
    rows = "".join(f"a_1,a,{mark},{mark}.npz,Input.npz\n" for mark in CORE_MARKS)
    (scratch / "sheet.csv").write_text("sample,condition,mark,file,control\n" + rows)
    files = write_annotation(truth, scratch, SEED)
    genes = truth.genes.assign(start=truth.genes["tss"] - 200, end=truth.genes["tss"] + 200)
    for name, parts in (("enhancers", [truth.enhancers]), ("accessible", [truth.enhancers, genes])):
        files[name] = scratch / f"{name}.bed"
        write_table(pd.concat(parts)[["chrom", "start", "end"]], files[name], header=False)
    del files["tads"]
    return ["--input=sheet.csv", *(f"--{name}={path}" for name, path in files.items())]
