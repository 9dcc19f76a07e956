"""Find the format and sequences of one file of the sheet, for `check_inputs`."""

import json
from pathlib import Path
from typing import Annotated

from regunits.findings import collected
from regunits.io.headers import describe
from regunits.steps import Output, with_names


def run(
    *,
    file: Annotated[Path, "Reads, signal, peaks or a contact map"],
    location: Annotated[str | None, "Path or URL in the sheet, if --file is a copy"] = None,
    header: Annotated[Output, "What was found, or what is wrong, as JSON"],
) -> None:
    location = location or str(file.absolute())
    with collected() as found:
        described = describe(file, location)
    header.write_text(
        json.dumps(described | {"findings": with_names(found, {str(file): location})})
    )
