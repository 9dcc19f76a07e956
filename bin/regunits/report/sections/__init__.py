"""The sections of the page. Each module's `section(results)` is None if nothing of it ran."""

from regunits.plan.serna import FOLDERS
from regunits.report.blocks import Section
from regunits.report.results import Results
from regunits.report.sections import csre, enhancers, factors, genes, quality, serna


def make_sections(results: Results) -> list[Section]:
    made = [part.section(results) for part in (quality, enhancers, genes, factors, csre)]
    made += [serna.section(results, folder) for folder in FOLDERS]
    return [section for section in made if section]
