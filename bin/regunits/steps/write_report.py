"""Write the report, its figures, an IGV session and a short summary from a run's results."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from regunits.findings import Finding, from_json
from regunits.io.tables import write_table
from regunits.report import page
from regunits.report.results import Results
from regunits.steps import Output


def run(
    *,
    results: Annotated[dict[str, Path], "A result, by its path under the results folder"],
    h3k27ac: Annotated[dict[str, list[Path]], "A sample's H3K27ac track, for the locus views"],
    tracks: Annotated[list[str], "The path under the results folder of a track for IGV"],
    found: Annotated[list[Path], "The findings of a task"],
    all_findings: Annotated[Output, "Every finding, as a table"],
    report: Annotated[Output, "One self-contained page"],
    figures: Annotated[dict[str, Output], "A figure, by name, as SVG"],
    session: Annotated[Output, "An IGV session"],
    summary: Annotated[Output, "The main numbers and problems, as text"],
) -> None:
    listed = list(dict.fromkeys(f for path in found for f in from_json(path.read_text())))
    write_table(pd.DataFrame(listed, columns=Finding._fields), all_findings)
    problems = [f.message for f in sorted(listed, key=lambda f: f.kind != "global_shift")]
    study = Results(results, h3k27ac)
    sections = page.make_sections(study)
    report.write_text(page.page(study, sections, problems), "utf-8")
    for name, svg in page.figures(sections, list(figures)).items():
        figures[name].write_text(svg, "utf-8")
    session.write_text(page.igv_session(study, tracks), "utf-8")
    summary.write_text("".join(f"{line}\n" for line in page.summary(sections, problems)), "utf-8")
