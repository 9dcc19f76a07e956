import numpy as np
import pytest

from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.arrays import save_arrays
from regunits.io.tracks import read_track, write_track
from regunits.sequence_names import EXCLUDED_SEQUENCES, not_excluded
from regunits.track import Track, pool


def test_exact_names_match_before_aliases():
    genome = Genome.of({"1": 10, "chr1": 10, "MT": 10, "2L": 10})
    found = genome.spellings(["chr1", "1", "chrM", "Chr2L", "other"])
    assert found == {"chr1": "chr1", "1": "1", "chrM": "MT", "Chr2L": "2L"}


def test_no_name_in_common_shows_both_sides():
    with pytest.raises(InputError, match=r"genes.gtf.*NC_1.*chr1"):
        Genome.of({"chr1": 10}).spellings(["NC_1"], "genes.gtf")


def test_very_long_sequences_do_not_overflow():
    genome = Genome.of({"a": 5_000_000_050, "empty": 50, "b": 200})
    names, starts = genome.locate(np.array([49_999_999, 50_000_001]))
    assert (list(names), list(starts)) == (["a", "b"], [4_999_999_900, 100])


def test_a_track_moves_to_another_genome_by_name():
    track = Track(Genome.of({"2": 200, "1": 100, "alt": 100}), np.uint16([1, 2, 3, 4]))
    moved = track.on(Genome.of({"chr1": 100, "chr2": 300, "chr3": 100}))
    assert list(moved.values) == [3, 1, 2, 0, 0]


def test_pooling_does_not_overflow():
    track = Track(Genome.of({"a": 100}), np.uint16([60_000]))
    assert pool([track, track]).values[0] == 120_000


def test_a_stored_track_comes_back_whole(tmp_path):
    track = Track(Genome.of({"ä": 250}), np.uint16([1, 2]), "probability", 0.5, notes={"n": 1})
    write_track(track, tmp_path / "t.npz")
    back = read_track(tmp_path / "t.npz")
    assert list(back.values) == [1, 2]
    assert (back.genome, back.unit, back.scale) == (track.genome, "probability", 0.5)
    assert back.notes == {"n": 1}


@pytest.mark.parametrize(
    ("kind", "version", "message"), [("track", 99, "Upgrade"), ("x", 1, "x file")]
)
def test_other_array_files_are_refused(tmp_path, kind, version, message):
    save_arrays(tmp_path / "t.npz", kind, version, {}, {})
    with pytest.raises(InputError, match=message):
        read_track(tmp_path / "t.npz")


@pytest.mark.parametrize(
    "names",
    [
        "chr1 1 Chr01 chromosome_1 NC_000001.11 NC_000067.7",
        "chrX X NC_000023.10",
        "chrM MT Mito MtDNA mitochondrion_genome NC_012920.1",
        "ChrC Pt chloroplast",
        "chr1_KI270706v1_random KI270706.1",
        "chrUn_gl000220 GL000220.1",
    ],
)
def test_the_spellings_of_one_sequence_match(names):
    first, *others = names.split()
    genome = Genome.of({first: 100, "chr10": 100, "KI270707.1": 100})
    assert [genome.spellings([name]) for name in others] == [{name: first} for name in others]


def test_a_match_is_judged_by_what_it_covers():
    scaffolds = {f"scaffold_{i}": 10 for i in range(9)}
    genome = Genome.of({"chr1": 5000, "chr2": 4000, "chr3": 3000} | scaffolds)
    with pytest.raises(InputError, match=r"\(LG1, LG2\) share only scaffold_0.*\(chr1, chr2"):
        genome.spellings({"LG1": 800, "LG2": 700} | scaffolds, "genes.gtf")
    assert genome.spellings(["chr3"], "part of the genome") == {"chr3": "chr3"}
    assert Genome.of({"3": 9}).spellings(genome.sizes, "more than the study") == {"chr3": "3"}


def test_organelles_and_haplotypes_are_left_out_under_any_assemblys_names():
    gone = (
        "chrM MT Mito MtDNA mitochondrion_genome ChrC Pt chloroplast NC_012920.1 chr6_cox_hap2 "
        "CHR_HSCHR6_MHC_COX_CTG1 HSCHR6_MHC_COX HG1287_PATCH CHR_MG4222_MG3908_PATCH "
        "CHR_WSB_EIJ_MMCHR11_CTG1 CHR_ALT_CTG1_1_1 chr1_KI270762v1_alt"
    )
    kept = ["chr1", "X", "2L", "chrC1", "chr_1", "KI270706.1", "NC_000001.11", "chrIII"]
    assert not_excluded([*gone.split(), *kept], EXCLUDED_SEQUENCES) == kept
    lettered = [f"chr{letter}" for letter in "ABCDEFGHIJKLM"]
    assert not_excluded([*lettered, "Mito"], EXCLUDED_SEQUENCES) == lettered
