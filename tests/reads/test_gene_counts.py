import contextlib
import json
import os
import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pysam
import pytest

from alignment_files import SIZES, bgzip, inflated, mutate, random_records, record, write_alignments
from regunits.cli.main import main
from regunits.errors import InputError
from regunits.io.bam import open_alignments
from regunits.io.genes import read_genes
from regunits.options.counting import RnaCounting
from regunits.reads.exons import ExonMap
from regunits.reads.genes import count_genes
from regunits.reads.mates import WaitingMates


def write_gtf(path, exons):
    path.write_text(
        "".join(
            f'{chrom}\t.\texon\t{start + 1}\t{end}\t.\t{strand}\t.\tgene_id "{gene}"; '
            f'transcript_id "{gene}.1";\n'
            for gene, chrom, start, end, strand in exons
        )
    )
    return path


def random_exons(seed):
    """Genes that overlap, on either strand or none, some off the end of their sequence."""
    rng, exons = np.random.default_rng(seed), []
    for gene in range(40):
        chrom, strand = rng.choice([*SIZES, "chr1", "absent"]), rng.choice(list("++--."))
        for start in rng.integers(SIZES.get(chrom, 1000)) + rng.integers(0, 1500, 3):
            exons.append((f"g{gene}", chrom, start, start + rng.integers(1, 300), strand))
    return exons


def count(folder, alignments, gtf, *flags):
    counts, summary = folder / "counts.tsv", folder / "summary.json"
    files = {"alignments": alignments, "genes": gtf, "counts": counts, "summary": summary}
    main(["count_rna", *(f"--{name}={path}" for name, path in files.items()), *flags])
    table = pd.read_csv(counts, sep="\t", index_col="gene_id")
    return table["count"], json.loads(summary.read_text())


def bases_of(read):
    position, bases = read.reference_start, set()
    for operation, length in read.cigartuples:
        if operation in (0, 2, 7, 8):
            bases.update(range(position, min(position + length, SIZES[read.reference_name])))
        position += length * (operation in (0, 2, 3, 7, 8))
    return bases


def slow_count(bam, exons, strandedness):
    touched = defaultdict(set)
    with pysam.AlignmentFile(bam) as file:
        for read in file:
            if read.flag & 0xB04 or read.mapq < 10 or dict(read.tags).get("NH", 1) > 1:
                continue
            other = "-+"[read.is_reverse ^ read.is_read2 ^ (strandedness == "reverse")]
            bases = bases_of(read)
            touched[read.query_name] |= {
                gene
                for gene, chrom, start, end, strand in exons
                if chrom == read.reference_name
                and (strandedness == "unstranded" or strand != other)
                and any(start <= base < end for base in bases)
            }
    return Counter(min(genes) for genes in touched.values() if len(genes) == 1), len(touched)


@pytest.mark.parametrize(
    ("strandedness", "suffix"), [("unstranded", "bam"), ("forward", "sam"), ("reverse", "cram")]
)
def test_counts_equal_a_slow_loop(tmp_path, strandedness, suffix):
    exons = random_exons(1)
    path = write_alignments(tmp_path / f"a.{suffix}", random_records(7))
    gtf = write_gtf(tmp_path / "a.gtf", exons)
    counts, summary = count(tmp_path, path, gtf, f"--strandedness={strandedness}", "--threads=2")
    expected, fragments = slow_count(path.with_suffix(".sam"), exons, strandedness)
    assert len(counts) == 40
    assert counts[counts > 0].to_dict() == expected
    assert summary["fragments"] == fragments
    assert summary["assigned"] + summary["ambiguous"] + summary["no_feature"] == fragments
    assert min(summary["assigned"], summary["ambiguous"]) > 5


@pytest.mark.parametrize(
    ("sense", "antisense", "protocol", "expected"),
    [
        (95, 5, "forward", 95),
        (5, 95, "reverse", 95),
        (60, 40, "unstranded", 100),
        (3, 0, "unstranded", 3),
    ],
)
def test_strandedness_is_inferred(tmp_path, caplog, sense, antisense, protocol, expected):
    pairs = [(83, 163)] * sense + [(99, 147)] * antisense
    lines = [
        record(flag, name=f"r{i}/{1 + flag // 128}") for i, p in enumerate(pairs) for flag in p
    ]
    gtf = write_gtf(tmp_path / "a.gtf", [("g", "1", 900, 1200, "-")])
    counts, summary = count(tmp_path, write_alignments(tmp_path / "a.bam", lines), gtf)
    assert (summary["strandedness"], counts["g"], summary["paired"]) == (protocol, expected, 1)
    assert f"counted as {protocol}" in caplog.text


@pytest.mark.parametrize(
    ("chrom", "mapq", "message"),
    [
        ("X", 60, "share no name"),
        ("chr2", 60, "none of its 1 fragments"),
        ("chr1", 0, "low_mapq 1"),
    ],
)
def test_nothing_to_count_stops(tmp_path, capsys, chrom, mapq, message):
    gtf = write_gtf(tmp_path / "a.gtf", [("g", chrom, 900, 1200, "+")])
    with pytest.raises(SystemExit, match="2"):
        count(tmp_path, write_alignments(tmp_path / "a.bam", [record(mapq=mapq)]), gtf)
    assert message in capsys.readouterr().err


def test_mates_meet_in_any_order_as_the_table_grows():
    rng, waiting = np.random.default_rng(8), WaitingMates(np.int64)
    keys = rng.integers(1, 2**63, 200_000, np.uint64)
    reads = rng.permutation(np.r_[:200_000, 201_000:400_000])
    pairs = np.concatenate([waiting.join(keys[b % 200_000], b) for b in np.array_split(reads, 50)])
    assert np.array_equal(np.sort(pairs.min(axis=1)), np.arange(1000, 200_000))
    assert np.all(np.ptp(pairs, axis=1) == 200_000)
    assert sorted(waiting.unmatched()) == list(range(1000))


@pytest.mark.parametrize("suffixes", [(".1", ".2"), ("_1", "_2"), ("", ""), (".1",)])
@pytest.mark.parametrize("placed", [True, False])
def test_odd_mates_are_one_fragment(tmp_path, suffixes, placed):
    lines = [
        record(flag, 1000 + i + 90 * k, name=f"S.{i}{suffix}", mate_start=1090 + i - 90 * k)
        for i in range(50)
        for k, (flag, suffix) in enumerate(zip((99, 147), suffixes, strict=False))
    ]
    lines = lines if placed else [re.sub(r"\t=\t\d+", "\t*\t0", line) for line in lines]
    gtf = write_gtf(tmp_path / "a.gtf", [("g", "1", 900, 1300, "+")])
    assert count(tmp_path, write_alignments(tmp_path / "a.bam", lines), gtf)[0]["g"] == 50


def test_damage_under_valid_checksums_never_crashes(tmp_path):
    bam = write_alignments(tmp_path / "a.bam", random_records(9, 40))
    annotation = read_genes(write_gtf(tmp_path / "a.gtf", random_exons(2)))
    whole, rng = inflated(bam), np.random.default_rng(10)
    for _ in range(int(os.environ.get("REGUNITS_FUZZ_ROUNDS", 200))):
        bam.write_bytes(bgzip(mutate(whole, rng)))
        with contextlib.suppress(InputError), open_alignments(bam, tags=True) as file:
            exons = ExonMap.of(annotation, file.genome, annotation.spellings(file.genome))
            counts, summary = count_genes(file.spliced_reads(), exons, 40, RnaCounting())
            assert counts.sum() <= summary["fragments"] <= summary["records"]


def test_airway_equals_summarize_overlaps(data, tmp_path):
    folder = data / "expression" / "airway_paired"
    expected = pd.read_csv(folder / "expected_summarizeOverlaps.tsv", sep="\t", index_col=0)
    gtf, flags = next(folder.glob("*.gtf.gz")), ["--rna_min_mapq=0", "--rna_keep_multimappers"]
    for name in expected:
        counts, summary = count(tmp_path, folder / name, gtf, *flags)
        assert counts.to_dict() == expected[name].to_dict()
        assert summary["strandedness"] == "unstranded"


def test_yeast_is_close_to_htseq(data, tmp_path):
    """HTSeq's mode gives a gene 12 reads that we call ambiguous, and it counts one secondary."""
    folder = data / "expression" / "yeast_single_end"
    expected = pd.read_csv(next(folder.glob("*.tsv")), sep="\t", index_col=0, names=["count"])
    bam, gtf = next(folder.glob("*.bam")), next(folder.glob("*.gtf.gz"))
    counts, summary = count(tmp_path, bam, gtf)
    shortfall = expected["count"].loc[counts.index] - counts
    assert summary["strandedness"] == "forward"
    assert (shortfall.min(), shortfall.sum(), counts.sum()) == (0, 12 + 1, 22_158)
    unassigned = expected.loc[["__no_feature", "__ambiguous"], "count"].sum()
    assert summary["no_feature"] + summary["ambiguous"] == unassigned + 12


@pytest.mark.parametrize(("elsewhere", "doubted"), [(1, False), (9, True)])
def test_reads_that_mostly_miss_the_genes_are_doubted(tmp_path, caplog, elsewhere, doubted):
    lines = [record(name="in"), *(record(name=f"r{i}", start=5000) for i in range(elsewhere))]
    gtf = write_gtf(tmp_path / "a.gtf", [("g", "1", 900, 1200, "+")])
    count(tmp_path, write_alignments(tmp_path / "a.bam", lines), gtf)
    assert ("few fragments lie in genes" in caplog.text) == doubted
