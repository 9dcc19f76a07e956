"""Train one hidden Markov model on the specificity matrix."""

import logging
from functools import partial
from typing import Annotated

import numpy as np
from tqdm import tqdm

from regunits.chromatin import Fit
from regunits.csre.starts import capacity, entropy_start, random_start
from regunits.csre.training import train
from regunits.findings import note
from regunits.io.csre import read_observations, write_fit
from regunits.options.csre import CsreTraining
from regunits.steps import MatrixFile, Output, Seed

log = logging.getLogger(__name__)


def run(
    *,
    matrix: MatrixFile,
    states: Annotated[int, "Number of states; fewer are used if the data cannot hold them"] = 30,
    restart: Annotated[int, "Which random start to use; 0 is the entropy-based start"] = 0,
    seed: Seed = 1,
    model: Annotated[Output, "The trained model"],
    options: CsreTraining,
    threads: int = 1,
) -> None:
    data = read_observations(matrix)
    most, reason = capacity(data.matrix, len({pair.cell_type for pair in data.cell_marks}))
    if most < states:
        log.info("The HMM gets %d of the %d states asked for: %s.", most, states, reason)
    rng = np.random.default_rng([seed, restart])
    guess = partial(random_start, rng=rng) if restart else entropy_start
    start = partial(guess, states=min(states, most))

    with tqdm(desc=f"Training {states} states", unit=" passes", disable=None, leave=False) as bar:

        def progress(log_likelihood: float) -> None:
            bar.set_postfix_str(f"log-likelihood {log_likelihood:,.0f}", refresh=False)
            bar.update()

        trained = train(data.matrix, data.offsets, start, options, threads, progress)
    if not trained.converged:
        message = "The HMM was still improving when it stopped. Raise --csre_iterations."
        note("not_converged", f"{states} states", message)
    fit = Fit(
        cell_marks=data.cell_marks,
        bin_size=data.bin_size,
        max_cells=data.max_cells,
        bins=data.matrix.shape[0],
        requested_states=states,
        start=f"random_{restart}" if restart else "entropy",
        **vars(trained),
    )
    write_fit(fit, model)
