"""Whether the data are good enough."""

import pandas as pd

from regunits.errors import counted
from regunits.report import charts
from regunits.report.blocks import Picture, Section, Table, listed
from regunits.report.results import Results

LIBRARIES, CHIPS = "qc/libraries.tsv", "qc/samples.tsv"
_LOSSES = {"duplicate": "#E69F00", "low_mapq": "#56B4E9", "unmapped": "#CC79A7"}


def section(results: Results) -> Section | None:
    if CHIPS not in results:
        return None
    chips, libraries = results[CHIPS], results[LIBRARIES]
    made = Section("quality", "Quality")
    made.findings.append(_verdict(chips))
    if len(bare := chips.loc[~chips["has_control"], "sample"].unique()):
        made.findings.append(
            f"There is no control for {listed(bare)}, so amplified DNA may pass for enrichment."
        )
    if len(counted_ := libraries.dropna(subset="kept_share")):
        made.blocks.append(_reads(counted_))
    if len(results["qc/fingerprints.tsv"]):
        made.blocks.append(_fingerprints(results))
    if len(pca := results["qc/pca.tsv"]):
        mark = "H3K27ac" if (pca["mark"] == "H3K27ac").any() else pca["mark"].iloc[0]
        if (pca["mark"] == mark).sum() > 2:
            made.blocks += [_correlation(results, mark), _pca(results, mark)]
    columns = ["sample", "mark", "verdict", "fragments", "enriched_share", "replicate_correlation"]
    worst_first = chips.sort_values("verdict", key=lambda v: v == "passed", kind="stable")
    table = worst_first[columns].dropna(axis=1, how="all").head(500)
    made.blocks.append(Table("Every ChIP", table, CHIPS))
    return made


def _verdict(chips: pd.DataFrame) -> str:
    passed, unjudged = (chips["verdict"] == "passed").sum(), chips[chips["verdict"] == "not judged"]
    if passed == len(chips):
        return "The data are good enough: every ChIP is enriched and looks like its mark."
    text = f"Of {counted(len(chips), 'ChIP')}, {passed or 'none'} passed."
    if len(unjudged):
        text += f" {len(unjudged)} could not be judged: {'; '.join(unjudged['reason'].unique())}."
    return text


def _reads(libraries: pd.DataFrame) -> Picture:
    shares = libraries[["kept_share"]].set_axis(["kept"], axis=1)
    for loss in _LOSSES:
        shares[loss.replace("_mapq", " quality")] = libraries[f"lost_{loss}"] / libraries["records"]
    shares["other"] = 1 - shares.sum(axis=1)
    colours = dict(zip(shares, [charts.PALE, *_LOSSES.values(), charts.INK], strict=True))
    ax = charts.single(charts.WIDE, 2.9)
    charts.stacked_bars(ax, 100 * shares.set_axis(libraries["library"]), list(colours.values()))
    ax.set(ylabel="% of reads", ylim=(0, 100))
    charts.legend(ax, colours)
    reading = "A bar is a library: grey reads were counted, coloured ones were filtered out."
    return charts.picture("reads", "Reads kept", reading, ax)


def _fingerprints(results: Results) -> Picture:
    marks = results["qc/fingerprints.tsv"].groupby("mark", sort=False)
    axes = charts.panels(len(marks), charts.WIDE, 2.4)
    for i, (ax, (mark, rows)) in enumerate(zip(axes, marks, strict=True)):
        ax.plot([0, 1], [0, 1], color=charts.PALE, linestyle=":")
        for sample, curve in rows.groupby("sample", sort=False):
            x, y = curve["windows_share"], curve["signal_share"]
            ax.plot(x, y, color=results.colour_of(sample), linewidth=1.1)
        ax.set(title=charts.short(mark), xticks=[0, 1], yticks=[] if i % 4 else [0, 1])
        ax.set_xlabel("Windows, poorest first", labelpad=-6)
        ax.set_ylabel("" if i % 4 else "Share of the signal", labelpad=-4)
    charts.legend(axes[:4][-1], results.colours)
    reading = "A good ChIP sags far below the diagonal; Input and a failed ChIP stay near it."
    return charts.picture("fingerprints", "Fingerprints", reading, axes[0])


def _correlation(results: Results, mark: str) -> Picture:
    pairs = results["qc/correlation.tsv"].query("mark == @mark")
    square = pairs.pivot_table("correlation", "sample", "other", sort=False, dropna=False)
    ax = charts.square(len(square))
    charts.heatmap(ax, square, "Correlation", vmax=1)
    reading = "Replicates should form dark blocks along the diagonal."
    return charts.picture("sample_correlation", f"Correlation of {mark}", reading, ax)


def _pca(results: Results, mark: str) -> Picture:
    places = results["qc/pca.tsv"].query("mark == @mark")
    ax = charts.single(height=3.6)
    colours = [results.colour_of(sample) for sample in places["sample"]]
    ax.scatter(places["pc1"], places["pc2"], c=colours, s=50, edgecolors="white")
    first, second = places[["pc1_share", "pc2_share"]].iloc[0]
    ax.set(xlabel=f"PC1 ({first:.0%} of the variance)", ylabel=f"PC2 ({second:.0%})")
    charts.legend(ax, results.colours)
    reading = "A point is a sample; replicates should lie closer together than conditions do."
    return charts.picture("sample_pca", f"Principal components of {mark}", reading, ax)
