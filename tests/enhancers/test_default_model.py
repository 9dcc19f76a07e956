"""The bundled model on planted truth, null data and real reads."""

import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from enhancer_cases import (
    LIBRARIES,
    PARITY_GENOME,
    PARITY_SAMPLES,
    bins_to_nearest,
    landscape,
    parity_counts,
    planted_bins,
    probability_of,
    simulated,
    summits_of,
    table,
    without_control,
)
from regunits.cli.step import run_step
from regunits.enhancers.evaluation import area_under_pr, distances
from regunits.enhancers.promoters import Promoters
from regunits.genome import Genome
from regunits.io.genes import read_genes
from regunits.io.models import bundled_model
from regunits.io.tracks import read_track
from regunits.model import BUNDLED_MODEL, CORE_MARKS


@pytest.mark.parametrize("library", [{}, {"depth": 0.15}, {"depth": 8}, {"efficiency": 0.4}])
@pytest.mark.parametrize("control", [True, False])
def test_finds_active_enhancers_and_not_primed_ones_or_promoters(library, control):
    counts = simulated(**library)
    summits = summits_of(counts if control else without_control(counts))
    distance = bins_to_nearest(planted_bins(), summits)
    assert np.mean(distance <= 5) > 0.92
    assert np.median(distance) <= 1
    assert np.mean(bins_to_nearest(summits, planted_bins()) > 20) < 0.03
    assert bins_to_nearest(planted_bins(active=False), summits).min() > 10
    assert np.mean(bins_to_nearest(landscape().genes["tss"].to_numpy() // 100, summits) < 6) < 0.03


@pytest.mark.parametrize("sample", PARITY_SAMPLES)
def test_a_fifth_of_the_reads_keeps_nine_peaks_in_ten(data, sample):
    counts, rng = parity_counts(data, sample), np.random.default_rng(1)
    full = summits_of(counts, PARITY_GENOME)
    thin = summits_of({mark: rng.binomial(v, 0.2) for mark, v in counts.items()}, PARITY_GENOME)
    assert np.mean(bins_to_nearest(full, thin) <= 10) >= 0.9
    assert 0.9 <= len(thin) / len(full) <= 1.15


def test_a_wide_enhancer_gives_one_peak(data):
    planted = table(data / "crupr/parity/truth.tsv.gz").query("type != 'promoter' and active_cond1")
    first = PARITY_GENOME.offsets()[planted["chrom"].map(PARITY_GENOME.index)]
    centres = first + planted["centre0"].to_numpy() // 100
    summits = summits_of(parity_counts(data, "cond1_1"), PARITY_GENOME)
    assert np.mean(bins_to_nearest(summits, centres) > 5) <= 0.05
    assert np.mean(bins_to_nearest(centres, summits) <= 5) >= 0.8


@cache
def refgene(data):
    return read_genes(data / "annotation/hg19.refGene.txt.gz")


def test_few_peaks_lie_on_the_flanks_of_real_promoters(data):
    genes, beside = refgene(data).transcripts, []
    starts = genes.assign(start=genes["tss"], end=genes["tss"] + 1)
    for cell in ("K562", "GM12878"):
        bins = table(data / f"chip/k562_gm12878_pilot/{cell}.200bp.tsv.gz")
        genome = Genome.of((200 * bins.groupby("chrom", sort=False).size()).to_dict())
        signal = {mark: bins[mark].to_numpy(np.float32).repeat(2) for mark in CORE_MARKS}
        peaks = bins.iloc[summits_of(signal, genome, unit="signal") // 2]
        beside += list(distances(peaks.assign(end=peaks["start"] + 200), starts) < 2500)
    assert len(beside) >= 20
    assert np.mean(beside) <= 0.35


def with_artefacts(counts):
    """A sixfold amplification and pile-ups, in every library."""
    rng, excess = np.random.default_rng(2), np.zeros(len(counts["Input"]))
    excess[20_000:26_000] = 5
    for i, width in enumerate([2, 5, 10, 20, 40] * 4):
        excess[40_030 + 500 * i :][:width] = 10 + 3 * i
    noisy = {
        mark: v + rng.poisson(excess * np.median(v.reshape(-1, 100).mean(axis=1)))
        for mark, v in counts.items()
    }
    return noisy, np.flatnonzero(excess)


@pytest.mark.parametrize("depth", [0.05, 0.7, 10])
def test_input_passed_off_as_chip_gives_no_peak(depth):
    inputs = {mark: simulated(seed, depth=depth)["Input"] for seed, mark in enumerate(LIBRARIES)}
    for counts in (inputs, with_artefacts(inputs)[0]):
        assert not len(summits_of(counts))
        assert not len(summits_of(without_control(counts)))


def test_input_in_place_of_h3k27ac_alone_gives_no_peak():
    assert not len(summits_of(simulated() | {"H3K27ac": simulated(2)["Input"]}))


def test_input_removes_amplified_regions_and_pile_ups():
    counts, artefacts = with_artefacts(simulated(efficiency=0.5))

    def false_peaks(values):
        summits = summits_of(values)
        false = summits[bins_to_nearest(summits, planted_bins()) > 20]
        return np.sum(bins_to_nearest(false, artefacts) <= 10)

    assert false_peaks(without_control(counts)) > 20
    assert false_peaks(counts) == 0


def test_no_peak_touches_the_blacklist_and_others_stay():
    counts, summits = simulated(), summits_of(simulated())
    listed = planted_bins()[::4]
    blacklist = pd.DataFrame(
        {"chrom": "chr1", "start": listed * 100 - 1500, "end": listed * 100 + 1500}
    )
    left = summits_of(counts, blacklist=blacklist)
    assert bins_to_nearest(left, listed).min() >= 20
    assert (
        np.mean(bins_to_nearest(summits[bins_to_nearest(summits, listed) > 40], left) <= 10) > 0.9
    )


@pytest.mark.parametrize("scale", [1e-4, 0.37, 5e3])
def test_the_scale_of_a_signal_does_not_matter(scale):
    counts = simulated()
    signal = {
        mark: (v * scale * (1 + i)).astype(np.float32) for i, (mark, v) in enumerate(counts.items())
    }
    difference = np.abs(probability_of(signal, unit="signal") - probability_of(counts))
    assert difference.max() < 0.1  # rounding may tip a value over a threshold
    assert difference.mean() < 1e-4


def test_empty_sequences_stray_reads_and_threads_do_not_matter():
    counts = simulated()
    expected = probability_of(counts)
    genome = Genome.of(
        {"empty": 4 * 10**7, "chr1": 10**7, "tiny": 90, **{f"s{i}": 300 for i in range(999)}}
    )
    padded = {mark: np.pad(v, (400_000, 2_997)) for mark, v in counts.items()}
    padded["H3K4me1"][:400_000:333] = 1
    found = probability_of(padded, genome, threads=2)
    assert np.allclose(found[400_000:500_000], expected, atol=0.02)
    assert np.array_equal(found, probability_of(padded, genome))


def test_no_window_crosses_a_sequence_s_end():
    counts, cut = simulated(), int(planted_bins()[20]) + 8
    genome = Genome.of({"a": cut * 100, "b": 10**7 - cut * 100})
    changed = {mark: v.copy() for mark, v in counts.items()}
    changed["H3K4me3"][cut : cut + 3] = 30
    before, after = (probability_of(v, genome)[cut - 20 : cut + 5] for v in (counts, changed))
    assert before.max() > 0.5
    assert not before[-10:].any()
    assert after == pytest.approx(before, abs=0.02)


@pytest.mark.parametrize("bins", [0, 3, 30, 5000])
def test_tiny_or_empty_samples_give_zeros(data, bins):
    counts = dict.fromkeys(LIBRARIES, np.zeros(bins, np.uint16))
    for model in (BUNDLED_MODEL, data / "crupr/model"):
        found = probability_of(counts, Genome.of({"a": bins * 100 + 50}), model)
        assert found.tolist() == [0] * bins


def test_agrees_with_the_published_model_on_the_paper_s_reads(data, tmp_path):
    ours, alone, theirs, genome = [], [], [], Genome.of({"4": 137_400_000})
    for condition in ("Condition1", "Condition2"):
        counts = {}
        for mark in LIBRARIES:
            bam = data / f"chip/mesc_chr4/{condition}.{mark}.bam"
            run_step("count_reads", [f"--alignments={bam}", f"--track={tmp_path}/t.npz"])
            counts[mark] = read_track(tmp_path / "t.npz").on(genome).values
        ours.append(probability_of(counts, genome))
        alone.append(probability_of({"H3K27ac": counts["H3K27ac"]}, genome))
        assert not len(summits_of({"H3K27ac": counts["Input"]}, genome))
        theirs.append(probability_of(counts, genome, data / "crupr/model"))
        assert not len(summits_of(dict.fromkeys(CORE_MARKS, counts["Input"]), genome))
    for before, after in (ours, alone, theirs):
        gained = (after - before)[1_367_761:1_367_777] > 0.5  # in Ephb2
        assert np.convolve(gained, np.ones(5)).max() == 5
    called, published = np.concatenate(ours) > 0.5, np.concatenate(theirs) > 0.5
    assert called[published].mean() >= 0.85
    assert called.sum() <= 1.5 * published.sum()


@pytest.mark.parametrize(("marks", "least"), [(CORE_MARKS, 0.70), (CORE_MARKS[:1], 0.72)])
def test_on_a_cell_line_that_it_was_not_trained_on(data, marks, least):
    bins = table(data / "chip/molm13_chr22/MOLM13.100bp.tsv.gz")
    sites = table(data / "chip/molm13_chr22/sites.tsv.gz")
    length = bins["start"].max() // 100 + 1
    signal = {mark: np.bincount(bins["start"] // 100, bins[mark], length) for mark in marks}
    genome = Genome.of({"22": length * 100})
    promoters = Promoters.of(refgene(data).on(genome).transcripts, genome, 2000)
    found = probability_of(signal, genome, unit="signal", promoters=promoters)[
        sites["start"] // 100
    ]
    names = {
        "E": "enhancer",
        "AP": "active_promoter",
        "IP": "inactive_promoter",
        "BG": "intergenic",
    }
    assert area_under_pr(sites["label"].map(names).to_numpy(str), found) >= least
    assert np.mean(found[sites["label"] == "AP"] > 0.5) <= 0.05


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(Path(__file__).parents[2] / "scripts/train_default_model.py"))


@pytest.mark.parametrize("marks", [CORE_MARKS, ("DNase",)])
def test_the_script_reproduces_the_bundled_models(data, script, marks):
    again, bundled = (
        script["bundled_model"](script["read_sites"](data), marks),
        bundled_model(marks),
    )
    for ours, theirs in ((again.active, bundled.active), (again.enhancer, bundled.enhancer)):
        assert ours.features == theirs.features
        assert np.array_equal(ours.feature, theirs.feature)
        assert np.array_equal(ours.value, theirs.value)


def test_each_cell_type_predicts_the_other(data, script):
    for result in script["cross_test"](script["read_sites"](data), CORE_MARKS):
        assert result["accessible"] >= 0.95
