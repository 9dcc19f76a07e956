"""CRAM and SAM, which pysam turns into a stream of BAM for the one record walker."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from regunits.errors import InputError
from regunits.io.checks import damaged

# The fields to decode from CRAM. Leaving out the bases is much quicker.
_PLACEMENT = 0x1FF  # name, flag, place, MAPQ, CIGAR, the mate's place, template length
_TAGS = 0x800

_CONVERTER = """
import sys, pysam
try:
    pysam.view("-u", "--no-PG", "-o", "/dev/fd/1", *sys.argv[1:], "-", catch_stdout=False)
except pysam.SamtoolsError as error:
    sys.exit(error.value)
"""
_UNLISTED = "unrecognized reference name"  # htslib only warns, and takes the read for unmapped


@contextmanager
def as_bam(path: Path, references: dict[str, int], threads: int, tags: bool) -> Iterator[IO[bytes]]:
    """Uncompressed BAM from a process of its own, as pysam's `view` blocks its caller.

    `references` are the lengths of the sequences that a CRAM file may ask for, by MD5 digest.
    """
    fields = _PLACEMENT | (_TAGS if tags else 0)
    command = [sys.executable, "-P", "-c", _CONVERTER, f"--threads={threads - 1}"]
    command += [f"--input-fmt-option={o}" for o in (f"required_fields={fields}", "decode_md=0")]
    with (
        path.open("rb") as file,
        TemporaryFile("w+", errors="replace") as log,
        _blank_references(references) as environment,
    ):
        with Popen(command, stdin=file, stdout=PIPE, stderr=log, env=environment) as process:
            assert process.stdout
            try:
                yield process.stdout
            except InputError:
                # The stream ended early, and the converter knows why.
                process.stdout.close()
                if not process.wait():
                    raise
        log.seek(0)
        said = log.read()
    if process.returncode or _UNLISTED in said:
        raise damaged(_cause(said), path)


@contextmanager
def _blank_references(lengths: dict[str, int]) -> Iterator[dict[str, str]]:
    """An environment in which htslib finds every reference here, and never on the network.

    It opens them for slices that hold several sequences, even when it decodes no bases. Sparse
    files of zeros serve, where a real genome would have to be inflated and indexed in each task.
    """
    with TemporaryDirectory() as folder:
        for digest, length in lengths.items():
            with Path(folder, digest).open("wb") as blank:
                blank.truncate(length)
        yield os.environ | {"REF_PATH": f"{folder}/%s", "REF_CACHE": ""}


def _cause(log: str) -> str:
    """htslib's first complaint, without the name of its function."""
    messages = re.findall(r"^\[[EW]::\w+\] (.*)", log, re.MULTILINE) or log.splitlines()
    return "; ".join(messages[:2]).rstrip(".") or "it cannot be decoded"
