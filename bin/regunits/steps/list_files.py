"""List the files that a sample sheet names, so that Nextflow can fetch them."""

import json
import os
from pathlib import Path
from typing import Annotated

from regunits.io.sheet import Row, files_of, read_sheet
from regunits.sources import step_digest
from regunits.steps import Output

Home = Annotated[str | None, "What ~ means in the sheet, if this step runs in a container"]


def run(
    *,
    sheet: Annotated[Path, "Sample sheet"],
    location: Annotated[str | None, "Path or URL of the sheet, if --sheet is a copy"] = None,
    home: Home = None,
    files: Annotated[Output, "Absolute paths and URLs, as a JSON list"],
    code: Annotated[Output, "A digest of the code of `read_header`, for Nextflow's -resume"],
) -> None:
    files.write_text(json.dumps(files_of(read_rows(sheet, location, home))))
    code.write_text(step_digest("read_header"))


def read_rows(sheet: Path, location: str | None, home: str | None) -> list[Row]:
    if home:
        os.environ["HOME"] = home
    return read_sheet(sheet, location)
