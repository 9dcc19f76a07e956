import contextlib
import gzip
import os
import struct

import numpy as np
import pandas as pd
import pybigtools
import pytest

from alignment_files import SIZES, mutate
from regunits.cli.main import main
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io import bedgraph, bigwig
from regunits.io.headers import read_header
from regunits.io.tracks import read_track
from regunits.reads.signal import bin_intervals

GENOME = Genome.of(SIZES)
ROUNDS = int(os.environ.get("REGUNITS_FUZZ_ROUNDS", 300))


def intervals():
    rng, rows = np.random.default_rng(1), []
    for name, length in sorted(SIZES.items()):
        edges = np.unique(rng.integers(0, length, length // 30)).tolist()
        values = (rng.normal(2, 3, len(edges)) * 10.0 ** rng.integers(-7, 3, len(edges))).tolist()
        rows += zip([name] * len(edges), edges, edges[1:], values, strict=False)
    return [row for row in rows if rng.random() < 0.8]


def slow_means(rows):
    bases = {name: np.zeros(length) for name, length in SIZES.items()}
    for name, start, end, value in rows:
        bases[name][start:end] = value
    return (
        np.concatenate([b[: len(b) // 100 * 100] for b in bases.values()]).reshape(-1, 100).mean(1)
    )


def as_text(rows, line="{}\t{}\t{}\t{}\n"):
    return "".join(line.format(*row) for row in rows)


def write_bigwig(path):
    pybigtools.open(str(path), "w").write(SIZES, iter(intervals()))
    return path


def binned(path):
    main(["bin_signal", f"--signal={path}", f"--track={path}.npz"])
    return read_track(path.with_name(f"{path.name}.npz"))


def test_bigwig_means(tmp_path):
    track = binned(path := write_bigwig(tmp_path / "a.bw"))
    assert (track.unit, track.values.dtype) == ("signal", np.float32)
    assert read_header(path)["sequences"] == SIZES
    assert track.on(GENOME).values == pytest.approx(slow_means(intervals()), rel=1e-4, abs=1e-5)


SPELLINGS = {
    "plain": as_text,
    "windows": lambda rows: "\ufeff" + as_text(rows, "{}\t{}\t{}\t{}\r\n"),
    "spaces": lambda rows: as_text(rows, " {}  {} {} {:.12E} \n").rstrip(),
    "headings": lambda rows: (
        "browser hide all\ntrack type=bedGraph\nchrom start end score\n"
        + as_text(rows, "{}\t{}\t{}\t{}\n\n#section 1 2 3\n")
    ),
    "r": lambda rows: as_text(rows, '"{}"\t{:e}\t{}.0\t{}\n') + "tiny\t59\t60\tNA\n",
    "shuffled": lambda rows: as_text(sorted(rows, key=lambda row: row[3])),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bedgraph_means(tmp_path, monkeypatch, spelling, pack):
    monkeypatch.setattr("regunits.io.lines._CHUNK", 999)
    path = tmp_path / ("a.bedGraph" if pack is bytes else "a.bedGraph.gz")
    path.write_bytes(pack(SPELLINGS[spelling](intervals()).encode()))
    assert binned(path).on(GENOME).values == pytest.approx(slow_means(intervals()), rel=1e-6)
    assert read_header(path)["sequences"]["chr2"] == 9000


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("chr1\t200\t300", "expected a sequence name"),
        ("chr1\t200\t300\t1,5", "expected a sequence name"),
        ("chr1\t200\t300\t1\t2", "expected a sequence name"),
        ("chr1\t200\t300-1", "expected a sequence name"),
        ("chr1\t300\t200\t1", "not an interval"),
        ("chr1\t-5\t200\t1", "not an interval"),
        ("chr1\t200\t99999999999\t1", "not an interval"),
        ("chr1\t200\t300\tinf", "out of range"),
        ("chr1\t99\t300\t1", "overlaps"),
        ("track type=bedGraph", "second track"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    (path := tmp_path / "a.bg").write_text(f"#\nchr1\t0\t100\t1\n{line}\n")
    with pytest.raises(InputError, match=f"a.bg, line 3: .*{message}"):
        read_header(path)


@pytest.mark.parametrize(
    "text", ["track type=bedGraph\n", "chr1\t0\t100\t0\n", "x" * 3_000_000], ids=len
)
def test_no_signal_stops(tmp_path, text):
    (path := tmp_path / "a.bg").write_text(text)
    with pytest.raises(SystemExit, match="2"):
        binned(path)


def test_truncation_shows_in_the_header(tmp_path):
    (packed := tmp_path / "a.bg.gz").write_bytes(gzip.compress(as_text(intervals()).encode()))
    for path in packed, write_bigwig(tmp_path / "a.bw"):
        path.write_bytes(path.read_bytes()[:2000])
        with pytest.raises(InputError, match=path.name):
            read_header(path)


def test_damaged_bedgraph_is_refused_or_read_as_python_reads_it(tmp_path):
    whole, rng, path = as_text(intervals()[:30]).encode(), np.random.default_rng(2), tmp_path / "a"
    for _ in range(ROUNDS):
        path.write_bytes(mutate(whole, rng))
        with contextlib.suppress(InputError):
            found = [row for _, rows in bedgraph.read_bedgraph(path) for row in rows.tolist()]
            lines = [line.split() for line in path.read_text().replace('"', "").split("\n")]
            written = {(f[1], f[2]): f[3] for f in lines if len(f) == 4}
            for start, end, value in found:
                text = written.get((f"{start:.0f}", f"{end:.0f}"), "-")
                assert text in ("-", ".") or value == pytest.approx(float(text), rel=1e-12)


def test_damaged_bigwig_is_an_error_or_harmless(tmp_path):
    def read():
        with bigwig.open_bigwig(path) as file:
            return file.genome, bin_intervals(file.intervals()).values.tolist()

    path, rng = write_bigwig(tmp_path / "a.bw"), np.random.default_rng(3)
    whole, (genome, values) = path.read_bytes(), read()
    for _ in range(ROUNDS):
        path.write_bytes(mutate(whole, rng))
        with contextlib.suppress(InputError):
            found = read()
            assert found[1] == values or found[0] != genome  # which has no checksum


@pytest.mark.parametrize("order", "<>")
def test_bigwig_of_steps_without_compression(tmp_path, order):
    def pack(layout, *values):
        return struct.pack(order + layout, *values)

    sections = [
        pack("5IBxH IfIf", 0, 50, 250, 0, 100, 2, 2, 50, 2.0, 150, np.nan),
        pack("5IBxH 3f", 0, 300, 550, 100, 50, 3, 3, 1.0, 2.0, 3.0),
    ]
    header = pack("I2H3Q32x", 0x888FFC26, 4, 0, 64, 112, 196)
    names = pack("4IQ8x ?xH 4sII", 0x78CA8C91, 1, 4, 8, 1, True, 1, b"chr1", 0, 630)
    index = pack("2IQ32x ?xH", 0x2468ACE0, 2, 2, True, 2)
    index += pack("4I2Q", 0, 50, 0, 250, 120, 40) + pack("4I2Q", 0, 300, 0, 550, 160, 36)
    (path := tmp_path / "a.bw").write_bytes(
        b"".join([header, names, pack("Q", 2), *sections, index])
    )
    assert binned(path).values.tolist() == [1, 1, 0, 0.5, 1, 1.5]
    with path.open("rb") as stream:
        assert list(pybigtools.open(stream).records("chr1"))[-1] == (500, 550, 3)


def test_bigwig_of_many_scaffolds(tmp_path):
    sizes, path = {f"s{i:04}": 200 for i in range(3000)}, tmp_path / "a.bw"
    pybigtools.open(str(path), "w").write(sizes, ((n, 100, 200, float(n[1:])) for n in sizes))
    assert binned(path).values.reshape(-1, 2).tolist() == [[0, i] for i in range(3000)]


def test_real_coverage_equals_the_reference_bins(data, tmp_path):
    folder = data / "chip" / "molm13_chr22"
    expected = pd.read_csv(folder / "MOLM13.100bp.tsv.gz", sep="\t")
    (path := tmp_path / "a.bedGraph.gz").symlink_to(folder / "H3K27ac.bedGraph.gz")
    found = binned(path).on(Genome.of({"chr22": 51_304_600})).values[expected["start"] // 100]
    assert np.allclose(found, expected["H3K27ac"], atol=0.006)
