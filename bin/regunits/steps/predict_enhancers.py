"""Predict one sample's enhancers: a probability per 100 bp, peaks, and clusters of peaks."""

import logging
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Annotated

import numpy as np

from regunits.enhancers.peaks import choose_summits, cluster_table, peak_table
from regunits.enhancers.predict import Scored, predict_in_chunks
from regunits.enhancers.profiles import mean_profiles
from regunits.enhancers.promoters import Promoters
from regunits.errors import InputError, counted
from regunits.findings import note
from regunits.genome import Genome
from regunits.intervals import on_genome
from regunits.io.bed import read_bed
from regunits.io.bigwig_writer import write_bigwig
from regunits.io.marks import read_marks
from regunits.io.models import bundled_model, read_model, read_normalised
from regunits.io.quality import read_failures
from regunits.io.sites import read_transcripts
from regunits.io.tables import read_genome, read_table, write_table
from regunits.io.tracks import write_track
from regunits.marks import ACCESSIBILITY, PROMOTER
from regunits.model import MAIN_MARKS, Model, model_marks, uses_genes
from regunits.options.enhancers import Peaks, PromoterZone
from regunits.steps import OPTIONAL, BlacklistFile, GenomeFile, Output
from regunits.track import Track

log = logging.getLogger(__name__)

_STEPS = 10_000  # in which probabilities are stored; enough for two forests of 100 hard votes


def run(
    *,
    sample: Annotated[str, "The sample's name"] = "sample",
    tracks: Annotated[dict[str, list[Path]], "A mark's track; several are pooled"],
    controls: Annotated[dict[str, list[Path]], "The track of a mark's control", OPTIONAL],
    genome: GenomeFile,
    main_mark: Annotated[str, "The mark that shows activity, if not the first that can"] = "",
    model: Annotated[Path | None, "A model, in place of the bundled one for these marks"] = None,
    normalised: Annotated[Path | None, "From normalise_sample, if the model asks for it"] = None,
    quality: Annotated[Path | None, "From assess_sample. A failed mark leaves no peaks"] = None,
    lent_quality: Annotated[dict[str, list[Path]], "That of a mark's lender", OPTIONAL],
    genes: Annotated[Path | None, "From read_genes. Promoters, unless marks suffice"] = None,
    peak_heights: Annotated[
        Path | None, "Table of sample and peak_height, in place of the library's own strong peaks"
    ] = None,
    blacklist: BlacklistFile | None = None,
    probability: Annotated[Output, "Probability per bin, as a track"],
    bigwig: Annotated[Output, "The same as bigWig"],
    peaks: Annotated[Output, "Peaks as BED"],
    clusters: Annotated[Output, "Clusters as BED"],
    profiles: Annotated[Output, "Each mark's mean around the peaks"],
    options: Peaks,
    zone: PromoterZone,
    threads: int = 1,
) -> None:
    forests, sequences = _model(model, tracks, main_mark), read_genome(genome)
    failed = read_failures(quality) if quality else {}
    for mark, paths in lent_quality.items():
        if reasons := [own[mark] for own in map(read_failures, paths) if mark in own]:
            failed[mark] = reasons[0]
    openness = [mark for mark in ACCESSIBILITY if mark in tracks and mark not in failed]
    marks, inputs = read_marks([*forests.marks, *openness], tracks, controls, sequences)

    scored: Iterable[Scored] = ()
    if failure := "; ".join(failed[mark] for mark in forests.marks if mark in failed):
        _tell_of_failure(sample, [mark for mark in forests.marks if mark in failed], lent_quality)
    else:
        promoters = None
        if genes and uses_genes(forests.marks):
            transcripts = read_transcripts(genes, sequences)
            promoters = Promoters.of(transcripts, sequences, zone.promoter_distance)
        scored = predict_in_chunks(
            forests,
            marks,
            inputs,
            on_genome(read_bed(blacklist), sequences) if blacklist else None,
            options.peak_flank,
            read_normalised(normalised) if normalised else None,
            threads,
            promoters,
            _peak_height(peak_heights, sample),
        )
    steps, (bins, heights) = _gathered(scored, sequences, options.peak_cutoff)

    chosen = choose_summits(bins, heights, options.peak_flank, forests.recipe)
    called = peak_table(bins[chosen], heights[chosen], sequences, options.peak_flank)
    chains = cluster_table(called, options.peak_cluster_distance)
    write_table(called, peaks, header=False)
    write_table(chains, clusters, header=False)
    write_table(mean_profiles(marks, bins[chosen]), profiles)

    notes = {"failed": failure} if failure else {}
    track = Track(sequences, steps, "probability", 1 / _STEPS, notes=notes)
    write_track(track, probability)
    write_bigwig(track, bigwig)
    if len(called):
        noun = "enhancer peak" if genes or PROMOTER in forests.marks else "active site"
        log.info(f"{sample}: {counted(len(called), noun)} and {counted(len(chains), 'cluster')}.")
    elif not failure:
        where = "promoters and --blacklist" if blacklist else "promoters"
        question = f"Is {forests.main_mark} enriched away from {where}?"
        note("no_peaks", sample, f"{sample}: no enhancer peaks. {question}")


def _tell_of_failure(sample: str, marks: list[str], lent: Container[str]) -> None:
    """A failure of the sample's own is already a finding, of `assess_sample`."""
    outcome = f"{sample} gets no enhancers and is in no comparison"
    if all(mark in lent for mark in marks):
        note("failed", sample, f"{outcome}, as the {marks[0]} that it borrows did not pass QC.")
    else:
        log.info(f"{outcome}, as it did not pass QC.")


def _model(path: Path | None, marks: Iterable[str], main_mark: str) -> Model:
    if path:
        return read_model(path)
    if not (found := model_marks(marks, main_mark)) or found[0] not in MAIN_MARKS:
        raise InputError(f"The main mark must be one of {', '.join(MAIN_MARKS)}, with a track.")
    return bundled_model(found)


def _peak_height(path: Path | None, sample: str) -> float | None:
    """A sample that the table leaves out, or gives no value, keeps its own."""
    if not path:
        return None
    return read_table(path).set_index("sample")["peak_height"].dropna().get(sample)


def _gathered(scored: Iterable[Scored], genome: Genome, cutoff: float) -> tuple[np.ndarray, Scored]:
    """Every bin's probability in steps, and the exact ones from `cutoff` up."""
    steps, high = np.zeros(genome.offsets()[-1], np.uint16), [(np.zeros(0, int), np.zeros(0))]
    for bins, found in scored:
        steps[bins] = np.rint(found * _STEPS)
        high.append((bins[found >= cutoff], found[found >= cutoff]))
    bins, found = map(np.concatenate, zip(*high, strict=True))
    return steps, (bins, found)
