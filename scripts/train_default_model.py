#!/usr/bin/env python3
"""Train the bundled enhancer models on the DECRES sites of HUVEC and HMEC (see docs/models.md)."""

import argparse
from collections.abc import Iterator
from dataclasses import astuple, replace
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.enhancers import sites
from regunits.enhancers.evaluation import area_under_pr
from regunits.enhancers.levels import WINDOW, Levels, measure_levels
from regunits.enhancers.predict import RingScorer
from regunits.enhancers.rings import RADII, RING_BINS, Rings
from regunits.enhancers.training import train_rings
from regunits.io.models import write_model
from regunits.marks import ACTIVITY, DNASE, PROMOTER
from regunits.model import BUNDLED_MODEL, CORE_MARKS, SIX_MARKS, Model, bundled_path, model_marks
from regunits.options.training import KnownSample, Training

CELLS = ("HUVEC", "HMEC")
LABELS = {
    "A-E": sites.ENHANCER,
    "A-P": sites.ACTIVE_PROMOTER,
    "I-P": sites.INACTIVE_PROMOTER,
    "I-E": sites.INACTIVE_ENHANCER,
    "A-X": sites.INTRAGENIC,
    "I-X": sites.INTRAGENIC,
    "UK": sites.INTERGENIC,
}
# The table is no sample of the genome. These shares of 2 kb windows stand in for one.
GENOME_MIX = {
    sites.ENHANCER: 0.01,
    sites.ACTIVE_PROMOTER: 0.01,
    sites.INACTIVE_PROMOTER: 0.01,
    sites.INACTIVE_ENHANCER: 0.04,
    sites.INTRAGENIC: 0.05,
    sites.INTERGENIC: 0.88,
}
SUBSETS = list(
    dict.fromkeys(
        model_marks(others, main)
        for main in (ACTIVITY, DNASE)
        for n in range(len(CORE_MARKS) + 1)
        for others in combinations(CORE_MARKS, n)
    )
)


def read_sites(data: Path) -> pd.DataFrame:
    """Both cell types' sites. `sure` is whether DNase agrees with the label, as the paper asks."""
    folder = data / "chip" / "huvec_hmec_sites"
    table = pd.concat(
        [pd.read_csv(folder / f"{cell}.tsv.gz", sep="\t").assign(cell=cell) for cell in CELLS],
        ignore_index=True,
    )
    label = table["label"].map(LABELS)
    closed = table[label == sites.INTERGENIC].groupby("cell")["DNase_500"].quantile(0.99)
    is_open = table["DNase_500"] > table["cell"].map(closed)
    active = label.isin([sites.ENHANCER, sites.ACTIVE_PROMOTER])
    doubtful = (active & ~is_open) | ((label == sites.INACTIVE_ENHANCER) & is_open)
    return table.assign(label=label, sure=~doubtful)


def levels_of(halves: np.ndarray) -> Levels:
    """The table has no bins, so noise is taken from how the halves of quiet windows differ."""
    means = halves.mean(axis=1)
    quiet = halves[means <= np.quantile(means[means > 0], 0.8)]
    return measure_levels(means, WINDOW / 2 * np.sum(np.diff(quiet) ** 2) / quiet.sum())


def rings_of(table: pd.DataFrame, mark: str) -> Rings:
    """From the means of nested windows, with the levels of each site's own cell type."""
    sums = table[[f"{mark}_{2 * radius}" for radius in RADII]].to_numpy().T * RING_BINS.cumsum(0)
    means = np.maximum(np.diff(sums, axis=0, prepend=0), 0) / RING_BINS
    halves = np.column_stack([table[f"{mark}_1000"], means[3]])  # the inner and outer kb of 2 kb
    levels = np.empty((len(table), 3))
    for rows in table.groupby("cell").indices.values():
        labels = table["label"].to_numpy(str)[rows]
        drawn = sites.draw(labels, GENOME_MIX, 400_000, np.random.default_rng(0))
        levels[rows] = astuple(levels_of(halves[rows[drawn]]))
    return Rings(means, Levels(*levels.T))


def train(table: pd.DataFrame, sample: dict[str, Rings], chosen: pd.Series) -> Model:
    rows = np.flatnonzero(chosen & table["sure"])
    part = {mark: rings.at(rows) for mark, rings in sample.items()}
    return train_rings(part, table["label"].to_numpy(str)[rows], Training.trees, KnownSample.seed)


def bundled_model(table: pd.DataFrame, marks: tuple[str, ...]) -> Model:
    model = train(table, {mark: rings_of(table, mark) for mark in marks}, table["sure"])
    counts = table.loc[table["sure"], "label"].value_counts().sort_index().to_dict()
    return replace(model, notes={"name": "bundled: HUVEC and HMEC", "sites": counts})


def cross_test(table: pd.DataFrame, marks: tuple[str, ...]) -> Iterator[dict[str, object]]:
    """AUC-PR on one cell type, each chromosome scored by a model of the other's other ones.

    Without H3K4me3 a run takes promoters from the genes, so here their sites score 0, as they do
    for the baseline: the main mark's plain mean over 1 kb.
    """
    sample = {mark: rings_of(table, mark) for mark in marks}
    odd, label = table["chrom"].str[-1].isin(list("13579")), table["label"]
    in_mix = label.isin(list(sites.PAPER_MIX))
    distal = ~label.isin([sites.ACTIVE_PROMOTER, sites.INACTIVE_PROMOTER]).to_numpy()
    tests = {
        "accessible": in_mix & table["sure"],
        "all_labelled": in_mix,
        "against_background": label.isin([sites.ENHANCER, sites.INTERGENIC]),
    }
    for source, target in permutations(CELLS):
        probability = np.zeros(len(table))
        for half in (odd, ~odd):
            scorer = RingScorer(train(table, sample, (table["cell"] == source) & half))
            probability[~half] = scorer.probability(sample)[~half]
        probability *= distal | (PROMOTER in marks)
        chosen = {name: rows & (table["cell"] == target) for name, rows in tests.items()}
        areas = {
            n: area_under_pr(label[r].to_numpy(str), probability[r]) for n, r in chosen.items()
        }
        rows, mean = chosen["accessible"], table[f"{marks[0]}_1000"].to_numpy() * distal
        areas["baseline"] = area_under_pr(label[rows].to_numpy(str), mean[rows])
        yield {"marks": " ".join(marks), "trained": source, "tested": target, **areas}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds chip/huvec_hmec_sites")
    parser.add_argument("--output", type=Path, default=BUNDLED_MODEL.parent, help="folder to fill")
    parser.add_argument("--test", action="store_true", help="print held-out AUC-PR instead")
    arguments = parser.parse_args()
    table = read_sites(arguments.data)
    if arguments.test:
        # The labels rest on DNase, so they cannot test a model that reads it.
        tested = [marks for marks in (*SUBSETS, SIX_MARKS) if DNASE not in marks]
        rows = [row for marks in tested for row in cross_test(table, marks)]
        print(pd.DataFrame(rows).round(3).to_string(index=False))
    else:
        for marks in SUBSETS:
            path = arguments.output / bundled_path(marks).relative_to(BUNDLED_MODEL.parent)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_model(bundled_model(table, marks), path)


if __name__ == "__main__":
    main()
