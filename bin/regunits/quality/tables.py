"""The assessments of all samples as tidy tables.

An assessment is what `assess_sample` writes. `design` has a row per library:
`sample condition mark library control format`.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from regunits.marks import CONTROL
from regunits.quality.enrichment import FINGERPRINT_POINTS
from regunits.quality.similarity import Signal, correlations, principal_components
from regunits.quality.verdicts import UNUSABLE

Assessments = dict[str, dict[str, Any]]
_FACTS = ("records", "fragments", "duplicates", "paired", "fragment_size", "repeated")
_COUNTS = ("records", "fragments", "duplicates", "fragment_size")
_CORRELATION_COLUMNS = ["mark", "sample", "other", "correlation"]
_PCA_COLUMNS = ["mark", "sample", "condition", "pc1", "pc2", "pc1_share", "pc2_share"]


def library_table(assessments: Assessments, design: pd.DataFrame) -> pd.DataFrame:
    """A row per sample and library, controls included, with what counting it showed."""
    rows = []
    for about, notes in _libraries(assessments, design):
        lost = {f"lost_{cause}": number for cause, number in notes.get("lost", {}).items()}
        facts = {fact: notes.get(fact) for fact in _FACTS}
        if facts["duplicates"] == 0 and facts["repeated"]:  # as if they had been flagged
            reads = notes["fragments"] + notes["second_mates"]
            facts["duplicates"] = round(notes["repeated"] * reads)
        rows.append(about | facts | lost)
    table = pd.DataFrame(rows).drop_duplicates(["sample", "mark", "library"])
    lost = table.filter(like="lost_")
    kept = 1 - lost.sum(axis=1) / table["records"].astype(float)
    table.insert(table.columns.get_loc("fragments"), "kept_share", kept)
    return table.astype(dict.fromkeys([*_COUNTS, *lost], "Int64"))


def _libraries(
    assessments: Assessments, design: pd.DataFrame
) -> Iterator[tuple[dict[str, str], dict[str, Any]]]:
    for (sample, condition, mark), rows in design.groupby(
        ["sample", "condition", "mark"], sort=False
    ):
        found = assessments.get(sample, {})
        controls = rows["control"].iloc[0].split(",")
        for kind, role, names in (
            ("marks", mark, rows["library"]),
            ("controls", CONTROL, controls),
        ):
            if mark in found.get(kind, {}):
                for name, notes in zip(names, found[kind][mark]["libraries"], strict=True):
                    about = {"library": name, "sample": sample, "condition": condition}
                    yield about | {"mark": role}, notes


def sample_table(
    assessments: Assessments, conditions: dict[str, str], correlation: pd.DataFrame
) -> pd.DataFrame:
    """A row per sample and mark, with its verdict and its mean correlation with its replicates.

    A replicate that failed is no measure of the others.
    """
    table = pd.DataFrame(
        {"sample": sample, "condition": conditions[sample], "mark": mark}
        | {key: facts[key] for key in ("verdict", "reason", "fragments", "enriched_share")}
        | {"fingerprint_area": np.trapezoid(facts["fingerprint"], FINGERPRINT_POINTS)}
        | {"has_control": mark in found["controls"]}
        for sample, found in assessments.items()
        for mark, facts in found["marks"].items()
    )
    sample, other = correlation["sample"], correlation["other"]
    replicates = correlation[(sample != other) & (sample.map(conditions) == other.map(conditions))]
    usable = table.loc[~table["verdict"].isin(UNUSABLE), ["sample", "mark"]]
    replicates = replicates.merge(usable.rename(columns={"sample": "other"}))
    mean = replicates.groupby(["sample", "mark"])["correlation"].mean().to_dict()
    keys = zip(table["sample"], table["mark"], strict=True)
    table["replicate_correlation"] = [mean.get(key, np.nan) for key in keys]
    for key in "copies", "independent_fragments":
        table[key] = [facts[key] for own in assessments.values() for facts in own["marks"].values()]
    return table.astype({"fragments": "Int64", "enriched_share": float, "copies": float})


def fingerprint_table(assessments: Assessments) -> pd.DataFrame:
    """The curve of each ChIP and control: the share of its signal in its weakest windows."""
    curves = []
    for sample, found in assessments.items():
        own = {mark: facts["fingerprint"] for mark, facts in found["marks"].items()}
        controls = {
            f"{CONTROL} of {m}": facts["fingerprint"] for m, facts in found["controls"].items()
        }
        if len(distinct := set(map(tuple, controls.values()))) == 1:
            controls = {CONTROL: list(*distinct)}
        curves += [(sample, mark, FINGERPRINT_POINTS, y) for mark, y in (own | controls).items()]
    axes = ["windows_share", "signal_share"]
    table = pd.DataFrame(curves, columns=["sample", "mark", *axes]).explode(axes)
    return table.astype(dict.fromkeys(axes, float))


def similarity_tables(
    signals: Iterable[Signal], conditions: dict[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Correlations and principal components, from each mark's samples and samples × windows."""
    pairs, places = [], []
    for mark, samples, signal in signals:
        values = correlations(signal).ravel()
        pairs += [
            (mark, *pair, r) for pair, r in zip(product(samples, samples), values, strict=True)
        ]
        scores, shares = principal_components(signal)
        places += [
            (mark, s, conditions[s], *xy, *shares) for s, xy in zip(samples, scores, strict=True)
        ]
    return pd.DataFrame(pairs, columns=_CORRELATION_COLUMNS), pd.DataFrame(
        places, columns=_PCA_COLUMNS
    )
