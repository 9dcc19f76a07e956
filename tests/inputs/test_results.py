"""Studies that hold less than was asked of them, in both drivers."""

import pytest

from both_drivers import analysed
from example_files import DEMO, DYNAMIC, UNITS
from studies import edit_sheet, simulate


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    """Three conditions that do not differ, and more states than their data can hold."""
    folder = tmp_path_factory.mktemp("flat")
    options = simulate(folder, ["a", "b", "c"], replicates=1, dynamic_share=0)
    edit_sheet(options, lambda sheet: sheet.drop(columns="control"))
    return analysed(folder, options | {"csre_states": 90, "serna_states": 9})


def test_no_difference_is_a_success(flat):
    for name in (DYNAMIC, UNITS):
        assert flat.table(name).empty
        assert list(flat.table(name).columns[:3]) == ["chrom", "start", "end"]
    assert flat.times_said("Found no dynamic enhancers") == 1
    assert "No enhancer differs" in (flat.outdir / "report.html").read_text("utf-8")


def test_states_are_capped_with_the_reason(flat):
    assert flat.times_said(r"The HMM gets \d of the 90 states asked for: only") == 1
    assert flat.times_said(r"Cell states: \d \(9 were asked for, but .* hold no more") == 1


def test_a_later_run_leaves_nothing_stale_and_keeps_the_users_files(flat):
    folder = flat.outdir.parent
    for outdir in ("out", "results"):
        (folder / outdir / "dynamics/notes.txt").write_text("mine")
    later = analysed(folder, {"erna": DEMO / "erna.tsv"}).outdir
    listed = (later / "pipeline_info/files.txt").read_text().splitlines()
    present = {str(path.relative_to(later)) for path in later.rglob("*") if path.is_file()}
    assert present == {*listed, "pipeline_info/files.txt", "dynamics/notes.txt"}
    assert DYNAMIC not in present
