"""Judge whether a sample's ChIPs worked and carry the right labels."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from regunits.enhancers.levels import sequenced
from regunits.findings import note
from regunits.io.quality import write_profiles
from regunits.io.tables import read_genome
from regunits.io.tracks import read_pooled, read_track_header
from regunits.options.counting import Quality
from regunits.quality.coverage import Coverage
from regunits.quality.enrichment import fingerprint
from regunits.quality.similarity import profile
from regunits.quality.verdicts import excused_by_spike_in, judge
from regunits.steps import OPTIONAL, GenomeFile, Output

# For each verdict, the kind of finding and the remedy.
_FINDINGS = {
    "failed": ("failed", "Check the file, or accept it with --min_enriched_share 0."),
    "swapped": ("swapped_marks", "Check the sample sheet, or accept it with --trust_marks."),
}
_OUTCOME = "The sample is left out of all calls and comparisons that depend on this."


def run(
    *,
    sample: Annotated[str, "The sample's name"],
    genome: GenomeFile,
    chip: Annotated[dict[str, list[Path]], "A mark's track"],
    control: Annotated[dict[str, list[Path]], "The track of a mark's control", OPTIONAL],
    spike_genome: Annotated[Path | None, "The sequences of a spike-in"] = None,
    assessment: Annotated[Output, "Verdicts, fingerprints and the libraries' facts (JSON)"],
    profiles: Annotated[Output, "Signal per 2 kb, for comparing samples (.npz)"],
    options: Quality,
) -> None:
    sequences = read_genome(genome)
    marks = {mark: Coverage.of(read_pooled(pool, sequences)) for mark, pool in chip.items()}
    pools = dict.fromkeys(map(tuple, control.values()))
    shared = {pool: Coverage.of(read_pooled(pool, sequences)) for pool in pools}
    controls = {mark: shared[tuple(pool)] for mark, pool in control.items()}
    inside = sequenced(library.halves for library in (*marks.values(), *shared.values()))

    judgements = judge(marks, controls, inside, options)
    if spike_genome:
        foreign = read_genome(spike_genome)
        for mark, found in judgements.items():
            spike_in = Coverage.of(read_pooled(chip[mark], foreign))
            judgements[mark] = excused_by_spike_in(found, spike_in, options)
    failed = {mark: found.reason for mark, found in judgements.items() if found.unusable}
    for verdict, (kind, remedy) in _FINDINGS.items():
        if reasons := [found.reason for found in judgements.values() if found.verdict == verdict]:
            note(kind, sample, f"{sample}: {'; '.join(reasons)}. {_OUTCOME} {remedy}")

    about_control = {pool: _describe(pool, library, inside) for pool, library in shared.items()}
    summary = {
        "failed": failed,
        "marks": {m: asdict(judgements[m]) | _describe(chip[m], marks[m], inside) for m in chip},
        "controls": {mark: about_control[tuple(pool)] for mark, pool in control.items()},
    }
    assessment.write_text(json.dumps(summary) + "\n")
    write_profiles(profiles, {mark: profile(marks[mark].windows, inside) for mark in marks})


def _describe(pool: Sequence[Path], library: Coverage, inside: np.ndarray) -> dict[str, Any]:
    independent = library.windows.sum(dtype=float)
    return {
        "fragments": library.copies and round(independent * library.copies),
        "copies": library.copies and round(library.copies, 2),
        "independent_fragments": round(independent),
        "fingerprint": fingerprint(library.windows[inside]).round(5).tolist(),
        "libraries": [read_track_header(path)["notes"] for path in pool],
    }
