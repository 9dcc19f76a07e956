"""Genomes unlike the human one, and files that disagree about theirs, in both drivers."""

import numpy as np
import pysam
import pytest

from both_drivers import analysed, assert_refused
from example_files import DEMO, read, renamed, replace_files, rewrite, saved, sheet_of

LONGEST = 2**31 - 1  # that BAM can describe
SHIFT = 2_144_000_000
LEFT_OUT = ["MT", "chr6_GL000250v2_alt", "chrUn_JTFH01000001v1_decoy", "spike_in"]
SCAFFOLDS = {f"{i}": 30 + i % 400 for i in range(1000, 6000)}


def draft_sizes(sizes):
    extra = dict.fromkeys(LEFT_OUT, 16_000) | {"empty": 9_000_000} | SCAFFOLDS
    return {"007": sizes["chr1"], "NA": LONGEST} | extra


def on_the_draft(records):
    """chr2 moves to the far end of a huge sequence, and what is left out gets piles of reads."""
    for record in records:
        record.reference_start += SHIFT * record.reference_id
        yield record
    for i in range(20_000):
        record = pysam.AlignedSegment()
        record.query_name, record.cigarstring, record.mapping_quality = f"pile{i}", "50M", 60
        record.reference_id, record.reference_start = 2 + i % len(LEFT_OUT), 500 + i // 2
        yield record


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    """One sample of one condition."""
    folder = tmp_path_factory.mktemp("draft")
    sheet = replace_files(
        sheet_of("stem_1"),
        lambda file: rewrite(file, folder / file.name, edit=on_the_draft, sizes=draft_sizes),
    )
    return analysed(folder, saved(sheet, folder))


def test_odd_names_scaffolds_piles_and_a_huge_sequence_change_no_peak(draft, demo_results):
    found, clean = (
        read(outdir / "enhancers/stem_1.peaks.bed", header=None).astype({1: int})
        for outdir in (draft.outdir, demo_results)
    )
    assert set(found[0]) == {"007", "NA"}
    starts = clean[1] + SHIFT * (clean[0] == "chr2")
    distances = np.abs(found[1].to_numpy()[:, None] - starts.to_numpy())
    assert min(np.mean(distances.min(axis=axis) <= 200) for axis in (0, 1)) >= 0.97


def test_organelles_haplotypes_decoys_and_spike_ins_are_left_out(draft):
    names = set(draft.table("pipeline_info/genome.sizes", header=None)[0])
    assert names == {"007", "NA", "empty", *SCAFFOLDS}


def test_a_scaffold_costs_no_task(draft):
    assert len(draft.pipeline.tasks()) < 25


def test_with_one_condition_the_rest_is_named(draft):
    assert draft.times_said("Left out: Changed enhancers.*second condition") == 1
    assert set(draft.table("serna/super_enhancers.tsv")["chrom"]) == {"007", "NA"}


def test_alignments_to_another_assembly_or_with_other_names_stop_the_run(tmp_path):
    sheet = sheet_of("stem_1").assign(control="")
    other = {"x.bam": {"chr1": "chr2", "chr2": "chr1"}.get, "y.bam": "scaffold_{}".format}
    for row, (name, change) in enumerate(other.items()):
        source = DEMO / "stem_1.Input.bam"
        sheet.loc[row, "file"] = rewrite(source, tmp_path / name, sizes=renamed(change))
    assert_refused(
        tmp_path,
        saved(sheet, tmp_path),
        r"x\.bam.*chr2 has 3,500,000.*2,500,000",
        r"y\.bam.*scaffold_chr1.*share no name.*chr1",
    )
