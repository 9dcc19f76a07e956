"""Right answers under default options, on studies with the flaws of real ones."""

from dataclasses import replace

import numpy as np
import pytest

from flawed_runs import analyse
from regunits.intervals import bin_mask, bin_ranges, overlaps
from regunits.marks import ACTIVITY, CONTROL
from regunits.simulate.assays import MARKS
from regunits.simulate.flaws import SPIKE_IN_SEQUENCE, FlawedStudy, Flaws

NULL = {"switched": 0, "graded": 0}


def test_a_decent_study_finds_its_changes_and_raises_nothing(tmp_path):
    run = analyse(tmp_path, FlawedStudy.of(Flaws(), 21, 120), (*MARKS, CONTROL))
    changed, dynamic = run.score(run.changed), run.score(run.dynamic)
    assert changed.found >= 0.88
    assert changed.false <= 0.08
    assert dynamic.found >= 0.65
    assert dynamic.false <= 0.05
    assert set(run.dynamic["id"]) <= set(run.changed.query("dynamic")["id"])
    assert not run.findings


def test_donors_are_used_unasked(tmp_path):
    study = FlawedStudy.of(Flaws(switched=0, graded=0.15, donor=0.6), 22, replicates=4)
    graded = study.levels.min(axis=1).to_numpy() < 1
    paired, unpaired = analyse(tmp_path, study), analyse(tmp_path / "b", study, covariates="none")
    result = paired.score(paired.changed, graded)
    assert result.found >= 0.6
    assert result.false <= 0.08
    assert unpaired.score(unpaired.changed, graded).found <= 0.1
    assert not paired.findings


@pytest.mark.parametrize("marks", [(ACTIVITY, CONTROL), (ACTIVITY,)])
@pytest.mark.parametrize("ratios", [(0.5, 1.5, 2), (0, 3, 10)])
def test_copy_number_is_no_change_and_hides_none(tmp_path, marks, ratios):
    study = FlawedStudy.of(Flaws(aneuploid=0.4, copy_ratios=ratios), 23, 60)
    run = analyse(tmp_path, study, marks)
    copies = study.copies[bin_ranges(study.landscape.enhancers, study.landscape.genome)[0]]
    inside = study.switched & (copies != 1) & (copies > 0)
    assert run.score(run.changed, inside).found >= 0.8
    assert run.score(run.changed).false <= 0.08
    assert run.score(run.dynamic).false <= 0.05
    assert "copy_number" in run.findings


@pytest.mark.parametrize("uneven", [False, True])
def test_a_global_loss_gives_no_gains_and_is_a_finding(tmp_path, uneven):
    run = analyse(tmp_path, FlawedStudy.of(Flaws(loss=0.2, uneven_loss=uneven, **NULL), 24))
    assert run.significant.query("log2_fold_change > 0").empty
    assert run.findings["global_shift"].subject == "B_vs_A"
    assert "times lower in B than in A" in run.findings["global_shift"].message


@pytest.mark.parametrize("option", [{"spike_in": "^dm6_"}, {}])
def test_a_spike_in_shows_the_loss_and_gets_no_call(tmp_path, option):
    study = FlawedStudy.of(Flaws(loss=0.2, spike_in=True, **NULL), 25)
    run = analyse(tmp_path, study, **option)
    tested = run.table("dynamics/all_enhancers")
    assert SPIKE_IN_SEQUENCE not in set(tested["chrom"])
    assert "global_shift" in run.findings
    if option:
        assert tested["log2_fold_change"].median() == pytest.approx(np.log2(0.2), abs=0.3)
        assert len(run.significant) >= 0.7 * len(tested)
        assert set(run.dynamic["active_in"]) == {"A"}
        assert len(run.dynamic) >= 0.3 * len(tested)
    else:
        assert len(run.significant) <= 1


def test_a_spike_in_tells_a_total_loss_from_a_failed_chip(tmp_path):
    study = FlawedStudy.of(Flaws(loss=0.02, spike_in=True, **NULL), 33, 20)
    run = analyse(tmp_path, study, spike_in="^dm6_")
    assert set(run.changed["cluster"]) == {"A"}
    assert len(run.changed) >= 0.8 * len(run.table("dynamics/sites"))
    assert "failed" not in run.findings


def test_a_spike_in_without_a_change_gives_no_calls(tmp_path):
    study = FlawedStudy.of(Flaws(spike_in=True, **NULL), 26, replicates=4)
    run = analyse(tmp_path, study, spike_in="^dm6_")
    assert len(run.significant) <= 1
    assert not run.findings


@pytest.mark.parametrize("with_fasta", [False, True])
def test_gc_bias_that_follows_the_condition_is_no_change(tmp_path, with_fasta):
    study = FlawedStudy.of(Flaws(gc_batch=0.5 if with_fasta else 0.2, **NULL), 27, 20, replicates=3)
    fasta = {"fasta": study.write_fasta(tmp_path / "genome.fa")} if with_fasta else {}
    tested = analyse(tmp_path, study, **fasta).table("dynamics/all_enhancers")
    assert (tested["q_value"] <= 0.05).sum() <= 2
    if with_fasta:
        first, stop = bin_ranges(tested, study.landscape.genome)
        assert (
            abs(np.corrcoef(study.gc[(first + stop) // 2], tested["log2_fold_change"])[0, 1]) < 0.25
        )


def test_unflagged_duplicates_are_no_change(tmp_path):
    flaws = Flaws(background=0.03, depth=0.15, duplicates=0.7, **NULL)
    run = analyse(tmp_path, FlawedStudy.of(flaws, 28, 60, replicates=1), (ACTIVITY,))
    assert len(run.changed) <= 3
    assert "duplicates" in run.findings


def test_sparse_signal_does_as_well_as_its_counts(tmp_path):
    found = []
    for as_signal in (False, True):
        study = FlawedStudy.of(Flaws(background=0.03, depth=0.12, as_signal=as_signal), 29)
        run = analyse(tmp_path / str(as_signal), study, (ACTIVITY,))
        found.append(run.score(run.changed).found)
    assert found[1] >= 0.9 * found[0] >= 0.7


@pytest.mark.parametrize(
    ("flaw", "kind", "samples"),
    [({"swap": True}, "swap", {"A_1", "B_1"}), ({"shallow": 0.03}, "shallow", {"A_1"})],
)
def test_a_doubtful_sample_is_named(tmp_path, flaw, kind, samples):
    run = analyse(tmp_path, FlawedStudy.of(Flaws(**flaw), 30, replicates=3))
    assert set(run.findings[kind].subject.split(", ")) == samples


def test_many_comparisons_keep_the_error_rate_and_find_the_profiles(tmp_path):
    study = FlawedStudy.of(Flaws(), 31, 60, conditions=4)
    run = analyse(tmp_path, study)
    assert run.score(run.changed).false <= 0.08
    assert run.score(run.changed).found >= 0.88
    call, site = overlaps(run.changed, study.landscape.enhancers)
    switched = study.switched[site]
    planted = study.landscape.enhancers["active_in"].str.replace(",", "+").to_numpy()[site]
    assert np.mean((run.changed["cluster"].to_numpy()[call] == planted)[switched]) >= 0.9


def test_a_file_that_was_cut_short_loses_no_enhancers(tmp_path):
    class CutShort(FlawedStudy):
        def library(self, sample, mark):
            track = super().library(sample, mark)
            track.values[250_000:] *= sample != "B_1"
            return track

    run = analyse(tmp_path, CutShort.of(Flaws(**NULL), 32, replicates=1), (ACTIVITY,))
    assert len(run.changed) <= 1
    assert run.findings["incomplete"].subject == "B_1"


def test_a_poorer_chip_with_more_background_under_its_peaks_loses_no_strong_site(tmp_path):
    class Open(FlawedStudy):
        def library(self, sample, mark):
            """Open chromatin breaks more easily, which adds reads to every enhancer alike."""
            track, rng = super().library(sample, mark), np.random.default_rng(list(sample.encode()))
            opened = bin_mask(self.landscape.enhancers, self.landscape.genome)
            extra = rng.poisson(opened * (3 if sample[0] == "B" else 0.5))
            return replace(track, values=(track.values + extra).astype(np.uint16))

    run = analyse(tmp_path, Open.of(Flaws(**NULL), 34, 100), (ACTIVITY,), genes=False)
    strongest = run.table("dynamics/all_enhancers").nlargest(300, "mean")
    assert strongest["log2_fold_change"].median() == pytest.approx(0, abs=0.1)
