"""The planners and steps together, on the planted enhancers of a simulated genome."""

import logging
from unittest.mock import patch

import cooler
import numpy as np
import pandas as pd
import pytest

from regunits.cli.run import run
from regunits.cli.step import run_step
from regunits.count_model import CountModel, SiteCounts
from regunits.design import Design
from regunits.dynamics.sites import with_nearest_gene
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.site_counts import write_site_counts
from regunits.io.tables import read_table, write_table
from regunits.simulate.landscape import plant
from regunits.simulate.study import write_study

GENOME = Genome.of({"chr1": 3_000_000, "chr2": 2_000_000})
BIN = 25_000


@pytest.fixture(autouse=True)
def _no_report():
    with patch("regunits.plan.report.plan"):
        yield


@pytest.fixture(scope="module")
def landscape():
    return plant(GENOME, ["a", "b", "c"], 2, 7, 25, 15, dynamic_share=0.3, tad_size=500_000)


@pytest.fixture(scope="module")
def options(landscape, tmp_path_factory):
    return write_study(landscape, tmp_path_factory.mktemp("study"), 7) | {"analyses": "crup"}


def planted(landscape):
    pairs = landscape.enhancers.merge(
        landscape.genes, left_on=["chrom", "target"], right_on=["chrom", "gene_id"]
    )
    return pairs[["chrom", "summit", "tss", "gene_id", "active_in"]]


def found_share(units, landscape):
    pairs = planted(landscape).merge(units, on="gene_id")
    hits = pairs[pairs["summit"].between(pairs["start"], pairs["end"])]
    return hits["gene_id"].nunique() / len(planted(landscape))


def write_map(path, landscape, condition="", genome=GENOME, size=BIN):
    """Domains, and loops to the targets of the enhancers that are active; named `1`, not `chr1`."""
    rng, bins, pixels, offset = np.random.default_rng(0), [], [], 0
    for chrom, length in genome.sizes.items():
        start = np.arange(0, length, size)
        bins.append(
            pd.DataFrame(
                {"chrom": chrom[3:], "start": start, "end": (start + size).clip(max=length)}
            )
        )
        i, j = np.triu_indices(len(start))
        tad = landscape.tads.query("chrom == @chrom")["start"].searchsorted(start + size // 2)
        mean = 500 / (j - i + 1) * np.where(tad[i] == tad[j], 3, 1)
        for loop in planted(landscape).query("chrom == @chrom").itertuples():
            low, high = sorted([loop.summit // size, loop.tss // size])
            mean[(i == low) & (j == high)] *= 1 + 2 * (condition in loop.active_in.split(","))
        pixels.append(
            pd.DataFrame({"bin1_id": i + offset, "bin2_id": j + offset, "count": rng.poisson(mean)})
        )
        offset += len(start)
    cooler.create_cooler(str(path), pd.concat(bins, ignore_index=True), pd.concat(pixels))
    return path


def with_map_rows(options, maps, name):
    rows = "".join(f"{condition}_1,{condition},HiC,{path},\n" for condition, path in maps.items())
    (sheet := options["input"].with_name(name)).write_text(options["input"].read_text() + rows)
    return {key: value for key, value in options.items() if key != "tads"} | {"input": sheet}


def test_planted_targets_are_found_and_written_in_every_format(
    options, landscape, tmp_path, caplog
):
    caplog.set_level(logging.INFO)
    first = planted(landscape).iloc[0]
    loop = (
        first.chrom[3:],
        first.tss - 100,
        first.tss + 100,
        first.chrom[3:],
        first.summit,
        first.summit + 9,
    )
    (loops := tmp_path / "loops.bedpe").write_text("#a\tb\n" + "\t".join(map(str, loop)) + "\n")
    records = f"{first.chrom[3:]}\t{first.summit}\trs1\tA\tG\n1\t5\trs2\tA\tG\n"
    (variants := tmp_path / "variants.vcf").write_text(records)
    run(options | {"loops": loops, "variants": variants}, out := tmp_path / "out")
    units = read_table(out / "targets/regulatory_units.tsv")
    assert found_share(units, landscape) > 0.8
    assert units.eval("correlation >= 0.9 or probability > 0.5").all()
    changed = (
        read_table(out / "dynamics/changed_enhancers.tsv").set_index("id").loc[units["enhancer_id"]]
    )
    for ours, theirs in ("dynamic", "dynamic"), ("log2_fold_change",) * 2, ("mean_b", "b"):
        np.testing.assert_allclose(units[ours], changed[theirs], rtol=1e-3)
    assert (units["cluster"] == units["active_in"].str.replace(",", "+")).all()
    likely = units.query("probability > 0.5")
    assert found_share(likely, landscape) > 0.6
    assert (likely["gene_log2_fold_change"] * likely["log2_fold_change"] > 0).all()

    placed = read_table(out / "targets/variants.tsv", ["variant"])
    assert set(placed["variant"]) == {"rs1"}
    unit = units.query("gene_id == @first.gene_id and start <= @first.summit < end").iloc[0]
    for name in ("enhancer_id", "gene_id", "comparison", "log2_fold_change"):
        assert placed[name][0] == unit[name]
    assert placed["probability"][0] == pytest.approx(unit["score"], abs=1e-4)
    assert placed["changed"].all()
    assert units.query("evidence != 'correlation,tad'")[
        ["gene_id", "evidence"]
    ].to_numpy().tolist() == [[first.gene_id, "correlation,tad,loop"]]
    assert "--gtf has 75 of 75 rows (100%)" in caplog.text
    assert (out / "targets/tads.bed").read_text() == options["tads"].read_text()

    bedpe = pd.read_csv(out / "targets/regulatory_units.bedpe", sep="\t", header=None)
    assert (
        bedpe[[1, 4, 7]].to_numpy().tolist() == units[["start", "tss", "score"]].to_numpy().tolist()
    )
    arcs = pd.read_csv(
        out / "targets/regulatory_units.interact", sep=r"\s+", header=None, skiprows=1
    )
    assert arcs.shape == (len(units), 18)
    assert (arcs[1] == arcs[[9, 14]].min(axis=1)).all()
    assert (arcs[2] == arcs[[10, 15]].max(axis=1)).all()


def test_a_map_per_condition_gives_domains_and_contacts(options, landscape, tmp_path):
    maps = {name: write_map(tmp_path / f"{name}.cool", landscape, name) for name in "abc"}
    run(with_map_rows(options, maps, "maps.csv") | {"tad_window": 125_000}, out := tmp_path / "out")
    tads = pd.read_csv(out / "targets/tads.bed", sep="\t", names=["chrom", "start", "end"])
    pairs = landscape.tads.merge(tads, on="chrom")
    near = pairs[(pairs["start_x"] - pairs["start_y"]).abs() <= BIN]
    assert len(near.drop_duplicates(["chrom", "start_x"])) >= 0.8 * len(landscape.tads)

    units = read_table(out / "targets/regulatory_units.tsv")
    assert set(units["evidence"]) == {"correlation,tad,hic"}
    true = units.merge(planted(landscape)[["gene_id", "active_in"]]).query("active_in == 'a'")
    assert (true["observed_expected"] == true["observed_expected_a"]).all()
    assert (true["observed_expected_a"] / true["observed_expected_c"]).median() > 2


def test_inputs_that_do_not_fit_are_all_named_before_any_work(options, landscape, tmp_path):
    other = Genome.of({"chr1": 2_500_000})
    (tads := tmp_path / "tads.bed").write_text("chr1\t3100000\t3200000\n")
    (table := tmp_path / "table.csv").write_text("gene,a_1,b_1\nSox2,1,2\n")
    bad = {"hic": write_map(tmp_path / "map.cool", landscape, genome=other), "tads": tads}
    with pytest.raises(InputError) as error:
        run(options | bad | {"expression": table, "loops": options["tads"]}, tmp_path / "out")
    for cause in ("only 0 of its 1 genes", "chr1:3,100,001", "1 has 2,500,000 bp", "Is this BEDPE"):
        assert cause in str(error.value)
    assert not (tmp_path / "out").exists()


def test_maps_with_different_bins_are_refused(options, landscape, tmp_path):
    sizes = {"a": 25_000, "b": 40_000}
    maps = {c: write_map(tmp_path / f"{c}.cool", landscape, size=size) for c, size in sizes.items()}
    with pytest.raises(InputError, match="differ in their bins"):
        run(with_map_rows(options, maps, "unlike.csv"), tmp_path / "out")


def test_no_changed_enhancers_give_empty_units_but_still_genes(options, landscape, tmp_path):
    (loops := tmp_path / "loops.bedpe").touch()
    same = landscape.enhancers[["chrom", "start", "end"]].assign(
        **dict.fromkeys(landscape.samples, 90)
    )
    write_table(same, counts := tmp_path / "counts.tsv")
    sheet = pd.DataFrame(landscape.samples.items(), columns=["sample", "condition"])
    write_table(sheet, samples := tmp_path / "samples.tsv")
    hic = write_map(tmp_path / "map.cool", landscape)
    run(
        options | {"input": samples, "counts": counts, "hic": hic, "loops": loops},
        out := tmp_path / "out",
    )
    units = out / "targets/regulatory_units.tsv"
    assert units.read_text().startswith("chrom\tstart\tend\tenhancer_id\tgene_id")
    assert read_table(units).empty
    assert not read_table(out / "targets/summary.tsv")["count"].any()
    links = read_table(out / "targets/enhancer_genes.tsv")
    assert links.groupby(["enhancer_id", "condition"]).ngroups == 3 * len(same)


def test_one_condition_gets_the_genes_of_every_enhancer(options, landscape, tmp_path):
    rows = pd.read_csv(options["input"]).query("condition == 'a' and mark == 'H3K27ac'")
    rows.to_csv(sheet := options["input"].with_name("one.csv"), index=False)
    run({"input": sheet, "gtf": options["gtf"], "analyses": "crup"}, out := tmp_path / "out")
    links, sites = (
        read_table(out / f"{t}.tsv") for t in ("targets/enhancer_genes", "dynamics/sites")
    )
    assert set(links["enhancer_id"]) >= set(sites.query("kind == 'enhancer'")["id"])
    assert (links.query("probability < 0.02")["enhancer_id"].value_counts() == 1).all()
    assert not (out / "targets/regulatory_units.tsv").exists()
    # The reads tell which promoters are silent, with no RNA.
    silent = links["gene_id"].isin(landscape.genes.query("strength == 0")["gene_id"])
    assert links["probability"][silent].max() <= 0.1 < 0.5 < links["probability"][~silent].max()


def test_values_that_are_not_counts_are_not_published_as_counts(options, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    logged = np.log2(read_table(options["expression"]).set_index("gene_id") + 1).round(4)
    logged.iloc[::-1, ::-1].to_csv(table := tmp_path / "log.csv", sep=";", decimal=",")
    run(options | {"expression": table}, out := tmp_path / "out")
    assert "taken as logarithms" in caplog.text
    assert not (out / "targets/gene_counts.tsv").exists()
    pd.testing.assert_frame_equal(
        read_table(out / "targets/expression.tsv"), logged.reset_index(), check_dtype=False
    )


def test_rna_rows_are_counted_and_pooled_by_sample(data, tmp_path):
    folder = data / "expression/airway_paired"
    one, two, three = sorted(folder.glob("*.bam"))[:3]
    rows = [("x", one), ("y", two), ("z", three), ("both", one), ("both", two)]
    lines = [f"{sample},{sample},RNA,{file}\n" for sample, file in rows]
    (sheet := tmp_path / "sheet.csv").write_text("sample,condition,mark,file\n" + "".join(lines))
    run({"input": sheet, "gtf": next(folder.glob("*.gtf.gz"))}, out := tmp_path / "out")
    counts = read_table(out / "targets/gene_counts.tsv")
    assert (counts["both"] == counts["x"] + counts["y"]).all()
    assert counts["z"].sum() > 1000
    assert read_table(out / "targets/expression.tsv").notna().all(axis=None)


def test_a_map_too_coarse_for_domains_leaves_the_window(options, landscape, tmp_path, caplog):
    coarse = write_map(tmp_path / "coarse.cool", landscape, size=500_000)
    few = {name: options[name] for name in ("input", "gtf", "analyses")}
    run(few | {"hic": coarse}, out := tmp_path / "out")
    assert "too coarse to call domains" in caplog.text
    units = read_table(out / "targets/regulatory_units.tsv")
    assert set(units["evidence"]) == {"score,window,hic"}
    assert found_share(units, landscape) > 0.8


@pytest.mark.parametrize(("sites", "samples"), [(0, 2), (3, 0), (0, 0)])
def test_no_sites_or_no_passed_sample_give_empty_tables(
    options, landscape, tmp_path, sites, samples
):
    names = list(landscape.samples)[:samples]
    listed = with_nearest_gene(landscape.enhancers[:sites].assign(kind="enhancer"), None)
    model = CountModel.plain(np.ones((sites, samples)), np.ones(samples))
    table = SiteCounts(
        listed, np.arange(sites), model, Design(names, ["a"] * samples), pd.DataFrame()
    )
    write_site_counts(table, tmp_path / "counts")
    write_table(pd.DataFrame(GENOME.sizes.items()), tmp_path / "genome", header=False)
    write_table(pd.DataFrame({"sample": names, "condition": "a"}), tmp_path / "samples")
    files = "genome", "samples", "counts", "enhancer_genes", "units"
    words = [f"--{name}={tmp_path / name}" for name in files]
    run_step("link_genes", [*words, f"--genes={options['gtf']}", f"--tads={options['tads']}"])
    assert read_table(tmp_path / "enhancer_genes").empty
    assert read_table(tmp_path / "units").empty
