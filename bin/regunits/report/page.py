"""Putting the page, the figures, the IGV session and the closing summary together."""

import re
from collections.abc import Iterator

import pandas as pd

from regunits.report import charts
from regunits.report.blocks import Picture, Section
from regunits.report.results import Results
from regunits.report.sections import csre, dynamics, enhancers, enrichment, quality, serna, units
from regunits.report.templating import render

# IGV's name for an assembly, by the length of its chromosome 1.
_ASSEMBLIES = {
    **{249_250_621: "hg19", 248_956_422: "hg38"},
    **{197_195_432: "mm9", 195_471_971: "mm10", 195_154_279: "mm39"},
}


def make_sections(results: Results) -> list[Section]:
    with charts.styled():
        parts = (quality, enhancers, dynamics, units, enrichment, csre)
        made = [part.section(results) for part in parts]
        made += [serna.section(results, folder) for folder in ("serna", "super_enhancers")]
    return [section for section in made if section]


def page(results: Results, sections: list[Section], problems: list[str]) -> str:
    libraries = results["pipeline_info/libraries.tsv"]
    design = pd.Series(list(results.samples), list(results.samples.values()), object)
    marks = libraries.groupby("condition")["mark"].unique()
    return render(
        "page.html",
        results=results,
        sections=sections,
        problems=problems,
        ran={section.id for section in sections},
        design=[
            (
                condition,
                list(samples),
                [mark or "binary marks" for mark in marks.get(condition, [])],
            )
            for condition, samples in design.groupby(level=0, sort=False)
        ],
        **results.parameters,
    )


def figures(sections: list[Section], names: list[str]) -> dict[str, str]:
    """SVG by name. A figure that was planned but has nothing to show says so."""
    drawn = {b.name: b.svg for s in sections for b in s.blocks if isinstance(b, Picture)}
    for section in sections:
        if section.explorer:
            drawn["loci"] = _stacked(list(section.explorer["loci"].values()))
    return {name: drawn.get(name) or render("nothing.svg") for name in names}


def _stacked(views: list[str]) -> str:
    heights = [int(re.findall(r'height="(\d+)"', view[:200])[0]) for view in views]
    return render("stack.svg", views=views, heights=heights)


def igv_session(results: Results, tracks: list[str]) -> str:
    """`tracks` are paths under the results folder, where the session is saved too."""
    units = results["targets/regulatory_units.tsv"]
    colours = {
        f"enhancers/{sample}.{kind}": ",".join(
            map(str, bytes.fromhex(results.colour_of(sample)[1:]))
        )
        for sample in results.samples
        for kind in ("probability.bw", "peaks.bed", "clusters.bed")
    }
    return render(
        "igv_session.xml",
        assembly=next(filter(None, map(_ASSEMBLIES.get, results.genome.lengths)), None),
        unit=units.iloc[0].to_dict() if len(units) else None,
        tracks=tracks,
        colours=colours,
    )


def summary(sections: list[Section], problems: list[str]) -> Iterator[str]:
    """The lines with which a run ends."""
    numbers = {what: n for section in sections for what, n in section.numbers.items()}
    yield from (f"{n:>9,}  {what[:-1] if n == 1 else what}" for what, n in numbers.items())
    if not numbers:
        yield "The inputs allow none of the three analyses. The report says what they would need."
    yield from (f"Problem: {problem}" for problem in problems)
