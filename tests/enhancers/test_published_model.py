"""With the authors' forests, results equal crupR's but for the stated departures."""

import numpy as np
import pandas as pd
import pybigtools
import pytest

from enhancer_cases import (
    LIBRARIES,
    PARITY_GENOME,
    PARITY_SAMPLES,
    as_tracks,
    bam_sheet,
    model_at,
    parity_counts,
    probability_of,
    table,
    without_control,
)
from regunits.cli.run import run
from regunits.enhancers.peaks import cluster_table, find_summits, off_limits, peak_table
from regunits.enhancers.quantiles import match_quantiles, normalise
from regunits.genome import Genome
from regunits.io.bed import read_bed
from regunits.model import Distribution


@pytest.fixture(scope="module")
def published(data):
    return data / "crupr/model"


def spans(regions):
    return sorted(regions[["chrom", "start", "end"]].itertuples(index=False, name=None))


def crupr_probability(data, sample):
    votes = table(data / "crupr/parity/votes.tsv.gz")
    return (votes[f"{sample}.votesA"] / 100 * (votes[f"{sample}.votesE"] / 100)).to_numpy()


def test_quantile_cases_are_bit_exact(data):
    for _, case in table(data / "crupr/quantiles/quantile_cases.tsv.gz").groupby("case"):
        x, target, result = (case["value"][case["role"] == r] for r in ("x", "target", "result"))
        found, wanted = (Distribution(*np.unique(v, return_counts=True)) for v in (x, target))
        mapped = match_quantiles(found, wanted)[found.values.searchsorted(x)]
        assert mapped.tolist() == result.tolist()


def test_normalised_values_equal_crupr(data, published):
    expected = table(data / "crupr/parity/quantile_map.tsv.gz").query("sample == 'cond2_1'")
    marks, controls = as_tracks(parity_counts(data, "cond2_1"), PARITY_GENOME)
    for name, track in normalise(marks, controls, model_at(published).targets).tracks.items():
        own = expected[expected["feature"] == name]
        difference = np.sort(track.levels[track.codes]) - np.repeat(own["qn"], own["n_bins"])
        assert np.abs(difference).max() < 1e-15


@pytest.mark.parametrize("sample", PARITY_SAMPLES)
def test_every_bin_has_crupr_s_votes(data, published, sample):
    counts = parity_counts(data, sample)
    ours, theirs = probability_of(counts, PARITY_GENOME, published), crupr_probability(data, sample)
    log_ratio = np.log2((counts["H3K27ac"] + 1) / (counts["Input"] + 1))
    total, size = (np.convolve(v, np.ones(11), "same") for v in (log_ratio, np.abs(log_ratio)))
    cancelled = (theirs == 0) & (np.abs(total) < 1e-9) & (size > 0)
    ends = off_limits(PARITY_GENOME, None, 5)
    assert np.array_equal(ours[~cancelled & ~ends], theirs[~cancelled & ~ends])
    assert not ours[ends].any()
    assert ours[cancelled].max() < 0.5


@pytest.mark.parametrize("sample", PARITY_SAMPLES)
def test_peaks_and_clusters_equal_crupr_s(data, sample):
    probability = crupr_probability(data, sample)
    first, second = (
        find_summits(part, np.nextafter(0.5, 1), 5, "paper")
        for part in np.split(probability, [120_000])
    )
    summits = np.append(first, 120_000 + second)
    peaks = peak_table(summits, probability[summits], PARITY_GENOME, 5)
    for name, ours in (("peaks", peaks), ("clusters", cluster_table(peaks, 12_500))):
        theirs = table(data / f"crupr/parity/{name}.tsv.gz")
        assert spans(ours) == spans(theirs[theirs["sample"] == sample])


@pytest.mark.parametrize("condition", [1, 2])
@pytest.mark.parametrize("mode", ["paired", "single", "inputfree"])
def test_the_example_s_counts_give_crupr_s_probabilities(data, published, mode, condition):
    bins = table(data / f"crupr/example/{mode}.cond{condition}.bins.tsv.gz")
    at, marks = bins["start"] // 100, LIBRARIES[: 3 if mode == "inputfree" else 4]
    counts = {m: np.bincount(at, bins[f"count_{m}"], 1_294_012).astype(np.uint16) for m in marks}
    ours = probability_of(counts, Genome.of({"chr8": 129_401_213}), published)
    assert np.allclose(ours[at], bins["prob"], rtol=0, atol=1e-12)
    assert np.count_nonzero(ours) == np.count_nonzero(bins["prob"])


@pytest.mark.parametrize("mode", ["paired", "inputfree"])
def test_a_run_on_the_example_s_reads_equals_crupr(data, published, mode, tmp_path):
    example = data / "crupr/example"
    sheet = bam_sheet(example / "bam", tmp_path / "sheet.csv", ["Condition2"], mode == "paired")
    # Chromosome 19 has no reads, and must not change the ranks.
    settings = {"input": sheet, "model": published, "exclude_sequences": "^(?!(8|19)$)"}
    run(settings, tmp_path / "out")
    stem = tmp_path / "out/enhancers/Condition2"
    bins = table(example / f"{mode}.cond2.bins.tsv.gz")
    with pybigtools.open(f"{stem}.probability.bw") as file:
        ours = file.values("8", bins["start"].min(), bins["end"].max(), fillna=None)[::100]
    assert ours == pytest.approx(bins["prob"].to_numpy(), abs=1e-6)
    for name in ("peaks", "clusters"):
        theirs = table(example / f"{mode}.cond2.{name}.tsv.gz").assign(chrom="8")
        assert spans(read_bed(stem.with_suffix(f".{name}.bed"))) == spans(theirs)


def test_a_slice_is_ranked_without_the_empty_rest_of_its_chromosome(data, published):
    counts = {mark: v[:10_000] for mark, v in parity_counts(data, "cond1_1").items()}
    alone = probability_of(counts, Genome.of({"1": 10**6}), published)
    padded = {mark: np.pad(v, 100_000) for mark, v in counts.items()}
    within = probability_of(padded, Genome.of({"1": 21 * 10**6}), published)
    assert np.array_equal(alone[5:-5], within[100_005:109_995])


@pytest.mark.parametrize("control", [True, False])
def test_counts_on_another_scale_give_the_same_result(data, published, control):
    counts = parity_counts(data, "cond1_1")
    counts = counts if control else without_control(counts)
    cpm = {mark: (v * (1e6 / v.sum())).astype(np.float32) for mark, v in counts.items()}
    expected = probability_of(counts, PARITY_GENOME, published)
    assert np.array_equal(probability_of(cpm, PARITY_GENOME, published, "signal"), expected)


def test_coverage_gives_nearly_the_result_of_counts(data, published):
    counts, rng = parity_counts(data, "cond1_1"), np.random.default_rng(0)
    coverage = {
        mark: np.convolve(v * rng.uniform(0.9, 1.1, len(v)), [1e-3, 0.01, 1e-3], "same")
        for mark, v in counts.items()
    }
    found = probability_of(coverage, PARITY_GENOME, published, "signal", threads=2)
    assert pd.Series(found).corr(pd.Series(crupr_probability(data, "cond1_1"))) > 0.95
