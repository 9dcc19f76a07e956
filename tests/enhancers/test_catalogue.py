"""The sites that are tested."""

import numpy as np
import pandas as pd
import pytest

from enhancer_cases import accessibility, bins_to_nearest, landscape, planted_bins, simulated
from regunits import binned
from regunits.enhancers import catalogue
from regunits.enhancers.peaks import around
from regunits.enhancers.promoters import Promoters
from regunits.enhancers.signal import measure_signal
from regunits.genome import Genome
from regunits.track import Track

GENOME = Genome.of({"chr1": 20_000, "chr2": 20_000})
NONE = np.zeros(0, int)


def intervals(*rows):
    return pd.DataFrame(rows, columns=["chrom", "start", "end"])


def signal_of(**counts):
    return measure_signal({mark: Track(landscape().genome, v) for mark, v in counts.items()}, {})


def test_peaks_and_weak_sites_join_and_long_chains_are_cut():
    peaks = [
        intervals(("chr1", 1000, 2100), ("chr1", 19_400, 20_000), ("chr2", 0, 600)),
        intervals(("chr1", 1500, 2600), ("chr2", 5000, 10_000)),
    ]
    weak, h3k4me3 = np.array([11, 30, 66, 106]), np.where(np.arange(20) == 5, 30, 1)
    assert catalogue.sites_to_test(peaks, weak, GENOME, h3k4me3).to_numpy().tolist() == [
        ["chr1", 1000, 3600, True],
        ["chr1", 6100, 7200, False],
        ["chr1", 19_400, 20_000, True],
        ["chr2", 0, 600, True],
        ["chr2", 5000, 7500, True],
        ["chr2", 7500, 10_000, True],
    ]
    assert catalogue.sites_to_test([intervals()], weak, GENOME).empty


@pytest.mark.parametrize(
    ("mark", "genes", "kept"),
    [(0, 0, [30, 66, 106]), (1, 0, [30]), (0, 1, [66, 106]), (1, 2, [30, 66])],
)
def test_a_weak_site_is_a_promoter_if_all_that_is_known_says_so(mark, genes, kept):
    h3k4me3 = np.where(np.isin(np.arange(20), [3, 5]), 30, 1) if mark else None
    starts = pd.DataFrame({"chrom": "chr1", "tss": [3000, 10_000][:genes]})
    promoters = Promoters.of(starts, GENOME, 2000) if genes else None
    peaks, weak = [intervals(("chr2", 0, 600))], np.array([30, 66, 106])
    sites = catalogue.sites_to_test(peaks, weak, GENOME, h3k4me3, promoters)
    assert (sites["start"][~sites["called"]] // 100 + 5).tolist() == kept


def test_likely_summits_are_the_local_maxima_of_any_sample():
    one, other = np.zeros((2, 400), np.uint16)
    one[[50, 58, 100, 199]], other[[58, 200]] = [10, 12, 4, 90], [30, 20]
    tracks = [Track(GENOME, values, "probability", 0.01) for values in (one, other)]
    assert catalogue.likely_summits(tracks, GENOME, 0.05).tolist() == [58, 199, 200]


def test_deep_reads_show_sites_at_a_fiftieth_of_the_strong_ones(monkeypatch):
    counts = simulated(depth=20, efficiency=4)["H3K27ac"]
    faint, signal = planted_bins(active=False), signal_of(H3K27ac=counts)
    found = catalogue.with_enriched(NONE, signal, landscape().genome)
    assert np.mean(bins_to_nearest(faint, found) <= 5) > 0.9
    monkeypatch.setattr(binned, "CHUNK", 1000)
    assert np.array_equal(catalogue.with_enriched(NONE, signal, landscape().genome), found)


@pytest.mark.parametrize("depth", [0.05, 3])
def test_background_adds_few_sites(depth):
    signal = signal_of(H3K27ac=simulated(depth=depth)["Input"])
    assert len(catalogue.with_enriched(NONE, signal, landscape().genome)) < 80  # in 10 Mb


def test_summits_lie_in_the_valley_or_on_the_open_centre():
    genome, centres = landscape().genome, planted_bins()
    sites, acetyl = around(centres + 2, genome, 8), simulated(depth=3)["H3K27ac"]
    for signal, shift in (
        (signal_of(H3K27ac=acetyl), 0),
        (signal_of(H3K27ac=acetyl, ATAC=accessibility(shift=3)), 3),
        (signal_of(ATAC=accessibility(shift=3)), 3),
    ):
        assert (
            np.mean(catalogue.summits(sites, signal, genome) == (centres + shift) * 100 + 50) > 0.9
        )
