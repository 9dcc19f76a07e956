"""False and missed calls of whole runs under default options."""

from dataclasses import replace

import numpy as np
import pytest

from dynamics_cases import (
    GENOME,
    SMALL,
    Parity,
    analyse_landscape,
    analyse_tracks,
    score,
    share_labelled_right,
    two_conditions,
)
from regunits.simulate.landscape import plant

AB = ["A", "B"]
QUIRKS = {"alike": {}, "shallow": {"depth": 0.175}, "weak": {"efficiency": 0.5}}


@pytest.fixture(scope="module")
def parity(data):
    return Parity.read(data)


@pytest.mark.parametrize("quirk", QUIRKS)
def test_replicates_of_crups_simulation_do_not_differ(tmp_path, parity, quirk):
    rng = np.random.default_rng(1)

    def track_of(sample, mark):
        track = parity.track(sample, mark)
        if sample == "cond1_1" or quirk == "alike":
            return track
        values = rng.binomial(track.values, 0.25 if quirk == "shallow" else 0.5)
        if quirk == "weak":
            values += rng.binomial(parity.track(sample, "Input").values, 0.5)
        return replace(track, values=values.astype(np.uint16))

    outcome = analyse_tracks(tmp_path, {"cond1_1": "A", "cond1_2": "B"}, track_of)
    assert len(outcome.table("dynamics/all_enhancers")) > 300
    assert len(outcome.dynamic) <= 1
    assert len(outcome.significant) <= 1


@pytest.mark.parametrize("quirk", ["shallow", "weak"])
def test_two_pairs_of_replicates_do_not_differ(tmp_path, quirk):
    landscape = plant(GENOME, AB, 2, seed=101, dynamic_share=0)
    outcome = analyse_landscape(tmp_path, landscape, 101, {"B": QUIRKS[quirk]})
    assert len(outcome.table("dynamics/all_enhancers")) > 300
    assert len(outcome.dynamic) <= 1
    assert len(outcome.significant) <= 1


@pytest.mark.parametrize("pair", [("cond1", "cond2"), ("cond1", "cond3"), ("cond2", "cond3")])
def test_two_against_two_in_crups_simulation(tmp_path, parity, pair):
    samples = {f"{condition}_{r}": condition for condition in pair for r in (1, 2)}
    outcome, truth = analyse_tracks(tmp_path, samples, parity.track), parity.truth(pair)
    calls, counts = (score(table, truth, pair) for table in (outcome.dynamic, outcome.significant))
    assert calls.false <= 0.05
    assert calls.found >= 0.6
    assert counts.found >= 0.9
    assert counts.false <= 0.07


def test_the_noise_of_a_poor_chip_is_not_a_gain(tmp_path):
    landscape = plant(GENOME, AB, 2, seed=7)
    outcome = analyse_landscape(tmp_path, landscape, 7, {"B": {"efficiency": 0.3}})
    counts = score(outcome.significant, landscape.enhancers, AB)
    assert counts.found >= 0.93  # only what would also hold after a global loss
    assert counts.false <= 0.05


@pytest.mark.parametrize(
    "samples", [["A_1", "A_2", "B_1", "B_2"], ["A_1", "A_2", "B_1"], ["A_1", "B_1"]]
)
def test_any_number_of_replicates_finds_gains_and_losses(tmp_path, samples):
    landscape = two_conditions([1, 1, 1, 0.02], [1, 1, 0.02, 1], seed=102)
    outcome = analyse_landscape(tmp_path, landscape, 102, {"B": QUIRKS["weak"]}, samples)
    for name, truth in landscape.enhancers.query("active_in != 'A,B'").groupby("active_in"):
        result = score(outcome.dynamic[outcome.dynamic["active_in"] == name], truth, AB)
        assert result.found >= 0.6
        assert result.false <= 0.05


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param([1] * 5, [1, *[0.02] * 4], id="most are lost"),
        pytest.param([1], [0.02], id="all are lost"),
        pytest.param([1, *[1, 0.02] * 4], [1, *[0.02, 1] * 4], id="other cell type"),
    ],
)
def test_wholesale_change_is_not_normalised_away(tmp_path, first, second):
    landscape = two_conditions(first, second, seed=103)
    outcome = analyse_landscape(tmp_path, landscape, 103)
    assert score(outcome.dynamic, landscape.enhancers, AB).found >= 0.8
    assert share_labelled_right(outcome.dynamic, landscape.enhancers) >= 0.95
    assert score(outcome.significant, landscape.enhancers, AB).false <= 0.05


def test_enhancers_that_grow_are_in_the_count_table_but_not_dynamic(tmp_path):
    landscape = two_conditions([1] * 5, [1, *[2.5] * 4], seed=104)
    outcome = analyse_landscape(tmp_path, landscape, 104)
    counts = score(outcome.significant.query("log2_fold_change > 0"), landscape.enhancers, AB)
    assert counts.found >= 0.9
    assert score(outcome.significant, landscape.enhancers, AB).false <= 0.07
    assert len(outcome.dynamic) <= 0.05 * len(landscape.enhancers)


@pytest.mark.parametrize(("conditions", "replicates"), [(8, 2), (12, 1)])
def test_a_time_course_gets_its_patterns(tmp_path, conditions, replicates):
    days = [f"day{day}" for day in range(conditions)]
    landscape = plant(SMALL, days, replicates, seed=105)
    calls = analyse_landscape(tmp_path, landscape, 105).dynamic
    result = score(calls, landscape.enhancers, days)
    assert result.false == 0
    assert result.found >= 0.8
    assert share_labelled_right(calls, landscape.enhancers) >= 0.95


def test_signal_tracks_of_any_scale_do_as_well_as_reads(tmp_path, parity):
    def track_of(sample, mark):
        track = parity.track(sample, mark)
        scale = np.float32(0.01 if sample.endswith("1") else 37)
        return replace(track, values=track.values * scale, unit="signal")

    pair = ["cond1", "cond2"]
    samples = {f"{condition}_{r}": condition for condition in pair for r in (1, 2)}
    result = score(analyse_tracks(tmp_path, samples, track_of).dynamic, parity.truth(pair), pair)
    assert result.found >= 0.6
    assert result.false <= 0.05
