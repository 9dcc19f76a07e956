"""The verdict on the data, and the lines with which a run ends."""

from collections.abc import Iterator
from typing import NamedTuple

from regunits.errors import a_few, counted
from regunits.plan.quality import quality_table
from regunits.plan.report import ALL_FINDINGS
from regunits.report import problems
from regunits.report.blocks import Section
from regunits.report.results import Results


class Verdict(NamedTuple):
    good: bool
    text: str


def verdict(results: Results) -> Verdict:
    """Good only if every library was judged and passed, and no step has a doubt."""
    libraries = results[quality_table("samples")]
    if libraries.empty:
        return Verdict(False, "Without reads or signal tracks, no library's quality was judged.")
    passed = int((libraries["verdict"] == "passed").sum())
    if passed == len(libraries) and not results.findings:
        text = "The data are good enough: every library is enriched and looks like its mark."
        return Verdict(True, text)
    some = f"Of {counted(len(libraries), 'library', 'libraries')}, {passed or 'none'}"
    text = "Every library" if passed == len(libraries) else some
    text += " passed the checks of enrichment and mark."
    if len(reasons := libraries.loc[libraries["verdict"] == "not judged", "reason"]):
        text += f" {len(reasons)} could not be judged: {'; '.join(reasons.unique())}."
    return Verdict(False, text)


def closing_lines(results: Results, sections: list[Section]) -> Iterator[str]:
    """A global shift comes before the numbers, as it changes what they mean."""
    groups = problems.grouped(results.findings)
    yield from (line for g in groups if g.is_shift for line in _lines(g))
    numbers = [number for section in sections for number in section.numbers]
    yield from (f"{number.shown:>9}  {number.label}" for number in numbers)
    if not numbers:
        yield "The inputs allow none of the three analyses. The report says what they would need."
    yield from (line for g in groups if not g.is_shift for line in _lines(g))


def _lines(group: problems.Group) -> Iterator[str]:
    lead = "Global shift" if group.is_shift else "Problem"
    yield from (f"{lead}: {finding.message}" for finding in group.open)
    if group.folded:
        subjects = a_few((finding.subject for finding in group.folded if finding.subject), 8)
        about = f" ({subjects})" if subjects else ""
        yield f"  and {len(group.folded)} more of this kind{about}; see {ALL_FINDINGS}."
