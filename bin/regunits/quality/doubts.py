"""Findings that come from comparing the samples of a study."""

from collections.abc import Iterable, Mapping
from itertools import compress

import numpy as np
import pandas as pd

from regunits.design import Design
from regunits.errors import a_few
from regunits.findings import note
from regunits.quality.coverage import missing_share
from regunits.quality.labels import note_labels
from regunits.quality.similarity import Signal, correlations, linear

# These were chosen by judgement.
_MANY_COPIES = 2.5  # as when 43% of the reads are duplicates
_SHALLOW = 0.15  # of the median depth of the other samples
_POOR_AGREEMENT = 0.5  # correlation with the most similar replicate
_MOST_LISTED = 6


def note_doubts(samples: pd.DataFrame, signals: Iterable[Signal], design: Design) -> None:
    """`samples` is the `sample_table`."""
    _note_duplicates(samples)
    shallow = note_shallow(samples)
    usable = samples[(samples["verdict"] == "passed") & ~shallow]
    comparable = [_among(signal, usable) for signal in signals]
    swapped = note_labels((m, linear(values), design.of(names)) for m, names, values in comparable)
    for signal in comparable:
        _note_disagreement(signal, design, swapped)


def _among(signal: Signal, usable: pd.DataFrame) -> Signal:
    mark, names, values = signal
    kept = np.isin(names, usable.loc[usable["mark"] == mark, "sample"])
    return mark, list(compress(names, kept)), values[kept]


def note_gaps(mark: str, filled: Mapping[str, np.ndarray]) -> None:
    """`filled` says in which windows each sample has signal of the mark, as packed bits."""
    votes = np.asarray(sum(np.unpackbits(own).astype(np.int16) for own in filled.values()))
    for sample, own in zip(filled, map(np.unpackbits, filled.values()), strict=True):
        if share := missing_share(own, 2 * (votes - own) >= len(filled)):
            note(
                "incomplete",
                sample,
                f"{mark} of {sample} is empty over {share:.0%} of what the other samples cover, "
                "so it tells nothing there. Is the file cut short?",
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


def note_shallow(samples: pd.DataFrame) -> pd.Series:
    """Returns which rows are."""
    shares = samples.groupby("mark")["independent_fragments"].transform(_share_of_others)
    for sample, rows in samples[shares < _SHALLOW].groupby("sample", sort=False):
        listed = ", ".join(f"{shares[row]:.1%} in {mark}" for row, mark in rows["mark"].items())
        note(
            "shallow",
            str(sample),
            f"{sample} has little of the other samples' depth ({listed}), so it adds little. "
            "Sequence it deeper, or leave it out.",
        )
    return shares < _SHALLOW


def _share_of_others(depths: pd.Series) -> list[float]:
    own = depths.to_numpy(float).clip(1)
    return [own[i] / np.median(np.delete(own, i)) if len(own) > 1 else 1 for i in range(len(own))]


def _note_disagreement(signal: Signal, design: Design, explained: set[str]) -> None:
    mark, names, values = signal
    alike, conditions = correlations(values), design.of(names).conditions
    for row, sample in enumerate(names):
        replicates = [i for i, c in enumerate(conditions) if c == conditions[row] and i != row]
        best = max(alike[row, replicates], default=1)
        if best < _POOR_AGREEMENT and sample not in explained:
            note(
                "poor_agreement",
                sample,
                f"{mark} of {sample} agrees poorly with its replicates (r = {best:.2f} at best). "
                "Is it too shallow, or another sample's?",
            )
