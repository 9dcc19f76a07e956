"""Studies of stored tracks with known enhancers, and how well their results match them."""

from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from regunits.cli.run import run
from regunits.genome import Genome
from regunits.intervals import overlaps
from regunits.io.tables import read_table
from regunits.io.tracks import write_track
from regunits.simulate import assays
from regunits.simulate.flaws import Score
from regunits.simulate.landscape import plant
from regunits.track import Track

GENOME = Genome.of({"chr1": 12_000_050, "chr2": 8_000_000})
SMALL = Genome.of({"chr1": 3_000_000, "chr2": 2_000_000})


def analyse_tracks(folder, samples, track_of, **options):
    """Run CRUP on `track_of(sample, mark)` for `samples` (name: condition)."""
    folder.mkdir(exist_ok=True)
    rows = []
    for number, (sample, condition) in enumerate(samples.items()):
        for mark in (*assays.MARKS, "Input"):
            write_track(track_of(sample, mark), folder / f"{number}.{mark}.npz")
            rows.append((sample, condition, mark, f"{number}.{mark}.npz"))
    sheet = pd.DataFrame(rows, columns=["sample", "condition", "mark", "file"])
    sheet.to_csv(folder / "samples.csv", index=False)
    with patch("regunits.plan.report.plan"):  # it would take most of the time
        run({"input": folder / "samples.csv", "analyses": "crup", **options}, folder / "out")
    return Outcome(folder / "out")


def analyse_landscape(folder, landscape, seed, quirks=None, samples=None, **options):
    """`quirks` gives a condition its own `depth` or `efficiency`."""

    def track_of(sample, mark):
        own = (quirks or {}).get(landscape.samples[sample], {})
        return assays.chip(landscape, sample, mark, seed, **own)

    design = {name: landscape.samples[name] for name in samples or landscape.samples}
    return analyse_tracks(folder, design, track_of, **options)


def two_conditions(first, second, seed, replicates=2, genome=SMALL):
    """A landscape whose enhancers have these activities in A and B, repeated as need be."""
    landscape = plant(genome, ["A", "B"], replicates, seed, dynamic_share=0)
    levels = np.resize(np.transpose([first, second]), (len(landscape.enhancers), 2))
    names = np.select([levels[:, 0] > levels[:, 1], levels[:, 0] < levels[:, 1]], ["A", "B"], "A,B")
    return replace(
        landscape,
        enhancers=landscape.enhancers.assign(active_in=names),
        enhancer_activity=landscape.enhancer_activity * levels.repeat(replicates, axis=1),
    )


@dataclass
class Parity:
    """crupR's simulation: three conditions of two replicates."""

    counts: pd.DataFrame
    planted: pd.DataFrame

    @classmethod
    def read(cls, data):
        tables = (data / f"crupr/parity/{name}.tsv.gz" for name in ("counts", "truth"))
        return cls(*map(read_table, tables))

    def track(self, sample, mark):
        return Track(GENOME, self.counts[f"{sample}.{mark}"].to_numpy(np.uint16))

    def truth(self, conditions):
        sites = self.planted[self.planted["type"] != "promoter"]
        active = sites[[f"active_{name}" for name in conditions]].to_numpy(bool)
        names = [",".join(np.compress(row, conditions)) for row in active]
        return sites.assign(
            start=sites["centre0"] - 500, end=sites["centre0"] + 500, active_in=names
        )


def score(calls, truth, conditions):
    changing = truth[~truth["active_in"].isin(["", ",".join(conditions)])]
    call, site = overlaps(calls, changing)
    return Score(len(set(site)) / len(changing), 1 - len(set(call)) / max(len(calls), 1))


def share_labelled_right(calls, truth):
    call, site = overlaps(calls, truth)
    right = calls["active_in"].to_numpy()[call] == truth["active_in"].to_numpy()[site]
    return len(set(call[right])) / len(calls)


@dataclass
class Outcome:
    folder: Path

    def table(self, path):
        return read_table(self.folder / f"{path}.tsv", text=["cluster", "other"])

    @property
    def dynamic(self):
        return self.table("dynamics/dynamic_enhancers")

    @property
    def significant(self):
        return self.table("dynamics/all_enhancers").query("q_value <= 0.05")
