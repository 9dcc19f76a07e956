"""The report, as a browser shows it."""

import os
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from regunits.io.tables import read_table
from regunits.report.blocks import Section
from regunits.report.sections import enrichment
from studies import analyse, edit_sheet, simulate

HOSTILE = "<img src=x onerror=alert(1)>$a_&'\""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    offline = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a copy of the page alone. Any error, dialog or request for more fails the test."""
    page, faults = browser.new_page(), []

    def open_report(outdir):
        alone = shutil.copy(outdir / "report.html", tmp_path / "alone.html").as_uri()
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda what: faults.append(what))
        page.on("request", lambda r: r.url.startswith(("data:", alone)) or faults.append(r.url))
        page.goto(alone)
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        return page

    yield open_report
    page.close()
    assert not faults


def column(page, index):
    return page.locator(f"#unit-table tbody td:nth-child({index})").all_inner_texts()


def test_search_filter_sort_and_open_a_locus(demo_results, open_report):
    page = open_report(demo_results)
    units = read_table(demo_results / "targets/regulatory_units.tsv")
    assert column(page, 2) == list(units["gene_name"][:15])
    page.click("#next")
    assert column(page, 1)[0] == "16"

    page.get_by_role("button", name="distance").click()
    page.get_by_role("button", name="distance").click()
    assert column(page, 6)[0] == f"{units['distance'].max() / 1000:.1f} kb"

    page.select_option("#cluster", "neuron")
    page.select_option("#confidence", "0.1")
    expected = len(units.query("cluster == 'neuron' and q_value <= 0.1"))
    assert page.inner_text("#count").endswith(f"of {expected}")
    page.select_option("#cluster", "")
    page.select_option("#confidence", "")

    fifth = units.iloc[4]
    page.fill("#search", f"{fifth.chrom}:{fifth.start + 1}-".upper())
    assert set(column(page, 3)) == {fifth.enhancer_id}
    page.get_by_role("button", name="View").first.click()
    assert f"{fifth.enhancer_id} → {fifth.gene_name}" in page.text_content("#view")


def test_the_demo_shows_every_analysis_and_saves_every_figure(demo_results, open_report):
    page = open_report(demo_results)
    assert page.eval_on_selector_all("section", "all => all.map((s) => s.id)") == [
        *("summary", "quality", "enhancers", "dynamics", "units", "enrichment", "csre"),
        *("serna", "super_enhancers", "skipped", "methods"),
    ]
    for link in page.locator("main a:not([href^='#'])").all():
        assert (demo_results / link.get_attribute("href")).is_file()
    assert page.locator("figcaption").count() == page.locator("figure").count() > 15
    for figure in (demo_results / "figures").iterdir():
        assert ElementTree.parse(figure).getroot().tag.endswith("svg")
    assert "r ≥ 0.9" in page.inner_text("#paragraph")


def test_the_igv_session_loads_every_track_and_the_arcs(demo_results):
    session = ElementTree.parse(demo_results / "igv_session.xml")
    paths = {resource.get("path") for resource in session.iter("Resource")}
    tracks = (path for end in ("bw", "bed", "bedpe") for path in demo_results.rglob(f"*.{end}"))
    assert paths == {str(path.relative_to(demo_results)) for path in tracks}
    assert "targets/regulatory_units.bedpe" in paths


def test_names_stay_text(tmp_path, open_report):
    conditions = [HOSTILE, "-_基", "NA"]
    options = simulate(tmp_path, conditions)
    edit_sheet(options, lambda sheet: sheet.replace({"condition": {"NA": "</script>"}}))
    gtf = options["gtf"].read_text()
    options["gtf"].write_text(gtf.replace('gene_name "', 'gene_name "</script><b>$x^'))
    page = open_report(analyse(options, tmp_path / "out"))
    assert HOSTILE in page.inner_text("#summary")
    assert f"{HOSTILE}_1" in page.inner_text("#quality")
    assert column(page, 2)[0].startswith("</script><b>$x^Gene")
    assert "</script><b>$x^Gene" in page.text_content("#view")
    assert ElementTree.parse(tmp_path / "out/igv_session.xml")


def test_nothing_significant(tmp_path, open_report):
    options = simulate(tmp_path, ["a", "b", "c"], dynamic_share=0)
    page = open_report(analyse(options, tmp_path / "out"))
    assert "No enhancer differs significantly" in page.inner_text("#summary")
    assert "--fasta" in page.inner_text("#skipped")
    assert read_table(tmp_path / "out/targets/regulatory_units.tsv").empty


def test_failed_chips_lead_the_page(tmp_path, open_report):
    options = simulate(tmp_path, ["a", "b"], replicates=1)
    edit_sheet(options, lambda sheet: sheet.assign(file=sheet["control"], control=""))
    page = open_report(analyse(options, tmp_path / "out"))
    assert "a_1: the H3K27ac ChIP failed" in page.inner_text("#summary")
    assert "No enhancer was found" in page.inner_text("#summary")
    assert "Nothing was compared" in page.inner_text("#summary")
    assert "no control" in page.inner_text("#quality")


def test_twelve_conditions(tmp_path, open_report):
    options = simulate(tmp_path, [f"day{day}" for day in range(12)], replicates=1, megabases=4)
    page = open_report(analyse(options, tmp_path / "out"))
    colours = page.eval_on_selector_all(".condition i", "all => all.map((i) => i.style.background)")
    assert len(set(colours)) == 12
    assert page.evaluate("document.body.scrollWidth <= innerWidth")


def test_one_sample(tmp_path, open_report):
    page = open_report(analyse(simulate(tmp_path, ["a"], replicates=1), tmp_path / "out"))
    assert page.inner_text("h1") == "1 sample in 1 condition"
    assert "second condition" in page.inner_text("#skipped")


def test_figures_that_options_switch_on(tmp_path, open_report):
    options = simulate(tmp_path, ["a", "b", "c"], megabases=6)
    (tmp_path / "markers.txt").write_text("Gene1\nGene2\nGene3\n")
    (tmp_path / "known.bed").write_text("chr1\t0\t3000000\n")
    more = {
        "marker_genes": tmp_path / "markers.txt",
        "known_super_enhancers": tmp_path / "known.bed",
    }
    more |= {"csre_states": "3,4", "csre_proximal": 1000, "svm_min_samples": 2, "svm_draws": 2}
    page = open_report(analyse(options, tmp_path / "out", **more))
    assert "Of 1 known super-enhancer" in page.inner_text("#serna")
    for figure in ("csre_selection", "csre_expression", "serna_markers", "serna_classification"):
        assert page.locator(f"a[href='figures/{figure}.svg']").count() == 1
        assert "nothing to show" not in (tmp_path / f"out/figures/{figure}.svg").read_text()


def test_a_lone_cluster_shows_its_motifs():
    motifs = pd.DataFrame({"group": ["a"], "id": "M1", "name": "X", "fold": 3.0, "q_value": 1e-9})
    matrices = pd.DataFrame({"id": ["M1"] * 6, "A": 0.97, "C": 0.01, "G": 0.01, "T": 0.01})
    made = Section("enrichment", "Motifs")
    enrichment._add_motifs(made, motifs.assign(specific=False, q_vs_others=float("nan")), matrices)
    assert made.findings == ["The most enriched motifs are X in a."]
