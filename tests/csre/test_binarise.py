import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.stats import poisson

from regunits.csre.binarise import call_track, poisson_threshold, replicate_cv
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.chromhmm import read_binary
from regunits.options.csre import CsreCalling
from regunits.track import Track

BINS = 50_000
PEAKS = np.arange(BINS) % 500 < 5


def call(values, unit="signal", files=1, blocked=None, **options):
    track = Track(Genome.of({"chr1": 100 * len(values)}), values, unit)
    blocked = np.zeros(len(values) // 2, bool) if blocked is None else blocked
    return call_track(track, files, blocked, CsreCalling(**options))


def reads(depth):
    return np.random.default_rng(1).poisson(depth * np.where(PEAKS, 25, 1).repeat(2)).astype("u2")


@pytest.mark.parametrize("mean", [0, 0.001, 0.3, 1.7, 40, 5000])
def test_threshold_is_the_first_count_that_is_rare_enough(mean):
    k = poisson_threshold(mean, 1e-4)
    assert poisson.sf(k - 1, mean) <= 1e-4 < poisson.sf(k - 2, mean)


def test_reads_follow_the_papers_rule():
    counts = reads(0.7)
    wide = counts.reshape(-1, 2).sum(axis=1)
    expected = poisson.sf(wide - 1.0, wide.mean()) <= 1e-4
    assert np.array_equal(call(counts, "fragments").present, expected)


def test_unsequenced_and_blacklisted_bins_leave_the_background_alone():
    counts = reads(0.7)
    padded = np.r_[counts, np.zeros(2_000_000, "u2"), np.full(2000, 9000, "u2")]
    called = call(padded, "fragments", blocked=np.arange(len(padded) // 2) >= BINS + 1_000_000)
    assert np.array_equal(called.present[:BINS], call(counts, "fragments").present)
    assert not called.present[BINS:].any()


def test_wider_bins_start_anew_on_each_sequence():
    track = Track(Genome.of({"a": 500, "b": 100, "c": 450}), np.arange(10, dtype="u2"))
    called = call_track(track, 1, np.zeros(4, bool), CsreCalling())
    assert called.strength.tolist() == [0 + 1, 2 + 3, 6 + 7, 8 + 9]


def test_p_value_tracks_are_averaged_over_replicates_and_cut_at_two():
    signal = (-np.log10(np.random.default_rng(2).random(2 * BINS)) + 9 * PEAKS.repeat(2)).astype(
        "f4"
    )
    called = call(2 * signal, files=2)
    assert called.source == "log10p"
    assert np.array_equal(called.present, signal.reshape(-1, 2).mean(axis=1) >= 2)


def test_a_track_of_peaks_on_nothing_is_taken_for_p_values():
    called = call(np.where(PEAKS, 5, np.roll(PEAKS, 100) * 1.5).repeat(2).astype("f4"))
    assert np.array_equal(called.present, PEAKS)


@pytest.mark.parametrize(("depth", "scale"), [(5, 1), (5, 0.01), (5, 300), (0.5, 1), (1, 0.05)])
def test_coverage_on_any_scale_is_called_like_reads(depth, scale):
    called = call(reads(depth) * np.float32(scale))
    assert called.source == "coverage"
    assert called.present[PEAKS].mean() > 0.99
    assert called.present[~PEAKS].mean() < 1e-3


def test_the_kind_of_signal_can_be_stated():
    assert call(reads(5).astype("f4"), csre_signal="log10p").present.mean() > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "K562\tchr1\nCTCF\tWCE\n0\t1\n1\t0\n",
        "\ufeffK562\tchr1\r\nCTCF\tWCE\r\n0\t1\r\n1\t0",
        'K562\tchr1\t\n"CTCF"\t"WCE"\t\n0\t1\t\n1 0\n\n',
    ],
)
def test_binary_files_as_they_are_saved(tmp_path, text):
    (path := tmp_path / "a_binary.txt").write_bytes(text.encode())
    sequence, marks, calls = read_binary(path)
    assert (sequence, marks, calls.tolist()) == ("chr1", ["CTCF", "WCE"], [[0, 1], [1, 0]])


@pytest.mark.parametrize("row", ["0\t2\n", "0\n", "0\t1\t1\n", "é\t1\n", "\n0\t1\n"])
def test_a_bad_binary_row_is_named(tmp_path, row):
    (path := tmp_path / "a_binary.txt").write_text("K562\tchr1\nCTCF\tWCE\n0\t1\n" + row)
    with pytest.raises(InputError, match="line 4: expected 0 or 1"):
        read_binary(path)


def test_a_short_gap_leaves_the_background_alone():
    counts = reads(0.7)
    padded = call(np.r_[counts[:20_000], np.zeros(80_000, "u2")], "fragments")
    assert padded.threshold == call(counts[:20_000], "fragments").threshold


def test_the_bumps_of_a_smoothed_background_are_no_marks():
    uneven = np.random.default_rng(3).lognormal(2, 0.8, 2 * BINS)
    assert call(gaussian_filter1d(uneven, 8).astype("f4")).present.mean() < 0.001


@pytest.mark.parametrize("cv", [0, 0.2, 0.5])
def test_the_variation_of_replicates_is_measured_in_their_calls(cv):
    rng, genome = np.random.default_rng(4), Genome.of({"chr1": 200 * BINS})
    heights = 10 * rng.lognormal(0, cv, (3, BINS // 100)).repeat(100, axis=1)
    rates = np.where(np.arange(BINS) % 100 < 20, heights, 0.1).repeat(2, axis=1) * [[1], [2], [0.5]]
    libraries = (Track(genome, counts.astype("u2")) for counts in rng.poisson(rates))
    assert replicate_cv(libraries, np.arange(BINS) % 100 < 20, 200) == pytest.approx(cv, abs=0.05)
