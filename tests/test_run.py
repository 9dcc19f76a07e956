"""Whole runs, as users start them."""

import json
import subprocess
import sys
from unittest.mock import patch

import pandas as pd
import pytest

from regunits import intervals
from regunits.cli.main import main
from regunits.io.tables import read_table
from regunits.simulate.demo import write_demo
from studies import ROOT, analyse, edit_sheet, files_of, simulate


def refusal(capsys, options, outdir):
    with pytest.raises(SystemExit, match="2"):
        main(
            ["run", *(f"--{name}={value}" for name, value in options.items()), f"--outdir={outdir}"]
        )
    assert not outdir.exists()
    return capsys.readouterr().err


def test_the_bundled_example_is_what_the_simulator_writes(tmp_path):
    write_demo(tmp_path)
    bundled = files_of(ROOT / "assets/demo")
    assert set(files_of(tmp_path)) == set(bundled)
    for name in ("samples.csv", "planted_enhancers.tsv", "expression.tsv", "sets.gmt"):
        assert (tmp_path / name).read_bytes() == bundled[name]


def test_the_demo_keeps_inputs_that_the_user_has_edited(tmp_path):
    sheet = "sample,condition,mark,file\nmine,stem,CTCF,stem_1.H3K27ac.bam\n"
    (tmp_path / "demo_inputs").mkdir()
    (tmp_path / "demo_inputs/samples.csv").write_text(sheet)
    with patch("regunits.cli.run.main") as analysis:
        main(["demo", f"--outdir={tmp_path}"])
    assert f"--input={tmp_path}/demo_inputs/samples.csv" in analysis.call_args[0][0]
    assert (tmp_path / "demo_inputs/samples.csv").read_text() == sheet
    assert set(files_of(tmp_path / "demo_inputs")) == set(files_of(ROOT / "assets/demo"))


def test_the_example_gives_back_what_was_planted(demo_results):
    planted = read_table(ROOT / "assets/demo/planted_enhancers.tsv", ["target"])
    dynamic = planted[planted["active_in"] != "stem,progenitor,neuron"]
    every = read_table(demo_results / "dynamics/all_enhancers.tsv")
    assert (intervals.covered(planted, every) > 0).mean() >= 0.95

    called = read_table(demo_results / "dynamics/dynamic_enhancers.tsv")
    i, j = intervals.overlaps(dynamic, called)
    right = dynamic["active_in"].to_numpy()[i] == called["active_in"].to_numpy()[j]
    assert len(set(i[right])) >= 0.8 * len(dynamic)
    assert len(set(j[right])) >= 0.9 * len(called)

    units = read_table(demo_results / "targets/regulatory_units.tsv")
    i, j = intervals.overlaps(dynamic, units)
    right = dynamic["target"].to_numpy()[i] == units["gene_id"].to_numpy()[j]
    assert right.sum() >= 0.8 * (dynamic["target"] != "").sum()


def test_results_depend_on_neither_cores_nor_row_order(tmp_path, capsys):
    options = simulate(tmp_path, ["a", "b", "c"])
    one = files_of(analyse(options, tmp_path / "one"))
    edit_sheet(options, lambda s: s.sample(frac=1, random_state=1).sort_values("condition"))
    main(
        ["run", *(f"--{n}={v}" for n, v in options.items()), f"--outdir={tmp_path}/two", "--cpus=2"]
    )
    assert files_of(tmp_path / "two") == one
    assert capsys.readouterr().out.endswith(f"Report: {tmp_path}/two/report.html\n")


def test_unequal_replicates_and_a_shared_control(tmp_path):
    options = simulate(tmp_path, ["a", "b"])
    edit_sheet(options, lambda s: s[s["sample"] != "b_2"].assign(control="a_1.Input.npz"))
    called = read_table(analyse(options, tmp_path / "out") / "dynamics/dynamic_enhancers.tsv")
    assert list(called.columns[-3:]) == ["a_1", "a_2", "b_1"]
    assert set(called["active_in"]) == {"a", "b"}


def test_samples_may_be_named_like_numbers_or_columns(tmp_path):
    options = simulate(tmp_path, ["a", "b", "c"], replicates=1)
    names = {"a_1": "control", "b_1": "007", "c_1": "NA"}
    edit_sheet(options, lambda s: s.replace(names).assign(condition=s["sample"].map(names)))
    expression = options["expression"].read_text().partition("\n")[2]
    options["expression"].write_text("gene_id\tcontrol\t007\tNA\n" + expression)
    units = read_table(analyse(options, tmp_path / "out") / "targets/regulatory_units.tsv")
    assert {"control", "007", "NA"} <= set(units["active_in"])
    assert units.eval("correlation >= 0.9 or probability > 0.5").all()


def test_a_second_run_leaves_nothing_stale(tmp_path):
    options, outdir = simulate(tmp_path, ["a", "b"], replicates=1), tmp_path / "out"
    analyse(options, outdir)
    (outdir / "targets/notes.txt").write_text("mine")
    edit_sheet(options, lambda sheet: sheet[sheet["condition"] == "a"])
    again = files_of(analyse({"input": options["input"]}, outdir))
    fresh = files_of(analyse({"input": options["input"]}, tmp_path / "fresh"))
    assert again == fresh | {"targets/notes.txt": b"mine"}


def test_every_bad_file_is_reported_at_once(tmp_path, capsys):
    options = simulate(tmp_path, ["a", "b"], replicates=1)
    (tmp_path / "a_1.H3K27ac.npz").unlink()
    (tmp_path / "b_1.Input.npz").write_text("damaged")
    message = refusal(capsys, options, tmp_path / "out")
    assert "a_1.H3K27ac.npz: no such file" in message
    assert "b_1.Input.npz: not a whole" in message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give a sample sheet"),
        ({"input": "absent.csv"}, "there is no file"),
        ({"min_correlation": "0,9"}, "--min_correlation must be a number"),
        ({"peak_cutoff": 5}, "at most 1"),
        ({"analyses": "crop"}, "takes crup, csre, serna"),
        ({"min_corr": 1}, "unrecognized arguments"),
    ],
)
def test_bad_options(tmp_path, capsys, options, message):
    assert message in refusal(capsys, options, tmp_path / "out")


def test_a_step_that_fails_writes_nothing(tmp_path):
    pd.DataFrame({"sample": ["a"]}).to_csv(tmp_path / "sheet.csv")
    with pytest.raises(SystemExit, match="2"):
        main(["list_files", f"--sheet={tmp_path}/sheet.csv", f"--files={tmp_path}/files.json"])
    assert [path.name for path in tmp_path.iterdir()] == ["sheet.csv"]


def test_an_output_may_be_a_pipe():
    script, sheet = ROOT / "bin/list_files.py", ROOT / "assets/demo/samples.csv"
    words = [sys.executable, script, f"--sheet={sheet}", "--files=/dev/stdout"]
    assert len(json.loads(subprocess.check_output(words))) == 24


def test_a_sheet_that_allows_no_analysis_says_so(tmp_path, capsys):
    options = simulate(tmp_path, ["a"], replicates=1)
    edit_sheet(options, lambda sheet: sheet.assign(mark="Input", control=""))
    assert "allow no analysis" in refusal(capsys, {"input": options["input"]}, tmp_path / "out")
    edit_sheet(options, lambda sheet: sheet.assign(mark="CTCF"))
    outdir = analyse({"input": options["input"]}, tmp_path / "out")
    assert "none of the three" in (outdir / "pipeline_info/summary.txt").read_text()
