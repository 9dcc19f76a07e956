"""Runs on flawed studies, and how well their results match the truth."""

from dataclasses import dataclass
from unittest.mock import patch

import numpy as np

from dynamics_cases import Outcome, Score
from regunits import findings
from regunits.cli.run import run
from regunits.intervals import overlaps
from regunits.marks import ACTIVITY, CONTROL
from regunits.simulate.flaws import FlawedStudy


@dataclass
class FlawedRun(Outcome):
    study: FlawedStudy
    findings: dict[str, findings.Finding]

    def score(self, calls, wanted=None):
        """`found` is a share of the `wanted` enhancers, which are by default the switched ones."""
        levels = self.study.levels.to_numpy()
        wanted = levels.min(axis=1) <= 0.1 if wanted is None else wanted
        call, site = overlaps(calls, self.study.landscape.enhancers)
        right = np.unique(call[np.ptp(levels, axis=1)[site] > 0])
        found = wanted[np.unique(site)].sum() / max(wanted.sum(), 1)
        return Score(found, 1 - len(right) / len(calls) if len(calls) else 0)

    @property
    def changed(self):
        return self.table("dynamics/changed_enhancers")


def analyse(folder, study, marks=(ACTIVITY, CONTROL), **options):
    """Up to the changed enhancers, with genes to tell the promoters."""
    files = study.write(folder, marks)
    settings = {"input": files["input"], "gtf": files["gtf"], "analyses": "crup", **options}
    with (
        patch("regunits.plan.report.plan"),
        patch("regunits.plan.targets.plan"),
        patch("regunits.plan.enrichment.plan"),
        findings.collected() as found,
    ):
        run(settings, folder / "out")
    return FlawedRun(folder / "out", study, {finding.kind: finding for finding in found})
