"""Tables of counts, in which only the rows themselves show background and copy number."""

import numpy as np
import pandas as pd
import pytest

from flawed_runs import from_counts
from regunits import findings
from regunits.cli.run import run
from regunits.io.likeliest_links import read_likeliest_links

ROWS = 6000


def table(seed, background_rows=0.0, efficiency=1.0, lost=0.0, copies=1.0):
    """3 against 3, and which rows truly change. All but `background_rows` concern the second."""
    rng = np.random.default_rng(seed)
    bins, chance = rng.lognormal(2, 0.4, ROWS), rng.random(ROWS)
    activity = rng.lognormal(1.8, 1, ROWS) * (rng.random(ROWS) >= background_rows)
    levels = np.where([chance < 0.05, chance > 0.95 - lost], 0.1, 1).T * [1, efficiency]
    signal = activity[:, None] * levels.repeat(3, axis=1) * rng.lognormal(0, 0.2, (ROWS, 6))
    means = bins[:, None] * (rng.lognormal(0, 0.25, (ROWS, 1)) + signal)
    means[:, 3:] *= np.reshape(copies, (-1, 1))
    start = 35_000 * np.arange(ROWS)
    rows = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + (100 * bins).astype(int)})
    rows[list("abcdef")] = rng.poisson(means * rng.lognormal(0, 0.2, 6))
    return rows, ((chance < 0.05) | (chance > 0.95 - lost)) & (activity > 0)


def analyse(folder, rows, changed):
    """The shares found and false, and the kinds of finding."""
    rows.to_csv(folder / "counts.tsv", sep="\t", index=False)
    sheet = {"sample": list("abcdef"), "condition": list("AAABBB")}
    with findings.collected() as found:
        outcome = from_counts(folder, sheet, folder / "counts.tsv")
    called = outcome.table("dynamics/all_enhancers")["q_value"].to_numpy() <= 0.05
    return called[changed].mean(), (~changed)[called].mean(), [finding.kind for finding in found]


@pytest.mark.parametrize("flaws", [{}, {"background_rows": 0.7}, {"lost": 0.25}])
def test_a_sound_table_finds_its_changes_and_raises_nothing(tmp_path, flaws):
    found, false, kinds = analyse(tmp_path, *table(51, **flaws))
    assert found >= 0.85
    assert false <= 0.08
    assert not kinds


@pytest.mark.parametrize("background_rows", [0, 0.7])
@pytest.mark.parametrize("efficiency", [0.3, 0.7])
def test_a_poorer_chip_is_no_change(tmp_path, background_rows, efficiency):
    found, false, kinds = analyse(tmp_path, *table(52, background_rows, efficiency))
    assert found >= (
        0.8 if efficiency > 0.5 else 0.25
    )  # after a global shift, only losses can pass
    assert false <= 0.08
    assert set(kinds) <= {"global_shift"}
    assert kinds or efficiency > 0.5 or not background_rows


def test_the_copy_number_of_whole_arms_is_no_change(tmp_path):
    copies = np.repeat([1, 2, 1, 1, 0.5, 1, 1.5, 1], ROWS // 8)
    found, false, kinds = analyse(tmp_path, *table(53, copies=copies))
    assert found >= 0.85
    assert false <= 0.08
    assert kinds == ["copy_number"]


def test_a_domain_that_is_gained_as_one_is_no_copy_number(tmp_path):
    rows, changed = table(54, copies=np.where(np.arange(ROWS) // 30 == 80, 4, 1))
    found, _, kinds = analyse(tmp_path, rows, (np.arange(ROWS) // 30 == 80) & ~changed)
    assert found >= 0.9
    assert not kinds


@pytest.mark.parametrize(("mark", "linked"), [("ATAC", True), ("H3K27me3", False)])
def test_the_sheet_may_say_what_a_table_holds(tmp_path, mark, linked):
    table(55)[0].head(300).to_csv(tmp_path / "counts.tsv", sep="\t", index=False)
    (tmp_path / "genes.bed").write_text("chr1\t50000\t90000\tG1\t0\t+\n")
    sheet = {"sample": list("abcdef"), "condition": list("AAABBB"), "mark": mark}
    options = {"gtf": tmp_path / "genes.bed", "analyses": "crup,serna"}
    outcome = from_counts(tmp_path, sheet, tmp_path / "counts.tsv", **options)
    assert set(outcome.table("serna/samples")["source"]) == {mark}
    assert (outcome.folder / "targets/enhancer_genes.tsv").exists() == linked


@pytest.mark.parametrize(
    ("thinned", "share", "kind", "least"),
    [
        ("d", 0.05, "shallow", 0.7),
        ("def", 0.01, "shallow", 0.01),
        ("d", 1e-4, "failed", 0.8),
        ("d", 0, "failed", 0.8),
    ],
)
def test_sparse_columns_are_no_change(tmp_path, thinned, share, kind, least):
    rows, changed = table(56, background_rows=0.7)
    rows[list(thinned)] = np.random.default_rng(1).binomial(rows[list(thinned)], share)
    rows.loc[ROWS] = ["chrM", 0, 500, *[9] * 6]  # which is left out
    found, false, kinds = analyse(tmp_path, rows, changed)
    assert found >= least
    assert false <= 0.1  # of few calls
    assert set(kinds) == {kind}


def test_a_column_without_enrichment_is_left_out(tmp_path):
    rows, changed = table(57, background_rows=0.7)
    rows["e"] = np.random.default_rng(1).poisson((rows["end"] - rows["start"]) / 50)
    found, false, kinds = analyse(tmp_path, rows, changed)
    assert found >= 0.8
    assert false <= 0.08
    assert kinds == ["failed"]


@pytest.mark.parametrize(("spike_in", "lost"), [(0.3, False), (1, True)])
def test_a_spike_in_tells_a_poorer_chip_from_a_loss(tmp_path, spike_in, lost):
    rows, changed = table(58, background_rows=0.7, efficiency=0.3)
    rows.to_csv(tmp_path / "counts.tsv", sep="\t", index=False)
    sheet = {"sample": list("abcdef"), "condition": list("AAABBB")}
    weakest = rows[list("abcdef")][rows["a"] + rows["d"] < 3 * (rows["end"] - rows["start"]) / 100]
    sheet["spike_in"] = (weakest.sum() * np.repeat([1, spike_in], 3)).round().to_numpy(int)
    tests = from_counts(tmp_path, sheet, tmp_path / "counts.tsv").table("dynamics/all_enhancers")
    share = (tests["q_value"] <= 0.05)[~changed].mean()
    assert 0.15 < share < 0.3 if lost else share < 0.01


def test_a_gain_at_a_quarter_of_the_sites_does_not_set_the_scale(tmp_path):
    rows, changed = table(59)
    gained = (np.arange(ROWS) % 4 == 0) & ~changed
    rows.loc[gained, list("def")] *= 4
    found, false, kinds = analyse(tmp_path, rows, changed | gained)
    assert found >= 0.9
    assert false <= 0.08
    assert not kinds


def test_a_shallower_condition_is_no_global_shift(tmp_path):
    rows, changed = table(60, lost=0.2)
    rows[list("abc")] = np.random.default_rng(1).binomial(rows[list("abc")], 0.25)
    found, false, kinds = analyse(tmp_path, rows, changed)
    assert found >= 0.7
    assert false <= 0.08
    assert "global_shift" not in kinds


@pytest.mark.parametrize("conditions", [("0", "06"), ("TRUE", "FALSE")])
def test_names_that_look_like_numbers_reach_the_report(tmp_path, conditions):
    rows = table(61)[0].head(200)
    rows.insert(3, "id", range(1, 201))
    rows.to_csv(tmp_path / "counts.tsv", sep="\t", index=False)
    (tmp_path / "genes.bed").write_text("chr1\t50000\t90000\t7157\t0\t+\n")
    sheet = pd.DataFrame({"sample": list("abcdef"), "condition": np.repeat(conditions, 3)})
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    files = {"input": "sheet.csv", "counts": "counts.tsv", "gtf": "genes.bed"}
    run({option: tmp_path / name for option, name in files.items()}, tmp_path / "out")
    links = read_likeliest_links(tmp_path / "out/targets/enhancer_genes.tsv")
    assert set(links["condition"]) <= set(conditions)
    assert set(links["gene_id"]) == {"7157"}
