"""Enhancers, their target genes and the cell states behind them.

  run        analyse a study on this machine
  demo       simulate a small study and analyse it
  plot       draw a gene or a region of a finished run
  draft      draft a sample sheet from a folder of alignments
  train      train an enhancer model on your own sample
  evaluate   measure a model against known enhancers

`regunits COMMAND --help` lists a command's options.
"""

import argparse
import atexit
import gc
import logging
import os
import pkgutil
import signal
import sys
import textwrap
from collections.abc import Sequence
from importlib import import_module

from regunits import __version__, steps
from regunits.cli.disk import needing_room
from regunits.errors import InputError

# Each command that the help above lists is the `main(argv)` of the module `cli/<command>.py`.
_COMMANDS = [line.split()[0] for line in __doc__.splitlines() if line.startswith("  ")]


def main(argv: Sequence[str] | None = None) -> None:
    """Run a command or a step. A user's mistake exits 2, with no traceback."""
    argv = sys.argv[1:] if argv is None else argv
    command = _parser().parse_args(argv[:1] or ["--help"]).command
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # steps use one, and idle ones spin at start-up
    show_log()
    try:
        with needing_room():
            if command in _COMMANDS:
                import_module(f"regunits.cli.{command}").main(argv[1:])
            else:
                import_module("regunits.cli.step").run_step(command, argv[1:])
    except InputError as error:
        print(f"regunits: error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def script(*step: str) -> None:
    """The entry point of `regunits`, and with a step's name, of its script in `bin/`."""
    collect_garbage_rarely()
    # Like Ctrl-C, these unwind the stack, which stops workers and removes drafts.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is signal.SIG_DFL:  # and not ignored, as by nohup
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    main([*step, *sys.argv[1:]])


def collect_garbage_rarely() -> None:
    """Searching the libraries' objects for garbage would be a third of a short step's time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def show_log() -> None:
    over_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    logging.basicConfig(format=f"{over_progress_bar}%(message)s")
    logging.getLogger("regunits").setLevel(logging.INFO)


def _parser() -> argparse.ArgumentParser:
    names = [module.name for module in pkgutil.iter_modules(steps.__path__)]
    parser = argparse.ArgumentParser(
        prog="regunits",
        usage="regunits COMMAND [options]",
        description=__doc__,
        epilog=textwrap.fill(f"Each step is a command too: {', '.join(names)}.", 79),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"regunits {__version__}")
    parser.add_argument(
        "command", choices=[*_COMMANDS, *names], metavar="COMMAND", help=argparse.SUPPRESS
    )
    return parser
