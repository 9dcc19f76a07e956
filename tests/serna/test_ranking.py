import numpy as np
import pandas as pd
import pytest

from regunits.errors import InputError
from regunits.serna.levels import common_floor, log_levels, settle_unit
from regunits.serna.ranking import rank_loci, turning_point
from regunits.value_kinds import read_sizes


def test_the_cut_selects_the_regions_that_rose2_does(data):
    path = data / "serna/superenhancers/rose2_enhancer_table.chr22.txt"
    rose = pd.read_csv(path, sep="\t", comment="#")
    signal = (rose["rose2_case.bam"] - rose["rose2_control.bam"]).to_numpy()
    loci = rank_loci(signal[:, None].astype(np.float32), np.zeros(1), {"a": [0]}, 10).of_loci()
    assert list(loci["is_super"]) == list(rose["isSuper"] == 1)
    assert loci["is_super"].sum() == 16


def test_the_turning_point_of_a_parabola_is_where_its_slope_is_the_mean():
    assert turning_point(np.linspace(0, 1, 10_001) ** 2) == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("signal", [[], [0, 0], [7.1], [0.3, 0.3, 0.3]])
def test_a_flat_curve_has_no_super_enhancers(signal):
    loci = rank_loci(np.array(signal, np.float32)[:, None], np.zeros(1), {"a": [0]}, 10).of_loci()
    assert not loci["is_super"].any()


def test_a_locus_of_one_condition_is_not_averaged_away():
    signal = np.tile(np.r_[np.linspace(1, 10, 200), np.linspace(50, 300, 10)][:, None], 12)
    signal[0, 5] = 40
    groups = {f"c{i}": [i] for i in range(12)}
    ranking = rank_loci(signal, np.zeros(12), groups, 10)
    loci, cuts = ranking.of_loci(), ranking.of_samples(groups)
    assert loci.loc[0, ["super_in", "strongest_in", "times_super"]].tolist() == ["c5", "c5", 1]
    assert list(cuts["super_enhancers"]) == [10] * 5 + [11] + [10] * 6
    assert loci.sort_values("rank")["is_super"].is_monotonic_decreasing


def test_a_locus_is_strongest_where_its_signal_is_highest_whatever_the_cutoffs():
    curve = np.r_[np.linspace(1, 10, 200), np.linspace(50, 300, 10)]
    signal = np.column_stack([curve, 10 * curve])
    signal[0] = 60, 80
    locus = rank_loci(signal, np.zeros(2), {"a": [0], "b": [1]}, 10).of_loci().loc[0]
    assert locus[["super_in", "strongest_in", "signal"]].tolist() == ["a", "b", 80]


def test_a_few_reads_make_no_super_enhancer():
    reads = np.r_[np.ones(300), 3, 9, 10, 40][:, None]
    loci = rank_loci(reads * 50, np.array([50.0]), {"a": [0]}, 10).of_loci()
    assert list(np.flatnonzero(loci["is_super"])) == [302, 303]


def test_the_papers_transform():
    assert log_levels(np.array([[0, 0.5], [2, 8]])).tolist() == [[0, 0], [2, 4]]
    assert log_levels(np.array([[0, 0.5], [2, 8]]), floor=2).tolist() == [[0, 0], [0, 2]]


def test_a_hopeless_library_does_not_set_the_floor():
    assert common_floor(np.full((5, 3), 1000), np.array([1, 30, 900])) == 30


COUNTS = np.random.default_rng(0).negative_binomial(0.4, 0.1, (2000, 4)).astype(np.float32)
PER_READ = np.array([0.05, 0.08, 0.11, 0.13], np.float32)


def test_units_are_told_apart():
    assert settle_unit(COUNTS, "auto", "t") == "counts"
    assert settle_unit(COUNTS + 0.5 * (COUNTS > 15), "auto", "t") == "counts"
    assert settle_unit(COUNTS * PER_READ, "auto", "t") == "normalised"
    assert settle_unit(COUNTS, "normalised", "t") == "normalised"
    assert read_sizes(COUNTS * PER_READ) == pytest.approx(PER_READ)


@pytest.mark.parametrize("logs", [np.log2(COUNTS * PER_READ * 9 + 1), np.log2(COUNTS + 0.1)])
def test_logarithms_are_refused_unless_declared(logs):
    with pytest.raises(InputError, match="--erna_unit log2"):
        settle_unit(logs, "auto", "t")
    assert settle_unit(logs, "log2", "t") == "log2"
