"""Offsets at the edges of what a simulated study shows."""

import numpy as np
import pytest

from regunits import findings
from regunits.count_model import CountModel
from regunits.design import Design
from regunits.genome import Genome
from regunits.offsets import gc
from regunits.offsets.calibration import Background
from regunits.offsets.copy_number import Blocks, Regional
from regunits.offsets.spike_in import spike_in_amounts
from regunits.offsets.uneven import note_copy_number


def test_a_gc_curve_is_not_stretched_to_contents_that_the_background_lacks():
    rng = np.random.default_rng(1)
    content = rng.normal(42, 3, 50_000).round().astype(np.uint8)
    curve = gc.background_curve(rng.poisson(50 * np.exp(-(((content - 42.0) / 10) ** 2))), content)
    assert curve[48] - curve[42] == pytest.approx(-0.36, abs=0.05)
    assert curve[80] - curve[42] > -1


def test_a_spike_in_that_the_antibody_does_not_bind_counts_whole():
    rate = np.where(np.arange(2000) == 700, 60, 5)
    libraries = list(np.random.default_rng(2).poisson([rate, 3 * rate]))
    assert spike_in_amounts(libraries).tolist() == [reads.sum() for reads in libraries]


@pytest.mark.parametrize(("megabases", "noted"), [(2, False), (20, True)])
def test_a_few_repeats_in_a_whole_genome_are_no_finding(megabases, noted):
    blocks, bias = Blocks(np.arange(500_000).reshape(-1, 10)), np.ones((50_000, 2))
    bias[: 50 * megabases, 1] = 2
    background = Background(blocks, Regional(np.ones(2), bias[:, 0], bias), np.zeros(0))
    with findings.collected() as found:
        note_copy_number(background, Design([*"ab"], [*"AB"]), Genome.of({"chr1": 10**9}))
    assert bool(found) == noted


def test_summed_rows_keep_what_is_expected_of_them():
    bias = np.array([[1, 1], [1, 10], [1, 10]])
    counts = bias * [[5000], [500], [500]]
    model = CountModel(counts, bias, np.ones(3), np.zeros(2), np.ones(2))
    assert model.summed(np.zeros(3, int)).normalised() == pytest.approx(6000, rel=0.01)
