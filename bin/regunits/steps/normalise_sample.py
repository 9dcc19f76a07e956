"""Normalise one sample as the CRUP paper does, for a model that asks for it.

Each mark becomes a log ratio to its control, H3K4me1/H3K4me3 is added, and every track is given
the distribution that it had in the model's training sample.
"""

from pathlib import Path
from typing import Annotated

from regunits.enhancers.quantiles import normalise
from regunits.errors import InputError
from regunits.io.marks import read_marks
from regunits.io.models import read_model, write_normalised
from regunits.io.tables import read_genome
from regunits.steps import OPTIONAL, GenomeFile, Output


def run(
    *,
    tracks: Annotated[dict[str, list[Path]], "A mark's track; several are pooled"],
    controls: Annotated[dict[str, list[Path]], "The track of a mark's control", OPTIONAL],
    genome: GenomeFile,
    model: Annotated[Path, "A model of the paper's recipe"],
    normalised: Annotated[Output, "The normalised tracks"],
) -> None:
    forests = read_model(model)
    if not forests.targets:
        raise InputError("this model needs no normalisation. Go on to predict_enhancers.", model)
    marks, inputs = read_marks(forests.marks, tracks, controls, read_genome(genome))
    write_normalised(normalise(marks, inputs, forests.targets), normalised)
