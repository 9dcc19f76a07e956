"""The data from which the page's script draws its tables, cards and locus views."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regunits.genome import BIN_SIZE
from regunits.io.tracks import read_track
from regunits.plan.coverage import coverage_track_of
from regunits.plan.dynamics import ALL_ENHANCERS
from regunits.plan.expression import EXPRESSION
from regunits.report.blocks import Section, Table
from regunits.report.figures import Figure
from regunits.report.glossary import TERMS
from regunits.report.logos import GLYPHS, letters_by_family
from regunits.report.packing import Rounded
from regunits.report.results import Results
from regunits.sample_names import condition_of
from regunits.targets.units import LIKELY

SITES = "sites"  # the name of the table that has a row for each of `Results.sites`

_CLOSE_UP_BINS = 25  # on each side of the summit
_CLOSE_UP_LEVELS = 40  # about the pixels that a track is high
_FINE_ROWS = 50_000  # a longer table keeps three digits of its fractions, and not four
_FINE_TESTS = 1_000_000  # beyond so many, changes that are far from significant lose a digit
_FAR_FROM_SIGNIFICANT = 0.2


@dataclass(frozen=True)
class Limits:
    """How much the page holds. These bring a large study to about 20 MB."""

    sites: int = 400_000
    rows: int = 200_000  # of any other table
    counts: int = 2_500_000  # sites × samples
    tests: int = 3_500_000  # sites × comparisons
    expression: int = 1_500_000  # genes × samples
    bins: int = 3_000_000  # of all close-ups

    def times(self, share: float) -> "Limits":
        """Long tables and close-ups shrink first. The rest follows once they are halved."""
        shares = dict.fromkeys(vars(self), min(2 * share, 1)) | {"rows": share, "bins": share}
        return Limits(**{name: int(most * shares[name]) for name, most in vars(self).items()})


def page_data(results: Results, sections: list[Section], limits: Limits) -> dict[str, Any]:
    """Arrays by site have the order of the table of sites. Those by sample have a row for each."""
    sites = results.sites.head(limits.sites)
    tables = [b for s in sections for b in (*s.blocks, *s.lookups) if isinstance(b, Table)]
    genes = results.genes.filter(["gene_id", "gene_name", "chrom", "start", "end", "strand"])
    pairs, _ = results.tests
    return {
        "noun": results.noun,
        "signal": results.signal,
        "fdr": results.options["dynamic_fdr"],
        "colours": list(results.colours.items()),
        "lengths": list(results.genome.sizes.items()),
        "terms": TERMS,
        "sections": {section.id: list(map(_block, section.blocks)) for section in sections},
        "tables": [_table(table, limits) for table in tables],
        "meanColumns": list(results.mean_columns.items()),
        "counts": _counts(results, len(sites), limits),
        "testsSource": ALL_ENHANCERS,
        "likely": LIKELY,
        "comparisonsMade": len(pairs),
        "comparisons": list(_comparisons(results, sites.index, limits)),
        "closeUps": _close_ups(results, sites, limits),
        "genes": genes if len(genes) else None,
        "expression": _expression(results, limits),
        "glyphs": GLYPHS,
        "logos": letters_by_family(results),
    }


def _block(block: Figure | Table | str) -> dict[str, Any]:
    if isinstance(block, Figure):
        # A script would take keys that look like numbers out of their order.
        return {"figure": block, "legend": list(block.legend.items())}
    return {"table": block.name} if isinstance(block, Table) else {"part": block}


def _table(table: Table, limits: Limits) -> dict[str, Any]:
    rows = table.rows.head(limits.sites if table.name == SITES else limits.rows)
    rows = rows.sort_index() if table.ranked_by else rows
    columns = [_column(str(name), own) | vars(table.term(str(name))) for name, own in rows.items()]
    menus = [[choice._asdict() for choice in menu] for menu in table.menus if menu]
    described = vars(replace(table, rows=None, terms={}))
    return described | {"columns": columns, "menus": menus, "n": len(rows), "of": len(table.rows)}


def _column(name: str, values: pd.Series) -> dict[str, Any]:
    if pd.api.types.infer_dtype(values) == "boolean":
        values = values.map({True: "yes", False: "no"})
    coarse = len(values) > _FINE_ROWS and values.dtype.kind == "f" and (values % 1).any()
    kept = Rounded(values, 3) if coarse else values
    return {"name": name, "values": kept, "numeric": values.dtype.kind in "iuf"}


def _counts(results: Results, sites: int, limits: Limits) -> dict[str, Any] | None:
    """As many sites as there is room for."""
    if not sites or results.counts.empty:
        return None
    counts = results.counts.head(min(sites, limits.counts // results.counts.shape[1]))
    return {
        "samples": list(counts),
        "conditions": [results.samples[name] for name in counts],
        "values": Rounded(counts.to_numpy(float), 3, places=1),
    }


def _comparisons(results: Results, rows: pd.Index, limits: Limits) -> Iterator[dict[str, Any]]:
    pairs, tests = results.tests
    pairs = pairs[: max(limits.tests // max(len(rows), 1), 1)]
    for number, pair in enumerate(pairs):
        change, q = (tests[name][number, rows] for name in ("log2_fold_change", "q_value"))
        if len(pairs) * len(rows) > _FINE_TESTS:
            far = q > _FAR_FROM_SIGNIFICANT
            change = np.where(far, change.round(1), change)
            q = np.where(far, q.round(1), q)
        yield {
            "name": pair.name,
            **pair._asdict(),
            "change": Rounded(change, places=2),
            "q": Rounded(_rounded_up(q), 2),
        }


def _rounded_up(q: np.ndarray) -> np.ndarray:
    """To two digits, so that what misses a threshold still does."""
    unit = 10 ** (np.floor(np.log10(np.maximum(q, 1e-290))) - 1)
    return np.ceil(q / unit - 1e-9) * unit


def _close_ups(results: Results, sites: pd.DataFrame, limits: Limits) -> dict[str, Any] | None:
    """Sites × conditions × bins of coverage, in steps of each site's `top` over `levels`."""
    paths = {name: coverage_track_of(name) for name in results.mean_columns}
    if not paths or not all(path in results for path in paths.values()):
        return None
    reach = np.arange(-_CLOSE_UP_BINS, _CLOSE_UP_BINS + 1)
    sites = sites.head(limits.bins // (len(paths) * len(reach)))
    offsets, sequence = results.genome.offsets(), sites["chrom"].map(results.genome.index)
    first, stop = (offsets[sequence.to_numpy(np.int64) + k, None] for k in (0, 1))
    bins = first + sites["summit"].to_numpy(np.int64)[:, None] // BIN_SIZE + reach
    inside = (first <= bins) & (bins < stop)
    values = np.empty((len(sites), len(paths), len(reach)), np.float32)
    for column, path in enumerate(paths.values()):
        track = read_track(results.files[path])
        values[:, column] = track.values.take(bins, mode="clip") * inside * np.float32(track.scale)
    top = values.max(axis=(1, 2), initial=1e-6)
    steps = np.rint(values.clip(0) * (_CLOSE_UP_LEVELS / top[:, None, None])).astype(np.uint8)
    shape = {"flank": _CLOSE_UP_BINS, "binSize": BIN_SIZE, "levels": _CLOSE_UP_LEVELS}
    return shape | {"top": Rounded(top, 3), "steps": steps}


def _expression(results: Results, limits: Limits) -> dict[str, Any] | None:
    """Genes × samples, or × conditions if that is too much."""
    if results[EXPRESSION].empty:
        return None
    table = results[EXPRESSION].set_index("gene_id")
    conditions = {
        name: condition
        for name in table
        if (condition := results.samples.get(name) or condition_of(name, results.colours))
    }
    table = table[list(conditions)]
    if table.size > limits.expression:
        table = table.T.groupby(conditions, sort=False).mean().T
        conditions = {name: name for name in table}
    if table.empty or table.size > limits.expression:
        return None
    return {
        "genes": table.index,
        "samples": list(conditions),
        "conditions": list(conditions.values()),
        "values": Rounded(table.to_numpy(float), places=2),
    }
