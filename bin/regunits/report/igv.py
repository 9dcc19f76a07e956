"""A session that opens a run's tracks in IGV."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from regunits.count_model import PLACE
from regunits.plan.coverage import coverage_of
from regunits.plan.enhancers import bigwig_of, clusters_of, peaks_of
from regunits.plan.study import LIBRARIES
from regunits.plan.targets import UNITS
from regunits.report.figures import INK, PALE
from regunits.report.results import Results
from regunits.report.templating import render

# IGV's name for an assembly, by the length of its chromosome 1.
_ASSEMBLIES = {
    **{249_250_621: "hg19", 248_956_422: "hg38"},
    **{197_195_432: "mm9", 195_471_971: "mm10", 195_154_279: "mm39"},
}
_MARGIN = 20_000  # bp on each side of the locus that is shown first


class Track(NamedTuple):
    """`attributes` are IGV's. A track with a `top` has the fixed scale from 0 to that."""

    path: str
    attributes: dict[str, str]
    top: float | None = None


def session(results: Results, paths: list[str]) -> str:
    """`paths` lie under the results folder, where the session is saved too."""
    styled = {track.path: track for track in _styled_tracks(results)}
    tracks = [styled[path] for path in styled if path in paths]
    tracks += [Track(path, {}) for path in paths if path not in styled]
    return render(
        "igv_session.xml",
        assembly=next(filter(None, map(_ASSEMBLIES.get, results.genome.lengths)), None),
        locus=_first_locus(results),
        tracks=tracks,
    )


def shaded_domains(results: Results) -> pd.DataFrame:
    """BED9 in two alternating shades, since domains that touch would look like one bar."""
    domains = results.domains
    number = np.arange(len(domains))
    return domains.assign(
        name=[f"domain_{n + 1}" for n in number],
        score=0,
        strand=".",
        thick_start=domains["start"],
        thick_end=domains["end"],
        colour=np.where(number % 2, _rgb(PALE), _rgb(INK)),
    )


def _styled_tracks(results: Results) -> list[Track]:
    """Coverage first, with one scale for each mark."""
    tracks = []
    for group, mark in enumerate(results[LIBRARIES]["mark"].unique(), 1):
        for condition, colour in results.colours.items():
            scale = {"autoScale": "true", "autoscaleGroup": str(group), "windowFunction": "max"}
            tracks.append(Track(coverage_of(condition, mark), scale | {"color": _rgb(colour)}))
    for sample in results.samples:
        own = {"color": _rgb(results.colour_of(sample))}
        scale = {"autoScale": "false", "windowFunction": "max"}
        tracks.append(Track(bigwig_of(sample), scale | own, top=1.0))
        tracks += [Track(path(sample), own) for path in (peaks_of, clusters_of)]
    return tracks


def _rgb(code: str) -> str:
    return ",".join(map(str, bytes.fromhex(code[1:])))


def _first_locus(results: Results) -> str:
    """The best unit, or else the clearest change."""
    for table in (results[UNITS], results.sites.filter(PLACE)):
        if len(table):
            best = table.iloc[0]
            places = [int(best[name]) for name in ("start", "end", "tss") if name in best]
            return f"{best['chrom']}:{max(min(places) - _MARGIN, 1)}-{max(places) + _MARGIN}"
    return ""
