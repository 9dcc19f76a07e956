"""Findings that come from comparing the samples of a study."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from regunits.errors import a_few
from regunits.findings import note
from regunits.quality.coverage import missing_share
from regunits.quality.labels import mislabelled, note_swap
from regunits.quality.similarity import Signal, linear
from regunits.quality.verdicts import UNUSABLE

# These were chosen by judgement.
_MANY_COPIES = 2.5  # as when 43% of the reads are duplicates
_SHALLOW = 0.15  # of the median depth of the other samples
_POOR_AGREEMENT = 0.5  # correlation with the most similar replicate
_MOST_LISTED = 6


def note_doubts(
    samples: pd.DataFrame, signals: Iterable[Signal], blocks: Mapping[str, str] | None = None
) -> None:
    """`samples` is the `sample_table`, and `blocks` gives each sample's donor or batch."""
    _note_duplicates(samples)
    shallow = _note_shallow(samples)
    usable = samples[~samples["verdict"].isin(UNUSABLE) & ~shallow]
    swapped = _note_swaps(usable, signals, blocks)
    _note_disagreement(usable[~usable["sample"].isin(swapped)])


def note_gaps(mark: str, filled: Mapping[str, np.ndarray]) -> None:
    """`filled` says in which windows each sample has signal of the mark."""
    votes = np.asarray(sum(own.astype(np.int16) for own in filled.values()))
    for sample, own in filled.items():
        if share := missing_share(own, 2 * (votes - own) >= len(filled)):
            note(
                "incomplete",
                sample,
                f"{mark} of {sample} is empty over {share:.0%} of what the other samples cover, "
                "so its enhancers there pass for lost. Is the file cut short?",
            )


def _note_duplicates(samples: pd.DataFrame) -> None:
    copied = samples[samples["copies"] >= _MANY_COPIES]
    if len(copied):
        listed = copied["sample"] + " " + copied["mark"] + copied["copies"].map(" ({:.1f})".format)
        note(
            "duplicates",
            ", ".join(copied["sample"].unique()),
            "Many counted reads are duplicates. The typical read's molecule was counted several "
            f"times in {a_few(listed, _MOST_LISTED)}. Their counts are given that much less "
            "weight, so weak changes may be missed.",
        )


def _note_shallow(samples: pd.DataFrame) -> pd.Series:
    """Returns which rows are."""
    shallow = pd.Series(False, samples.index)
    for mark, rows in samples.groupby("mark", sort=False):
        depths = rows["independent_fragments"].to_numpy(float)
        for i, sample in enumerate(rows["sample"] if len(rows) > 1 else []):
            if depths[i] < _SHALLOW * (usual := np.median(np.delete(depths, i))):
                shallow[rows.index[i]] = True
                note(
                    "shallow",
                    sample,
                    f"{mark} of {sample} has {depths[i] / usual:.1%} of the depth of the other "
                    "samples, so it adds little. Sequence it deeper, or leave it out.",
                )
    return shallow


def _note_swaps(
    usable: pd.DataFrame, signals: Iterable[Signal], blocks: Mapping[str, str] | None
) -> set[str]:
    """Returns the samples that are named. Marks that show the same swap share a finding."""
    marks_of, pairs_of = defaultdict(list), {}
    for mark, names, values in signals:
        condition_of = usable[usable["mark"] == mark].set_index("sample")["condition"]
        rows = [row for row, name in enumerate(names) if name in condition_of.index]
        kept = [names[row] for row in rows]
        factors = condition_of[kept].tolist(), [blocks[name] for name in kept] if blocks else None
        for swap in mislabelled(linear(values[rows]), *factors):
            suspects = frozenset(kept[row] for pair in swap for row in pair)
            marks_of[suspects].append(mark)
            pairs_of[suspects] = [(kept[i], kept[j]) for i, j in swap]
    for suspects, marks in marks_of.items():
        note_swap(pairs_of[suspects], ", ".join(marks))
    return set().union(*marks_of)


def _note_disagreement(usable: pd.DataFrame) -> None:
    passed = usable[usable["verdict"] == "passed"]
    for row in passed[passed["best_correlation"] < _POOR_AGREEMENT].itertuples():
        note(
            "poor_agreement",
            str(row.sample),
            f"{row.mark} of {row.sample} agrees poorly with its replicates "
            f"(r = {row.best_correlation:.2f}). Is it too shallow, or another sample's?",
        )
