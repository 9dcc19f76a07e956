import contextlib
import gzip
import os
import struct

import numpy as np
import pysam
import pytest

from alignment_files import SIZES, bgzip, inflated, mutate, random_records, record, write_alignments
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io import bgzf, sam
from regunits.io.bam import open_alignments
from regunits.io.cram import verify_checksums
from regunits.io.headers import read_header
from regunits.options.counting import ChipCounting
from regunits.reads.fragments import count_fragments

ROUNDS = int(os.environ.get("REGUNITS_FUZZ_ROUNDS", 300))


def read_all(path, threads=1):
    """Every read, with its NH and its blocks."""
    with open_alignments(path, threads, tags=True) as file:
        return [
            (
                *read,
                batch.placements[i],
                batch.blocks[batch.bounds[i] : batch.bounds[i + 1]].tolist(),
            )
            for batch in file.spliced_reads()
            for i, read in enumerate(batch.reads.tolist())
        ]


@pytest.fixture
def bam(tmp_path):
    return write_alignments(tmp_path / "a.bam", random_records(3, 60))


@pytest.mark.parametrize("block_size", [1, 7, 37, 1000])
@pytest.mark.parametrize("threads", [1, 2])
def test_records_may_span_blocks_and_batches(bam, monkeypatch, block_size, threads):
    expected = read_all(bam)
    monkeypatch.setattr(bgzf, "_READ_SIZE", 777)
    data = inflated(bam)
    bam.write_bytes(bgzip(data[:1000]) + bgzip(data[1000:], block_size))
    assert read_all(bam, threads) == expected


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bam_without_bgzf_and_compressed_sam(bam, pack):
    expected = read_all(bam)
    for content in inflated(bam), bam.with_suffix(".sam").read_bytes():
        bam.write_bytes(pack(content))
        assert read_all(bam) == expected


def test_a_header_of_many_scaffolds(tmp_path):
    sizes = {f"scaffold_{i}": 2000 for i in range(50_000)}
    bam = write_alignments(tmp_path / "a.bam", [record(chrom="scaffold_49999")], sizes)
    with open_alignments(bam) as file:
        track = count_fragments(file.reads(), file.genome, ChipCounting())
    assert track.genome.sizes == sizes
    assert np.flatnonzero(track.values).tolist() == [49_999 * 20 + 11]


def test_a_cigar_too_long_for_its_field(tmp_path):
    cigar = "1M1I" * 20_000 + "500N" + "1M1I" * 20_000
    line = f"long\t0\tchr1\t11\t60\t{cigar}\t*\t0\t0\t{'A' * 80_000}\t*"
    [read] = read_all(write_alignments(tmp_path / "a.bam", [line], {"chr1": 10**6}))
    assert read[:2] == (10, 40_510)
    assert read[-1] == [[10, 20_010], [20_510, 40_510]]


@pytest.mark.parametrize("version", ["2.1", "3.0", "3.1"])
@pytest.mark.parametrize("mixed_slices", [0, 1])
def test_cram_is_read_with_its_reference_gone(tmp_path, bam, version, mixed_slices):
    """A slice that holds several sequences makes htslib open their references."""
    fasta, cram = tmp_path / "genome.fa", tmp_path / "a.cram"
    fasta.write_text("".join(f">{name}\n{'C' * length}\n" for name, length in SIZES.items()))
    form = f"cram,version={version},multi_seq_per_slice={mixed_slices}"
    pysam.view("-O", form, "-T", str(fasta), "-o", str(cram), str(bam), catch_stdout=False)
    fasta.unlink()
    assert read_all(cram) == read_all(bam)


@pytest.mark.parametrize("suffix", ["bam", "cram", "sam"])
@pytest.mark.parametrize("cut", [10, 28, 38, 300])
def test_truncation_shows_in_the_header(tmp_path, suffix, cut):
    path = write_alignments(tmp_path / f"a.{suffix}", [record()] * 20)
    path.write_bytes(path.read_bytes()[:-cut] if cut < path.stat().st_size else b"@SQ")
    for read in read_header, read_all:
        with pytest.raises(InputError, match=rf"a\.{suffix}: the file is truncated"):
            read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<html>Not found</html>\n", "not BAM, CRAM, or SAM"),
        (b"@HD\tVN:1.6\nr\t4\t*\t0\t0\t*\t*\t0\t0\tA\tF\n", "lists no sequences"),
        (b"@r\nACGT\n+\nFFFF\n", "lists no sequences"),
        (b"".join(b"@SQ\tSN:%d\tLN:2000000000\n" % i for i in range(30)), "the limit is"),
    ],
    ids=["empty", "html", "unaligned", "fastq", "huge"],
)
def test_what_is_not_aligned_reads(tmp_path, content, message):
    (path := tmp_path / "a.bam").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_header(path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (record(chrom="chr9"), "unrecognized reference name .chr9"),
        (record(cigar="49M"), "CIGAR and query sequence"),
        ("r\t0\tchr1", "line 5"),
    ],
)
def test_a_bad_line_of_sam(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        read_all(write_alignments(tmp_path / "a.sam", [record(), line, record()]))


def test_a_changed_bit_anywhere_in_the_records_of_cram(tmp_path):
    cram = write_alignments(tmp_path / "a.cram", random_records(4, 100))
    whole = cram.read_bytes()
    for at in range(600, len(whole), 7):
        cram.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        with pytest.raises(InputError, match="damaged"):
            (verify_checksums if at % 100 else read_all)(cram)


@pytest.mark.parametrize(
    ("offset", "value", "message"),
    [
        (0, 20, "impossible size"),
        (0, 2**31 - 1, "impossible size"),
        (0, 5000, "ends within a record"),
        (4, 3, "does not list"),
        (20, -5, "impossible size"),
        (24, -2, "does not list"),
        (38, 49 << 4, "CIGAR"),
        (38, 50 << 4 | 12, "CIGAR"),
        (117, int.from_bytes(b"NHZx", "little"), "tags"),
    ],
)
def test_impossible_records_under_valid_checksums(tmp_path, offset, value, message):
    bam = write_alignments(tmp_path / "a.bam", [record(tags="\tNH:i:1")])
    data = bytearray(inflated(bam))
    struct.pack_into("<i", data, len(data) - 121 + offset, value)
    bam.write_bytes(bgzip(data))
    with pytest.raises(InputError, match=message):
        read_all(bam)


def test_any_damage_to_the_file_is_an_error_or_harmless(bam):
    expected, whole, rng = read_all(bam), bgzip(inflated(bam), 3000), np.random.default_rng(5)
    for attempt in range(ROUNDS):
        bam.write_bytes(mutate(whole, rng))
        with contextlib.suppress(InputError):
            assert read_all(bam, 1 + attempt % 2) == expected


def test_damage_under_valid_checksums_never_crashes(bam):
    whole, rng, refused = inflated(bam), np.random.default_rng(6), 0
    for _ in range(ROUNDS):
        bam.write_bytes(bgzip(mutate(whole, rng)))
        try:
            read_all(bam)
            with open_alignments(bam) as file:
                track = count_fragments(file.reads(), file.genome, ChipCounting())
            assert track.values.sum() == track.notes["fragments"]
        except InputError:
            refused += 1
    assert ROUNDS / 3 < refused < ROUNDS


def placed_reads(path):
    with open_alignments(path) as file:
        reads = np.concatenate(list(file.reads()))
    return reads[reads["flag"] & 4 == 0].tolist(), len(reads)


@pytest.mark.parametrize("odd", [False, True])
def test_sam_gives_the_reads_of_bam_even_after_an_odd_line(tmp_path, monkeypatch, odd):
    monkeypatch.setattr(sam, "_CHUNK", 3000)
    lines = random_records(11, 300)
    lines[200] = record(16).replace("\t16\t", "\t0x10\t" if odd else "\t16\t")
    lines[201] = record().replace("A" * 50, "*").replace("F" * 50, "*")
    bam = write_alignments(tmp_path / "a.bam", lines)
    assert placed_reads(bam.with_suffix(".sam")) == placed_reads(bam)
    with pytest.raises(sam.OddLineError) if odd else contextlib.nullcontext():
        list(sam.sam_reads(bam.with_suffix(".sam"), Genome.of(SIZES)))


@pytest.mark.parametrize("line", [record(chrom="chr9"), record(cigar="49M"), "r\t0\tchr1"])
def test_a_bad_line_of_sam_stops_counting_too(tmp_path, line):
    with pytest.raises(InputError, match="damaged"):
        placed_reads(write_alignments(tmp_path / "a.sam", [record(), line, record()]))


def test_damaged_sam_never_gives_reads_off_the_genome(tmp_path):
    path, rng = (
        write_alignments(tmp_path / "a.sam", random_records(12, 5)),
        np.random.default_rng(7),
    )
    whole = path.read_bytes()
    for _ in range(ROUNDS):
        path.write_bytes(mutate(whole, rng))
        with contextlib.suppress(sam.OddLineError):
            for reads in sam.sam_reads(path, Genome.of(SIZES)):
                mapped = reads[reads["flag"] & 4 == 0]
                assert set(mapped["sequence"]) <= {0, 1, 2}
                assert np.all((mapped["start"] >= 0) & (mapped["start"] < mapped["end"]))
