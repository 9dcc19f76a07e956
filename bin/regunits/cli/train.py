"""Train an enhancer model on your own sample, for `regunits run --model`.

Enhancers are the accessibility peaks that overlap --enhancers; active and inactive promoters
come from --expression. A fifth of the genome is left out, on which `regunits evaluate` tests.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

import pandas as pd
from tqdm import tqdm

from regunits.cli.labelled import Labelled, find_sample, read_labelled, require_sites
from regunits.cli.step import run_command
from regunits.enhancers import sites
from regunits.errors import InputError
from regunits.io.models import write_model
from regunits.io.sheet import canonical_mark
from regunits.io.tables import write_table
from regunits.marks import PROMOTER
from regunits.model import CORE_MARKS, MAIN_MARKS, SIX_MARKS, Model, model_marks
from regunits.options.counting import ChipCounting
from regunits.options.expression import Expression
from regunits.options.training import KnownSample, Training
from regunits.steps import Output

log = logging.getLogger(__name__)

_LEAST_SITES = {sites.ENHANCER: 20, sites.ACTIVE_PROMOTER: 10, sites.INTERGENIC: 100}


def main(argv: Sequence[str]) -> None:
    run_command("train", __doc__, run, argv)


def run(
    *,
    output: Annotated[Output, "The model to write, such as model.npz"],
    search_table: Annotated[Output, "AUC-PR for each number of trees and bins, with --search"],
    known: KnownSample,
    training: Training,
    counting: ChipCounting,
    expression: Expression,
) -> None:
    if training.recipe != "paper" and (
        training.search or training.flanking_bins != Training.flanking_bins
    ):
        raise InputError("--search and --flanking_bins go with --recipe paper.")
    sample, genome = find_sample(known)
    marks = _marks(training, list(sample.tracks()))
    data = read_labelled(sample, genome, marks, known, counting, expression)
    used = data.sites[~sites.held_out(data.sites["bin"].to_numpy())]
    needless = () if PROMOTER in marks else (sites.ACTIVE_PROMOTER,)
    require_sites(used, {k: n for k, n in _LEAST_SITES.items() if k not in needless}, "training")

    searched = pd.DataFrame(columns=["trees", "flanking_bins", "auc_pr", "auc_pr_sd"])
    if training.recipe == "paper":
        model, found = _by_paper(data, used, training, known)
        searched = searched if found is None else found
    else:
        model = _by_rings(data, used, training, known)
    notes = {
        "name": f"trained on {sample.name}",
        "sites": used["label"].value_counts().sort_index().to_dict(),
        "fingerprint": data.fingerprint,
        "seed": known.seed,
    }
    write_model(replace(model, notes=notes), output)
    write_table(searched, search_table)
    log.info(f"Trained a model of {model.active.trees} trees a forest on {', '.join(marks)}.")


def _marks(training: Training, available: list[str]) -> tuple[str, ...]:
    """Those that `--marks` asks for, in the order in which models read them."""
    sets = {"3": CORE_MARKS, "6": SIX_MARKS}
    if training.marks == "auto":
        few = CORE_MARKS if training.recipe == "paper" else model_marks(available)
        return SIX_MARKS if set(SIX_MARKS) <= set(available) else few
    named = sets.get(training.marks) or [
        *map(canonical_mark, training.marks.replace(",", " ").split())
    ]
    core = model_marks(named, next((mark for mark in named if mark in MAIN_MARKS), ""))
    if not core or (training.recipe == "paper" and core != CORE_MARKS):
        raise InputError(
            f"--marks needs one of {', '.join(MAIN_MARKS)} or, with --recipe paper, all of "
            f"{', '.join(CORE_MARKS)}. It has {training.marks!r}."
        )
    return (*core, *dict.fromkeys(m for m in named if m not in (*core, *MAIN_MARKS)))


def _by_rings(data: Labelled, used: pd.DataFrame, training: Training, known: KnownSample) -> Model:
    from regunits.enhancers.signal import measure_signal
    from regunits.enhancers.training import train_rings

    signal = measure_signal(data.marks, data.controls, data.blacklist)
    if not signal.enriched:
        raise InputError(f"{signal.main_mark} is not enriched here, so there is nothing to learn.")
    rings = signal.rings(used["bin"].to_numpy(), tuple(data.marks))
    return train_rings(rings, used["label"].to_numpy(str), training.trees, known.seed, known.cpus)


def _by_paper(
    data: Labelled, used: pd.DataFrame, training: Training, known: KnownSample
) -> tuple[Model, pd.DataFrame | None]:
    from regunits.enhancers.paper_training import Examples, search, train_paper

    bins, labels = used["bin"].to_numpy(), used["label"].to_numpy(str)
    examples = Examples.of(data.marks, data.controls, bins, labels)
    trees, flank, table = training.trees, training.flanking_bins, None
    if training.search:
        for label in _LEAST_SITES:
            if len(set(examples.folds[labels == label])) < sites.FOLDS:
                raise InputError(f"--search needs {label} sites spread over more of the genome.")
        progress = partial(tqdm, desc="search", disable=None, leave=False)
        table = search(examples, training.search_repeats, known.seed, known.cpus, progress)
        trees, flank, area, _ = next(table.itertuples(index=False))
        log.info(f"Best by cross-validation: {trees} trees, {flank} bins, AUC-PR {area:.3f}.")
    return train_paper(examples, trees, flank, known.seed), table
