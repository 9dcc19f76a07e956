"""Find the bins whose enhancer probability differs between two conditions."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np

from regunits.dynamics.permutation import Differences, compare_probabilities
from regunits.errors import InputError, counted
from regunits.io.design import read_design
from regunits.io.dynamics import write_differences
from regunits.io.tracks import has_failed, read_track
from regunits.options.dynamics import PermutationTest
from regunits.steps import Output, SamplesFile, Seed

log = logging.getLogger(__name__)


def run(
    *,
    samples: SamplesFile,
    probability: Annotated[dict[str, Path], "Probability track of a sample of either condition"],
    differences: Annotated[Output, "Significant bins (.npz)"],
    test: PermutationTest,
    seed: Seed = 1,
) -> None:
    design = read_design(samples).of(probability)
    if len(design.levels) != 2:
        raise InputError("--probability must name samples of two conditions.")
    # In the order of their names, so that the sheet's order does not change the shuffle.
    first, second = sorted(design.levels)
    ranked = sorted(
        design.samples, key=dict(zip(design.samples, design.conditions, strict=True)).__getitem__
    )
    design = design.of(name for name in ranked if not has_failed(probability[name]))
    found = Differences(np.zeros(0, int), np.zeros(0), np.zeros(0))
    if len(design.levels) == 2:
        paths = [probability[name] for name in design.samples]
        found = compare_probabilities(lambda i: read_track(paths[i]), design, test, seed)
        differing = counted(len(found.bins), "bin")
        log.info(f"The enhancer probability of {first} and {second} differs in {differing}.")
    write_differences(differences, (first, second), found._asdict())
