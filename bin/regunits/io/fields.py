"""Kernels that scan the fields of a line. The data end with a newline, at which each stops."""

import numpy as np

from regunits.jit import kernel

NEWLINE, TAB, SPACE = b"\n\t "
_ZERO, _NINE = b"09"
_MOST_DIGITS = 18


@kernel(inline="always")
def skip_blanks(data: np.ndarray, at: int) -> int:
    while data[at] in (TAB, SPACE):
        at += 1
    return at


@kernel(inline="always")
def hashed_word(data: np.ndarray, at: int) -> tuple[int, int]:
    """A hash of the word that starts `at`, and where it ends."""
    value = 0
    while data[at] > SPACE:
        value, at = 1_000_003 * value + int(data[at]), at + 1
    return value, at


@kernel(inline="always")
def digits(data: np.ndarray, first: int) -> tuple[int, int]:
    """The number that starts at `first`, or else -1, and where its digits end."""
    at, value = first, 0
    while _ZERO <= data[at] <= _NINE:
        value, at = 10 * value + (int(data[at]) - _ZERO), at + 1
    return value if 0 < at - first <= _MOST_DIGITS else -1, at


@kernel(inline="always")
def next_number(data: np.ndarray, at: int) -> tuple[int, int]:
    """The next field as a whole number, or else -1, and where it ends."""
    value, at = digits(data, skip_blanks(data, at))
    while data[at] > SPACE:
        value, at = -1, at + 1
    return value, at


@kernel(inline="always")
def next_line(data: np.ndarray, at: int) -> int:
    while data[at] != NEWLINE:
        at += 1
    return at + 1
