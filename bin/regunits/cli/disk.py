"""A full disk is the user's to mend, so it gets a message and no traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from regunits.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def needing_room(folder: Path | None = None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise InputError(
            f"the results cannot be written: {error.strerror}. Free some space, or write them "
            "to another disk.",
            folder,
        ) from None
