"""Running one step from its command line."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from inspect import Parameter, Signature, signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from threadpoolctl import threadpool_limits

from regunits.cli.arguments import parse_call
from regunits.errors import InputError
from regunits.findings import collected, to_json
from regunits.steps import Output, with_names


def run_step(name: str, argv: Sequence[str], threads: int = 1) -> None:
    """Run `regunits.steps.<name>`."""
    step = import_module(f"regunits.steps.{name}")
    run_command(name, step.__doc__, with_findings(step.run), argv, threads)


def with_findings(run: Callable[..., None]) -> Callable[..., None]:
    """`run` with one more output, which every step has: the findings that it makes."""

    def recording(*, findings: Path, **arguments: Any) -> None:
        with collected() as found:
            run(**arguments)
        # A step's files lie elsewhere with each driver, and the findings must not differ.
        names = {str(path): path.name for path in _paths(list(arguments.values()))}
        findings.write_text(to_json(with_names(found, names)))

    output = Annotated[Output, "What speaks against the data or the result, as JSON"]
    parameter = Parameter("findings", Parameter.KEYWORD_ONLY, annotation=output)
    recording.__signature__ = Signature([*signature(run).parameters.values(), parameter])  # type: ignore[attr-defined]
    return recording


def _paths(value: Any) -> list[Path]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [path for item in value for path in _paths(item)]
    return [value] if isinstance(value, Path) else []


def run_command(
    name: str, help: str | None, run: Callable[..., None], argv: Sequence[str], threads: int = 1
) -> None:
    """Call `run` with what `argv` says. Outputs that it does not name are not kept."""
    arguments, outputs = parse_call(name, help, run, argv)
    if "threads" in arguments:
        arguments["threads"] = max(threads, arguments["threads"])
    # Threaded BLAS rounds differently with each core count, so steps bring their own threads.
    with ExitStack() as stack, threadpool_limits(1):
        run(**arguments, **_drafts(outputs, stack))


def _drafts(outputs: dict[str, Any], stack: ExitStack) -> dict[str, Any]:
    return {
        name: _drafts(to, stack) if isinstance(to, dict) else stack.enter_context(_draft(name, to))
        for name, to in outputs.items()
    }


@contextmanager
def _draft(name: str, path: Path | None) -> Iterator[Path]:
    """A temporary path whose content moves to `path` if all goes well."""
    movable = path if path and (path.is_file() or not path.exists()) else None  # not /dev/null
    try:
        if path and path.is_dir():
            raise InputError(f"is a folder, but --{name} takes the name of a file.", path)
        if movable:
            movable.resolve().parent.mkdir(parents=True, exist_ok=True)
        folder = TemporaryDirectory(prefix=".draft-", dir=movable and movable.resolve().parent)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", path) from None
    with folder:
        draft = Path(folder.name, path.name if path else name)
        yield draft
        if movable:
            draft.replace(movable.resolve())
        elif path:
            path.write_bytes(draft.read_bytes())
