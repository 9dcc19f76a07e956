"""Which comparisons of super-enhancers a study allows, and under which design."""

import logging
from itertools import combinations

import numpy as np

from regunits.count_model import SiteCounts
from regunits.design import Comparison, Design
from regunits.dynamics.comparison import no_change, testable
from regunits.errors import a_few
from regunits.findings import note
from regunits.serna.samples import design_of
from regunits.serna.signal import RnaSignal

log = logging.getLogger(__name__)

MAX_CONDITIONS = 32  # whose pairs are all compared unasked; a limit of the table's size


def testable_in_chromatin(
    sites: SiteCounts, wanted: list[Comparison] | None
) -> tuple[Design, list[Comparison], np.ndarray]:
    """The design, the comparisons and what counts as no change in each, as for single sites."""
    design, pairs, _ = testable(sites, _all_pairs(sites.design) if wanted is None else wanted)
    return design, pairs, no_change(sites, design, pairs)


def testable_in_rna(
    rna: RnaSignal, sheet: Design, wanted: list[Comparison] | None
) -> tuple[Design, list[Comparison]]:
    """The design of the samples that have a condition, and the comparisons among them."""
    design = design_of(rna.samples[rna.samples["condition"] != ""], sheet)
    if sheet.covariates and (lacking := [s for s in design.samples if s not in sheet.samples]):
        message = (
            f"The sheet has no row for {a_few(lacking)} of --erna, so they are not adjusted for "
            f"{a_few(sheet.covariates)}. Name them as in the sheet."
        )
        note("missing_covariate", a_few(lacking), message)
    pairs = _all_pairs(design) if wanted is None else wanted
    pairs = [pair for pair in pairs if set(pair) <= set(design.levels)]
    if pairs and not rna.counted:
        log.info("Super-enhancers are tested only on counts.")
        return design, []
    design, confounded = design.unconfounded(pairs)
    for name in confounded:
        message = f"Among the samples of --erna, `{name}` goes with the condition. It is left out."
        note("confounded", name, message)
    return design, pairs


def _all_pairs(design: Design) -> list[Comparison]:
    if len(design.levels) > MAX_CONDITIONS:
        log.info("Super-enhancers are not tested. Choose the pairs: --reference or --contrasts.")
        return []
    return [Comparison(*pair) for pair in combinations(design.levels, 2)]
