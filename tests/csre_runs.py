"""Runs of CsreHMM alone."""

from unittest.mock import patch

from regunits.cli.run import run


def analyse(sheet, outdir, **settings):
    """Without the report, which would take most of the time."""
    with patch("regunits.plan.report.plan"):
        run({"input": sheet, "analyses": "csre", **settings}, outdir)
    return outdir / "csre"
