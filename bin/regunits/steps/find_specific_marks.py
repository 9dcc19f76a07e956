"""Compare the cell types' calls, and keep each mark where few cell types have it."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from regunits.chromatin import CellMark
from regunits.csre.binarise import COUNTED
from regunits.csre.copies import Copies, telling_mark
from regunits.csre.scaling import Loader, Scales
from regunits.csre.specificity import (
    allowed_carriers,
    as_intervals,
    count_carriers,
    specific_bins,
    stack,
)
from regunits.errors import a_few
from regunits.findings import note
from regunits.io.csre import read_calls, read_calls_header, write_observations
from regunits.io.regions import read_mask
from regunits.io.tables import read_genome, read_samples, read_table, write_table
from regunits.marks import ACTIVITY, CONTROL
from regunits.options.csre import CsreContrast
from regunits.steps import OPTIONAL, BlacklistFile, GenomeFile, Output, SpikeInFile

log = logging.getLogger(__name__)

_UNEVEN = 5  # times as many called bins in one cell type as in another; chosen by judgement
_PEAK_COLUMNS = ["chrom", "start", "end", "cell_type", "mark"]
_MARK_COLUMNS = [
    *("cell_type", "mark", "use", "source", "threshold", "called_bins", "specific_bins", "note"),
    *("background", "efficiency"),
]

Headers = dict[str, dict[str, Any]]  # by cell type


def run(
    *,
    genome: GenomeFile,
    calls: Annotated[dict[str, Path], "A cell type's calls, from binarise_marks"],
    max_cells: Annotated[int, "The most cell types that a specific mark may be in"],
    held_out: Annotated[list[str], "A mark that stays out of the matrix", OPTIONAL],
    leave_out: Annotated[list[str], "A sequence that not every cell type has data for", OPTIONAL],
    blacklist: BlacklistFile | None = None,
    spike_in: SpikeInFile | None = None,
    spiked_mark: Annotated[str, "The mark that it was measured in"] = ACTIVITY,
    samples: Annotated[Path | None, "Table of sample and cell type, with --spike_in"] = None,
    note_copies: Annotated[bool, "Make a finding of differences in copy number"] = False,
    noted_mark: Annotated[str, "A mark whose global shifts another step reports"] = "",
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
    tables, own_peaks = [pd.DataFrame(columns=_MARK_COLUMNS)], [pd.DataFrame(columns=_PEAK_COLUMNS)]
    copies = _measure_copies(calls, headers, bin_size)
    if copies and note_copies:
        copies.note(sequences)
    shortfall = _read_shortfall(spike_in, samples) if spike_in and samples else pd.Series()

    names = sorted({mark for h in headers.values() for mark in (*h["marks"], *h["failed"])})
    for mark in tqdm(names, desc="Comparing marks", disable=None, leave=False):
        cells = sorted(cell for cell in calls if mark in headers[cell]["marks"])
        limit = _limit(mark, held_out, max_cells, list(calls), cells)
        use = "left out" if not limit else "held out" if mark in held_out else "model"
        table = pd.DataFrame([_row(cell, mark, use, headers[cell]) for cell in calls], list(calls))
        tables.append(table)
        if not cells:
            continue
        loaders = [partial(read_calls, calls[cell], mark) for cell in cells]
        table.loc[cells, "called_bins"] = [np.sum(load().present & wanted) for load in loaders]
        carriers = count_carriers(loaders) * wanted
        if mark not in held_out:
            marked |= carriers > 0
        if not limit:
            continue

        scales = None
        if table["source"][cells].isin([*COUNTED, "log10p"]).all():
            spiked = shortfall.reindex(cells if mark == spiked_mark else []).to_numpy(float)
            scales = _scales(mark, loaders, carriers, spiked)
            table.loc[cells, "background"] = scales.background
            table.loc[cells, "efficiency"] = scales.efficiency
            if use == "model" and mark != noted_mark:
                scales.note_global_shifts(mark, cells)
        # The control keeps its extra copies, which the model then shows as artefact states.
        bounds = partial(copies.bounds, cells) if copies and mark != CONTROL else None
        found = specific_bins(loaders, carriers, limit, options, scales, bounds)
        table.loc[cells, "specific_bins"] = list(map(len, found))
        for cell, bins in zip(cells, found, strict=True):
            if mark in held_out:
                runs = as_intervals(bins, sequences, bin_size)
                own_peaks.append(runs.assign(cell_type=cell, mark=mark))
            else:
                specific[CellMark(cell, mark)] = bins

    blocked = read_mask([blacklist] if blacklist else [], sequences, bin_size)
    write_observations(stack(specific, marked, blocked, sequences, bin_size, max_cells), matrix)
    write_table(pd.concat(own_peaks), peaks)
    table = pd.concat(tables).astype(dict.fromkeys(["threshold", *_MARK_COLUMNS[-2:]], float))
    write_table(table.astype({"called_bins": "Int64", "specific_bins": "Int64"}), marks)
    _remark(table)


def _measure_copies(calls: dict[str, Path], headers: Headers, bin_size: int) -> Copies | None:
    counted = {
        cell: {mark for mark, about in header["marks"].items() if about["source"] in COUNTED}
        for cell, header in headers.items()
    }
    if not (mark := telling_mark(set.intersection(*counted.values()))):
        return None
    chips = {cell: partial(read_calls, calls[cell], mark) for cell in sorted(calls)}
    controlled = (cell for cell in chips if CONTROL in counted[cell] - {mark})
    controls = {cell: partial(read_calls, calls[cell], CONTROL) for cell in controlled}
    return Copies.of(chips, controls, bin_size)


def _read_shortfall(spike_in: Path, samples: Path) -> pd.Series:
    """How many times less of the spiked mark each cell type has than the one with the most."""
    table = read_table(spike_in).set_index("sample")
    ratios = table["peak_height"] / table["own_peak_height"].where(lambda height: height > 0)
    return ratios.groupby(read_samples(samples)).median()


def _scales(
    mark: str, cells: Sequence[Loader], carriers: np.ndarray, shortfall: np.ndarray
) -> Scales:
    scales = Scales.of(cells, carriers)
    if mark == CONTROL:
        return scales.of_control()
    spiked = len(shortfall) and np.isfinite(shortfall).all()
    return scales.with_spike_in(shortfall) if spiked else scales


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
        sizes = (f"{m} covers {x:.0f} times as much in {a} as in {b}" for x, m, a, b in uneven)
        note(
            "uneven_peaks",
            ", ".join(mark for _, mark, _, _ in uneven),
            f"The peaks given are very uneven ({a_few(sizes, 2)}). If that is technical, it will "
            "pass for specificity. Call all peaks in one way, or give reads.",
        )


def _limit(
    mark: str, held_out: list[str], max_cells: int, cell_types: list[str], measured: list[str]
) -> int:
    """How many cell types may have the mark in a specific bin; 0 if they cannot be compared."""
    if mark in held_out or mark == CONTROL:  # these name no elements, so what is known will do
        return min(1 if mark in held_out else max_cells, max(len(measured) - 1, 0))
    limit = allowed_carriers(max_cells, len(cell_types), len(measured))
    if not limit:
        lacking = a_few(cell for cell in cell_types if cell not in measured)
        note(
            "missing_mark",
            mark,
            f"{mark} is left out of the cell type-specific elements. It is missing or failed in "
            f"{lacking}, which would make the other cell types look specific.",
        )
    return limit


def _row(cell: str, mark: str, use: str, header: dict[str, Any]) -> dict[str, Any]:
    about = header["marks"].get(mark, {})
    return {
        "cell_type": cell,
        "mark": mark,
        "use": use if about else "failed" if mark in header["failed"] else "missing",
        "source": about.get("source"),
        "threshold": about.get("threshold"),
        "note": header["failed"].get(mark),
    }
