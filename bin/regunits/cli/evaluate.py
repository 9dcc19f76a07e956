"""Measure a model against a sample's known enhancers, promoters and background.

Test sets are weighted to 10% enhancers. A model that was trained on this very sample is tested
only on the fifth of the genome that training left out.
"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from regunits.cli.labelled import find_sample, read_labelled, require_sites
from regunits.cli.outdir import make_folder
from regunits.cli.step import run_command
from regunits.enhancers import sites
from regunits.enhancers.peaks import find_summits, peak_table
from regunits.enhancers.promoters import Promoters
from regunits.io.models import bundled_model, read_model
from regunits.io.tables import write_table
from regunits.model import model_marks
from regunits.options.counting import ChipCounting
from regunits.options.enhancers import Peaks, PromoterZone
from regunits.options.expression import Expression
from regunits.options.training import KnownSample

log = logging.getLogger(__name__)


def main(argv: Sequence[str]) -> None:
    run_command("evaluate", __doc__, run, argv)


def run(
    *,
    outdir: Annotated[Path, "Folder for the tables and the figure"],
    model: Annotated[Path | None, "A model, or CRUP's folder, in place of the bundled one"] = None,
    known: KnownSample,
    calling: Peaks,
    zone: PromoterZone,
    counting: ChipCounting,
    expression: Expression,
) -> None:
    from regunits.enhancers import evaluation
    from regunits.enhancers.predict import predict

    given = read_model(model) if model else None
    sample, genome = find_sample(known)
    make_folder(outdir)
    marks = given.marks if given else model_marks(sample.tracks())
    data = read_labelled(sample, genome, marks, known, counting, expression)
    forests = given or bundled_model(marks)
    tested = data.sites
    if forests.notes.get("fingerprint") == data.fingerprint:
        log.info("The model was trained on this sample: testing on the sites that it left out.")
        tested = tested[sites.held_out(tested["bin"].to_numpy())]
    require_sites(tested, {sites.ENHANCER: 5}, "testing")

    flank, cutoff = calling.peak_flank, calling.peak_cutoff
    promoters = None
    if data.transcripts is not None:
        promoters = Promoters.of(data.transcripts, genome, zone.promoter_distance)
    predicted = predict(
        forests, data.marks, data.controls, data.blacklist, flank, None, known.cpus, promoters
    )
    summits = find_summits(predicted, cutoff, flank, forests.recipe)
    peaks = peak_table(summits, predicted[summits], genome, flank)
    probability = predicted[tested["bin"]]
    measures = evaluation.summary(tested, probability, peaks, cutoff)
    measures["baseline_auc_pr"] = evaluation.baseline(tested, data.marks[marks[0]], promoters)
    resolution = evaluation.resolution(peaks, data.accessible)
    if len(resolution):
        measures["median_summit_to_accessible_site"] = resolution["median_distance"].iloc[-1]
    curves = evaluation.curves(tested["label"].to_numpy(str), probability)

    summary = pd.DataFrame(measures.items(), columns=["measure", "value"])
    scored = tested.drop(columns="bin").assign(probability=probability)
    tables = {"summary": summary, "curves": curves, "distance": resolution, "sites": scored}
    for name, table in tables.items():
        write_table(table, outdir / f"{name}.tsv")
    (outdir / "evaluation.svg").write_bytes(_figure(curves, resolution, measures))
    print(*(f"{name:<34}{value:>10.6g}" for name, value in measures.items()), sep="\n")


def _figure(curves: pd.DataFrame, resolution: pd.DataFrame, measures: dict[str, float]) -> bytes:
    from regunits.report.drawing import draw
    from regunits.report.figures import Axis, Figure, Marks, Panel

    unit = (-0.02, 1.02)
    recall, precision = np.r_[0, curves["recall"]], curves["precision"].to_numpy()
    stairs = Marks("line", recall.repeat(2)[1:-1], precision.repeat(2))
    roc = Marks("line", np.r_[0, curves["false_positive_rate"]], recall)
    by_recall, by_errors = Axis("Recall", unit), Axis("False positive rate", unit)
    panels = [
        Panel([stairs], by_recall, Axis("Precision", unit), f"AUC-PR {measures['auc_pr']:.3f}"),
        Panel([roc], by_errors, by_recall, f"AUC-ROC {measures['auc_roc']:.3f}"),
    ]
    if len(resolution):
        places = resolution["peaks"], resolution["median_distance"]
        layers = [Marks("line", *places), Marks("points", *places, size=5)]
        title = "Median distance to an accessible site"
        panels.append(Panel(layers, Axis("Best peaks"), Axis("bp"), title))
    return draw(Figure("evaluation", "", "", panels, height=320, wide=True))
