"""The analysis as a whole: planned from options, and run without the rest of the pipeline."""

import numpy as np
import pandas as pd
import pytest

from regunits.errors import InputError
from regunits.genome import Genome
from regunits.simulate.landscape import plant
from regunits.simulate.study import write_study
from serna_cases import analyse, plan, planted_table, saved, sheet


def test_every_table_of_a_planted_time_course(tmp_path):
    table = planted_table(3, 3, mixture="linear")
    samples = [f"t{time}_{i}" for time in (0, 1, 3, 2) for i in (1, 2, 3)]
    names, starts = [f"G{i}" for i in range(660)], 100_000 * np.arange(1, 661) + 12_000
    genes = pd.DataFrame({"chrom": "1", "start": starts, "end": starts + 900, "name": names})
    loci = table[samples].groupby(np.r_[np.arange(60).repeat(3), 60:660]).sum()
    early = loci.index[(loci.iloc[:, :3].mean(axis=1) > 3 * loci.iloc[:, 3:].mean(axis=1))]
    (tmp_path / "sets.gmt").write_text(
        "early\t\t" + "\t".join(f"G{i}" for i in early) + "\nall\t\t" + "\t".join(names)
    )
    (tmp_path / "markers.txt").write_text(f"g{early[0]}\tstem\nNOT_A_GENE\tstem\n")
    (tmp_path / "known.bed").write_text(
        f"1\t{starts[early[0]] - 10_000}\t{starts[early[0]]}\n1\t5\t9\n"
    )
    result = analyse(
        tmp_path,
        erna=saved(table, tmp_path / "erna.tsv"),
        input=sheet(tmp_path, samples),
        gtf=saved(genes.assign(score=0, strand="+"), tmp_path / "genes.bed", header=False),
        expression=saved(
            (5 * loci).set_axis(pd.Index(names, name="gene_id")).reset_index(), tmp_path / "rna.tsv"
        ),
        gene_sets=tmp_path / "sets.gmt",
        marker_genes=tmp_path / "markers.txt",
        known_super_enhancers=tmp_path / "known.bed",
        svm_min_samples=3,
        svm_draws=3,
    )
    found = result("super_enhancers")
    supers = found[found["is_super"]]
    assert len(found) == 660
    assert len(supers) > 40
    assert set(supers["enhancers"]) == {3}
    assert list(supers["gene_name"]) == [f"G{start // 100_000 - 1}" for start in supers["start"]]
    assert supers["correlation"].median() > 0.95
    assert list(found["gene_name"][found["known"]]) == [f"G{early[0]}"]
    assert list(result("known_overlap")["super_enhancers"].notna()) == [False, True]
    assert list(result("signal")["id"]) == list(supers["id"])
    assert list(result("condition_states")["mixture"]) == ["", "", "2+3", ""]
    specific = result("state_enhancers").query("state == 1")
    assert set(specific["gene_name"]) >= {f"G{i}" for i in early if i < 60}
    assert (specific["mean_t0"] > 1.5 * specific["mean_t1"]).all()
    assert result("gene_sets").iloc[0][["group", "id"]].tolist() == ["state_1", "early"]
    assert result("gene_sets")["q_value"][0] < 1e-6
    marker = result("markers").groupby("condition")[["expression", "signal"]].mean()
    assert list(marker.idxmax()) == ["t0", "t0"]
    tests = result("comparisons").query("comparison == 't1_vs_t0'").set_index("gene_name")
    lost = tests.loc[[f"G{i}" for i in early if i < 60]]
    assert lost["log2_fold_change"].max() < -1
    assert lost["q_value"].median() < 0.01
    assert result("classification").query("loci == 20")["mean"].is_monotonic_decreasing


def test_counts_are_scaled_for_depth_and_normalised_values_are_not(tmp_path):
    table = planted_table().set_index("id")
    table["t0_2"] = 4 * table["t0_1"]
    for name, values, ratio in (
        ("counts", table, 1),
        ("tpm", table * 0.37, 4),
        ("log", np.log2(table + 1), 4),
    ):
        path = saved(values.reset_index(), tmp_path / name / "erna.tsv")
        signal = analyse(path.parent, erna=path, erna_unit="log2" if name == "log" else "auto")(
            "signal"
        )
        assert np.allclose(signal["t0_2"], ratio * signal["t0_1"], rtol=1e-3)


def test_one_dominant_enhancer_does_not_make_all_others_differ(tmp_path):
    table = planted_table(1, 6).set_axis(["id", "a_1", "a_2", "a_3", "b_1", "b_2", "b_3"], axis=1)
    table.iloc[0, 4:] = 3 * table.iloc[:, 4:].sum()
    erna, samples = saved(table, tmp_path / "erna.tsv"), sheet(tmp_path, table.columns[1:])
    tests = analyse(tmp_path, erna=erna, input=samples)("comparisons")
    assert len(tests) > 40
    assert tests["start"][tests["q_value"].idxmin()] == 100_000
    assert abs(tests["log2_fold_change"].median()) < 0.2  # by totals, it would be −2
    assert (tests["q_value"] < 0.01).mean() < 0.05


def test_row_order_changes_no_byte(tmp_path):
    table, results = planted_table(), []
    for name, rows in ("a", table), ("b", table.sample(frac=1, random_state=0)):
        analyse(tmp_path / name, erna=saved(rows, tmp_path / name / "erna.tsv"))
        results.append({p.name: p.read_bytes() for p in (tmp_path / name / "serna").iterdir()})
    assert results[0] == results[1]


def test_awkward_names_stay_text_and_empty_samples_are_left_out(tmp_path):
    names = ["NA", "007", 'wt "1"', "größe", "nan", "<b>"]
    table = planted_table().set_axis(["id", *names], axis=1).assign(empty=0)
    result = analyse(tmp_path, erna=saved(table, tmp_path / "erna.tsv"))
    assert list(result("sample_states")["sample"]) == names
    assert sorted(result("sample_correlation")["sample"]) == sorted(names)


def test_excluded_sequences_and_blacklisted_enhancers_are_left_out(tmp_path):
    table = planted_table()
    table.loc[len(table)] = ["chrM:1-400", *[10**6] * 6]
    (tmp_path / "blacklist.bed").write_text("1\t100000\t110000\n")
    erna = saved(table, tmp_path / "erna.tsv")
    loci = analyse(tmp_path, erna=erna, blacklist=tmp_path / "blacklist.bed")("super_enhancers")
    assert (len(loci), loci["start"].min()) == (659, 200_000)


@pytest.mark.parametrize(("rows", "samples"), [(780, 1), (780, 2), (1, 6), (7, 6)])
def test_too_little_data_gives_loci_but_no_states(tmp_path, rows, samples):
    table = planted_table().iloc[:rows, : samples + 1]
    result = analyse(tmp_path, erna=saved(table, tmp_path / "erna.tsv"))
    assert len(result("super_enhancers"))
    assert list(result("sample_states").columns) == ["sample", "state"]


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("input", "sample,condition\nt0_1,a\nt9_9,b\n", "no column for the sheet's t9_9"),
        ("known_super_enhancers", "scaffold7\t1\t900\n", "share no name"),
        ("known_super_enhancers", "", "no regions"),
        ("gtf", "scaffold7\t1\t900\tG\t0\t+\n", "share no name"),
        ("marker_genes", "SOX2\n", "needs --gtf"),
    ],
)
def test_mismatches_stop_the_run_before_it_starts(tmp_path, option, text, message):
    (tmp_path / "file").write_text(text)
    erna = saved(planted_table(), tmp_path / "erna.tsv")
    with pytest.raises(InputError, match=message):
        plan(tmp_path, erna=erna, **{option: tmp_path / "file"})


def test_a_table_too_large_to_check_early_is_checked_by_its_step(tmp_path, monkeypatch):
    monkeypatch.setattr("regunits.plan.serna._PREVIEW_CELLS", 60)
    (tmp_path / "file").write_text("scaffold7\t1\t900\tG\t0\t+\n")
    erna = saved(planted_table(), tmp_path / "erna.tsv")
    for option in ("gtf", "known_super_enhancers", "blacklist"):
        with pytest.raises(InputError, match="share no name"):
            analyse(tmp_path, erna=erna, **{option: tmp_path / "file"})


def test_h3k27ac_has_the_folder_serna_unless_there_is_enhancer_rna(tmp_path):
    landscape = plant(Genome.of({"chr1": 1_000_000}), ["a", "b"], 1, seed=1)
    study = write_study(landscape, tmp_path, seed=1)["input"]
    (tmp_path / "erna.tsv").write_text("id\ta_1\tx\n1:100-400\t3\t5\n")

    def folders(**settings):
        tasks = plan(tmp_path, input=study, **settings)["tasks"]
        return [task["id"] for task in tasks if task["step"] == "stitch_enhancers"]

    assert folders() == ["serna"]
    assert folders(erna=tmp_path / "erna.tsv") == ["serna", "super_enhancers"]
    assert folders(analyses="crup") == []
    with pytest.raises(InputError, match="nothing to start from"):
        folders(analyses="serna")


def cage_states(tmp_path, table):
    states = analyse(tmp_path, erna=saved(table, tmp_path / "erna.tsv"))("sample_states")
    return states.set_index("sample")["state"]


def test_ipsc_neural_stem_cells_and_neurons_are_three_states(data, tmp_path):
    table = pd.read_csv(
        data / "serna/ipsc_neuron/ssCAGE_6samples.enhancers.counts.tsv.gz", sep="\t"
    )
    assert list(cage_states(tmp_path, table)) == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("kept", [1, 0.02])
def test_states_follow_cell_type_not_depth(data, tmp_path, kept):
    table = pd.read_csv(
        data / "serna/ipsc_neuron/CFCseq_22samples.enhancers.counts.tsv.gz", sep="\t"
    )
    thinned = table.columns[2:7:2]  # a replicate of each deep cell type
    table[thinned] = np.random.default_rng(0).binomial(table[thinned], kept)
    states = cage_states(tmp_path, table)
    assert list(states[:6]) == [1, 1, 2, 2, 3, 3]
    assert set(states.filter(like="DMSO")) == {4}
    assert states.filter(like="PMA").min() == 5
    assert (
        states.groupby(states.index.str.replace(r"_(wo)?PAP.*", "", regex=True)).nunique().max()
        == 1
    )
