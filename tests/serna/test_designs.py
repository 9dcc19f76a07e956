"""Super-enhancers under the designs and flaws of real studies, from RNA, counts and reads."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from regunits import findings
from regunits.cli.step import run_step
from regunits.count_model import ENHANCER, CountModel, SiteCounts
from regunits.design import Comparison, Design
from regunits.intervals import overlaps
from regunits.io.site_counts import write_site_counts
from regunits.io.tables import read_table
from regunits.plan.serna import FOLDERS, products
from regunits.serna.comparison import clearest, compare_conditions, size_classes
from regunits.serna.loci import Members
from regunits.serna.ranking import rank_loci
from regunits.simulate.flaws import FlawedStudy, Flaws
from regunits.statistics import benjamini_hochberg
from serna_cases import analyse, planted_table, saved, sheet

PLACE = r"(?P<chrom>\w+):(?P<start>\d+)-(?P<end>\d+)"


def places(table):
    return table["id"].str.extract(PLACE).astype({"start": int, "end": int})


def test_loci_chosen_by_their_noise_are_not_called_by_it():
    rng, sizes = np.random.default_rng(0), np.r_[np.ones(18_000, int), np.full(1200, 6)]
    members = Members(np.arange(sizes.sum()), np.arange(len(sizes)).repeat(sizes))
    means = rng.lognormal(5, 0.8, (sizes.sum(), 1)) * np.ones(4)
    changed = rng.random(len(sizes)) < 0.05
    means[changed[members.locus], 2:] /= np.where(sizes > 1, 8, 2)[members.locus][
        changed[members.locus], None
    ]
    noise = rng.lognormal(0, 0.25 * rng.lognormal(0, 0.35, (len(means), 1)), means.shape)
    counts = rng.poisson(means * noise)
    model = CountModel.plain(counts.astype("f4"), np.ones(4)).summed(members.locus)
    ranking = rank_loci(model.counts, np.ones(4), {"a": [0, 1], "b": [2, 3]}, 10)
    classes, design = size_classes(members, counts.sum(axis=1)), Design([*"1234"], [*"aabb"])
    tests = compare_conditions(model, classes, ranking, design, [Comparison("a", "b")], 0.3)
    called = tests.index[tests["q_value"] <= 0.05]
    plainly = tests.index[benjamini_hochberg(tests["p_value"]) <= 0.05]
    assert changed[called].mean() >= 0.92
    assert np.sum(~changed[plainly]) > np.sum(~changed[called])
    assert changed[called].sum() > 0.6 * changed[tests.index].sum()


def test_many_comparisons_do_not_add_up_false_loci():
    rng, changed = np.random.default_rng(0), np.arange(20_000) < 4000
    tables = []
    for name in "abcdef":
        p = np.where(changed, 1e-9, rng.random(len(changed)))
        columns = {"log2_fold_change": 1.0, "p_value": p, "q_value": benjamini_hochberg(p)}
        tables.append(pd.DataFrame(columns).assign(comparison=name))
    called = clearest(pd.concat(tables)).query("q_value <= 0.05").index
    assert changed[called].sum() == changed.sum()
    assert changed[called].mean() >= 0.95


def test_copy_number_makes_no_super_enhancer_differ(tmp_path):
    study = FlawedStudy.of(Flaws(aneuploid=0.5, copy_ratios=(0.4, 3.0), switched=0.3), 1, 20, 2, 3)
    files = study.write(tmp_path)
    result = analyse(tmp_path, input=files["input"], gtf=files["gtf"])
    tests = result("comparisons")
    locus, site = overlaps(tests, study.landscape.enhancers)
    differs = np.isin(tests.index, locus[np.ptp(study.levels.to_numpy(), axis=1)[site] > 0])
    assert (~differs).sum() >= 10
    assert tests["log2_fold_change"][~differs].abs().max() < 1
    assert tests["q_value"][~differs].min() > 0.05 > tests["q_value"].min()
    assert set(result("samples")["source"]) == {"H3K27ac"}


@pytest.mark.parametrize("option", ["erna", "counts"])
def test_donors_and_the_reference_reach_the_tests_and_the_states(tmp_path, option):
    table = planted_table(3, 3, fold=3, dispersion=0.02).set_index("id")
    locus = np.r_[np.arange(60).repeat(3), 60:660]
    donors = np.tile(np.random.default_rng(2).lognormal(0, 0.9, (660, 3)), 3)[locus]
    table = (table * donors).round().astype(int).reset_index()
    files = {option: saved(table, tmp_path / "table.tsv"), "reference": "t1"}
    files["input"] = sheet(tmp_path, table.columns[1:], donor=[*"xyz"] * 3)
    unpaired = analyse(tmp_path, **files, covariates="none")("comparisons")
    result = analyse(tmp_path, **files)
    tests = result("comparisons")
    assert set(tests["comparison"]) == {"t0_vs_t1", "t2_vs_t1"}
    assert (tests["q_value"] <= 0.05).mean() > 0.3 > 5 * (unpaired["q_value"] <= 0.05).mean()
    assert list(result("sample_states")["state"]) == [1, 1, 1, 2, 2, 2, 3, 3, 3]

    loci = result("super_enhancers").query("is_super").set_index("id")
    assert loci["q_value"].to_dict() == pytest.approx(
        (2 * tests.sort_values("p_value").groupby("id")["q_value"].first()).clip(upper=1).to_dict(),
        rel=1e-3,
    )
    means = result("signal").set_index("id").filter(like="t2_").mean(axis=1)
    assert np.allclose(loci["mean_t2"], means, rtol=1e-3)


def test_a_column_of_rna_without_a_row_in_the_sheet_lacks_its_donor(tmp_path):
    table = planted_table()
    counts = saved(table.iloc[:, :-1], tmp_path / "counts.tsv")
    samples = sheet(tmp_path, table.columns[1:-1], donor=[*"xyxyx"])
    with findings.collected() as found:
        analyse(tmp_path, erna=saved(table, tmp_path / "erna.tsv"), counts=counts, input=samples)
    assert [(f.kind, f.subject) for f in found] == [("missing_covariate", "t2_2")]
    first, second = (tmp_path / products(folder).browser_bed for folder in FOLDERS)
    assert first.name != second.name
    assert second.read_text() == (tmp_path / "super_enhancers/super_enhancers.bed").read_text()


def test_overlapping_regions_are_counted_once(tmp_path):
    table = planted_table()
    nested = table[180:].copy()
    nested["id"] = [f"{c}:{s + 50}-{e - 50}" for c, s, e in places(nested).to_numpy()]
    counts = saved(pd.concat([table, nested]), tmp_path / "counts.tsv")
    result = analyse(tmp_path, counts=counts, input=sheet(tmp_path, table.columns[1:]))
    assert list(result("samples")["total"]) == list(table.iloc[:, 1:].sum())
    assert set(result("samples")["source"]) == {"counts"}
    assert set(result("super_enhancers").query("is_super")["enhancers"]) == {3}


def test_promoters_are_not_stitched_unless_asked(tmp_path):
    table = planted_table()
    table.iloc[-1, 1:] = 50_000
    (tmp_path / "genes.bed").write_text("chr1\t66000200\t66009000\tRPS6\t0\t+\n")
    files = {"erna": saved(table, tmp_path / "erna.tsv"), "gtf": tmp_path / "genes.bed"}
    assert 66_000_000 not in set(analyse(tmp_path, **files)("super_enhancers")["start"])
    kept = analyse(tmp_path, **files, super_promoters="true")("super_enhancers")
    assert kept["start"][0] == 66_000_000


def commands(folder, table, passed):
    """Both steps, on the counts of the samples that passed QC."""
    sites = places(table).assign(id=table["id"], summit=0, kind=ENHANCER, distance=-1)
    model = CountModel.plain(table[passed].to_numpy("f4"), np.ones(len(passed)))
    libraries = pd.DataFrame({"signal_per_fragment": 2, "spike_in": np.nan, "level": 0}, passed)
    design = Design(passed, [name[:2] for name in passed])
    write_site_counts(
        SiteCounts(sites, np.arange(len(sites)), model, design, libraries), folder / "counts"
    )
    names = ("counts", "loci", "all_signal", "sample_table", "comparisons")
    handed = {"loci": "loci", "signal": "all_signal", "samples": "sample_table"}
    handed |= {"sample_states": "states"}
    return (
        ["stitch_enhancers", *(f"--{name}={folder / name}" for name in names)],
        ["find_cell_states", *(f"--{flag}={folder / name}" for flag, name in handed.items())],
    )


@pytest.mark.parametrize(("rows", "passed"), [(780, 6), (780, 5), (780, 1), (780, 0), (0, 6)])
def test_failed_samples_or_no_enhancers(tmp_path, rows, passed):
    table = planted_table()[:rows]
    names = list(table.columns[1 : passed + 1])
    for step, *words in commands(tmp_path, table, names):
        run_step(step, words)
    assert list(read_table(tmp_path / "sample_table")["total"]) == list(2 * table[names].sum())
    states = [1, 1, 2, 2, 3, 3][:passed] if rows and passed > 2 else []
    assert list(read_table(tmp_path / "states")["state"])[:4] == states[:4]
    assert read_table(tmp_path / "comparisons").empty == (not states)


def test_neither_step_needs_a_slow_import(tmp_path):
    table = planted_table()
    script = f"""
import sys
from regunits.cli.step import run_step
for step, *words in {commands(tmp_path, table, list(table.columns[1:]))}:
    run_step(step, words)
assert not {{"sklearn", "scipy.stats"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_one_dominant_element_does_not_set_a_librarys_scale(tmp_path):
    table = planted_table(2)
    table.loc[len(table) - 1, ["t0_1", "t0_2"]] = 2 * table["t0_1"].sum()
    read = analyse(tmp_path, erna=saved(table, tmp_path / "erna.tsv"))
    limits = read("samples").set_index("sample")["detection_limit"]
    weak = table.iloc[180:-1, 1:].sum() * limits
    assert weak["t0_1"] == pytest.approx(weak["t1_1"], rel=0.25)


def test_stray_reads_in_one_condition_make_no_super_enhancer_differ(tmp_path):
    rng, strength = np.random.default_rng(5), np.random.default_rng(6).lognormal(1, 2, 6000)
    table = pd.DataFrame({"id": [f"chr1:{s}-{s + 400}" for s in 50_000 * np.arange(1, 6001)]})
    for name, strays in {"a_1": 0, "a_2": 0, "b_1": 5, "b_2": 5}.items():
        table[name] = rng.poisson(strength * rng.lognormal(0, 0.05, 6000) + strays)
    erna = saved(table, tmp_path / "erna.tsv")
    tests = analyse(tmp_path, input=sheet(tmp_path, table.columns[1:]), erna=erna)("comparisons")
    assert len(tests) > 50
    assert (tests["q_value"] <= 0.05).sum() <= 1


def test_a_library_of_a_few_reads_is_left_out(tmp_path):
    table = planted_table(3, 3)
    table["t0_1"] = np.random.default_rng(1).binomial(table["t0_1"], 0.001)
    erna = saved(table, tmp_path / "erna.tsv")
    with findings.collected() as found:
        states = analyse(tmp_path, input=sheet(tmp_path, table.columns[1:]), erna=erna)(
            "sample_states"
        )
    assert states["state"].tolist() == [1, 1, 2, 2, 2, 3, 3, 3]
    assert [finding[:2] for finding in found] == [("empty_sample", "t0_1")]
