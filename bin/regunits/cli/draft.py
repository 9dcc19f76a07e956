"""Draft a sample sheet for you to confirm.

Takes result folders of nf-core's chipseq, atacseq, cutandrun or rnaseq, folders of BAM, CRAM or
fragment files, or CRUP's info files (one per sample). Samples and conditions are guessed from
names: check them.
"""

import csv
import logging
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from regunits.cli.arguments import new_parser
from regunits.draft.sources import draft_rows, in_one_spelling
from regunits.errors import InputError, a_few
from regunits.io.columns import escape
from regunits.io.sheet import COLUMNS
from regunits.marks import CONTROL

log = logging.getLogger(__name__)


def main(argv: Sequence[str]) -> None:
    parser = new_parser("draft", __doc__)
    parser.add_argument("sources", nargs="+", type=Path, metavar="DIR_OR_INFO_FILE")
    parser.add_argument(
        "--output", type=Path, default=None, metavar="FILE", help="A new file (default: print)"
    )
    arguments = parser.parse_args(argv)
    rows = in_one_spelling([row for source in arguments.sources for row in draft_rows(source)])
    try:
        new_file = arguments.output and arguments.output.open("x", encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot be created: {error.strerror}.", arguments.output) from None
    with new_file or nullcontext(sys.stdout) as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(COLUMNS)
        for *names, file, control in rows:
            writer.writerow([*map(escape, names), file.absolute(), control and control.absolute()])
    samples, conditions = ({row[column] for row in rows} for column in (0, 1))
    log.info(
        "Drafted %d rows: %d samples in %d conditions. Check them before you run.",
        *map(len, (rows, samples, conditions)),
    )
    if unknown := [file.name for _, _, mark, file, _ in rows if not mark]:
        log.warning("Fill in the mark of %s.", a_few(unknown))
    if unused := [file.name for _, _, mark, file, _ in rows if mark == CONTROL]:
        log.warning("No row has %s as its control. Enter it where it belongs.", a_few(unused))
