"""Whether the data are good enough."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regunits.marks import ACCESSIBILITY
from regunits.plan.dynamics import NORMALISATION
from regunits.plan.quality import quality_table
from regunits.quality.tables import similarity_tables
from regunits.report import charts
from regunits.report.blocks import Section, Table, listed, pick
from regunits.report.figures import INK, PALE, Axis, Figure, Marks, Panel
from regunits.report.results import Results
from regunits.report.sections.peaks import peak_figures
from regunits.report.summary import verdict

_LOSSES = {
    "duplicate": ("flagged duplicates", "#E69F00"),
    "low_mapq": ("low quality", "#56B4E9"),
    "unmapped": ("unmapped", "#CC79A7"),
}
_ENOUGH_READS = 25  # their counting noise is then 20%, as usual between replicates
_MOST_SITES = 50_000  # by which the samples of a table are compared; a limit of time
_JUDGED = ("sample", "mark", "verdict", "fragments", "enriched_share", "replicate_correlation")


def section(results: Results) -> Section | None:
    judged, factors = results[quality_table("samples")], results[NORMALISATION]
    if judged.empty and factors.empty:
        return None
    made = Section("quality", "Quality", notes=[verdict(results).text])
    made.blocks += _similarity(results)
    if len(judged):
        bare = judged[~judged["has_control"] & ~judged["mark"].isin(ACCESSIBILITY)]
        if len(bare):
            names = listed(bare["sample"].unique())
            made.notes.append(f"There is no control for {names}, so pile-ups may pass for peaks.")
        worst_first = judged.sort_values("verdict", key=lambda v: v == "passed", kind="stable")
        rows = pick(worst_first, *_JUDGED)
        made.blocks.append(Table("libraries", "Every library", rows, quality_table("samples")))
        made.blocks += [*_reads(results), *_fingerprints(results), *peak_figures(results)]
    if len(factors):
        factors = factors if factors["background"].any() else factors.drop(columns="background")
        rows = pick(factors, "sample", "condition", "efficiency", "background", "spike_in")
        made.blocks.append(Table("normalisation", "Normalisation", rows, NORMALISATION))
    return made


def _similarity(results: Results) -> Iterator[Figure]:
    """In the compared mark. A study without reads has only its table of counts to go by."""
    pairs = results.table(quality_table("correlation"), ["other"])
    places = results[quality_table("pca")]
    if quality_table("pca") not in results and min(results.counts.shape) > 2:
        counts = _well_counted(results.counts).to_numpy(float).T
        signal = results.signal, list(results.counts), np.log2(1 + counts / (counts.mean() or 1))
        pairs, places = similarity_tables([signal], results.samples)
    if places.empty:
        return
    mark = results.mark if (places["mark"] == results.mark).any() else places["mark"].iloc[0]
    pairs, places = pairs[pairs["mark"] == mark], places[places["mark"] == mark]
    if len(places) > 2:
        yield _components(places, results, mark)
        square = pairs.pivot_table("correlation", "sample", "other", sort=False, dropna=False)
        reading = "Replicates should form dark blocks along the diagonal."
        yield charts.correlations("sample_correlation", f"Correlation of {mark}", reading, square)


def _well_counted(counts: pd.DataFrame) -> pd.DataFrame:
    """The sites with enough reads to compare samples by, or else the strongest tenth."""
    mean = counts.mean(axis=1)
    kept = counts[mean >= min(_ENOUGH_READS, mean.quantile(0.9))].sort_index()
    return kept.iloc[charts.evenly(len(kept), _MOST_SITES)]


def _components(places: pd.DataFrame, results: Results, mark: str) -> Figure:
    samples = places["sample"].tolist()
    colours = list(map(results.colour_of, samples))
    first, second = places[["pc1_share", "pc2_share"]].iloc[0]
    panel = Panel(
        [Marks("points", places["pc1"], places["pc2"], colours, samples, 12)],
        Axis(f"PC1 ({first:.0%} of the variance)"),
        Axis(f"PC2 ({second:.0%})"),
    )
    reading = "A point is a sample; replicates should lie closer together than conditions do."
    title = f"Principal components of {mark}"
    return Figure("sample_pca", title, reading, [panel], results.colours, height=400)


def _reads(results: Results) -> Iterator[Figure]:
    libraries = results[quality_table("libraries")].dropna(subset="kept_share").set_index("library")
    if libraries.empty:
        return
    shares, colours = libraries[["kept_share"]].set_axis(["kept"], axis=1), {"kept": PALE}
    for loss, (name, colour) in _LOSSES.items():
        shares[name], colours[name] = libraries[f"lost_{loss}"] / libraries["records"], colour
    shares["other"], colours["other"] = (1 - shares.sum(axis=1)).clip(0).round(5), INK
    panel = charts.stacked_bars(100 * shares, colours, Axis("% of reads", (0, 100)))
    reading = "A bar is a library: grey reads were counted, and the others were filtered out."
    yield Figure("reads", "Reads kept", reading, [panel], colours, wide=True)


def _fingerprints(results: Results) -> Iterator[Figure]:
    panels = []
    for mark, rows in results[quality_table("fingerprints")].groupby("mark", sort=False):
        curves = [
            Marks("line", own["windows_share"], own["signal_share"], results.colour_of(name), name)
            for name, own in rows.groupby("sample", sort=False)
        ]
        axes = Axis("Windows, poorest first", (0, 1)), Axis("Share of the signal", (0, 1))
        panels.append(Panel([Marks("line", [0, 1], [0, 1], PALE), *curves], *axes, str(mark)))
    reading = "An enriched library sags far below the diagonal; a control or a failure stays near."
    if panels:
        yield Figure(
            "fingerprints", "Fingerprints", reading, panels, results.colours, 260, len(panels) > 2
        )
