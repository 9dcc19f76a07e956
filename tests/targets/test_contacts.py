import cooler
import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from regunits.cli.main import main
from regunits.errors import InputError
from regunits.io.bed import read_bed
from regunits.io.contacts import choose_resolution, open_contacts
from regunits.io.domains import read_domains
from regunits.statistics import rank_sum_less
from regunits.targets import contacts, topdom

RAO = "hic/rao_chr20/chr20_25kb.raw.cool"


def called(tmp_path, *words):
    main(["find_tads", *words, f"--tads={tmp_path}/tads.bed"])
    return read_bed(tmp_path / "tads.bed")


@pytest.mark.parametrize("window", [5, 30])
def test_signal_and_boundaries_equal_topdoms(data, tmp_path, window):
    bins, domains = (
        pd.read_csv(data / f"hic/rao_chr20/topdom_w{window}.{name}", sep="\t")
        for name in ("binSignal.tsv.gz", "domain.tsv")
    )
    band = open_contacts(data / RAO).band("chr20", 2 * window + 1)
    np.testing.assert_allclose(
        topdom.bin_signal(band, window), bins["mean.cf"].fillna(0), atol=1e-9
    )
    words = f"--maps={data / RAO}", "--hic_balance=false", f"--tad_window={window * 25_000}"
    ours, theirs = called(tmp_path, *words), domains[domains["tag"] != "gap"]
    assert set(ours["start"]) == set(theirs["from.coord"])
    assert len(set(ours["end"]) ^ set(theirs["to.coord"])) <= 2  # ours end with the sequence


def test_every_format_gives_its_pixels_and_can_be_searched_for_domains(data, tmp_path):
    for file in pd.read_csv(data / "hic/formats/expected.tsv", sep="\t").itertuples():
        path = data / "hic/formats" / file.file
        opened = open_contacts(path)
        band = opened.band(file.chrom, 300)
        assert (opened.resolution, len(opened.genome.names)) == (file.resolution, file.n_chroms)
        assert (np.count_nonzero(band), band.sum()) == (file.nnz_upper, file.sum_raw)
        np.testing.assert_array_equal(opened.band(file.chrom, 7), band[:, :7])
        assert (opened.weights(file.chrom) is None) == (file.normalisations == ".")
        assert called(tmp_path, f"--maps={path}").empty == (file.resolution > 250_000)


def test_both_formats_of_one_map_give_the_same_weights_and_coarser_bins(data):
    juicer, cool = (data / f"hic/formats/hictkpy_test.{end}" for end in ("hic", "mcool"))
    a, b = (open_contacts(path).weights("chr3R") for path in (juicer, cool))
    assert np.corrcoef(a, b)[0, 1] > 0.999
    stored, summed = (open_contacts(path, 1_000_000).band("chr3R", 5) for path in (cool, juicer))
    np.testing.assert_array_equal(stored, summed)


@pytest.mark.parametrize(
    ("available", "chosen"),
    [
        ([5000, 25_000], (25_000,) * 2),
        ([1000, 5000, 32_000], (5000, 25_000)),
        ([40_000], (40_000,) * 2),
    ],
)
def test_the_resolution_is_the_wanted_one_if_the_map_can_make_it(available, chosen):
    assert choose_resolution(available, 25_000) == chosen


@pytest.mark.parametrize("name", ["hictkpy_test.hic", "hictkpy_test.mcool"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_map_is_named(data, tmp_path, name, kept):
    whole = (data / "hic/formats" / name).read_bytes()
    (path := tmp_path / name).write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(InputError, match=f"{name}: not a whole"):
        open_contacts(path).band("chr2L", 10)


def biased_band(rng, bins=600, diagonals=122):
    bias = rng.lognormal(0, 0.4, bins)
    bias[200:260] = 0
    return contacts.weighted(np.tile(3000 / np.arange(1, diagonals + 1), (bins, 1)), bias), bias


def test_balancing_undoes_a_planted_bias_also_beside_gaps_and_ends():
    band, bias = biased_band(rng := np.random.default_rng(0))
    weights = contacts.balance(rng.poisson(band).astype(float))
    assert ((weights > 0) == (bias > 0)).all()
    left_over = (weights * bias)[bias > 0]
    assert np.abs(left_over / left_over.mean() - 1).max() < 0.08


def test_balancing_a_band_agrees_with_coolers_on_a_whole_map(data):
    opened = open_contacts(path := data / "hic/formats/hictkpy_test.mcool")
    theirs = cooler.Cooler(f"{path}::resolutions/100000").bins().fetch("chr2L")["weight"]
    ours = contacts.balance(opened.band("chr2L", contacts.diagonals_for(0, opened.resolution)))
    both = (ours > 0) & theirs.notna().to_numpy()
    assert np.corrcoef(np.log(ours[both]), np.log(theirs[both]))[0, 1] > 0.9


def test_observed_over_expected_shows_a_planted_loop_and_not_the_bias():
    band, _ = biased_band(np.random.default_rng(1))
    band[50, 20] *= 4
    a, b = np.array([[70, 50], [10, 90], [190, 210], [10, 500], [599, 601]]).T
    observed, expected = contacts.observed_and_expected(band, contacts.balance(band), a, b)
    np.testing.assert_allclose(observed[:2] / expected[:2], [4, 1], rtol=0.1)
    assert not expected[2:].any()  # masked, beyond the band, beyond the sequence


def test_the_rank_test_equals_scipys():
    x, y = np.random.default_rng(2).poisson([[4], [5]], (2, 40)).astype(float)
    expected = mannwhitneyu(x, y[:25], alternative="less", method="asymptotic").pvalue
    assert rank_sum_less(x, y[:25]) == pytest.approx(expected)


@pytest.mark.parametrize("bins", [1, 2, 5, 40])
def test_short_and_empty_sequences_have_no_boundaries(bins):
    flat = contacts.weighted(np.ones((bins, 61)), np.ones(bins))
    assert topdom.call_domains(flat, 30).tolist() == [[0, bins]]
    assert not len(topdom.call_domains(0 * flat, 30))
    assert not contacts.balance(0 * flat).any()


@pytest.mark.parametrize("groups", [("0", "1"), ("resolutions/50000", "resolutions/25000")])
def test_both_layouts_of_an_mcool(tmp_path, groups):
    for group, size in zip(groups, (50_000, 25_000), strict=True):
        bins = cooler.binnify(pd.Series({"a:1": 100_000}), size)
        pixels = pd.DataFrame({"bin1_id": [0], "bin2_id": [1], "count": [size]})
        cooler.create_cooler(f"{tmp_path}/m.mcool::{group}", bins, pixels, mode="a", ordered=True)
    opened = open_contacts(tmp_path / "m.mcool")
    assert opened.available == [25_000, 50_000]
    assert opened.band("a:1", 2).tolist() == [[0, 25_000], [0, 0], [0, 0], [0, 0]]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("chrom start end region is_bad_bin insulation", "c {1}00000 {2}00000 c False -0.3"),
        ("id chr from.coord to.coord local.ext mean.cf pvalue", "{0} c {1}0000 {2}0000 -0.5 0 1"),
        ("", "c {1}00000 {2}00000 0.25"),
        ("", "c {1}00000 {1}10000"),
    ],
)
def test_bins_do_not_pass_for_domains(tmp_path, header, row):
    lines = [header, *(row.format(i, i + 1, i + 2) for i in range(30))]
    (tmp_path / "t").write_text("\n".join(lines).replace(" ", "\t"))
    with pytest.raises(InputError, match=r"rows are bins of 100?,000 bp"):
        read_domains(tmp_path / "t")


def test_topdoms_own_table_of_domains(tmp_path):
    (tmp_path / "t").write_text(
        "chr from.id from.coord to.id to.coord tag size\n"
        "c 1 0 2 50000 gap 50000\nc 3 50000 13 325000 domain 275000\n"
    )
    assert read_domains(tmp_path / "t").to_numpy().tolist() == [["c", 50_000, 325_000]]


def test_scaffolds_of_one_length_are_no_bins(tmp_path):
    (tmp_path / "t").write_text("".join(f"s{i}\t0\t20000\n" for i in range(30)))
    assert len(read_domains(tmp_path / "t")) == 30


def test_a_bin_with_only_stray_contacts_is_masked():
    band, bias = biased_band(rng := np.random.default_rng(0))
    dimmed = contacts.weighted(band, np.where(np.arange(len(band)) == 50, 0.01, 1))
    weights = contacts.balance(rng.poisson(dimmed).astype(float))
    assert weights[50] == 0 < bias[50]
