"""Text of gigabytes, in chunks of whole lines for numba to parse."""

from collections.abc import Iterator
from pathlib import Path

from regunits.errors import InputError
from regunits.io.text import open_text

_CHUNK = 1 << 20  # characters, to stay in the processor's cache; also the longest line


def line_chunks(path: Path, kind: str) -> Iterator[bytes]:
    """Whole lines, each with its newline. `kind` names the format that is expected."""
    with open_text(path) as stream:
        while text := stream.read(_CHUNK):
            rest = stream.readline(_CHUNK)
            if len(rest) == _CHUNK:
                raise InputError(f"a line is over {_CHUNK:,} characters. Is this {kind}?", path)
            yield f"{text}{rest}".removesuffix("\n").encode() + b"\n"
