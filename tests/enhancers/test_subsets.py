"""Enhancers from fewer marks than CRUP's three, and from other assays."""

from itertools import combinations

import numpy as np
import pytest

from enhancer_cases import (
    accessibility,
    as_tracks,
    bins_to_nearest,
    landscape,
    planted_bins,
    planted_promoters,
    simulated,
    summits_of,
)
from regunits.enhancers import rings
from regunits.enhancers.peaks import find_summits
from regunits.enhancers.predict import predict
from regunits.enhancers.promoters import Promoters
from regunits.enhancers.windows import ring_means, running_sum, windows_around
from regunits.genome import Genome
from regunits.io.models import bundled_model
from regunits.model import CORE_MARKS, model_marks

SUBSETS = {
    model_marks(others, main)
    for main in ("H3K27ac", "ATAC")
    for n in range(4)
    for others in combinations(CORE_MARKS, n)
}


@pytest.fixture(scope="module")
def counts():
    return simulated() | {"ATAC": accessibility()}


def alone(values, **more):
    return summits_of({"H3K27ac": values, **more}, promoters=planted_promoters())


def share_near(bins, others, reach=5):
    return np.mean(bins_to_nearest(bins, others) <= reach)


def active_promoters():
    return landscape().genes.query("strength > 0")["tss"].to_numpy() // 100


@pytest.mark.parametrize("marks", sorted(SUBSETS), ids="+".join)
def test_every_subset_finds_active_enhancers_and_no_promoters(counts, marks):
    tracks = as_tracks({mark: counts[mark] for mark in marks}, landscape().genome)
    probability = predict(bundled_model(marks), *tracks, promoters=planted_promoters())
    summits = find_summits(probability, 0.5, 5, "rings")
    assert share_near(planted_bins(), summits) > 0.95
    assert share_near(summits, planted_bins()) > 0.97


def test_h3k4me3_tells_promoters_without_genes_and_nothing_else_does(counts):
    assert share_near(active_promoters(), summits_of({"H3K27ac": counts["H3K27ac"]})) > 0.9
    with_mark = summits_of({mark: counts[mark] for mark in ("H3K27ac", "H3K4me3")})
    assert share_near(active_promoters(), with_mark) < 0.03


def test_accessibility_puts_summits_on_the_open_centre(counts):
    summits = alone(counts["H3K27ac"], DNase=accessibility(shift=2))
    assert share_near(planted_bins() + 2, summits, 0) > 0.85
    assert share_near(planted_bins() + 2, alone(counts["H3K27ac"]), 0) < 0.1


@pytest.mark.parametrize("scale", [None, 0.013])
@pytest.mark.parametrize("marks", [CORE_MARKS[:1], CORE_MARKS])
def test_a_low_background_gives_the_enhancers_of_chip(marks, scale):
    """A thirtieth of the background, and as many fragments in peaks."""
    chip, sparse = (
        {mark: library[mark] * (scale or 1) for mark in marks}
        for library in (simulated(), simulated(depth=0.25, efficiency=30))
    )
    given = {"promoters": planted_promoters(), "unit": "signal" if scale else "fragments"}
    wanted, found = summits_of(chip, **given), summits_of(sparse, **given)
    assert len(found) == pytest.approx(len(wanted), rel=0.03)
    assert share_near(found, wanted) > 0.97


@pytest.mark.parametrize("depth", [0.05, 0.7, 10])
@pytest.mark.parametrize("mark", ["H3K27ac", "ATAC"])
def test_input_gives_nothing_even_with_extra_copies_and_duplicates(mark, depth):
    counts, rng = simulated(depth=depth)["Input"].astype(np.uint32), np.random.default_rng(1)
    counts[20_050:31_000] += rng.poisson(4 * depth, 10_950).astype(np.uint32)
    copied = counts + rng.negative_binomial(np.maximum(counts, 1e-9), 0.3).astype(np.uint32)
    assert not len(summits_of({mark: counts}))
    assert not len(summits_of({mark: copied}))


def test_extra_copies_add_few_enhancers_even_without_a_control():
    counts, more = (simulated(depth=d, efficiency=0.4)["H3K27ac"] for d in (0.7, 2.8))
    counts[20_000:40_000] = more[20_000:40_000]
    summits = alone(counts)
    inside = summits[(summits > 20_000) & (summits < 40_000)]
    assert len(inside) > 20
    assert share_near(inside, planted_bins()) > 0.85


def test_a_start_is_no_promoter_of_the_next_sequence():
    genome = Genome.of({"a": 1000, "b": 10_000, "c": 500})
    starts = landscape().genes[:2].assign(chrom=["a", "b"], tss=[950, 5000])
    held = Promoters.of(starts, genome, 2000).hold(np.arange(115))
    assert np.flatnonzero(held).tolist() == [*range(10), *range(41, 80)]


def test_kernels_equal_plain_sums():
    rng, offsets = np.random.default_rng(0), np.array([0, 7, 7, 3000, 5000])
    values, bins = rng.poisson(3, 5000).astype(np.uint16), np.unique(rng.integers(0, 5000, 900))
    sequence, at = offsets.searchsorted(bins, "right"), bins + np.arange(-20, 21)[:, None]
    plain = values.take(at, mode="clip") * (
        (at >= offsets[sequence - 1]) & (at < offsets[sequence])
    )
    assert np.array_equal(windows_around(values, bins, 20, offsets), plain)
    assert np.allclose(ring_means(values, bins, offsets), rings._WEIGHTS @ plain / rings.RING_BINS)
    assert np.array_equal(running_sum(values, 5), np.convolve(values, np.ones(11), "valid"))
