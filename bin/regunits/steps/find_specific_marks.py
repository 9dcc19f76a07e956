"""Compare the cell types' calls, and keep each mark where few cell types have it."""

import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from regunits.chromatin import CONTROL, CellMark
from regunits.csre.specificity import Loader, allowed_carriers, as_intervals, specific_bins, stack
from regunits.errors import a_few
from regunits.io.csre import read_calls, read_calls_header, write_observations
from regunits.io.regions import read_mask
from regunits.io.tables import read_genome, write_table
from regunits.options.csre import CsreContrast
from regunits.steps import OPTIONAL, Output

log = logging.getLogger(__name__)

_UNEVEN = 5
_PEAK_COLUMNS = ["chrom", "start", "end", "cell_type", "mark"]


def run(
    *,
    genome: Annotated[Path, "Sequence names and lengths"],
    calls: Annotated[dict[str, Path], "A cell type's calls, from binarise_marks"],
    max_cells: Annotated[int, "The most cell types that a specific mark may be in"],
    held_out: Annotated[list[str], "A mark that stays out of the matrix", OPTIONAL],
    leave_out: Annotated[list[str], "A sequence that not every cell type has data for", OPTIONAL],
    blacklist: Annotated[Path | None, "Regions to leave out"] = None,
    matrix: Annotated[Output, "The specificity matrix"],
    marks: Annotated[Output, "How each mark was called in each cell type, and how widely"],
    peaks: Annotated[Output, "The held-out marks' peaks that one cell type alone has"],
    options: CsreContrast,
) -> None:
    sequences = read_genome(genome)
    headers = {cell: read_calls_header(path) for cell, path in calls.items()}
    bin_size = next(iter(headers.values()))["bin_size"]
    wanted = np.repeat(~np.isin(sequences.names, leave_out), np.diff(sequences.offsets(bin_size)))
    marked = np.zeros(len(wanted), bool)
    specific: dict[CellMark, np.ndarray] = {}
    rows, own_peaks = [], [pd.DataFrame(columns=_PEAK_COLUMNS)]

    names = sorted({mark for h in headers.values() for mark in (*h["marks"], *h["failed"])})
    for mark in tqdm(names, desc="Comparing marks", disable=None, leave=False):
        cells = sorted(cell for cell in calls if mark in headers[cell]["marks"])
        limit = _limit(mark, held_out, max_cells, list(calls), cells)
        loaders = {cell: partial(read_calls, calls[cell], mark) for cell in cells}
        called, anywhere = _tally(loaders, wanted)
        found = specific_bins(list(loaders.values()), limit, options) if limit else []
        kept = {cell: bins[wanted[bins]] for cell, bins in zip(cells, found, strict=False)}
        if mark in held_out:
            for cell, bins in kept.items():
                runs = as_intervals(bins, sequences, bin_size)
                own_peaks.append(runs.assign(cell_type=cell, mark=mark))
        else:
            specific |= {CellMark(cell, mark): bins for cell, bins in kept.items()}
            marked |= anywhere
        use = "left out" if not limit else "held out" if mark in held_out else "model"
        rows += [_row(c, mark, use, headers[c], called.get(c), kept.get(c)) for c in calls]

    blocked = read_mask([blacklist] if blacklist else [], sequences, bin_size)
    write_observations(stack(specific, marked, blocked, sequences, bin_size, max_cells), matrix)
    write_table(pd.concat(own_peaks), peaks)
    table = pd.DataFrame(rows).astype({"called_bins": "Int64", "specific_bins": "Int64"})
    write_table(table, marks)
    _remark(table)


def _tally(loaders: Mapping[str, Loader], wanted: np.ndarray) -> tuple[dict[str, int], np.ndarray]:
    """How many of the `wanted` bins each cell type calls, and those that any calls."""
    called, anywhere = {}, np.zeros_like(wanted)
    for cell, load in loaders.items():
        present = load().present & wanted
        called[cell] = int(np.count_nonzero(present))
        anywhere |= present
    return called, anywhere


def _remark(marks: pd.DataFrame) -> None:
    if (coverage := marks[marks["source"] == "coverage"]).size:
        log.info(
            "Signal that is coverage, not -log10 p, was called like reads: %s.",
            a_few(coverage["cell_type"] + " " + coverage["mark"]),
        )
    # Ready-made calls carry no signal by which to even out depth or the peak caller's habits.
    ready = marks[marks["source"].isin(["peaks", "binary", "several"]) & (marks["use"] == "model")]
    spreads = [
        (sizes.max() / max(sizes.min(), 1), mark, sizes.idxmax(), sizes.idxmin())
        for mark, sizes in ready.set_index("cell_type").groupby("mark")["called_bins"]
        if mark != CONTROL
    ]
    if uneven := [spread for spread in spreads if spread[0] >= _UNEVEN]:
        log.warning(
            "The peaks given are very uneven (%s). If that is technical, it will pass for "
            "specificity. Call all peaks in one way, or give reads.",
            a_few(
                (f"{m} covers {x:.0f} times as much in {a} as in {b}" for x, m, a, b in uneven), 2
            ),
        )


def _limit(
    mark: str, held_out: list[str], max_cells: int, cell_types: list[str], measured: list[str]
) -> int:
    """How many cell types may have the mark in a specific bin; 0 if they cannot be compared."""
    if mark in held_out or mark == CONTROL:  # these name no elements, so what is known will do
        return min(1 if mark in held_out else max_cells, max(len(measured) - 1, 0))
    limit = allowed_carriers(max_cells, len(cell_types), len(measured))
    if not limit:
        log.warning(
            "%s is left out of the cell type-specific elements. It is missing or failed in %s, "
            "which would make the other cell types look specific.",
            mark,
            a_few(cell for cell in cell_types if cell not in measured),
        )
    return limit


def _row(
    cell: str,
    mark: str,
    use: str,
    header: dict[str, Any],
    called: int | None,
    kept: np.ndarray | None,
) -> dict[str, Any]:
    about = header["marks"].get(mark, {})
    return {
        "cell_type": cell,
        "mark": mark,
        "use": use if about else "failed" if mark in header["failed"] else "missing",
        "source": about.get("source"),
        "threshold": about.get("threshold"),
        "called_bins": called,
        "specific_bins": None if kept is None else len(kept),
        "note": header["failed"].get(mark),
    }
