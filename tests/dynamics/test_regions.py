"""The user's own regions, and normalised coverage."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pybigtools
import pytest

from flawed_runs import analyse
from regunits.cli.run import run
from regunits.errors import InputError
from regunits.io.tables import write_table
from regunits.marks import ACTIVITY, PROMOTER
from regunits.simulate.flaws import FlawedStudy, Flaws

STUDY = FlawedStudy.of(Flaws(aneuploid=0.3, copy_ratios=(3,), shallow=0.4), 41, 20)


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("regions")
    regions = STUDY.landscape.enhancers[["chrom", "start", "end", "id"]].iloc[::-1]
    write_table(regions.assign(chrom=regions["chrom"].str[3:]), folder / "own.bed", header=False)
    with (folder / "own.bed").open("a") as bed:
        bed.write("1\t100000\t300000\twide\n1\t100000\t100250\tinside\nunplaced\t0\t500\tlost\n")
    return analyse(folder, STUDY, (ACTIVITY, PROMOTER), regions=folder / "own.bed")


def test_regions_are_counted_as_they_are(counted):
    counts, values = (
        counted.table("dynamics/enhancer_counts").set_index("id"),
        STUDY.library("B_1", ACTIVITY).values,
    )
    planted = STUDY.landscape.enhancers.set_index("id")[["chrom", "start", "end"]]
    assert counts.drop(["wide", "inside"])[list(planted)].equals(planted)
    assert counts.loc["wide", "B_1"] == values[1000:3000].sum()
    assert counts.loc["inside", "B_1"] == np.rint(values[1000:1003] @ [1, 1, 0.5])
    assert "1 region on unplaced" in counted.findings["regions"].message


def test_regions_get_their_changes_kinds_and_genes(counted):
    result, sites = counted.score(counted.changed), counted.table("dynamics/sites").set_index("id")
    assert result.found >= 0.75
    assert result.false <= 0.08
    assert set(sites.drop(["wide", "inside"])["kind"]) == {"enhancer"}
    genes, first = STUDY.landscape.genes.query("chrom == 'chr1'"), sites.loc["planted_1"]
    assert first["gene_name"] == genes["gene_name"][(genes["tss"] - first["summit"]).abs().idxmin()]


@pytest.mark.parametrize("mark", [ACTIVITY, PROMOTER])
def test_coverage_is_alike_where_nothing_changes(counted, mark):
    starts = (
        STUDY.landscape.genes.query("chrom == 'chr1' and strength > 0")["tss"].to_numpy() // 100
    )
    sums = []
    for condition in "AB":
        with pybigtools.open(counted.folder / f"coverage/{condition}.{mark}.bw") as bigwig:
            values = bigwig.values("chr1", 0, 12_000_000, fillna=0)[::100]
        sums.append(values[starts[:, None] + np.arange(-6, 7)].sum(axis=1))
    for copies in (1, 3):
        ratios = (sums[1] / sums[0])[STUDY.copies[starts] == copies]
        assert np.median(ratios) == pytest.approx(1, abs=0.15)


def test_regions_of_another_assembly_are_refused(tmp_path):
    (tmp_path / "own.bed").write_text("chr1\t100\t900\nchr2\t8100000\t8100900\n")
    with pytest.raises(InputError, match="a region starts at chr2:8,100,001"):
        analyse(tmp_path, STUDY, (ACTIVITY,), regions=tmp_path / "own.bed")


def test_regions_that_are_mostly_empty_do_not_set_the_scale(tmp_path):
    class Uneven(FlawedStudy):
        def library(self, sample, mark):
            """The background is raised in every other 2 kb, and is most of B's reads."""
            track, rng = super().library(sample, mark), np.random.default_rng(list(sample.encode()))
            rate = (3 if sample[0] == "B" else 0.5) * (
                1 + np.arange(len(track.values)) // 20 % 2 / 2
            )
            return replace(track, values=(track.values + rng.poisson(rate)).astype(np.uint16))

    study = Uneven.of(Flaws(switched=0, graded=0), 42, 20, replicates=3)
    starts = np.arange(5000, 11_990_000, 2000)
    empty = pd.DataFrame({"chrom": "chr1", "start": starts, "end": starts + 500})
    regions = pd.concat([study.landscape.enhancers[list(empty)], empty])
    write_table(regions, tmp_path / "own.bed", header=False)
    outcome = analyse(tmp_path, study, (ACTIVITY,), genes=False, regions=tmp_path / "own.bed")
    strongest = outcome.table("dynamics/all_enhancers").nlargest(100, "mean")
    assert strongest["log2_fold_change"].median() == pytest.approx(0, abs=0.3)
    assert len(outcome.significant) <= 1


def test_a_sample_that_gives_only_peaks_is_refused_and_not_dropped(tmp_path):
    sheet = STUDY.write(tmp_path, (ACTIVITY,))["input"]
    write_table(STUDY.landscape.enhancers[["chrom", "start", "end"]], tmp_path / "a.bed", False)
    sheet.write_text(sheet.read_text().replace("B_2.H3K27ac.npz", "a.bed"))
    with pytest.raises(InputError, match="B_2"):
        run({"input": sheet, "regions": tmp_path / "a.bed"}, tmp_path / "out")
