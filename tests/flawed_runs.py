"""Runs on flawed studies, and how well their results match the truth."""

from dataclasses import dataclass
from unittest.mock import patch

import pandas as pd

from dynamics_cases import Outcome
from regunits import findings
from regunits.cli.run import run
from regunits.marks import ACTIVITY, CONTROL
from regunits.simulate.flaws import FlawedStudy


@dataclass
class FlawedRun(Outcome):
    study: FlawedStudy
    findings: dict[str, findings.Finding]

    def score(self, calls, wanted=None):
        return self.study.score(calls, wanted)

    @property
    def changed(self):
        return self.table("dynamics/changed_enhancers")


def analyse(folder, study, marks=(ACTIVITY, CONTROL), genes=True, **options):
    """Up to the changed enhancers, with genes to tell the promoters."""
    files = study.write(folder, marks)
    settings = {"input": files["input"], "analyses": "crup", **options}
    settings |= {"gtf": files["gtf"]} if genes else {}
    with (
        patch("regunits.plan.report.plan"),
        patch("regunits.plan.targets.plan"),
        patch("regunits.plan.enrichment.plan"),
        findings.collected() as found,
    ):
        run(settings, folder / "out")
    return FlawedRun(folder / "out", study, {finding.kind: finding for finding in found})


def from_counts(folder, sheet, table, **options):
    pd.DataFrame(sheet).to_csv(folder / "samples.csv", index=False)
    settings = {"input": folder / "samples.csv", "counts": table, "analyses": "crup", **options}
    with patch("regunits.plan.report.plan"):
        run(settings, folder / "out")
    return Outcome(folder / "out")
