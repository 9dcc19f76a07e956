"""Real studies with replicates."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from benchmarks.edger import edger
from flawed_runs import from_counts
from nextflow_runs import tool
from regunits import findings
from regunits.cli.run import run
from regunits.design import Comparison
from regunits.errors import InputError
from regunits.io.design import read_design
from regunits.offsets.table import calibrate_table


def read(path):
    return pd.read_csv(path, sep="\t")


@pytest.mark.parametrize("study", ["zr75_dht", "tcell_atac"])
def test_paired_studies_rank_their_sites_as_edger_does(tmp_path, data, study):
    samples = read(data / "replicates" / study / "samples.tsv")
    if study == "zr75_dht":
        sheet = {
            "sample": samples["label"],
            "condition": samples["treat"],
            "Batch": samples["passage"],
        }
        pair = Comparison("Veh", "DHT")
    else:
        sheet = samples.assign(condition=samples["cellType"] + "_" + samples["stimulus"])
        pair = Comparison("TCD8naive_U", "TCD8naive_S")
    [table] = (data / "replicates" / study).glob("*counts*")
    outcome = from_counts(tmp_path, sheet, table, contrasts=pair.name)
    design = read_design(outcome.folder / "pipeline_info/samples.tsv")
    counts = outcome.table("dynamics/enhancer_counts")
    model, _ = calibrate_table(counts[design.samples].to_numpy(np.float32), counts, None, design)
    tool("Rscript")
    theirs, _ = edger(tmp_path, model.counts, model.scale, design, pair)
    ours = outcome.table("dynamics/all_enhancers")
    assert design.covariates
    assert spearmanr(ours["p_value"], theirs.p_value).statistic >= 0.99
    assert len(outcome.significant) == pytest.approx(np.sum(theirs.q_value <= 0.05), rel=0.15)


@pytest.mark.parametrize("condition", ["TCD8naive_S", "TeffMem_U", "TeffNaive_U"])
def test_replicates_of_unequal_quality_do_not_differ(tmp_path, data, condition):
    table = data / "replicates/tcell_atac/peak_counts.hg38.tsv.gz"
    counts = read(table).filter(like=condition)
    by_quality = (counts.quantile(0.99) / counts.median()).sort_values().index
    outcome = from_counts(tmp_path, {"sample": by_quality, "condition": list("AABB")}, table)
    assert len(outcome.significant) <= 2


def test_nor_do_their_reads_in_regions_that_are_mostly_empty(tmp_path, data):
    folder = data / "replicates/tcell_atac"
    regions = read(folder / "peak_counts.hg38.tsv.gz").query("chrom == 'chr21'").iloc[:, :3]
    regions.to_csv(tmp_path / "own.bed", sep="\t", header=False, index=False)
    files = [folder / f"fragments/TCD8naive_S_100{donor}.bed.gz" for donor in (1, 3, 2, 4)]
    sheet = {"sample": list("abcd"), "condition": list("AABB"), "mark": "ATAC", "file": files}
    pd.DataFrame(sheet).to_csv(tmp_path / "samples.csv", index=False)
    options = {"input": tmp_path / "samples.csv", "regions": tmp_path / "own.bed"}
    with patch("regunits.plan.report.plan"):
        run(options | {"exclude_sequences": "^chr(1|7|12)$"}, tmp_path / "out")
    assert (read(tmp_path / "out/dynamics/all_enhancers.tsv")["q_value"] <= 0.05).sum() <= 3


def test_fulvestrant_removes_its_receptor_everywhere(tmp_path, data):
    folder = data / "replicates/er_spikein"
    samples, fly = read(folder / "samples.tsv"), read(folder / "spikein_bins.dm3.tsv.gz")
    sheet = {"sample": samples["SampleID"], "condition": samples["Condition"]}
    sheet["spike_in"] = fly[sheet["sample"]].sum().to_numpy()
    with findings.collected() as found:
        outcome = from_counts(
            tmp_path, sheet, folder / "peak_counts.chr22.tsv.gz", reference="none"
        )
    assert len(outcome.significant) >= 45
    assert (outcome.significant["log2_fold_change"] < -1).all()
    assert [finding.kind for finding in found] == ["global_shift"]


def test_a_table_of_another_assembly_than_the_genes_is_refused(tmp_path, data):
    sheet = {"sample": ["GM12891_1", "GM12892_1"], "condition": ["a", "b"]}
    table = data / "replicates/lcl/H3K27ac_counts.hg19.tsv.gz"
    with pytest.raises(InputError, match="one assembly"):
        from_counts(tmp_path, sheet, table, gtf=data / "annotation/hg38.refGene.txt.gz")
