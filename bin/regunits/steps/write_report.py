"""Write the report, its figures, an IGV session and a short summary from a run's results."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from regunits.findings import Finding, from_json
from regunits.io.tables import write_table
from regunits.options.report import Report
from regunits.report import igv
from regunits.report.drawing import NOTHING, draw
from regunits.report.figures import Figure
from regunits.report.locus import best_loci
from regunits.report.page import page
from regunits.report.problems import in_order
from regunits.report.results import Results
from regunits.report.sections import make_sections
from regunits.report.summary import closing_lines
from regunits.steps import OPTIONAL, Output


def run(
    *,
    results: Annotated[dict[str, Path], "A result, by its path under the results folder"],
    mark: Annotated[str, "The mark whose counts were compared"] = "",
    tracks: Annotated[list[str], "The path under the results folder of a track for IGV", OPTIONAL],
    found: Annotated[list[Path], "The findings of a task", OPTIONAL],
    all_findings: Annotated[Output, "Every finding, as a table"],
    report: Annotated[Output, "One self-contained page"],
    figures: Annotated[dict[str, Output], "A figure, by name, as SVG"],
    session: Annotated[Output, "An IGV session"],
    domains: Annotated[Output, "The domains in alternating shades, for that session"],
    summary: Annotated[Output, "The main numbers and problems, as text"],
    options: Report,
) -> None:
    findings = in_order(finding for path in found for finding in from_json(path.read_text()))
    write_table(pd.DataFrame(findings, columns=Finding._fields), all_findings)
    study = Results(results, mark, findings)
    sections = make_sections(study)
    report.write_text(page(study, sections, options.title), "utf-8")

    made = [*(b for s in sections for b in (*s.blocks, *s.files)), *best_loci(study)]
    by_name = {figure.name: figure for figure in made if isinstance(figure, Figure)}
    for name, path in figures.items():
        path.write_bytes(draw(by_name[name]) if name in by_name else NOTHING)
    session.write_text(igv.session(study, tracks), "utf-8")
    write_table(igv.shaded_domains(study), domains, header=False)
    summary.write_text("".join(f"{line}\n" for line in closing_lines(study, sections)), "utf-8")
