"""Studies with the flaws of real ones. The second condition is the one that is treated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from regunits.genome import BIN_SIZE, Genome
from regunits.intervals import overlaps
from regunits.io.tracks import write_track
from regunits.marks import ACTIVITY, CONTROL
from regunits.simulate import assays
from regunits.simulate.landscape import Landscape, plant
from regunits.simulate.study import write_annotation
from regunits.track import Track, narrow

SPIKE_IN_SEQUENCE = "dm6_chr2L"
_OFF = (0.02, 0.1)  # the activity that is left of an enhancer that is switched off
_ARM = 30_000  # bins that gain or lose a copy together
_GC_SPREAD, _MEAN_GC = 6, 42  # per cent


@dataclass(frozen=True)
class Score:
    found: float  # share of the planted differences
    false: float  # share of the calls that overlap none


@dataclass(frozen=True)
class Flaws:
    """The defaults are a decent study. Scatter is the standard deviation of a logarithm."""

    switched: float = 0.15  # share of the enhancers that go on or off
    graded: float = 0.05  # share that change by `graded_fold`
    graded_fold: float = 2.5
    scatter: float = 0.25  # between replicates, at the typical enhancer
    donor: float = 0.0  # scatter that replicate i shares in all conditions; adds a donor column
    depth: float = 1.1  # fragments per bin: 30 million in a mammal
    background: float = 1.0  # 0.03 is like CUT&Tag
    gc_batch: float = 0.0  # further log yield of the treated, per standard deviation of GC
    aneuploid: float = 0.0  # share of arms with another copy number in the treated
    copy_ratios: tuple[float, ...] = (0.5, 1.5, 2.0)
    loss: float = 1.0  # what is left of the activity mark in the treated
    uneven_loss: bool = False  # if so, each site keeps between `loss` squared and all of it
    spike_in: bool = False
    duplicates: float = 0.0  # share of the fragments that are unflagged copies
    shallow: float = 1.0  # the first sample's depth against the others'
    swap: bool = False  # of the first samples of the first two conditions
    as_signal: bool = False  # counts per million in place of counts


@dataclass(frozen=True)
class FlawedStudy:
    """`levels` is the truth: each enhancer's activity by condition, before any global loss."""

    landscape: Landscape
    levels: pd.DataFrame
    flaws: Flaws
    seed: int

    @classmethod
    def of(
        cls, flaws: Flaws, seed: int, megabases: int = 30, conditions: int = 2, replicates: int = 2
    ) -> "FlawedStudy":
        sizes = {"chr1": megabases * 600_000, "chr2": megabases * 400_000}
        genome = Genome.of(sizes | ({SPIKE_IN_SEQUENCE: 3_000_000} if flaws.spike_in else {}))
        names = [chr(ord("A") + i) for i in range(conditions)]
        landscape = plant(genome, names, replicates, seed, dynamic_share=flaws.switched)
        rng, sites = assays.generator(seed, "biology"), landscape.enhancers
        shape = len(sites), conditions

        on = np.array([[name in held.split(",") for name in names] for held in sites["active_in"]])
        levels = np.where(on, 1, rng.uniform(*_OFF, (len(sites), 1)))
        graded = np.flatnonzero(on.all(axis=1) & (rng.random(len(sites)) < flaws.graded))
        levels[graded, rng.integers(conditions, size=len(graded))] /= flaws.graded_fold
        levels[sites["chrom"] == SPIKE_IN_SEQUENCE] = 1

        own_scatter = flaws.scatter * rng.lognormal(0, 0.35, (len(sites), 1, 1))
        logs = rng.normal(0, own_scatter, (*shape, replicates))
        logs += rng.normal(0, flaws.donor, (len(sites), 1, replicates))
        activity = (levels[..., None] * np.exp(logs)).reshape(len(sites), -1)
        landscape = replace(
            landscape,
            enhancers=sites.assign(strength=rng.lognormal(-0.7, 0.8, len(sites))),
            enhancer_activity=pd.DataFrame(activity, columns=list(landscape.samples)),
        )
        return cls(landscape, pd.DataFrame(levels, columns=names), flaws, seed)

    @cached_property
    def gc(self) -> np.ndarray:
        """Per bin, in standard deviations: isochores of 300 kb, and variation within 1 kb."""
        rng, bins = (
            assays.generator(self.seed, "GC"),
            np.arange(self.landscape.genome.offsets()[-1]),
        )
        knots = (np.arange(0, len(bins) + step, step) for step in (3000, 10))
        return 0.87 * np.sum([np.interp(bins, k, rng.normal(size=len(k))) for k in knots], axis=0)

    @cached_property
    def copies(self) -> np.ndarray:
        """Per bin, in the treated against the others. Arms do not start on round numbers."""
        rng, bins = assays.generator(self.seed, "copies"), len(self.gc)
        arms = bins // _ARM + 2
        changed = rng.permutation(arms) < self.flaws.aneuploid * arms
        ratios = np.where(changed, rng.choice(self.flaws.copy_ratios, arms), 1)
        return self._sparing_spike_in(ratios.repeat(_ARM)[rng.integers(_ARM) :][:bins])

    def library(self, sample: str, mark: str) -> Track:
        flaws, landscape, samples = self.flaws, self.landscape, list(self.landscape.samples)
        first, first_treated = (
            samples[0],
            samples[len(samples) // len(self.levels.columns) % len(samples)],
        )
        rng = assays.generator(self.seed, sample, mark)
        depth = flaws.depth * rng.lognormal(0, 0.2) * (flaws.shallow if sample == first else 1)
        if flaws.swap:
            sample = {first: first_treated, first_treated: first}.get(sample, sample)
        treated = landscape.samples[sample] == landscape.samples[first_treated]

        noise = assays.expected_rate(landscape, sample, CONTROL, 0, flaws.background)
        signal = assays.expected_rate(landscape, sample, mark, rng.lognormal(0, 0.2), 0)
        rate = noise + signal * (self.kept if treated and mark == ACTIVITY else 1)
        rate *= np.exp(self.gc * (rng.normal(0, 0.05) + flaws.gc_batch * treated))
        rate *= self.copies if treated else 1
        counts = rng.poisson(rate * (depth * (1 - flaws.duplicates) / rate.mean()))
        if flaws.duplicates:
            counts[counts > 0] += rng.negative_binomial(counts[counts > 0], 1 - flaws.duplicates)
        if flaws.as_signal:
            return Track(
                landscape.genome, (counts * (1e6 / counts.sum())).astype(np.float32), "signal"
            )
        return Track(landscape.genome, narrow(counts))

    @cached_property
    def kept(self) -> np.ndarray:
        """Per bin, what the treatment leaves of the activity mark."""
        rng = assays.generator(self.seed, "loss")
        power = (
            rng.uniform(0, 2, len(self.gc) // 100 + 1).repeat(100) if self.flaws.uneven_loss else 1
        )
        return self._sparing_spike_in(np.resize(self.flaws.loss**power, len(self.gc)))

    def _sparing_spike_in(self, factors: np.ndarray) -> np.ndarray:
        genome = self.landscape.genome
        if self.flaws.spike_in:
            factors[genome.offsets()[genome.index[SPIKE_IN_SEQUENCE]] :] = 1
        return factors

    @property
    def switched(self) -> np.ndarray:
        return self.levels.min(axis=1).to_numpy() <= _OFF[1]

    def score(self, calls: pd.DataFrame, wanted: np.ndarray | None = None) -> Score:
        """Of the `wanted` enhancers, by default the switched ones. Any true change is no error."""
        wanted = self.switched if wanted is None else wanted
        call, site = overlaps(calls, self.landscape.enhancers)
        right = np.unique(call[np.ptp(self.levels.to_numpy(), axis=1)[site] > 0])
        found = wanted[np.unique(site)].sum() / max(wanted.sum(), 1)
        return Score(found, 1 - len(right) / len(calls) if len(calls) else 0)

    def write(self, folder: Path, marks: Sequence[str] = (ACTIVITY, CONTROL)) -> dict[str, Path]:
        """Stored tracks and all that goes with them. Returns the options that name the files."""
        folder.mkdir(parents=True, exist_ok=True)
        rows = []
        for sample, condition in self.landscape.samples.items():
            for mark in marks:
                write_track(self.library(sample, mark), folder / (file := f"{sample}.{mark}.npz"))
                rows.append((sample, condition, mark, file, "d" + sample.rpartition("_")[2]))
        sheet = pd.DataFrame(rows, columns=["sample", "condition", "mark", "file", "donor"])
        sheet.iloc[:, : 5 if self.flaws.donor else 4].to_csv(folder / "samples.csv", index=False)
        return {
            "input": folder / "samples.csv",
            **write_annotation(self.landscape, folder, self.seed),
        }

    def write_fasta(self, path: Path) -> Path:
        """Random bases with the study's GC content."""
        genome, rng = self.landscape.genome, assays.generator(self.seed, "bases")
        with path.open("wb") as stream:
            for name, gc in zip(
                genome.names, np.split(self.gc, genome.offsets()[1:-1]), strict=True
            ):
                chance = ((_MEAN_GC + _GC_SPREAD * gc) / 100).astype(np.float32)[:, None]
                strong = rng.random((len(gc), BIN_SIZE), np.float32) < chance
                bases = np.frombuffer(b"ATGC", np.uint8)[
                    2 * strong + rng.integers(2, size=strong.shape, dtype=np.uint8)
                ]
                stream.write(b">%s\n%s\n" % (name.encode(), bases.tobytes()))
        return path
