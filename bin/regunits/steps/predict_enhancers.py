"""Predict one sample's enhancers: a probability per 100 bp, peaks, and clusters of peaks."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np

from regunits.enhancers.peaks import cluster_table, find_summits, peak_table
from regunits.enhancers.predict import predict
from regunits.enhancers.profiles import mean_profiles
from regunits.errors import counted
from regunits.intervals import on_genome
from regunits.io.bed import read_bed
from regunits.io.bigwig_writer import write_bigwig
from regunits.io.marks import read_marks
from regunits.io.models import read_model, read_normalised
from regunits.io.quality import read_failures
from regunits.io.tables import read_genome, write_table
from regunits.io.tracks import write_track
from regunits.model import BUNDLED_MODEL
from regunits.options.enhancers import Peaks
from regunits.steps import Output
from regunits.track import Track

log = logging.getLogger(__name__)

_STEPS = 10_000  # in which probabilities are stored; enough for two forests of 100 hard votes


def run(
    *,
    sample: Annotated[str, "The sample's name, for the log"] = "sample",
    tracks: Annotated[dict[str, list[Path]], "A mark's track; several are pooled"],
    controls: Annotated[dict[str, list[Path]], "The track of a mark's control"],
    genome: Annotated[Path, "Sequence names and lengths"],
    model: Annotated[Path | None, "A model, in place of the bundled one"] = None,
    normalised: Annotated[Path | None, "From normalise_sample, if the model asks for it"] = None,
    quality: Annotated[Path | None, "From assess_sample. A failed mark leaves no peaks"] = None,
    blacklist: Annotated[Path | None, "Regions to leave out, as BED"] = None,
    probability: Annotated[Output, "Probability per bin, as a track"],
    bigwig: Annotated[Output, "The same as bigWig"],
    peaks: Annotated[Output, "Peaks as BED"],
    clusters: Annotated[Output, "Clusters as BED"],
    profiles: Annotated[Output, "Each mark's mean around the peaks"],
    options: Peaks,
    threads: int = 1,
) -> None:
    forests, sequences = read_model(model or BUNDLED_MODEL), read_genome(genome)
    marks, inputs = read_marks(forests.marks, tracks, controls, sequences)
    if failure := _failure(quality, forests.marks):
        log.warning(f"{sample} did not pass QC, so it gets no enhancers and is in no comparison.")
        predicted = np.zeros(sequences.offsets()[-1])
    else:
        left_out = on_genome(read_bed(blacklist), sequences) if blacklist else None
        mapped = read_normalised(normalised) if normalised else None
        predicted = predict(forests, marks, inputs, left_out, options.peak_flank, mapped, threads)

    summits = find_summits(predicted, options.peak_cutoff, options.peak_flank, forests.recipe)
    called = peak_table(summits, predicted, sequences, options.peak_flank)
    chains = cluster_table(called, options.peak_cluster_distance)
    write_table(called, peaks, header=False)
    write_table(chains, clusters, header=False)
    write_table(mean_profiles(marks, summits), profiles)

    notes = {"failed": failure} if failure else {}
    track = Track(sequences, _in_steps(predicted), "probability", 1 / _STEPS, notes=notes)
    write_track(track, probability)
    write_bigwig(track, bigwig)
    if len(called):
        found = counted(len(called), "enhancer peak"), counted(len(chains), "cluster")
        log.info(f"{sample}: {' and '.join(found)}.")
    elif not failure:
        where = "promoters and --blacklist" if blacklist else "promoters"
        log.warning(f"{sample}: no enhancer peaks. Is H3K27ac enriched away from {where}?")


def _failure(quality: Path | None, marks: tuple[str, ...]) -> str:
    failed = read_failures(quality) if quality else {}
    return "; ".join(failed[mark] for mark in marks if mark in failed)


def _in_steps(probability: np.ndarray) -> np.ndarray:
    steps, some = np.zeros(len(probability), np.uint16), probability > 0
    steps[some] = np.rint(probability[some] * _STEPS)
    return steps
