"""Samples for the tests of enhancer prediction."""

from functools import cache

import numpy as np
import pandas as pd

from regunits.enhancers.peaks import find_summits
from regunits.enhancers.predict import predict
from regunits.enhancers.promoters import Promoters
from regunits.genome import Genome
from regunits.io.models import bundled_model, read_model
from regunits.model import CORE_MARKS, model_marks
from regunits.simulate.assays import chip
from regunits.simulate.landscape import plant
from regunits.track import Track

LIBRARIES = (*CORE_MARKS, "Input")
PARITY_GENOME = Genome.of({"chr1": 12_000_050, "chr2": 8_000_000})
PARITY_SAMPLES = [f"cond{c}_{r}" for c in (1, 2, 3) for r in (1, 2)]

model_at = cache(read_model)


@cache
def table(path):
    return pd.read_csv(path, sep="\t", converters={"value": float, "qn": float})  # to the last bit


def parity_counts(data, sample):
    counts = table(data / "crupr/parity/counts.tsv.gz")
    return {mark: counts[f"{sample}.{mark}"].to_numpy(np.uint16) for mark in LIBRARIES}


@cache
def landscape(megabases=10):
    return plant(Genome.of({"chr1": megabases * 10**6}), ["on", "off"], 1, seed=11)


def simulated(seed=1, **library):
    return {mark: chip(landscape(), "on_1", mark, seed, **library).values for mark in LIBRARIES}


def planted_bins(active=True):
    is_active = landscape().enhancer_activity["on_1"].to_numpy() > 0.3
    return landscape().enhancers["summit"].to_numpy()[is_active == active] // 100


def planted_promoters():
    return Promoters.of(landscape().genes, landscape().genome, 2000)


def accessibility(shift=0, seed=1):
    """Cut sites: a narrow peak `shift` bins beside each active enhancer's summit, and at genes."""
    genes, rate = landscape().genes, np.full(landscape().genome.offsets()[-1], 0.3)
    centres = np.append(planted_bins() + shift, genes["tss"][genes["strength"] > 0] // 100)
    rate[centres[:, None] + np.arange(-2, 3)] += [2, 12, 25, 12, 2]
    return np.random.default_rng(seed).poisson(rate).astype(np.uint16)


def as_tracks(values, genome, unit="fragments"):
    """Marks and controls, from arrays by mark. `Input`, if it is there, is every mark's control."""
    marks = {mark: Track(genome, v, unit) for mark, v in values.items()}
    control = marks.pop("Input", None)
    return marks, dict.fromkeys(marks, control) if control else {}


def probability_of(values, genome=None, model=None, unit="fragments", **arguments):
    tracks = as_tracks(values, genome or landscape().genome, unit)
    forests = model_at(model) if model else bundled_model(model_marks(values))
    return predict(forests, *tracks, **arguments)


def summits_of(*arguments, **named):
    return find_summits(probability_of(*arguments, **named), 0.5, 5, "rings")


def bins_to_nearest(bins, others):
    return np.abs(bins[:, None] - others).min(axis=1, initial=10**9)


def without_control(values):
    return {mark: values[mark] for mark in CORE_MARKS}


def bam_sheet(folder, path, conditions=("Condition1", "Condition2"), control=True):
    lines = [
        f"{c},{c},{m},{folder}/{c}.{m}.bam,{f'{folder}/{c}.Input.bam' if control else ''}\n"
        for c in conditions
        for m in CORE_MARKS
    ]
    path.write_text("sample,condition,mark,file,control\n" + "".join(lines))
    return path
