"""The results folder. New results are made aside, and replace the earlier ones once complete.

modules/outdir.nf keeps the same rules for Nextflow, with the same lock and manifest.
"""

import fcntl
import os
import shutil
import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import current_thread, main_thread

from regunits.errors import InputError, a_few
from regunits.plan.task import SCRATCH, Task

MANIFEST = "pipeline_info/files.txt"  # every file that the last run wrote, one a line
LOCK = ".regunits-lock"
DRAFTS = ".regunits-scratch"


@contextmanager
def new_results(outdir: Path, tasks: list[Task], tables: dict[str, str]) -> Iterator[Path]:
    """A folder for the tasks to write to, which holds the plan's tables.

    If the block succeeds, its results take the place of the last run's. The user's files stay.
    """
    files = {file for task in tasks for file in task.writes()} | set(tables)
    planned = sorted(file for file in files if not file.startswith(SCRATCH))
    with ExitStack() as stack:
        try:
            stack.enter_context(_locked(outdir))
            earlier = _earlier(outdir, tasks)
            _refuse_to_overwrite(outdir, set(planned) - earlier)
            draft = stack.enter_context(_draft(outdir))
            write_tables(draft, tables)
        except OSError as error:
            raise InputError(f"cannot write results here: {error.strerror}.", outdir) from None
        yield draft
        with _uninterrupted():
            _replace(outdir, earlier, draft, planned)


def write_tables(folder: Path, tables: dict[str, str]) -> None:
    for file, text in tables.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, "utf-8")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot be made a folder: {error.strerror}.", folder) from None


@contextmanager
def _locked(outdir: Path) -> Iterator[None]:
    """The system holds the lock for this process, so it ends with it, however that ends."""
    outdir.mkdir(parents=True, exist_ok=True)
    with (outdir / LOCK).open("a") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # A run that ended just now may have removed the file that we opened.
            ours = os.path.samestat(os.fstat(lock.fileno()), (outdir / LOCK).stat())
        except (BlockingIOError, PermissionError, FileNotFoundError):
            ours = False
        except OSError:  # a file system without locks
            ours = True
        if not ours:
            raise InputError(
                "this folder is in use by another run. Wait for it, or choose another --outdir.",
                outdir,
            )
        try:
            yield
        finally:
            (outdir / LOCK).unlink(missing_ok=True)


@contextmanager
def _draft(outdir: Path) -> Iterator[Path]:
    shutil.rmtree(outdir / DRAFTS, ignore_errors=True)  # of a run that was killed
    (outdir / DRAFTS).mkdir(exist_ok=True)
    try:
        with TemporaryDirectory(dir=outdir / DRAFTS, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    finally:
        shutil.rmtree(outdir / DRAFTS, ignore_errors=True)


def _earlier(outdir: Path, tasks: list[Task]) -> set[str]:
    """The last run's results. One that this run reads, a stored track say, is the user's now."""
    inputs = {Path(f).resolve() for task in tasks for f in task.reads() if f.startswith("/")}
    manifest = outdir / MANIFEST
    listed = manifest.read_text("utf-8").splitlines() if manifest.exists() else []
    inside = (file for file in listed if file and file[0] != "/" and ".." not in Path(file).parts)
    return {file for file in inside if (outdir / file).resolve() not in inputs}


def _refuse_to_overwrite(outdir: Path, new: set[str]) -> None:
    folders = {folder for file in new for folder in Path(file).parents}
    in_the_way = [file for file in new if (outdir / file).exists()]
    in_the_way += [str(folder) for folder in folders if (outdir / folder).is_file()]
    if in_the_way:
        raise InputError(
            f"the run would overwrite {a_few(sorted(in_the_way))}, which it reads or did not "
            "write. Choose another --outdir.",
            outdir,
        )


def _replace(outdir: Path, earlier: set[str], draft: Path, planned: list[str]) -> None:
    """What needs room comes first. Should this be cut short, the manifest lists both sets."""
    manifests = {"both": _lines(earlier | set(planned)), "new": _lines(planned)}
    write_tables(draft / SCRATCH, manifests)
    for folder in {(outdir / file).parent for file in (MANIFEST, *planned)}:
        folder.mkdir(parents=True, exist_ok=True)
    shutil.move(draft / SCRATCH / "both", outdir / MANIFEST)
    for file in earlier:
        (outdir / file).unlink(missing_ok=True)
    for file in planned:
        shutil.move(draft / file, outdir / file)
    shutil.move(draft / SCRATCH / "new", outdir / MANIFEST)
    for folder in sorted({Path(file).parent for file in earlier} - {Path()}, reverse=True):
        with suppress(OSError):
            (outdir / folder).rmdir()


def _lines(files: Iterable[str]) -> str:
    return "".join(f"{file}\n" for file in sorted(files))


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignore requests to stop, as the run is about to end. Only the main thread gets them."""
    with ExitStack() as stack:
        if current_thread() is main_thread():
            for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                stack.callback(signal.signal, stop, signal.signal(stop, signal.SIG_IGN))
        yield
