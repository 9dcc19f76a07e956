"""Following a question through the demo's report, in a browser."""

from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from regunits.io.tables import read_table
from report_pages import Report


@pytest.fixture(scope="module")
def report(browser, demo_results, tmp_path_factory):
    report = Report(browser, demo_results, tmp_path_factory.mktemp("page") / "alone")
    yield report
    report.close()


@pytest.fixture(scope="module")
def units(demo_results):
    return read_table(demo_results / "targets/regulatory_units.tsv")


@pytest.fixture(scope="module")
def tested(demo_results):
    return read_table(demo_results / "dynamics/all_enhancers.tsv")


def test_the_first_screen_counts_and_names_only_likely_units(report, units, demo_results):
    text, likely = report.go(view="summary"), units[units["probability"] > 0.5]
    changed = read_table(demo_results / "dynamics/changed_enhancers.tsv")
    assert report.page.title() == "H3K27ac in stem, progenitor and neuron"
    assert report.view.locator(".verdict.good").count() == 1
    assert f"{len(changed)}\nchanged enhancers" in text
    assert f"{changed['dynamic'].sum()} are dynamic" in text
    assert 0 < len(likely) < len(units)
    assert f"{len(likely)}\nregulatory units" in text
    assert f"Test first: {likely['gene_name'].iloc[0]}," in text
    report.view.get_by_role("link", name=likely["gene_name"].iloc[0], exact=True).click()
    expect(report.view.locator("h2")).to_have_text(f"Gene {likely['gene_name'].iloc[0]}")


def test_the_gene_of_the_last_unit_has_a_locus_with_a_scale(report, units):
    unit = units.iloc[-1]
    report.search(unit.gene_name.lower(), f"Gene {unit.gene_name}")
    locus = report.plot("locus")
    assert unit.gene_name in locus.text_content()
    ticks = locus.locator(".ytick text").all_text_contents()
    assert ticks == [ticks[0], "0"] * 3
    assert float(ticks[0]) >= unit[["mean_stem", "mean_progenitor", "mean_neuron"]].max()
    assert unit.enhancer_id in report.column("units", "site")


def test_a_site_opens_on_the_gene_of_the_row_that_was_clicked(report, units):
    unit = units[units.duplicated("enhancer_id") & units["correlation"].notna()].iloc[0]
    report.go(view="gene", id=unit.gene_name)
    report.page.locator("#table-units").get_by_role(
        "link", name=unit.enhancer_id, exact=True
    ).click()
    expect(report.view.locator("h2")).to_have_text(f"Enhancer {unit.enhancer_id}")
    first = report.plot("evidence").locator(".annotation").first
    expect(first).to_have_text(f"{unit.enhancer_id} → {unit.gene_name}, r = {unit.correlation:.2f}")


def test_an_unchanged_site_has_a_card_with_its_counts_and_tests(report, tested, demo_results):
    site = tested.groupby("id")["q_value"].min().idxmax()
    report.search(site, site)
    assert "not among the changed" in report.view.inner_text()
    own = tested[tested["id"] == site]
    assert report.column("changes", "comparison") == list(own["comparison"])
    shown = [float(text.replace("−", "-")) for text in report.column("changes", "log2 change")]
    assert shown == pytest.approx(list(own["log2_fold_change"]), abs=0.006)
    counts = read_table(demo_results / "dynamics/normalised_counts.tsv").set_index("id")
    points = "plot => plot.data.filter(t => t.mode == 'markers').flatMap(t => t.y)"
    expected = list(counts.loc[site, "stem_1":])
    assert report.plot("activity").evaluate(points) == pytest.approx(expected, rel=0.01, abs=0.06)


def test_the_close_up_tells_the_same_story_as_the_counts(report, units):
    report.go(view="site", id=units[units["cluster"] == "neuron"]["enhancer_id"].iloc[0])
    areas = "p => p.data.filter(t => t.fill).map(t => t.y.reduce((sum, y) => sum + t.y[0] - y, 0))"
    stem, progenitor, neuron = report.plot("close_up").evaluate(areas)
    assert neuron > 3 * max(stem, progenitor)


@pytest.mark.parametrize(
    "query", ["{0}:{1:,}-{2:,}", "{0}:{1}", "{0} {1} {2}", " {3}:{1:,}–{2:,} "]
)
def test_a_place_finds_the_units_there(report, units, query):
    unit = units.iloc[7]
    report.go(view="summary")
    query = query.format(unit.chrom, unit.start + 1, unit.end, unit.chrom.removeprefix("chr"))
    report.search(query, f"{unit.chrom}:{unit.start + 1:,}")
    assert set(report.column("units", "site")) == {unit.enhancer_id}


def test_several_genes_and_an_unknown_word(report, units):
    genes = list(units["gene_name"].unique()[[3, 20]])
    report.search(f"{genes[0]}, {genes[1]} Nonesuch", "Search")
    assert set(report.column("units", "gene")) == set(genes)
    assert "is called “Nonesuch”" in report.view.inner_text()


def test_a_factor_leads_to_its_family_and_its_sites(report, demo_results):
    best = read_table(demo_results / "enrichment/factors.tsv").iloc[0]
    report.search(best.motif_id, f"Motif family {best.family}")
    assert set(report.column("factor_targets", "family")) == {best.family}
    assert report.plot("logo").locator(".js-fill").count() > 5


def test_the_top_of_the_volcano_names_its_site_and_opens_it(report, tested):
    report.go(view="enhancers")
    report.page.get_by_label("Comparison", exact=True).select_option(index=1)
    expect(report.page.locator("#table-neuron_vs_stem")).to_be_visible()
    top = tested[tested["comparison"] == "neuron_vs_stem"].nsmallest(1, "q_value").iloc[0]
    label = report.point_at("volcano", top.log2_fold_change, -np.log10(top.q_value))
    expect(label).to_contain_text(f"{top.id} near {top.gene_name}")
    report.click()
    expect(report.view.locator("h2")).to_have_text(f"Enhancer {top.id}")
    report.page.go_back()
    expect(report.page.locator("#table-neuron_vs_stem")).to_be_visible()


def test_a_row_of_the_heatmap_names_its_site_and_opens_it(report):
    report.go(view="enhancers")
    site = report.point_at("changed_enhancers", 1, 2).text_content().split()[0]
    report.click()
    expect(report.view.locator("h2")).to_have_text(f"Enhancer {site}")
    assert "stem" in report.view.locator(".facts").inner_text()


def test_a_table_is_saved_as_filtered_and_sorted_and_back_restores_it(report, units):
    report.go(view="genes")
    table = report.page.locator("#table-units")
    table.get_by_label("Any cluster").select_option("neuron")
    table.get_by_label("Likely and candidates").select_option(index=1)
    table.get_by_text("score", exact=True).first.click()
    wanted = units.query("cluster == 'neuron' and probability > 0.5")
    wanted = wanted.sort_values("score", ascending=False, kind="stable")
    expect(table.locator("tbody tr").first).to_contain_text(wanted["gene_name"].iloc[0])
    saved = read_table(report.save("table-units", "TSV"))
    columns = ["gene_id", "enhancer_id", "chrom", "start", "end"]
    assert sorted(saved[columns].to_numpy().tolist()) == sorted(wanted[columns].to_numpy().tolist())
    assert list(saved["score"]) == pytest.approx(list(wanted["score"]), rel=1e-3)

    shown = report.column("units", "gene")
    table.get_by_role("link", name=shown[0], exact=True).first.click()
    expect(report.view.locator("h2")).to_have_text(f"Gene {shown[0]}")
    report.page.go_back()
    expect(table.get_by_label("Any cluster")).to_have_value("neuron")
    assert report.column("units", "gene") == shown


def test_a_shared_address_opens_on_the_same_rows(report, units, demo_results, open_report):
    unit = units.iloc[11]
    report.go(view="genes")
    report.page.get_by_label("Filter Regulatory units").fill(f"{unit.chrom}:{unit.end:,}")
    expect(report.page.locator("#table-units tbody tr").last).to_contain_text(unit.enhancer_id)
    other = open_report(demo_results)
    other.go(**report.address)
    assert set(other.column("units", "site")) == {unit.enhancer_id}


def test_a_figure_is_saved_from_the_page_alone(report, units):
    unit = units.iloc[0]
    report.go(view="site", id=unit.enhancer_id)
    drawing = ElementTree.parse(report.save("figure-locus", "SVG")).getroot()
    assert unit.gene_name in "".join(drawing.itertext())
    assert report.save("figure-activity", "PNG").read_bytes().startswith(b"\x89PNG")


def test_states_show_their_genes_and_their_super_enhancers(report, demo_results):
    report.go(view="csre")
    genes = read_table(demo_results / "csre/elements.tsv")["gene_name"]
    assert report.column("csre_elements", "nearest gene") == list(genes[:15]) != []
    samples = read_table(demo_results / "pipeline_info/samples.tsv")["sample"]
    assert set(report.column("csre_states", "state")).isdisjoint(samples)
    report.go(view="serna")
    loci = read_table(demo_results / "serna/state_enhancers.tsv").query("is_super")
    assert report.column("serna_states", "gene") == list(loci["gene_name"][:15]) != []
    assert report.column("serna_states", "state")[0] == "State 1 (stem)"


def test_a_gene_s_locus_holds_its_super_enhancers(report, demo_results):
    loci = read_table(demo_results / "serna/super_enhancers.tsv").query("is_super")
    farthest = loci.nlargest(1, "distance").iloc[0]
    report.go(view="gene", id=farthest.gene_name)
    start, end = report.plot("locus").evaluate("plot => plot.layout.xaxis.range")
    assert start <= farthest.start < farthest.end <= end


def test_columns_are_explained_where_they_stand(report):
    report.go(view="genes")
    report.page.locator("#table-units").get_by_text("What the columns mean").click()
    assert "silencing the site lowers the gene" in report.view.inner_text()


def test_every_view_is_legible_on_a_phone(demo_results, open_report):
    phone = open_report(demo_results, width=390)
    assert phone.sections == [
        *("summary", "quality", "enhancers", "genes", "factors", "csre", "serna"),
        *("super_enhancers", "methods"),
    ]
    heights = "p => [...p.querySelectorAll('text')].map(t => t.getBoundingClientRect().height)"
    figures = 0
    for view in [*({"view": name} for name in phone.sections), {"view": "site", "id": "enh4"}]:
        phone.go(**view)
        bar, heading = (
            phone.page.locator(s).bounding_box() for s in ("#top", ":is(h1, h2):visible")
        )
        assert heading["y"] >= bar["y"] + bar["height"]
        for plot in phone.draw_all().values():
            assert min(filter(None, plot.evaluate(heights))) >= 10
            figures += 1
        assert phone.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert figures > 25
