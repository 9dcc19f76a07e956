from dataclasses import replace

import numpy as np
import pytest

from regunits.genome import Genome
from regunits.quality.noise import fragment_unit
from regunits.track import Track, pool

BINS = 400_000
GENOME = Genome.of({"chr1": 100 * BINS})


def library(background, duplicates=0.0, seed=1, **notes):
    """Reads in a background and in narrow peaks; each molecule has a geometric number of copies."""
    rng, peaks = np.random.default_rng(seed), np.zeros(BINS)
    peaks[rng.integers(BINS, size=1000)] = rng.lognormal(3, 1, 1000)
    counts = rng.poisson(background + np.convolve(peaks, np.hanning(11) / 5, "same"))
    counts[counts > 0] += rng.negative_binomial(counts[counts > 0], 1 - duplicates)
    return Track(GENOME, counts.astype(np.uint16), notes=notes)


@pytest.mark.parametrize("background", [0.01, 1, 20])
def test_clean_reads_are_independent_even_with_pile_ups_and_chance_repeats(background):
    track = library(background, repeated=0.6)
    track.values[::50_001] = 20_000
    assert fragment_unit(track) == 1


@pytest.mark.parametrize("background", [0.01, 1])
@pytest.mark.parametrize("share", [0.3, 0.7, 0.9])
def test_duplicates_show_without_flags_or_notes(background, share):
    expected = (1 + share) / (1 - share)
    assert fragment_unit(library(background, share)) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("background", [0.005, 0.1, 1])
@pytest.mark.parametrize("spread", [[1], [0.25, 0.5, 0.25]])
def test_the_scale_of_signal_is_found_however_sparse(background, spread):
    signal = np.convolve(library(background).values, spread, "same").astype(np.float32) * 0.037
    assert fragment_unit(Track(GENOME, signal, "signal")) == pytest.approx(0.037, rel=0.25)


def test_reads_that_never_repeat_are_no_copies_unless_pooled_with_some():
    uneven = library(1, 0.5, repeated=0)
    assert fragment_unit(uneven) == 1
    assert fragment_unit(pool([uneven, library(1, 0.5, seed=2)])) == pytest.approx(3, rel=0.1)


def test_a_pair_adds_two_cut_sites():
    assert fragment_unit(library(1, cut_sites=True, paired=1, repeated=0)) == 2


@pytest.mark.parametrize("values", [[], [0] * 900, [3], [2] * 900, [-1, 0] * 400])
def test_tracks_without_noise_still_have_a_unit(values):
    track = Track(Genome.of({"chr1": 100 * len(values)}), np.array(values, np.float32), "signal")
    assert fragment_unit(track) > 0
    assert fragment_unit(replace(track, unit="fragments")) == 1


def test_a_track_without_noise_is_worth_a_countable_number_of_fragments():
    smooth = np.linspace(1, 1.01, 60_000, dtype=np.float32)
    assert 1 / fragment_unit(Track(Genome.of({"chr1": 6_000_000}), smooth, "signal")) < 1e6
