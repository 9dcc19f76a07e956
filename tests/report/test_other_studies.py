"""The report of studies that are unlike the demo."""

from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from regunits.io.tables import read_table
from regunits.report.explorer import Limits
from studies import analyse, edit_sheet, simulate

HOSTILE = "<img src=x onerror=alert(1)>$a_&'\""


def counts_study(folder, conditions=("a", "b"), changed=60, **columns):
    """The options of 600 regions in three replicates, of which the first gain in the last."""
    rng, samples = np.random.default_rng(3), [f"{c}_{r}" for c in conditions for r in (1, 2, 3)]
    means = rng.lognormal(5, 0.5, (600, 1)) * rng.lognormal(0, 0.05, (600, len(samples)))
    means[:changed, -3:] *= 4
    starts = np.arange(600) * 20_000
    places = pd.DataFrame({"chrom": "chr1", "start": starts, "end": starts + 1000})
    places.join(pd.DataFrame(rng.poisson(means), columns=samples)).to_csv(
        folder / "counts.tsv", sep="\t", index=False
    )
    sheet = {"sample": samples, "condition": np.repeat(conditions, 3), **columns}
    pd.DataFrame(sheet).to_csv(folder / "samples.csv", index=False)
    return {"input": folder / "samples.csv", "counts": folder / "counts.tsv"}


def summary_of(outdir):
    return (outdir / "pipeline_info/summary.txt").read_text("utf-8")


def test_names_stay_text_in_the_page_and_in_what_it_saves(tmp_path, open_report):
    options = simulate(tmp_path, [HOSTILE, "-_基", "NA"])
    edit_sheet(options, lambda sheet: sheet.replace({"condition": {"NA": "</script>"}}))
    gene = "=</script><b>$x^Gene"
    gtf = options["gtf"].read_text()
    options["gtf"].write_text(gtf.replace('gene_name "Gene', f'gene_name "{gene}'))
    outdir = analyse(options, tmp_path / "out", title=HOSTILE, analyses="crup")
    report = open_report(outdir)
    assert report.page.title() == report.page.inner_text("h1") == HOSTILE
    report.go(view="genes")
    assert report.column("units", "gene")[0].startswith(gene)
    saved = report.save("table-units", "TSV")
    assert f"\t'{gene}" in saved.read_text("utf-8")
    units = read_table(outdir / "targets/regulatory_units.tsv")
    for name in ("gene_name", "cluster", "comparison"):
        assert list(read_table(saved)[name]) == list(units[name])
    report.go(view="site", id=units["enhancer_id"][0])
    drawn = report.plot("locus").text_content()
    assert all(name in drawn for name in (HOSTILE, "</script>", units["gene_name"][0]))
    for file in ("igv_session.xml", "figures/loci.svg"):
        assert ElementTree.parse(outdir / file)


def test_a_table_of_counts_with_a_global_shift(tmp_path, open_report):
    spike_in = [1000, 1020, 990, 4000, 4100, 3900]
    options = counts_study(tmp_path, spike_in=spike_in, donor=[1, 2, 3] * 2)
    report = open_report(outdir := analyse(options, tmp_path / "out"))
    assert summary_of(outdir).startswith("Global shift: Against the spike-in")
    first_screen = report.view.inner_text()
    assert first_screen.startswith("A study of a and b\nThe signal has shifted everywhere.")
    assert "changed active sites" in first_screen
    assert "Without --gtf, enhancers cannot be told from promoters" in first_screen
    assert "H3K27ac" not in first_screen + summary_of(outdir)
    tests = read_table(outdir / "serna/comparisons.tsv").query("q_value <= 0.05")
    up, down = ((tests["log2_fold_change"] * sign > 0).sum() for sign in (1, -1))
    assert f"The comparison finds {up} up and {down} down in b against a." in first_screen
    methods = report.go(view="methods")
    assert "scaled by the spike-in" in methods
    assert "adjusted for donor" in methods
    assert not any(word in methods for word in ("background", "GC", "CRUP", "mapping quality"))
    assert "regional copy number" in methods
    assert "presumes that the table measures enhancer activity" in report.go(view="serna")
    report.search("chr1:20,500", "chr1:20,500")
    assert report.column("sites", "site") == ["site2"]
    assert report.plot("locus").locator(".bars .point").count() >= 2
    report.go(view="quality")
    assert "sample_pca" in report.draw_all()


@pytest.mark.parametrize("swapped", [False, True])
def test_no_negative_is_claimed_after_a_swap(tmp_path, swapped):
    options = counts_study(tmp_path, changed=120 * swapped)
    if swapped:
        edit_sheet(options, lambda sheet: sheet.assign(condition=list("aabbba")))
    page = (analyse(options, tmp_path / "out") / "report.html").read_text("utf-8")
    assert ("No active site differs significantly" in page) is not swapped
    assert ("seem to carry each other&#39;s labels" in page) is swapped
    assert ("?  changed active sites: inconclusive" in summary_of(tmp_path / "out")) is swapped
    assert 'class="verdict good"' not in page  # no reads were judged


def test_a_null_study_shows_its_near_misses_and_many_samples_fit_a_phone(tmp_path, open_report):
    names = [f"a_long_name_of_condition_{n}" for n in range(8)]
    options = counts_study(tmp_path, names, changed=0) | {"contrasts": "_vs_".join(names[1::-1])}
    report = open_report(analyse(options, tmp_path / "out", analyses="crup"), width=390)
    report.go(view="enhancers")
    q = [float(text) for text in report.column(options["contrasts"], "q")]
    assert q == sorted(q)
    assert q[0] > 0.05
    assert report.plot("volcano").evaluate("p => p.layout.yaxis.range[1]") > -np.log10(0.05)
    report.go(view="quality")
    ticks = report.plot("sample_correlation").locator(".xtick text").all()
    boxes = [tick.bounding_box() for tick in ticks]
    assert len(boxes) > 4
    assert all(a["x"] + a["width"] <= b["x"] for a, b in pairwise(boxes))


def test_a_page_that_holds_only_a_part_says_so(tmp_path, open_report):
    options = counts_study(tmp_path, ("a", "b", "c"))
    small = replace(Limits(), sites=200, tests=400, counts=900)
    with patch("regunits.report.page.Limits", lambda: small):
        report = open_report(analyse(options, tmp_path / "out"))
    text = report.go(view="enhancers")
    assert "holds 2 of 3 comparisons. dynamics/all_enhancers.tsv has them all" in text
    assert "only the first 200 of 600 rows. dynamics/sites.tsv has them all" in text
    sites = read_table(report.save("table-sites", "TSV"))["id"]
    assert {f"site{n}" for n in range(1, 61)} <= set(sites)


def test_failed_chips_lead_the_page(tmp_path, open_report):
    options = simulate(tmp_path, ["a", "b"], replicates=2)
    edit_sheet(options, lambda sheet: sheet.assign(file=sheet["control"], control=""))
    report = open_report(outdir := analyse(options, tmp_path / "out"))
    assert "a_1: the H3K27ac ChIP failed" in report.view.inner_text()
    assert "Nothing was compared" in report.view.inner_text()
    assert report.view.locator(".verdict.good").count() == 0
    assert "more of this kind" in summary_of(outdir)
    report.view.get_by_text("more of this kind").click()
    found = read_table(outdir / "qc/findings.tsv")
    assert list(found.query("kind == 'failed'")["subject"]) == ["a_1", "a_2", "b_1", "b_2"]
    for message in found["message"]:
        assert message in report.view.inner_text()
    for name in report.sections:
        report.go(view=name)
    assert "no control" in report.go(view="quality")


def test_one_sample_of_open_chromatin(tmp_path, open_report):
    options = simulate(tmp_path, ["a"], replicates=1)
    edit_sheet(options, lambda s: s[s["mark"] == "H3K27ac"].assign(mark="ATAC", control=""))
    report = open_report(analyse(options, tmp_path / "out"))
    assert report.page.inner_text("h1") == "ATAC in a"
    assert "second condition" in report.page.inner_text("#skipped")
    assert "likely target" in report.view.inner_text()
    assert not any("H3K27ac" in report.go(view=name) for name in report.sections[1:])
    report.search("enh3", "Enhancer enh3")
    assert {"locus", "close_up", "activity"} <= set(report.draw_all())


def test_what_options_switch_on(tmp_path, open_report):
    options = simulate(tmp_path, ["a", "b", "c"], megabases=6)
    summit = read_table(tmp_path / "planted_enhancers.tsv").iloc[5]["summit"]
    files = {
        "marker_genes": ("markers.txt", "Gene1\nGene2\nGene3\n"),
        "known_super_enhancers": ("known.bed", "chr1\t0\t3000000\n"),
        "variants": ("variants.bed", f"chr1\t{summit}\t{summit + 1}\trs42\n"),
    }
    for option, (name, text) in files.items():
        options[option] = tmp_path / name
        options[option].write_text(text)
    more = {"csre_states": "3,4", "csre_proximal": 1000, "svm_min_samples": 2, "svm_draws": 2}
    report = open_report(outdir := analyse(options, tmp_path / "out", **more))
    assert "Of 1 known super-enhancer" in report.go(view="serna")
    for figure in ("serna_markers", "serna_classification", "csre_selection", "csre_expression"):
        report.go(view=figure.partition("_")[0])
        assert report.plot(figure).locator("text").count()
        assert "nothing to show" not in (outdir / f"figures/{figure}.svg").read_text()
    genes = read_table(outdir / "csre/proximal_genes.tsv")["gene_name"]
    assert report.column("csre_genes", "gene") == list(genes[:15]) != []
    report.search("rs42", f"chr1:{summit + 1:,}")
    assert set(report.column("variants", "variant")) == {"rs42"}
