"""Draw a gene, an enhancer or a region of a finished run, for a paper.

regunits plot results Ephb2 --output Ephb2.pdf
regunits plot results chr4:136,700,000-136,850,000 --output locus.svg
"""

from collections.abc import Sequence
from pathlib import Path

from regunits.cli.arguments import new_parser
from regunits.errors import InputError, a_few

_DPI = 300  # of a PNG, as journals ask


def main(argv: Sequence[str]) -> None:
    parser = new_parser("plot", __doc__)
    parser.add_argument("results", type=Path, metavar="RESULTS", help="The run's --outdir")
    parser.add_argument(
        "subject", metavar="GENE|ENHANCER|REGION", help="A name, an id, or chr1:1,000-2,000"
    )
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="A .pdf, .svg or .png"
    )
    parser.add_argument(
        "--marks", default="", metavar="A,B", help="The marks to draw (default: all with coverage)"
    )
    plot(**vars(parser.parse_args(argv)))


def plot(results: Path, subject: str, output: Path, marks: str = "") -> None:
    from regunits.report.drawing import FORMATS, draw
    from regunits.report.locus import covered_marks, locus_figure
    from regunits.report.lookup import find_locus
    from regunits.report.results import Results

    if (format := output.suffix[1:].lower()) not in FORMATS:
        raise InputError(f"--output must end in one of .{', .'.join(FORMATS)}.", output)
    run = Results.of_folder(results)
    if not covered_marks(run) and run.sites.empty:
        raise InputError("this run has neither coverage nor sites to draw.", results)
    chosen = _chosen(marks, covered_marks(run))
    image = draw(locus_figure(run, [find_locus(run, subject)], chosen), format, _DPI)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(image)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", output) from None


def _chosen(text: str, covered: list[str]) -> list[str]:
    known, wanted = {mark.lower(): mark for mark in covered}, text.replace(",", " ").split()
    if unknown := [mark for mark in wanted if mark.lower() not in known]:
        have = a_few(covered, 12) or "none"
        raise InputError(f"--marks: the run has no coverage of {a_few(unknown)}. It has {have}.")
    return [known[mark.lower()] for mark in wanted] or covered
