"""The analysis as users run it."""

import json
from dataclasses import replace

import numpy as np
import pytest

from csre_runs import analyse
from regunits import findings
from regunits.cli.step import run_step
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.intervals import bin_mask, covered
from regunits.io.bed import read_bed
from regunits.io.csre import read_calls, read_calls_header
from regunits.io.tables import read_table
from regunits.io.tracks import write_track
from regunits.simulate import assays
from regunits.simulate.chromatin import plant_states, write_epigenomes
from regunits.simulate.flaws import FlawedStudy, Flaws
from regunits.simulate.landscape import plant
from regunits.track import Track

BINS = 40_000
GENOME = Genome.of({"chr1": 200 * BINS})
PLACE = np.arange(BINS) % 400
SHARED = (PLACE >= 200) & (PLACE < 206)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    truth = plant_states(9, 10, 12, 60_000, seed=7)
    sheet = write_epigenomes(truth, folder, sequences=2)
    settings = {"csre_states": "6,14", "csre_restarts": 1}
    return truth, sheet, analyse(sheet, folder / "out", **settings)


def test_planted_elements_of_nine_cell_types_and_ten_marks(planted):
    truth, _, out = planted
    states, elements = read_table(out / "states.tsv"), read_bed(out / "elements.bed", 9)
    genome = Genome.of({"chr1": 6_000_000, "chr2": 6_000_000})
    codes = [set(code.split(",")) for code in states["cell_marks"].fillna("")]
    for k, (cells, marks) in enumerate(truth.codes, 1):
        name = states["name"][codes.index({f"{c}:{m}" for c in cells for m in marks})]
        assert name.rpartition("_")[0] == "_".join(cells)
        found = bin_mask(elements[elements["name"] == name], genome, 200)
        assert (found & (truth.state == k)).sum() > 0.8 * (found | (truth.state == k)).sum()
    assert elements.groupby("name")["9"].nunique().eq(1).all()
    assert read_table(out / "elements.tsv")["log2_fold_change"].isna().all()
    assert read_table(out / "emissions.tsv").shape == (14, 1 + 90)


def test_sizes_and_restarts_are_compared(planted):
    models, recovery = (
        read_table(planted[2] / f"{n}.tsv") for n in ("model_selection", "recovery")
    )
    assert models["start"].tolist() == ["entropy", "random_1"] * 2
    assert models["states"][models["chosen"]].tolist() == [14]
    means = recovery[recovery["kind"] == "specific"].groupby("states")["recovery"].mean()
    assert means[6] < 0.8 < means[14]


def test_a_saved_model_segments_again(planted, tmp_path):
    _, sheet, first = planted
    again = analyse(sheet, tmp_path, csre_model=first / "model.npz")
    for name in ("elements.bed", "states.tsv", "emissions.tsv"):
        assert (again / name).read_bytes() == (first / name).read_bytes()


def test_the_blacklist_holds_no_element(planted, tmp_path):
    _, sheet, first = planted
    middles = read_bed(first / "elements.bed").query("end - start > 2000")
    middles = middles.assign(start=middles["start"] + 800, end=middles["start"] + 810)
    middles.to_csv(tmp_path / "bad.bed", sep="\t", header=False, index=False)
    out = analyse(sheet, tmp_path, csre_model=first / "model.npz", blacklist=tmp_path / "bad.bed")
    assert len(middles) > 100
    assert not covered(read_bed(out / "elements.bed"), middles).any()


def without(sheet, *words):
    rows = [row for row in sheet.read_text().splitlines() if not any(w in row for w in words)]
    (shorter := sheet.with_name("shorter.csv")).write_text("\n".join(rows))
    return shorter


def test_a_sequence_that_one_cell_type_lacks_is_left_out(planted, tmp_path):
    _, sheet, first = planted
    out = analyse(without(sheet, "cell3_chr2"), tmp_path, csre_model=first / "model.npz")
    assert set(read_bed(out / "elements.bed")["chrom"]) == {"chr1"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"csre_states": "ten"}, "whole numbers from 2 to 200"),
        ({"csre_states": "30,5000"}, "whole numbers from 2 to 200"),
        ({"csre_max_cells": 9}, "Use at most 8"),
        ({"csre_bin_size": 250}, "multiple of 100"),
        ({"csre_bin_size": 400}, "binary files go with"),
    ],
)
def test_impossible_settings_are_refused_before_any_work(planted, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        analyse(planted[1], tmp_path, **settings)


def test_a_model_of_other_cell_types_or_settings_is_refused(planted, tmp_path):
    _, sheet, first = planted
    with pytest.raises(InputError, match="only the cell types it was trained on"):
        analyse(without(sheet, "cell9"), tmp_path, csre_model=first / "model.npz")
    with pytest.raises(InputError, match="trained with --csre_max_cells 2"):
        analyse(sheet, tmp_path, csre_model=first / "model.npz", csre_max_cells=1)


def sequence(folder, enrichment, depths=(1, 1, 1), copies=(1, 1, 1), names="ABC"):
    """A sheet of count tracks. `enrichment[mark][i]` is cell type i's, beside the shared peaks."""
    rng, rows = np.random.default_rng(1), ["sample,condition,mark,file"]
    for i, cell in enumerate(names):
        levels = {m: 1 + 10 * SHARED + 12 * own[i] for m, own in enrichment.items()}
        for mark, level in (levels | {"Input": np.ones(BINS)}).items():
            counts = rng.poisson((depths[i] * copies[i] * level).repeat(2)).astype("u2")
            write_track(Track(GENOME, counts), folder / f"{i}.{mark}.npz")
            rows.append(f"s{i},{cell},{mark},{i}.{mark}.npz")
    (folder / "sheet.csv").write_text("\n".join(rows))
    return folder / "sheet.csv"


OWN = [(PLACE - 30 * i) % 400 < 8 for i in (1, 2, 3)]


def test_reads_of_unequal_depth_give_each_cell_type_its_own_elements(tmp_path):
    names = ["NA", "-/-", "wt 1"]
    sheet = sequence(tmp_path, {"H3K27ac": OWN, "ATAC": OWN}, depths=(8, 0.7, 1), names=names)
    out = analyse(sheet, tmp_path / "out")
    elements, overlap = read_bed(out / "elements.bed", 4), read_table(out / "peak_overlap.tsv")
    for name, own in zip(names, OWN, strict=True):
        found = bin_mask(elements[elements["name"] == f"{name}_1"], GENOME, 200)
        assert (found != own).sum() < 0.03 * own.sum()
    assert "ATAC" not in (out / "emissions.tsv").read_text()
    assert overlap["fold"].gt(10).tolist() == [True] * 3


def test_elements_are_listed_with_genes_and_signal_and_no_state_is_named_as_a_sample(tmp_path):
    sheet = sequence(tmp_path, {"H3K27ac": OWN}, depths=(3, 1, 1))
    sheet.write_text(sheet.read_text().replace("s1,", "B_1,"))
    (tmp_path / "genes.bed").write_text("chr1\t7000\t9000\tG1\t0\t+\n")
    out = analyse(sheet, tmp_path / "out", gtf=tmp_path / "genes.bed")
    table = read_table(out / "elements.tsv")
    assert set(table["name"]) == {"A_state_1", "B_state_1", "C_state_1"}
    assert table["id"].is_unique
    assert table["start"].equals(read_bed(out / "elements.bed")["start"])
    assert table.iloc[0][["cell_types", "gene_name", "distance"]].tolist() == ["A", "G1", 200]
    means = table.groupby("cell_types")[["mean_A", "mean_B", "mean_C"]].median().to_numpy()
    assert means / means.min() == pytest.approx(1 + 12 * np.eye(3), rel=0.25)
    assert table["log2_fold_change"].median() == pytest.approx(np.log2(13), abs=0.4)


def test_only_a_spike_in_makes_a_global_loss_specific(tmp_path):
    files = FlawedStudy.of(Flaws(0, 0, loss=0.1, spike_in=True), 1, 10).write(tmp_path)
    elements, messages = [], []
    for settings in {}, {"spike_in": "dm6"}:
        with findings.collected() as found:
            out = analyse(files["input"], tmp_path / "out", min_enriched_share=0, **settings)
        elements.append(list(read_table(out / "elements.tsv")["cell_types"]))
        messages += [finding.message for finding in found if finding.kind == "global_shift"]
    assert len(elements[0]) <= 2
    assert len(elements[1]) > 50
    assert set(elements[1]) == {"A"}
    assert [text.split(",")[0] for text in messages] == [
        "Against the background",
        "Against the spike-in",
    ]


def test_a_global_shift_is_one_finding_although_two_analyses_see_it(tmp_path):
    files = FlawedStudy.of(Flaws(0, 0, loss=0.1, spike_in=True), 1, 10).write(tmp_path)
    with findings.collected() as found:
        analyse(files["input"], tmp_path / "out", spike_in="dm6", analyses="crup,csre")
    assert [finding.subject for finding in found if finding.kind == "global_shift"] == ["B_vs_A"]


def test_equal_cell_types_have_no_elements_and_every_table_keeps_its_header(tmp_path):
    (tmp_path / "genes.bed").write_text("chr1\t5000\t9000\tG1\t0\t+\n")
    (tmp_path / "sets.gmt").write_text("set\tA set\tG1\n")
    marks = dict.fromkeys(["H3K27ac", "H3K4me1", "DNase"], (0, 0, 0))
    sheet = sequence(tmp_path, marks, depths=(0.3, 4, 1))
    files = {"gtf": tmp_path / "genes.bed", "gene_sets": tmp_path / "sets.gmt"}
    out = analyse(sheet, tmp_path / "out", csre_restarts=1, **files)
    assert (out / "elements.bed").read_text() == ""
    for name in (
        "elements",
        "features",
        "tss_distance",
        "proximal_genes",
        "gene_sets",
        "peak_overlap",
    ):
        assert (out / f"{name}.tsv").read_text().count("\n") == 1


def test_proximal_genes_are_expressed_specifically(tmp_path):
    starts = 200 * np.flatnonzero(np.isin(PLACE, [30, 60, 90, 300]))
    owner = np.arange(len(starts)) % 4
    genes = (f"chr1\t{start}\t{start + 900}\tG{i}\t0\t+\n" for i, start in enumerate(starts))
    (tmp_path / "genes.bed").write_text("".join(genes))
    counts = np.random.default_rng(1).poisson(100 + 500 * (owner[:, None] == np.arange(3)))
    rows = (f"G{i},{a},{b},{c}\n" for i, (a, b, c) in enumerate(counts))
    (tmp_path / "counts.csv").write_text("gene,s0,s1,s2\n" + "".join(rows))
    files = {"gtf": tmp_path / "genes.bed", "expression": tmp_path / "counts.csv"}
    out = analyse(sequence(tmp_path, {"CTCF": OWN}), tmp_path / "out", csre_proximal=1000, **files)
    proximal, table = (read_table(out / f"{name}.tsv") for name in ("proximal_genes", "expression"))
    assert list(proximal.query("name == 'B_1'")["gene_id"]) == [f"G{i}" for i in range(1, 400, 4)]
    assert table["name"].tolist() == ["A_1", "B_1", "C_1"]
    assert (table["median"] > 1).all()
    assert (table["p_value"] < 1e-20).all()


def test_extra_copies_show_as_an_artefact(tmp_path):
    amplified = (np.arange(BINS) - 5000) % BINS < 500
    sheet = sequence(tmp_path, {"H3K27ac": OWN, "H3K4me1": OWN}, copies=(1, 1 + 9 * amplified, 1))
    with findings.collected() as noted:
        elements = read_bed(analyse(sheet, tmp_path / "out") / "elements.bed", 4)
    assert {finding.kind for finding in noted} == {"copy_number"}
    found = bin_mask(elements[elements["name"].str.startswith("B_artefact")], GENOME, 200)
    assert (found != amplified).sum() < 50


def test_a_mark_that_one_of_three_lacks_makes_no_other_specific(tmp_path):
    sheet = without(sequence(tmp_path, {"H3K27ac": [OWN[0], 0, OWN[0]]}), "2.H3K27ac")
    sheet.write_text(sheet.read_text() + "\ns2,C,CTCF,2.H3K27ac.npz")
    out = analyse(sheet, tmp_path / "out")
    assert (out / "elements.bed").read_text() == ""
    uses = read_table(out / "marks.tsv").query("mark == 'H3K27ac'")["use"]
    assert uses.tolist() == ["left out", "left out", "missing"]


def test_failed_replicates_stay_out_of_the_pool(tmp_path):
    good = Track(GENOME, np.ones(2 * BINS, "u2"))
    write_track(good, tmp_path / "good.npz")
    write_track(replace(good, values=good.values * 7), tmp_path / "bad.npz")
    (tmp_path / "sizes").write_text(f"chr1\t{200 * BINS}\n")
    (tmp_path / "b.json").write_text(json.dumps({"failed": {"x": "flat", "y": "flat"}}))
    files = {"genome": "sizes", "calls": "calls.npz", "quality=b": "b.json"}
    files |= {"tracks=a/x": "good.npz", "tracks=b/x": "bad.npz", "tracks=b/y": "bad.npz"}
    run_step("binarise_marks", [f"--{flag}={tmp_path / name}" for flag, name in files.items()])
    header = read_calls_header(tmp_path / "calls.npz")
    assert (list(header["marks"]), header["failed"]["y"]) == (["x"], "b failed QC: flat")
    assert read_calls(tmp_path / "calls.npz", "x").strength.max() == 2


def test_reads_without_any_call_are_an_empty_success(tmp_path):
    write_track(Track(GENOME, np.ones(2 * BINS, "u2")), tmp_path / "flat.npz")
    rows = "".join(f"{cell},{cell},CTCF,flat.npz\n" for cell in "ABC")
    (tmp_path / "sheet.csv").write_text("sample,condition,mark,file\n" + rows)
    out = analyse(tmp_path / "sheet.csv", tmp_path / "out")
    assert read_table(out / "states.tsv")["name"].tolist() == ["Non_1"]


def test_the_demo_has_elements_for_each_condition(demo_results):
    states = read_table(demo_results / "csre/states.tsv").query("kind == 'specific'")
    assert set(states["cell_types"]) == {"stem", "progenitor", "neuron"}


@pytest.mark.parametrize(("width", "doubted"), [(2000, False), (20_000, True)])
def test_peaks_of_very_unequal_breadth_are_a_finding(tmp_path, width, doubted):
    rows = ["sample,condition,mark,file"]
    for number, (cell, size) in enumerate({"a": 1000, "b": 1000, "c": width}.items()):
        starts = range(30_000 * number, 3_000_000, 100_000)
        (tmp_path / f"{cell}.bed").write_text("".join(f"chr1\t{s}\t{s + size}\n" for s in starts))
        rows.append(f"{cell},{cell},H3K27ac,{cell}.bed")
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    with findings.collected() as found:
        analyse(tmp_path / "sheet.csv", tmp_path / "out")
    assert ("uneven_peaks" in {finding.kind for finding in found}) == doubted


@pytest.mark.parametrize("length", [1_003_700, 1_012_345])
def test_reads_on_a_genome_of_any_length_give_elements(tmp_path, length):
    landscape = plant(Genome.of({"chr1": length}), list("ABC"), 1, seed=3, dynamic_share=0.6)
    rows = ["sample,condition,mark,file"]
    for sample, cell in landscape.samples.items():
        write_track(assays.chip(landscape, sample, "H3K27ac", 3), tmp_path / f"{sample}.npz")
        rows.append(f"{sample},{cell},H3K27ac,{sample}.npz")
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    assert len(read_table(analyse(tmp_path / "sheet.csv", tmp_path / "out") / "elements.tsv"))
