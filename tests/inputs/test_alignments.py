"""Alignments as aligners and facilities leave them, in both drivers."""

import gzip
from copy import copy

import cooler
import numpy as np
import pandas as pd
import pysam
import pytest

from both_drivers import analysed, assert_refused
from example_files import DEMO, UNITS, renamed, rewrite, saved, sheet_of, with_field
from regunits.io.tracks import read_track
from regunits.simulate.bam import write_bam

NEVER_COUNTED = {"unmapped": 4, "secondary": 256, "qc_failed": 512, "supplementary": 2048}
FILES = {
    "cram": "stem_1.H3K27ac",
    "unsorted": "stem_1.H3K4me1",
    "without_chr": "stem_1.H3K4me3",
    "star": "neuron_1.H3K27ac",
    "flagged": "neuron_1.H3K4me1",
    "two_layouts": "neuron_1.H3K4me3",
}


def with_flagged_copies(records):
    for flag in (*NEVER_COUNTED.values(), 1024):
        for record in map(copy, records[:999]):
            record.flag |= flag
            yield record
    yield from records


def paired_on_chr1(track, path):
    write_bam(track, path, seed=1)
    with pysam.AlignmentFile(path) as paired:
        pairs = [record for record in paired if record.reference_id == 0]
    return lambda records: pairs + [record for record in records if record.reference_id == 1]


def write_map(path, sizes):
    bins = cooler.binnify(pd.Series(sizes), 25_000)
    a, b = np.triu_indices(len(bins))
    near = (b - a < 40) & (bins["chrom"].to_numpy()[a] == bins["chrom"].to_numpy()[b])
    counts = np.random.default_rng(1).poisson(900 / (1 + b - a) * (1 + (a // 40 == b // 40)))
    pixels = pd.DataFrame({"bin1_id": a, "bin2_id": b, "count": counts})
    cooler.create_cooler(str(path), bins, pixels[near])
    return path


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, demo_results):
    """Two conditions without replicates and with one control. No file has an index or `@HD`."""
    folder = tmp_path_factory.mktemp("mixed")
    bases = gzip.decompress((DEMO / "genome.fa.gz").read_bytes())
    (folder / "aligned_to.fa").write_bytes(bases)
    track = read_track(demo_results / "tracks/neuron_1.H3K4me3.npz")
    changes = {
        "cram.cram": {"mode": "wc", "reference_filename": str(folder / "aligned_to.fa")},
        "unsorted.sam": {"mode": "w", "edit": reversed},
        "without_chr.bam": {"sizes": renamed(lambda name: name[3:])},
        "star.bam": {"edit": with_field("mapping_quality", lambda q: 255 if q >= 10 else q)},
        "flagged.bam": {"edit": with_flagged_copies},
        "two_layouts.bam": {"edit": paired_on_chr1(track, folder / "paired.bam")},
    }
    sheet = sheet_of("stem_1", "neuron_1").assign(control=DEMO / "stem_1.Input.bam")
    sheet["file"] = [
        rewrite(source, folder / name, **change)
        for source, (name, change) in zip(sheet["file"], changes.items(), strict=True)
    ]
    (folder / "aligned_to.fa").unlink()
    (folder / "genome.fa").write_bytes(bases.replace(b">chr", b">"))
    (folder / "genes.gtf").write_text((DEMO / "genes.gtf").read_text().replace("chr", "Chr"))
    (folder / "blacklist.bed").write_text("1\t0\t500000\n")
    write_map(folder / "map.cool", renamed(lambda name: name[3:])(track.genome.sizes))
    files = {"fasta": "genome.fa", "gtf": "genes.gtf", "blacklist": "blacklist.bed"}
    options = {name: folder / file for name, file in (files | {"hic": "map.cool"}).items()}
    return analysed(folder, saved(sheet, folder) | options | {"analyses": "crup"})


@pytest.mark.parametrize("library", FILES)
def test_a_file_gives_the_counts_of_the_clean_one(mixed, demo_results, library):
    clean = read_track(demo_results / f"tracks/{FILES[library]}.npz")
    found = read_track(mixed.outdir / f"tracks/{library}.npz").on(clean.genome)
    assert np.array_equal(found.values, clean.values)


def test_the_quality_table_tells_what_was_dropped_and_what_was_paired(mixed):
    libraries = mixed.table("qc/libraries.tsv").set_index("library")
    assert {libraries.at["flagged", f"lost_{name}"] for name in NEVER_COUNTED} == {"999"}
    assert 0.5 < float(libraries.at["two_layouts", "paired"]) < 0.8


@pytest.mark.parametrize(
    "file", ["without_chr.bam", "genome.fa", "genes.gtf", "blacklist.bed", "map.cool"]
)
def test_another_spelling_of_sequences_is_logged_once(mixed, file):
    assert mixed.times_said(rf"{file}: reading (Chr)?1 as chr1") == 1


def test_every_spelling_is_used_and_results_follow_the_alignments(mixed):
    units = mixed.table(UNITS)
    assert set(units["chrom"]) == {"chr1", "chr2"}
    assert units.query("chrom == 'chr1'")["start"].astype(int).min() > 500_000
    assert (units["observed_expected"] != "").any()
    assert mixed.table("enrichment/motifs.tsv")["q_value"].astype(float).min() < 0.01


def test_a_shared_control_is_counted_once(mixed):
    assert mixed.times_said(r"stem_1\.Input\.bam: .* fragments") == 1


def test_duplicates_may_be_kept_and_sequences_excluded(demo_results, tmp_path):
    everything = with_field("flag", lambda flag: flag | 1024)
    how = {"edit": everything, "sizes": renamed({"chr1": "MT", "chr2": "2"}.get)}
    file = rewrite(DEMO / "stem_1.H3K27ac.bam", tmp_path / "cut_and_run.bam", **how)
    options = saved(sheet_of("stem_1").head(1).assign(mark="CTCF", file=file, control=""), tmp_path)
    assert_refused(tmp_path, options, r"cut_and_run\.bam.*no read.*duplicate 38,\d+", early=False)

    (tmp_path / "blacklist.bed").write_text("chrM\t0\t100\n")
    options |= {"blacklist": tmp_path / "blacklist.bed", "exclude_sequences": "2$"}
    kept = analysed(tmp_path, options | {"keep_duplicates": "true"})
    assert kept.times_said("reading chrM as MT") == 1
    counts = read_track(kept.outdir / "tracks/cut_and_run.npz")
    clean = read_track(demo_results / "tracks/stem_1.H3K27ac.npz")
    assert np.all(counts.values >= clean.values)
    assert 1.01 < counts.values.sum() / clean.values.sum() < 1.05
    assert (kept.outdir / "pipeline_info/genome.sizes").read_text() == "MT\t3500000\n"


def test_a_file_that_is_cut_short_stops_the_run(tmp_path):
    sheet = sheet_of("stem_1").assign(control="")
    (tmp_path / "x.bam").write_bytes(sheet.at[0, "file"].read_bytes()[:60_000])
    sheet.loc[0, "file"] = tmp_path / "x.bam"
    assert_refused(tmp_path, saved(sheet, tmp_path), r"x\.bam.*truncated")


def test_a_corrupt_file_stops_the_run_and_leaves_no_counts(tmp_path):
    sheet = sheet_of("stem_1").head(1).assign(mark="CTCF", file=tmp_path / "x.bam", control="")
    content = bytearray((DEMO / "stem_1.H3K27ac.bam").read_bytes())
    content[60_000] ^= 0xFF
    (tmp_path / "x.bam").write_bytes(content)
    assert_refused(tmp_path, saved(sheet, tmp_path), r"x\.bam.*(damaged|corrupt)", early=False)
    assert not list(tmp_path.glob("*/tracks/*"))
