"""Command lines made from the signatures of `run` functions (see `regunits.steps`)."""

import argparse
import inspect
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin
from urllib.parse import unquote

from regunits.errors import InputError
from regunits.options.declare import Option, options_of, parse_group
from regunits.options.groups import GROUPS, OPTIONS
from regunits.steps import OPTIONAL, Output, Settings


def new_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"regunits {command}",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
    )


def add_group(parser: argparse.ArgumentParser, group: type) -> None:
    """Flags for an option group. Their values stay text."""
    section = parser.add_argument_group(group.__doc__)
    for option in options_of(group):
        _add_option(section, option)


def _add_option(section: Any, option: Option) -> None:
    default = "" if option.default is None else f" (default: {option.default})"
    shape = {"nargs": "?", "const": "true"} if option.type is bool else {}
    section.add_argument(
        f"--{option.name}",
        help=(option.help + default).replace("%", "%%"),
        metavar="|".join(option.choices) or _METAVARS[option.type],
        **shape,
    )


_METAVARS: dict[Any, str] = {bool: "true|false", int: "N", float: "X", str: "TEXT", Path: "FILE"}


def parse_call(
    command: str, description: str | None, run: Callable[..., None], argv: Sequence[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keyword arguments for `run`, and apart from them where each output should go."""
    parser = new_parser(command, description)
    parameters = inspect.signature(run).parameters
    readers = {name: _declare(parser, parameter) for name, parameter in parameters.items()}
    texts = vars(parser.parse_args(argv))
    values = {name: read(texts) for name, read in readers.items()}
    outputs = {n: values.pop(n) for n, p in parameters.items() if is_output(p.annotation)}
    if outputs and not any(outputs.values()):
        parser.error("name at least one output: --" + ", --".join(outputs))
    return values, outputs


def is_output(annotation: Any) -> bool:
    return annotation is Output or any(map(is_output, get_args(annotation)))


def described(annotation: Any) -> tuple[Any, ...]:
    """The type, the help and any marks of an `Annotated[…]`, or of such `| None`."""
    return get_args(annotation if get_origin(annotation) is Annotated else get_args(annotation)[0])


def _declare(
    parser: argparse.ArgumentParser, parameter: inspect.Parameter
) -> Callable[[dict[str, Any]], Any]:
    """Add the parameter's flags, and return what reads its value from the parsed texts."""
    name, annotation, default = parameter.name, parameter.annotation, parameter.default
    if annotation is Settings:
        for group in GROUPS:
            add_group(parser, group)
        return lambda texts: {key: text for key, text in texts.items() if key in OPTIONS}
    if isinstance(annotation, type) and is_dataclass(annotation):
        add_group(parser, annotation)
        return lambda texts: parse_group(annotation, texts)
    if name == "threads":
        annotation, default = Annotated[int, "Cores to use"], 1
    kind, help, *marks = described(annotation)
    help = help.replace("%", "%%")
    if get_origin(kind) is UnionType:
        kind = next(t for t in get_args(kind) if t is not NoneType)
    if kind is Output:
        parser.add_argument(f"--{name}", metavar="OUT", help=help, type=Path)
        return lambda texts: texts.get(name)
    required = default is parameter.empty
    if get_origin(kind) in (list, dict):
        metavar = "NAME=FILE" if get_origin(kind) is dict else _METAVARS[get_args(kind)[0]]
        required = OPTIONAL not in marks and not is_output(kind)
        parser.add_argument(
            f"--{name}",
            action="append",
            metavar=metavar,
            help=f"{help}; repeats",
            required=required,
        )
        return lambda texts: _collect(name, kind, texts.get(name, []))
    option = Option(name, kind, None if required else default, help, None, None, ())
    if required:
        parser.add_argument(f"--{name}", metavar=_METAVARS[kind], help=help, required=True)
    else:
        _add_option(parser, option)
    return lambda texts: option.parse(texts[name]) if name in texts else default


def _collect(name: str, kind: Any, words: list[str]) -> Any:
    item = get_args(kind)[-1]
    if get_origin(kind) is list:
        return [item(word) for word in words]
    found: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"--{name} takes NAME=FILE, not {word!r}.")
        if get_origin(item) is list:
            found.setdefault(unquote(key), []).append(Path(value))
        else:
            found[unquote(key)] = value if item is str else Path(value)
    return found
