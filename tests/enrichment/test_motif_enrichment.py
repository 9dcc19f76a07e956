import gzip
import itertools
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

from motif_dna import BACKGROUND, enhancers_of, random_motif, random_sequences, word_motif
from regunits.enrichment.background import UNKNOWN, encode
from regunits.enrichment.clumps import log_p_values
from regunits.enrichment.motifs import cluster_table, placed_hits
from regunits.enrichment.scan import Scanner
from regunits.enrichment.scores import Scores
from regunits.enrichment.survey import survey
from regunits.io.bed import read_bed
from regunits.io.fasta import read_regions
from regunits.io.motifs import read_motifs
from regunits.options.enrichment import Motifs

Enrichment = namedtuple("Enrichment", "table best_hits")


def motif_enrichment(enhancers, motifs, options, threads=1):
    scanned = survey(enhancers, motifs, options, threads)
    return Enrichment(cluster_table(scanned), placed_hits(scanned, enhancers))


def score(weights, word):
    return sum(weights[i, word[max(i - 1, 0)], base] for i, base in enumerate(word))


def test_the_threshold_equals_that_from_listing_every_word():
    scores = Scores.of(random_motif(6), BACKGROUND, 0.005)
    words = np.array(list(itertools.product(range(4), repeat=6)))
    chance = BACKGROUND.first[words[:, 0]] * BACKGROUND.following[words[:, :-1], words[:, 1:]].prod(
        1
    )
    totals = np.array([score(scores.forward, word) for word in words])
    assert chance[totals >= scores.threshold].sum() == pytest.approx(scores.hit_rate)
    assert scores.hit_rate <= 0.005 < chance[totals >= scores.threshold - 1].sum()


def test_the_scan_equals_scoring_every_place():
    motifs = [Scores.of(random_motif(n), BACKGROUND, 0.01) for n in (5, 7, 8, 9, 12, 21, 100)]
    dna = BACKGROUND.sample(8, 250, np.random.default_rng(0))
    dna[[30, 37, 700]] = UNKNOWN
    expected = [
        (2 * number + strand, start, total)
        for number, motif in enumerate(motifs)
        for strand, weights in enumerate([motif.forward, motif.reverse])
        for start, word in enumerate(np.lib.stride_tricks.sliding_window_view(dna, len(weights)))
        if UNKNOWN not in word and (total := score(weights, word)) >= motif.threshold
    ]
    assert len(expected) > 100
    assert sorted(zip(*Scanner(motifs).scan(dna)[:3], strict=True)) == expected


def test_strong_hits_are_the_same_with_or_without_the_weak():
    scanner = Scanner([Scores.of(random_motif(n), BACKGROUND, 0.01) for n in (6, 9, 14, 21)])
    dna = BACKGROUND.sample(100, 1000, np.random.default_rng(0))
    every, few = (list(zip(*scanner.scan(dna, weak), strict=True)) for weak in (True, False))
    assert few == [hit for hit in every if hit[3]]
    assert 50 < len(few) < len(every) / 5


def test_a_repeat_gives_all_its_hits():
    scanner = Scanner([Scores.of(word_motif("A" * 10), BACKGROUND, 0.001)])
    assert sorted(scanner.scan(encode([b"a" * 500])).start) == list(range(491))


@pytest.mark.parametrize(("hits", "mean"), [(0, 2), (1, 0.01), (6, 2), (150, 8), (90_900, 90_000)])
def test_without_overlaps_hits_are_poisson_and_a_palindromes_come_in_pairs(hits, mean):
    overlaps = np.array([[[0, 0], [0, 0]], [[0, 1.0], [0, 0]]])
    found = log_p_values(np.array([1, 2]) * hits, np.array([1.0, 2]) * mean, np.arange(2), overlaps)
    assert found == pytest.approx([stats.poisson.logsf(hits - 1, mean)] * 2, 1e-5)


def test_p_values_hold_on_background_dna_also_for_repeats():
    motifs = [*map(word_motif, ["A" * 9, "CACACACA", "TGACGTCA"]), *map(random_motif, range(7, 14))]
    enhancers = enhancers_of(random_sequences(3000, 1000), (np.arange(3000) % 200).astype(str))
    table = motif_enrichment(enhancers, motifs, Motifs(motif_background="directed")).table
    called = (table["p_value"] <= 0.05).groupby(table["id"]).mean()
    assert called.max() <= 0.09
    assert 0.03 <= called.mean() <= 0.06


def test_planted_sites_are_found_where_they_are_by_one_thread_or_two():
    site, opposite = "GATAAGCCTGAC", b"gtcaggcttatc"
    sequences = random_sequences(300, 600)
    sequences[:100] = [s[:200] + opposite + b"N" * 88 + s[300:] for s in sequences[:100]]
    enhancers = enhancers_of(sequences, ["up"] * 100 + ["wane"] * 50 + [None] * 150)
    motifs = [random_motif(9), word_motif(site), word_motif("ACG")]
    found = motif_enrichment(enhancers, motifs, Motifs())
    top = found.table.iloc[0]
    assert (top["group"], top["id"]) == ("up", site)
    assert max(top["q_value"], top["q_vs_others"]) < 1e-3 < found.table["q_vs_others"][1:].min()
    assert "ACG" not in set(found.table["id"])
    best = found.best_hits.query("group == 'up'").groupby("enhancer_id").first()
    assert set(zip(best["start"] % 10_000, best["end"] % 10_000, best["strand"], strict=True)) == {
        (200, 212, "-")
    }
    again = motif_enrichment(enhancers, motifs, Motifs(), 2)
    assert_frame_equal(again.table, found.table, check_exact=True)
    assert_frame_equal(again.best_hits, found.best_hits, check_exact=True)


def test_one_repeat_does_not_set_a_cluster_apart():
    sequences = random_sequences(50, 1000) * 4  # so that the clusters differ in nothing else
    sequences[0] = b"CA" * 500
    enhancers = enhancers_of(sequences, ["with"] * 50 + [None] * 150)
    top = motif_enrichment(enhancers, [word_motif("CACACACA")], Motifs()).table.iloc[0]
    assert top["p_value"] < 1e-10
    assert not top["specific"]


def test_one_repeat_does_not_outrank_a_site_that_many_enhancers_have():
    site, repeat = "GATAAGCCTGAC", "CACACACA"
    sequences = [b"CA" * 500, *(s + site.encode() for s in random_sequences(40, 200))]
    motifs = [word_motif(repeat), word_motif(site)]
    table = motif_enrichment(enhancers_of(sequences), motifs, Motifs()).table
    assert table["id"].tolist() == [site, repeat]
    assert table["log10_p"][1] < table["log10_p"][0]


def test_a_lone_cluster_is_set_apart_only_by_what_unchanged_sites_lack():
    shared, own = "GATAAGCCTGAC", "TGCACGTTAGCC"
    sequences = [s + shared.encode() * 3 for s in random_sequences(200, 300)]
    sequences[:50] = [own.encode() + s[len(own) :] for s in sequences[:50]]
    enhancers = enhancers_of(sequences, ["a"] * 50 + [None] * 150)
    table = motif_enrichment(enhancers, [word_motif(shared), word_motif(own)], Motifs()).table
    assert table["id"][:2].tolist() == [own, shared]
    assert table["specific"].tolist() == [True, False]


def peaks(data, name):
    records = gzip.decompress((data / "motifs/motifcounter" / name).read_bytes()).split(b">")[1:201]
    return enhancers_of([b"".join(record.split(b"\n")[1:]) for record in records])


@pytest.fixture(scope="module")
def jaspar(data):
    return read_motifs(data / "motifs/JASPAR2018_CORE_vertebrates_nonredundant.jaspar.gz")


@pytest.mark.parametrize("fasta", ["oct4_chipseq.fa.gz", "Gm12878.CTCF.top500.w200.fa.gz"])
def test_agrees_with_motifcounter(data, jaspar, fasta):
    theirs = pd.read_csv(data / "motifs/motifcounter/expected_motifcounter.tsv", sep="\t")
    theirs = theirs.set_index(theirs["motif"].str.split("_").str[0]).query("fasta == @fasta")
    enhancers, motifs = peaks(data, fasta), [m for m in jaspar if m.id in theirs.index]
    ours = motif_enrichment(enhancers, motifs, Motifs()).table.set_index("id").loc[theirs.index]
    assert ours["hits"].to_numpy() == pytest.approx(theirs["hits"], rel=0.005)
    # motifcounter's fold for one motif is not its own hits over its own alpha: it expects the
    # hits of a threshold one step lower, since 4.3 / 0.1 falls just short of 43 in floating point.
    slipped = theirs["threshold"] == 4.3
    places = [(enhancers["sequence"].map(len) - len(m) + 1).sum() for m in motifs]
    by_alpha = theirs["hits"] / 2 / theirs["alpha"] / pd.Series(places, [m.id for m in motifs])
    assert ours["fold"].to_numpy() == pytest.approx(
        theirs["fold"].mask(slipped, by_alpha), rel=0.005
    )
    assert np.log(ours["p_value"][~slipped].to_numpy()) == pytest.approx(
        np.log(theirs["pvalue"][~slipped]), rel=0.05
    )


def test_ctcf_outranks_gc_rich_repeats_in_a_few_peaks(data):
    places = read_bed(data / "motifs/chr21_ctcf/GM12878_CTCF.slice_coords.bed").to_numpy()
    sequences, _ = read_regions(data / "motifs/chr21_ctcf/chr21_15000000_19999999.fa.gz", places)
    motifs = read_motifs(data / "motifs/JASPAR2024_CORE_vertebrates_nonredundant.jaspar.gz")
    assert motif_enrichment(enhancers_of(sequences), motifs, Motifs()).table["name"][0] == "CTCF"


def test_ctcf_ranks_first_in_ctcf_peaks(data, jaspar):
    found = motif_enrichment(peaks(data, "Gm12878.CTCF.top500.w200.fa.gz"), jaspar, Motifs())
    assert found.table["name"][0] == found.best_hits["name"].mode()[0] == "CTCF"
