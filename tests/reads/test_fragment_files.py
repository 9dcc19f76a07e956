"""Reads as BED, and pairs whose mates are odd."""

import contextlib
import gzip

import numpy as np
import pytest

from alignment_files import mutate, record, write_alignments
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io import lines as chunking
from regunits.io.headers import read_header
from regunits.io.tracks import read_track
from regunits.options.counting import ChipCounting
from regunits.steps import count_reads

SIZES = {"chr1": 60_000, "chr2": 30_000, "dm6_chr2L": 9_000}
GENOME = Genome.of(SIZES)


def fragments(seed, n=1500):
    """Odd sizes, so that a fragment has one central base."""
    rng = np.random.default_rng(seed)
    chroms = rng.choice(list(SIZES), n).tolist()
    starts = [int(rng.integers(200, SIZES[chrom] - 900)) for chrom in chroms]
    sizes = 2 * rng.integers(30, 300, n) + 1
    return [(c, s, s + int(size)) for c, s, size in zip(chroms, starts, sizes, strict=True)]


def binned(places):
    values = np.zeros(GENOME.offsets()[-1], int)
    for chrom, at in places:
        values[GENOME.offsets()[GENOME.index[chrom]] + at // 100] += 1
    return values.tolist()


def centres(some):
    return binned((chrom, (start + end) // 2) for chrom, start, end in some)


def cuts(some):
    return binned((chrom, at) for chrom, start, end in some for at in (start, end - 1))


def count(path, cut_sites=False):
    track = path.with_name("track.npz")
    count_reads.run(alignments=path, track=track, cut_sites=cut_sites, options=ChipCounting())
    return read_track(track).on(GENOME).values.tolist()


def saved(path, text):
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def as_text(some, form="{c}\t{s}\t{e}\n"):
    return "".join(
        form.format(c=c, s=s, e=e, i=i, left=s + 50, right=e - 50, strand="+-"[i % 2])
        for i, (c, s, e) in enumerate(some)
    )


FORMS = {
    "plain.bed": ("", "{c}\t{s}\t{e}\n"),
    "cells.tsv.gz": ("# id=cells\n#\n", "{c}\t{s}\t{e}\tAAACGAAAGACTCGGA-1\t3\n"),
    "chromap.bed.gz": ("", "{c}\t{s}\t{e}\tN\t60\t{strand}\t1\n"),
    "bamtobed.bed": ("", "{c}\t{s}\t{left}\tr{i}/2\t42\t+\n{c}\t{right}\t{e}\tr{i}/1\t42\t-\n"),
    "pairs.bedpe": (
        ".\t-1\t-1\tchr1\t5\t55\n",
        "{c}\t{s}\t{left}\t{c}\t{right}\t{e}\tr\t42\t+\t-\n",
    ),
    "encode.tagAlign.gz": ("", "{c}\t{s}\t{left}\tN\t1000\t+\n{c}\t{right}\t{e}\tN\t1000\t-\n"),
    "grouped.tsv": ("", "\t{c}\t{s:,}\t{e:,}\n"),
    "windows.bed": ("\ufefftrack name=x\r\n", "{c} {s} {e} \r\n"),
    "excel.bed": ("Fragments of 2024;;\nchrom;start;end\n", '"{c}";{s}.0;{e}\n;;\n'),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("seed", [1, 2])
def test_every_form_counts_at_centres_or_at_cuts(tmp_path, monkeypatch, name, seed):
    monkeypatch.setattr(chunking, "_CHUNK", 5000)
    some, (heading, form) = fragments(seed), FORMS[name]
    path = saved(tmp_path / name, heading + as_text(some, form))
    assert read_header(path)["format"] == "fragments"
    assert count(path) == centres(some)
    assert count(path, cut_sites=True) == cuts(some)


def test_order_changes_no_byte_and_the_track_claims_no_lengths(tmp_path, monkeypatch):
    monkeypatch.setattr(chunking, "_CHUNK", 900)
    some, tracks = fragments(3), set()
    for order in some, sorted(some), sorted(some)[::-1]:
        assert count(saved(tmp_path / "a.bed", as_text(order))) == centres(some)
        tracks.add((tmp_path / "track.npz").read_bytes())
    assert len(tracks) == 1
    assert not read_header(tmp_path / "track.npz")["exact_lengths"]


@pytest.mark.parametrize(("name", "score"), [("a.tagAlign.gz", 1000), ("a.bed", 0), ("b.bed", 37)])
def test_single_reads_are_shifted_by_their_strand(tmp_path, name, score):
    reads = [(c, s, s + 36) for c, s, _ in fragments(4)]
    text = as_text(reads, f"{{c}}\t{{s}}\t{{e}}\tN\t{score}\t{{strand}}\n")
    path = saved(tmp_path / name, text + "chr1\t5\t41\tN\t3\t+\n" * (score == 37))
    ends = [(c, e - 1, -100) if i % 2 else (c, s, 100) for i, (c, s, e) in enumerate(reads)]
    assert read_header(path)["format"] == "fragments"
    assert count(path) == binned((c, at + shift) for c, at, shift in ends)
    assert count(path, cut_sites=True) == binned((c, at) for c, at, _ in ends)


def test_peaks_stay_peaks(tmp_path):
    rng = np.random.default_rng(5)
    starts = np.cumsum(rng.integers(600, 30_000, 2000)).tolist()
    pooled = [("chr1", s + d, s + d + 250 + s % 200) for s in starts for d in (0, 30, 70)]
    tiles = [("chr1", s, s + 200) for s in range(0, 400_000, 200)]
    homer = as_text(pooled[::3], "{c}\t{s}\t{e}\tpeak{i}\t1\t+\n")
    for text in "", homer, as_text(pooled), as_text(tiles):
        assert read_header(saved(tmp_path / "a.bed", text))["format"] == "peaks"
    with pytest.raises(InputError, match="holds no fragments"):
        read_header(saved(tmp_path / "a.tsv", homer))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("chr1\t500", "line 4: expected a sequence name"),
        ("chr1\t500\t400", "line 4: 500 to 400 is not an interval"),
        ("chr1\t5\t3000000000", "line 4: .* not an interval"),
        ("".join(f"c{i}\t5\t2000000000\n" for i in range(30)), "the limit is"),
    ],
    ids=["short", "backwards", "far", "huge"],
)
def test_a_bad_line_is_named_before_counting(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        read_header(saved(tmp_path / "a.fragments.tsv", as_text(fragments(6, 3)) + line))


def test_a_bad_line_does_not_turn_reads_into_peaks(tmp_path):
    text = as_text(fragments(6))
    assert read_header(saved(tmp_path / "a.bed", f"{text}Total\t9\t1"))["format"] == "fragments"
    with pytest.raises(InputError, match="line 1: expected"):
        read_header(saved(tmp_path / "a.tsv", f"chr1\tNA\t500\n{text}"))


def test_any_damage_is_an_error_or_gives_counts(tmp_path):
    whole, rng = as_text(fragments(7, 8), FORMS["bamtobed.bed"][1]), np.random.default_rng(7)
    for _ in range(150):
        (tmp_path / "a.bed").write_bytes(mutate(whole.encode(), rng))
        with contextlib.suppress(InputError):
            assert sum(count(tmp_path / "a.bed")) <= 16


def pairs(some, sized=True, placed=True, suffixes=("", "")):
    """Both reads of each fragment, the forward one first."""
    for i, (chrom, start, end) in enumerate(some):
        flags, places = ((99, 147), (163, 83))[i % 2], (start, end - 50)
        for k, flag in enumerate(flags):
            size, name = (end - start) * (1, -1)[k] * sized, f"r{i}{suffixes[flag // 128]}"
            line = record(flag, places[k], size, name=name, chrom=chrom, mate_start=places[1 - k])
            yield line if placed else line.replace(f"\t=\t{places[1 - k] + 1}\t", "\t*\t0\t")


ODD_MATES = {
    "whole": pairs,
    "no length": lambda some: pairs(some, sized=False, suffixes=(".1", ".2")),
    "no length or place": lambda some: pairs(some, sized=False, placed=False),
    "first reads": lambda some: (r for r in pairs(some) if int(r.split()[1]) & 64),
    "second reads": lambda some: (r for r in pairs(some) if int(r.split()[1]) & 128),
    "forward reads": lambda some: list(pairs(some))[::2],
}


@pytest.mark.parametrize("kind", ODD_MATES)
def test_odd_mates_count_once_in_the_right_place(tmp_path, kind):
    some = fragments(8)
    lines = np.random.default_rng(8).permutation(list(ODD_MATES[kind](some)))
    path = write_alignments(tmp_path / "a.bam", lines, SIZES)
    assert count(path) == centres(some)
    assert count(path, cut_sites=True) == cuts(some)


def test_a_pile_of_lone_reads_does_not_double_the_pairs(tmp_path):
    some, pile = fragments(9), [("chr1", 5000, 5201)] * 300
    lines = [*pairs(some), *[next(pairs(pile))] * len(pile)]
    assert count(write_alignments(tmp_path / "a.bam", lines, SIZES)) == centres(some + pile)


def test_real_fragments_and_real_peaks_are_told_apart(data, tmp_path):
    for path in (data / "replicates/tcell_atac/fragments").glob("*1003*"):
        assert read_header(path)["format"] == "fragments"
    for path in list((data / "csre/encode_5cells_peaks").rglob("*H3K27ac*")):
        (tmp_path / "a.bed.gz").write_bytes(path.read_bytes())
        assert read_header(tmp_path / "a.bed.gz")["format"] == "peaks"
