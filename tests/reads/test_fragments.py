from collections import Counter, defaultdict
from itertools import chain

import numpy as np
import pandas as pd
import pysam
import pytest

from alignment_files import SIZES, random_records, record, write_alignments
from regunits.alignments import READ, REVERSE
from regunits.cli.main import main
from regunits.genome import Genome
from regunits.io.bam import open_alignments
from regunits.io.tracks import read_track
from regunits.options.counting import ChipCounting
from regunits.reads import sample
from regunits.reads.fragments import count_fragments


def count(path, **options):
    with open_alignments(path) as file:
        return count_fragments(file.reads(), file.genome, ChipCounting(**options))


def nonzero(track):
    bins = np.flatnonzero(track.values)
    return dict(zip(zip(*track.genome.locate(bins), strict=True), track.values[bins], strict=True))


def slow_step(read, options, mates):
    """How far from its 5′ end a read counts, if it does."""
    size = abs(read.template_length)
    if read.flag & 0xB04 or read.mapping_quality < options.min_mapq:
        return None
    if read.is_duplicate and not options.keep_duplicates:
        return None
    if not read.is_paired:
        return options.single_end_shift
    if read.is_proper_pair:
        if not size and len(mates) == 2:
            size = max(m.reference_end for m in mates) - min(m.reference_start for m in mates)
        step = size // 2 if size else options.single_end_shift
        return step if read.is_read1 and size <= options.max_fragment_size else None
    if not options.keep_improper_pairs or not (read.is_read1 or read.mate_is_unmapped):
        return None
    sized = read.mate_is_mapped and 0 < size <= options.max_fragment_size
    return size // 2 if sized else options.single_end_shift


def slow_count(path, options):
    counts = Counter()
    with pysam.AlignmentFile(path) as file:
        by_name = defaultdict(list)
        for read in file:
            by_name[read.query_name].append(read)
        for read in chain(*by_name.values()):
            if (step := slow_step(read, options, by_name[read.query_name])) is not None:
                at = (
                    read.reference_end - 1 - step
                    if read.is_reverse
                    else read.reference_start + step
                )
                if 0 <= at < SIZES[read.reference_name] // 100 * 100:
                    counts[read.reference_name, at // 100 * 100] += 1
    return counts


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"keep_duplicates": True, "min_mapq": 0},
        {"keep_improper_pairs": True, "single_end_shift": 73, "max_fragment_size": 150},
    ],
)
def test_counts_equal_a_slow_loop_and_every_record_is_accounted_for(tmp_path, options):
    lines = random_records(1)
    bam = write_alignments(tmp_path / "a.bam", lines)
    track = count(bam, **options)
    notes = track.notes
    assert nonzero(track) == slow_count(bam, ChipCounting(**options))
    assert notes["fragments"] == track.values.sum() > 300
    assert notes["fragments"] + notes["second_mates"] + sum(notes["lost"].values()) == len(lines)
    assert notes["records"] == len(lines)
    assert notes["duplicates"] == sum(int(line.split()[1]) & 0x404 == 0x400 for line in lines)


def test_format_order_and_threads_change_no_byte(tmp_path):
    lines = random_records(2, 10_000)
    by_place = sorted(lines, key=lambda line: (line.split()[2], int(line.split()[3])))
    cases = [
        ("a.bam", lines, 1),
        ("b.bam", by_place, 2),
        ("c.sam", lines, 2),
        ("d.cram", by_place, 1),
    ]
    results = set()
    for name, order, threads in cases:
        path, track = write_alignments(tmp_path / name, order), tmp_path / "track.npz"
        main(["count_reads", f"--alignments={path}", f"--track={track}", f"--threads={threads}"])
        results.add(track.read_bytes())
    assert len(results) == 1
    assert read_track(track).values.dtype == np.uint16


def test_a_pile_up_does_not_overflow():
    reads = np.array([(0, 50, 0, 0, 0, 60, 0)] * 70_000, READ)
    assert count_fragments([reads], Genome.of(SIZES), ChipCounting()).values[1] == 70_000


def test_positions_beyond_two_billion_along_the_genome(tmp_path):
    sizes = {"a": 2**31 - 1, "b": 2**31 - 1}
    bam = write_alignments(tmp_path / "a.bam", [record(0, 2**31 - 1000, chrom="b")], sizes)
    assert nonzero(count(bam)) == {("b", (2**31 - 900) // 100 * 100): 1}


def test_no_read_passing_stops_with_the_losses(tmp_path, capsys):
    lines = [record(0x400), record(0x400), record(mapq=3), record(97, size=200)]
    bam, track = write_alignments(tmp_path / "a.bam", lines), tmp_path / "track.npz"
    with pytest.raises(SystemExit, match="2"):
        main(["count_reads", f"--alignments={bam}", f"--track={track}"])
    message = capsys.readouterr().err
    assert "a.bam: no read passes" in message
    assert "duplicate 2, low_mapq 1, improper_pair 1" in message
    assert "--keep_duplicates" in message
    assert not track.exists()


def test_losing_most_reads_is_a_warning(tmp_path, caplog):
    bam = write_alignments(tmp_path / "a.bam", [record(), *[record(0x400)] * 3])
    main(["count_reads", f"--alignments={bam}", f"--track={tmp_path / 'track.npz'}"])
    assert "75% of reads are lost as duplicate. See --keep_duplicates" in caplog.text


@pytest.mark.parametrize("name", ["reads.bam", "reads.sam"])
def test_edge_reads_count_where_crupr_counts_them(data, name):
    folder = data / "crupr" / "edge_reads"
    expected = pd.read_csv(folder / "expected.tsv.gz", sep="\t")
    expected = expected[expected["flag"] & 0xB04 == 0]
    at = expected["paired_counted_at0"].where(
        expected["flag"] & 1 > 0, expected["single_counted_at0"]
    )
    at = at.replace(87_000, 87_100)  # a pair without a length, which crupR leaves at its 5′ end
    assert nonzero(count(folder / name)) == Counter(("chr1", p // 100 * 100) for p in at.dropna())


@pytest.mark.parametrize("mode", ["paired", "single"])
def test_real_reads_equal_crupr(data, mode):
    """crupR counts secondary records too, and its single mode ignores pairing."""
    folder = data / "crupr" / "example"
    table = pd.read_csv(folder / "raw_counts_nonzero.tsv.gz", sep="\t")
    for name, expected in table[table["mode"] == mode].groupby("bam"):
        with open_alignments(folder / "bam" / name) as file:
            reads = np.concatenate(list(file.reads()))
        reads["flag"] &= ~np.uint16(0x100 | (mode == "single"))
        reads["sequence"] = 0
        track = count_fragments([reads], Genome.of({"chr8": 129_401_213}), ChipCounting())
        assert nonzero(track) == expected.set_index(["chrom", "start"])["count"].to_dict()


GENOME = Genome.of({"chr1": 20_000_000})


def single_reads(size, enriched=0.3, n=200_000):
    rng = np.random.default_rng(size)
    peaks = rng.choice(rng.integers(5000, 19_990_000, 1000), n) + rng.normal(0, 60, n)
    centre = np.where(rng.random(n) < enriched, peaks, rng.uniform(5000, 19_990_000, n))
    reverse, reads = rng.random(n) < 0.5, np.zeros(n, READ)
    half = rng.normal(size, 25, n) / 2
    reads["start"] = np.where(reverse, centre + half - 50, centre - half)
    reads["end"], reads["flag"], reads["mapq"] = reads["start"] + 50, reverse * REVERSE, 60
    return reads


def notes_of(*batches):
    return count_fragments(batches, GENOME, ChipCounting()).notes


@pytest.mark.parametrize("size", [120, 200, 350])
def test_fragment_size_of_single_reads_is_not_the_read_length(size):
    reads = single_reads(size)
    mappable = single_reads(size + 1, enriched=0, n=30_000)
    opposite = mappable.copy()
    opposite["flag"] ^= REVERSE
    assert notes_of(reads, mappable, opposite)["fragment_size"] == pytest.approx(size, abs=8)


def test_unenriched_single_reads_have_no_fragment_size():
    assert notes_of(single_reads(200, enriched=0))["fragment_size"] is None


def test_the_sample_ignores_order_and_finds_unflagged_duplicates(monkeypatch):
    monkeypatch.setattr(sample, "_CAPACITY", 30_000)
    reads = single_reads(200, enriched=0.1)
    reads = np.concatenate([reads, reads[:50_000]])
    notes = notes_of(*np.array_split(reads, 7))
    assert notes == notes_of(*np.array_split(reads[np.argsort(reads["start"])], 40))
    assert notes["repeated"] == pytest.approx(0.2, abs=0.02)
    assert notes["duplicates"] == 0
