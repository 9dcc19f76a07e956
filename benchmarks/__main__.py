"""Run benchmarks and print a Markdown table of each. Ratios compare runs made side by side."""

import argparse
import math
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Result

AREAS = (
    "study",
    "genome",
    "counts",
    "inputs",
    "reads",
    "enhancers",
    "chain",
    "macs",
    "dynamics",
    "flaws",
    "targets",
    "enrichment",
    "csre",
    "serna",
    "report",
)
HEADER = ("Work", "CPU s", "Wall s", "GB", "Peer", "Peer CPU s", "CPU ratio", "Note")


def row(result: Result) -> list[str]:
    ours, theirs = result.ours, result.theirs
    memory = "" if math.isnan(ours.memory) else f"{ours.memory:.2f}"
    peer = [f"{theirs.cpu:.3g}", f"{ours.cpu / theirs.cpu:.3g}"] if theirs else ["", ""]
    costs = [f"{ours.cpu:.3g}", f"{ours.wall:.3g}", memory]
    return [result.work, *costs, result.peer, *peer, result.note]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"some of {', '.join(AREAS)} (default: all)")
    parser.add_argument("--scratch", type=Path, help="a folder that keeps the simulated BAMs")
    given = parser.parse_args()
    for area in given.areas or AREAS:
        print(f"\n### {area}\n\n| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
        with TemporaryDirectory(prefix="regunits-benchmark-") as temporary:
            scratch = (given.scratch or Path(temporary)).absolute()
            for result in import_module(f"benchmarks.{area}").run(scratch):
                print(f"| {' | '.join(row(result))} |", flush=True)


main()
