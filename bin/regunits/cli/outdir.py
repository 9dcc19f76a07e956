"""Making a results folder ready: earlier results go, and the user's own files stay."""

from contextlib import suppress
from pathlib import Path

from regunits.errors import InputError, a_few
from regunits.plan.task import SCRATCH, Task

MANIFEST = "pipeline_info/files.txt"  # every file that the last run was to write, one a line


def prepare_outdir(outdir: Path, tasks: list[Task], tables: dict[str, str]) -> None:
    """Remove what the last run wrote, list what this one will, and write the plan's tables."""
    products = {file for task in tasks for _, file in task.outputs if not file.startswith(SCRATCH)}
    planned = sorted(products | set(tables))
    inputs = {Path(f).resolve() for task in tasks for _, f in task.inputs if f.startswith("/")}
    # An earlier result that this run reads, a stored track say, is the user's now.
    earlier = {file for file in _listed(outdir) if (outdir / file).resolve() not in inputs}
    if foreign := [file for file in planned if file not in earlier and (outdir / file).exists()]:
        raise InputError(
            f"the run would overwrite {a_few(foreign)}, which it reads or did not write. "
            "Choose another --outdir.",
            outdir,
        )
    try:
        for file in earlier:
            (outdir / file).unlink(missing_ok=True)
        for folder in sorted({Path(file).parent for file in earlier} - {Path()}, reverse=True):
            with suppress(OSError):
                (outdir / folder).rmdir()
        for file, text in {MANIFEST: "".join(f"{f}\n" for f in planned), **tables}.items():
            (outdir / file).parent.mkdir(parents=True, exist_ok=True)
            (outdir / file).write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"cannot write results here: {error}", outdir) from None


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot be made a folder: {error.strerror}.", folder) from None


def _listed(outdir: Path) -> list[str]:
    manifest = outdir / MANIFEST
    files = manifest.read_text("utf-8").splitlines() if manifest.exists() else []
    return [file for file in files if file and file[0] != "/" and ".." not in Path(file).parts]
