"""The published tables, on odd designs and on real reads."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from dynamics_cases import SMALL, Outcome, analyse_landscape, analyse_tracks
from regunits.cli.run import run
from regunits.errors import InputError
from regunits.simulate import assays
from regunits.simulate.landscape import plant
from studies import files_of

LANDSCAPE = plant(SMALL, ["A", "B", "C"], 2, seed=7)
COLUMNS = [
    *("chrom", "start", "end", "id", "summit", "p_value", "q_value"),
    *("pattern", "active_in", "cluster"),
]


def with_failures(*failed):
    """Input in place of these samples' H3K27ac."""

    def track_of(sample, mark):
        flat = sample in failed and mark == "H3K27ac"
        return assays.chip(LANDSCAPE, sample, "flat" if flat else mark, 7)

    return track_of


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return analyse_landscape(tmp_path_factory.mktemp("whole"), LANDSCAPE, 7)


def test_the_tables_agree_with_each_other(whole):
    dynamic, samples = whole.dynamic, list(LANDSCAPE.samples)
    assert list(dynamic) == COLUMNS + samples
    assert dynamic["id"].is_unique
    assert (dynamic["end"] - dynamic["start"]).min() >= 500
    assert dynamic["summit"].between(dynamic["start"], dynamic["end"]).all()
    means = dynamic[samples].to_numpy().reshape(-1, 3, 2).mean(axis=2)
    assert np.ptp(means, axis=1).min() >= 0.4999
    assert set(dynamic["id"]) <= set(whole.significant["id"])
    assert whole.table("dynamics/dynamic_activity")["id"].equals(dynamic["id"])
    tested = whole.table("dynamics/all_enhancers")
    assert tested["comparison"].unique().tolist() == ["B_vs_A", "C_vs_A", "C_vs_B"]
    assert set(whole.table("dynamics/enhancer_counts")["id"]) <= set(tested["id"])


def test_enhancer_counts_are_raw(whole):
    counts = whole.table("dynamics/enhancer_counts").query("chrom == 'chr1'")
    values = assays.chip(LANDSCAPE, "B_2", "H3K27ac", 7).values
    expected = [values[row.start // 100 : row.end // 100].sum() for row in counts.itertuples()]
    assert counts["B_2"].tolist() == expected


def test_the_order_of_conditions_changes_no_call(tmp_path, whole):
    backwards = analyse_landscape(tmp_path, LANDSCAPE, 7, samples=list(LANDSCAPE.samples)[::-1])
    same = ["chrom", "start", "end", "id", "summit", "p_value", *LANDSCAPE.samples]
    pd.testing.assert_frame_equal(backwards.dynamic[same], whole.dynamic[same])
    assert backwards.dynamic["pattern"].str[::-1].equals(whole.dynamic["pattern"])


def test_two_cores_write_the_same_bytes(tmp_path, whole):
    run({"input": whole.folder.parent / "samples.csv", "analyses": "crup"}, tmp_path, cpus=2)
    for folder in ("dynamics", "qc"):
        assert files_of(whole.folder / folder).items() <= files_of(tmp_path / folder).items()


def test_a_failed_sample_is_left_out_and_a_failed_condition_unknown(tmp_path, caplog):
    outcome = analyse_tracks(tmp_path, LANDSCAPE.samples, with_failures("A_2", "C_1", "C_2"))
    assert set(outcome.dynamic["pattern"]) == {"10?", "01?"}
    assert set(outcome.table("dynamics/all_enhancers")["comparison"]) == {"B_vs_A"}
    for name in ("dynamic_enhancers", "dynamic_activity", "enhancer_counts"):
        table = outcome.table(f"dynamics/{name}")
        assert table.columns[table.isna().all()].tolist() == ["A_2", "C_1", "C_2"]
    assert "A_2: the H3K27ac ChIP failed" in caplog.text
    assert "C has no sample that passed QC" in caplog.text


@pytest.mark.parametrize("failed", [["B_1"], ["A_1", "B_1"]])
def test_nothing_to_compare_leaves_headers(tmp_path, failed):
    outcome = analyse_tracks(tmp_path, {"A_1": "A", "B_1": "B"}, with_failures(*failed))
    assert list(outcome.dynamic) == [*COLUMNS, "A_1", "B_1"]
    assert outcome.dynamic.empty
    assert outcome.table("dynamics/all_enhancers").empty


def test_one_condition_gets_counts_and_a_hint(tmp_path):
    outcome = analyse_landscape(tmp_path, LANDSCAPE, 7, samples=["A_1"])
    assert len(outcome.table("dynamics/enhancer_counts")) > 50
    assert not (outcome.folder / "dynamics/dynamic_enhancers.tsv").exists()
    assert "second condition" in (outcome.folder / "pipeline_info/parameters.json").read_text(
        "utf-8"
    )


def test_names_stay_text(tmp_path):
    stands_for = {"NA": "A_1", "007": "A_2", "control": "B_1", "wt.rep é": "B_2"}
    design = dict(zip(stands_for, ["-/-", "-/-", '1 "µM"', '1 "µM"'], strict=True))
    outcome = analyse_tracks(
        tmp_path, design, lambda sample, mark: assays.chip(LANDSCAPE, stands_for[sample], mark, 7)
    )
    assert set(outcome.dynamic["active_in"]) == set(design.values())
    assert set(outcome.dynamic.columns[len(COLUMNS) :]) == set(design)
    assert set(outcome.significant["comparison"]) == {'1 "µM"_vs_-/-'}
    assert set(outcome.table("qc/correlation")["other"]) == set(design)


@pytest.mark.parametrize("genes", [False, True])
def test_h3k27ac_alone_shows_the_enhancer_of_ephb2(tmp_path, data, genes):
    rows = [f"c{n},c{n},H3K27ac,{data}/chip/mesc_chr4/Condition{n}.H3K27ac.bam\n" for n in (1, 2)]
    (tmp_path / "sheet.csv").write_text("sample,condition,mark,file\n" + "".join(rows))
    gtf = {"gtf": data / "annotation/mm10.refGene.txt.gz"} if genes else {}
    with patch("regunits.plan.report.plan"):
        run({"input": tmp_path / "sheet.csv", "analyses": "crup", **gtf}, tmp_path / "out")
    changed = Outcome(tmp_path / "out").table("dynamics/changed_enhancers")
    [there] = changed.query("start < 136777700 and end > 136776100").itertuples()
    assert (there.cluster, there.gene_name) == ("c2", "Ephb2" * genes)


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize(
    ("folder", "start", "end"),
    [("chip/mesc_chr4", 136_776_100, 136_777_700), ("crupr/example/bam", 26_843_600, 26_845_600)],
)
def test_the_papers_reads_show_their_gained_enhancer(tmp_path, data, folder, start, end, published):
    rows = [
        f"{name},{name},{mark},{data / folder / name}.{mark}.bam\n"
        for name in ("Condition1", "Condition2")
        for mark in (*assays.MARKS, "Input")
    ]
    (tmp_path / "sheet.csv").write_text("sample,condition,mark,file\n" + "".join(rows))
    model = {"model": data / "crupr/model"} if published else {}
    run({"input": tmp_path / "sheet.csv", "analyses": "crup", **model}, tmp_path / "out")
    outcome = Outcome(tmp_path / "out")
    there = outcome.dynamic.query(f"start < {end} and end > {start}")
    assert set(there["active_in"]) == {"Condition2"}
    assert set(outcome.table("qc/samples")["verdict"]) <= {"passed", "not judged"}


def test_too_many_conditions_are_refused_before_any_work(tmp_path):
    track = assays.chip(LANDSCAPE, "A_1", "Input", 7)
    with pytest.raises(InputError, match="33 conditions"):
        analyse_tracks(tmp_path, {f"s{i}": f"c{i}" for i in range(33)}, lambda *_: track)
