"""Covariates, comparisons and spike-ins, from the sheet to the results. Counts keep it quick."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from dynamics_cases import Outcome
from regunits import findings
from regunits.cli.run import run
from regunits.design import Comparison, Design
from regunits.errors import InputError
from regunits.io.design import covariate_values
from regunits.offsets.spike_in import foreign_sequences

SITES, CHANGED = 600, 60


def analyse(folder, conditions, columns=None, effects=0.0, edit=lambda table: table, **options):
    """The first `CHANGED` sites are four times as high in B. `effects` is per sample, in logs."""
    rng, names = np.random.default_rng(8), [f"s{i}" for i in range(len(conditions))]
    logs = rng.normal(4.5, 0.8, (SITES, 1)) + rng.normal(0, 0.15, (SITES, len(names)))
    logs[:CHANGED] += np.log(4) * (np.array(list(conditions)) == "B")
    starts = 1000 + 5000 * np.arange(SITES)
    table = pd.DataFrame({"chrom": "chr1", "start": starts, "end": starts + 800})
    table = table.join(pd.DataFrame(rng.poisson(np.exp(logs + effects)), columns=names))
    edit(table).to_csv(folder / "counts.tsv", sep="\t", index=False)
    sheet = {"sample": names, "condition": list(conditions), **(columns or {})}
    pd.DataFrame(sheet).to_csv(folder / "samples.csv", index=False)
    settings = {"input": folder / "samples.csv", "counts": folder / "counts.tsv", **options}
    with patch("regunits.plan.report.plan"), findings.collected() as found:
        run(settings | {"analyses": "crup"}, folder / "out")
    return Outcome(folder / "out"), [finding.kind for finding in found]


def changed_rows(outcome):
    return (outcome.table("dynamics/changed_enhancers")["start"] // 5000).to_numpy()


def test_a_table_gives_changes_with_their_direction_and_means(tmp_path):
    outcome, found = analyse(tmp_path, "AAABBB")
    changed = outcome.table("dynamics/changed_enhancers").head(CHANGED)
    assert list(changed) == [
        *("chrom", "start", "end", "id", "gene_name", "cluster", "dynamic", "log2_fold_change"),
        *("q_value", "summit", "comparison", "A", "B"),
    ]
    assert changed["id"].tolist() == [f"site{i + 1}" for i in range(CHANGED)]
    assert set(changed["cluster"]) == {"B"}
    assert changed["log2_fold_change"].median() == pytest.approx(2, abs=0.1)
    assert np.log2(changed["B"] / changed["A"]).median() == pytest.approx(2, abs=0.1)
    assert not changed["dynamic"].any()
    assert not found


@pytest.mark.parametrize(
    ("column", "values", "options"),
    [
        ("Patient", [1001, 1002, 1003, 1004] * 2, {}),
        ("lane", [1, 1, 2, 2, 1, 2, 2, 2], {"covariates": " Lane "}),
        ("age", [20, 30, 45, 60, 25, 40, 50, 70], {"covariates": "age"}),
    ],
)
def test_covariates_uncover_the_changes(tmp_path, column, values, options):
    scaled = (np.array(values) - np.mean(values)) / np.std(values)
    effects = np.outer(np.random.default_rng(1).normal(0, 0.8, SITES), scaled)
    rows = changed_rows(analyse(tmp_path, "AAAABBBB", {column: values}, effects, **options)[0])
    assert np.sum(rows < CHANGED) >= 0.95 * CHANGED
    assert np.mean(rows >= CHANGED) <= 0.1
    plain, _ = analyse(tmp_path, "AAAABBBB", {column: values}, effects, covariates="none")
    assert np.sum(changed_rows(plain) < CHANGED) <= 0.7 * CHANGED


def test_a_confounded_covariate_is_left_out_unless_it_was_asked_for(tmp_path):
    outcome, found = analyse(tmp_path, "AABB", {"batch": list("xxyy")})
    assert found == ["confounded"]
    assert len(changed_rows(outcome)) >= CHANGED - 1
    with pytest.raises(InputError, match="`batch` and of the condition cannot be told apart"):
        analyse(tmp_path, "AABB", {"batch": list("xxyy")}, covariates="batch")


@pytest.mark.parametrize(("donors", "kinds"), [("uvwxyz", []), ("uvwuyz", ["confounded"])])
def test_donors_that_would_use_up_the_replicates_are_left_out(tmp_path, donors, kinds):
    outcome, found = analyse(tmp_path, "AAABBB", {"donor": list(donors)})
    assert found == kinds
    assert "donor" not in outcome.table("pipeline_info/samples")


def test_a_batch_that_holds_each_comparison_is_kept(tmp_path):
    outcome, found = analyse(
        tmp_path, "AABBCCDD", {"batch": list("xxxxyyyy")}, contrasts="b_vs_A, C_vs_D"
    )
    assert outcome.table("dynamics/all_enhancers")["comparison"].unique().tolist() == [
        "B_vs_A",
        "C_vs_D",
    ]
    assert "batch" in outcome.table("pipeline_info/samples")
    assert not found


def test_a_reference_lifts_the_limit_on_conditions(tmp_path):
    conditions = ["A", "A", "B", "B", *(f"c{i}" for i in range(38))]
    tested = analyse(tmp_path, conditions, reference="A")[0].table("dynamics/all_enhancers")
    assert tested["comparison"].nunique() == 39
    assert tested.query("comparison == 'B_vs_A'")["q_value"].head(CHANGED).median() < 1e-3


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"reference": "C"}, "no condition 'C'. The conditions are A, B"),
        ({}, {"contrasts": "B_vs_C"}, "'B_vs_C' does not name two conditions"),
        ({}, {"contrasts": "B_vs_A", "reference": "A"}, "not both"),
        (
            {"sex": list("fmfm")},
            {"covariates": "age"},
            "no covariate `age`. Its further columns are sex",
        ),
        ({"donor": ["x", "y", "x", "NA"]}, {}, "line 5: `donor` is missing"),
        (
            {"sample": ["s0", "s0", "s2", "s3"], "donor": list("xyxy")},
            {},
            "s0 has `donor` 'y' here",
        ),
        ({"spike_in": [10, 20, 0.5, 7]}, {}, "line 4: `spike_in` must be a number of reads"),
        ({"RIN score": [7.5, "#DIV/0!", 8, 9]}, {"covariates": "rin_score"}, "but also '#div/0!'"),
        ({}, {"spike_in": "^dm6_"}, "matches none of the sequences"),
        ({"sample": ["s0", "s1", "s2", "other"]}, {}, "other"),
    ],
)
def test_a_mistake_stops_the_run_before_any_work(tmp_path, columns, options, message):
    with pytest.raises(InputError, match=message):
        analyse(tmp_path, "AABB", columns, **options)
    assert not list(tmp_path.glob("out/*/*.tsv"))


@pytest.mark.parametrize("as_rows", [False, True])
def test_a_spike_in_sets_the_scale(tmp_path, as_rows):
    def with_fly(table):
        fly = {
            "chrom": "dm6_chr2L",
            "start": 0,
            "end": 900,
            "s0": 900,
            "s1": 900,
            "s2": 3600,
            "s3": 3600,
        }
        return pd.concat([table, pd.DataFrame([fly])])

    given = {"edit": with_fly, "spike_in": "dm6"}
    column = {"columns": {"Spike-in": ["9,000", "9000", "36 000", "36000.0"]}}
    outcome, found = analyse(tmp_path, "AABB", **(given if as_rows else column))
    change = outcome.table("dynamics/all_enhancers")["log2_fold_change"]
    assert len(change) == SITES
    assert change[:CHANGED].median() == pytest.approx(0, abs=0.15)
    assert change[CHANGED:].median() == pytest.approx(-2, abs=0.15)
    assert found == ["global_shift"]


def test_a_table_with_more_background_in_one_condition_gives_no_gains(tmp_path):
    def diluted(table):
        rng = np.random.default_rng(2)
        table[["s0", "s1"]] += rng.poisson(5, (SITES, 2))
        table[["s2", "s3"]] = rng.poisson(table[["s2", "s3"]] * 0.2 + 25)
        return table

    outcome, found = analyse(tmp_path, "AACC", edit=diluted)
    assert outcome.significant.query("log2_fold_change > 0").empty
    assert found == ["global_shift"]


def test_conditions_named_like_columns_keep_their_means(tmp_path):
    outcome, _ = analyse(tmp_path, ["start", "start", "B", "B"])
    assert list(outcome.table("dynamics/changed_enhancers"))[-2:] == ["mean_start", "mean_B"]


@pytest.mark.parametrize(
    ("name", "texts", "expected"),
    [
        ("donor", ["1.0", "2.0"], ["1.0", "2.0"]),
        ("lane", ["1", "2", "1", "2"], ["1", "2", "1", "2"]),
        ("age", ["31", "45", "31"], [31.0, 45.0, 31.0]),
        ("purity", ["0,5", "0,75"], [0.5, 0.75]),
        ("sex", ["F", "f", "M"], ["f", "f", "m"]),
    ],
)
def test_numbers_are_quantities_unless_they_are_labels(name, texts, expected):
    assert covariate_values(name, texts).tolist() == expected


def test_adjusting_removes_a_batch_and_keeps_the_condition():
    design = Design(list("abcde"), list("AAABB"), {"batch": np.array(list("xxyyy"))})
    adjusted = design.adjusted(np.array([[0, 0, 5, 7, 7.0]]))[0]
    assert adjusted - adjusted[0] == pytest.approx([0, 0, 0, 2, 2])
    assert design.can_tell([Comparison("A", "B")])


@pytest.mark.parametrize(
    ("sizes", "foreign"),
    [
        ({"chr1": 200, "dm6_chr2L": 20, "chrI_sacCer3": 1}, ["dm6_chr2L", "chrI_sacCer3"]),
        ({"hg38_chr1": 200, "dm6_chr2L": 20, "contig": 1}, ["dm6_chr2L"]),
        ({"chr1": 200, "mm10_chr1": 210}, ["mm10_chr1"]),
        ({"dm6_chr2L": 20, "dm6_chr2R": 20}, []),
        ({"1": 200, "NC_000913.3": 4}, ["NC_000913.3"]),
    ],
)
def test_a_spike_in_is_known_by_its_name_beside_the_main_genome(sizes, foreign):
    assert foreign_sequences(sizes) == foreign
