"""What the report step writes beside the page, and `regunits plot`."""

from pathlib import PurePath
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pybigtools
import pytest

from regunits.cli.main import main
from regunits.design import Comparison
from regunits.findings import Finding
from regunits.io.coverage import read_window
from regunits.io.tables import read_table
from regunits.plan.dynamics import NORMALISATION
from regunits.plan.enrichment import FACTOR_ACTIVITY, FACTORS
from regunits.report import problems
from regunits.report.blocks import Table
from regunits.report.figures import Axis
from regunits.report.results import Results
from regunits.report.sections import factors, genes, quality, states
from regunits.report.summary import closing_lines, verdict


def text_of(svg):
    return " ".join(ElementTree.parse(svg).getroot().itertext())


def test_every_figure_is_saved(demo_results):
    texts = {figure.stem: text_of(figure) for figure in (demo_results / "figures").iterdir()}
    drawn = {name for name, text in texts.items() if "nothing to show" not in text}
    assert {"changed_enhancers", "volcanoes", "ma_plots", "loci", "factors", "motifs"} <= drawn
    assert len(drawn) > 20


def test_the_igv_session_has_coverage_changes_arcs_and_visible_domains(demo_results):
    session = ElementTree.parse(demo_results / "igv_session.xml")
    paths = [resource.get("path") for resource in session.iter("Resource")]
    assert all((demo_results / path).is_file() for path in paths)
    assert len({PurePath(path).name for path in paths}) == len(paths)
    assert paths[0] == "coverage/stem.H3K27ac.bw"
    assert {"dynamics/changed_enhancers.bed", "targets/regulatory_units.bedpe"} <= set(paths)
    tracks = (path for end in ("bw", "bed", "bedpe") for path in demo_results.rglob(f"*.{end}"))
    left_out = {str(path.relative_to(demo_results)) for path in tracks}.difference(paths)
    assert left_out == {"targets/tads.bed", "super_enhancers/super_enhancers.bed"}  # for copies
    scales = {track.get("id"): track.get("autoscaleGroup") for track in session.iter("Track")}
    assert scales[paths[0]] == scales["coverage/neuron.H3K27ac.bw"]
    assert scales[paths[0]] != scales["coverage/stem.H3K4me1.bw"]
    plain, shaded = (
        pd.read_csv(demo_results / f"targets/{name}.bed", sep="\t", header=None)
        for name in ("tads", "tads_shaded")
    )
    assert shaded[[0, 1, 2]].equals(plain)
    assert (shaded[8] != shaded[8].shift()).all()


def test_a_shift_comes_first_and_many_findings_are_folded(demo_results):
    shallow = [Finding("shallow", f"s{n}", f"s{n} is shallow.") for n in range(6)]
    found = [*shallow, Finding("swap", "a, b", "Swapped."), Finding("global_shift", "", "Lower.")]
    results = Results.of_folder(demo_results)
    assert verdict(results).good
    results.findings = problems.in_order(found * 2)
    assert not verdict(results).good
    lines = list(closing_lines(results, []))
    assert lines[0] == "Global shift: Lower."
    assert lines[-4:] == [
        "Problem: Swapped.",
        "Problem: s0 is shallow.",
        "Problem: s1 is shallow.",
        "  and 4 more of this kind (s2, s3, s4, s5); see qc/findings.tsv.",
    ]


@pytest.mark.parametrize(("kind", "claimed"), [("swap", False), ("new", False), ("regions", True)])
def test_only_harmless_findings_allow_a_negative(kind, claimed):
    results = Results({}, findings=[Finding(kind, "", "")])
    assert (results.negative("None.", "changes") == "None.") is claimed


@pytest.mark.parametrize(("spike_in", "doubtful"), [(np.nan, True), (900, False)])
def test_a_shift_that_a_spike_in_measured_hides_nothing(spike_in, doubtful):
    results = Results({}, findings=[Finding("global_shift", "b_vs_a", "Lower.")])
    results.tests = [Comparison("a", "b")], {}
    results._tables = {NORMALISATION: pd.DataFrame({"spike_in": [spike_in]})}
    assert results.doubtful is doubtful


def test_promoters_and_slight_changes_come_last_among_the_genes_to_test():
    likely = pd.DataFrame({"gene_name": [*"PSEPL"], "log2_fold_change": [3, 0.2, -1.5, 2, 1]})
    first = genes._worth_testing(likely, at_promoter=likely.index == 0)
    assert list(first["gene_name"]) == [*"EPLS"]


def test_a_state_is_named_only_after_conditions_that_mostly_belong_to_it():
    members = pd.Series({("a", 1): 1.0, ("b", 1): 0.5, ("b", 2): 0.5, ("", 2): 1.0})
    assert [states._name(f"state_{n}", members) for n in (1, 2)] == ["State 1 (a)", "State 2"]


def test_long_labels_lose_only_what_they_share():
    long = [f"ontCAGE.THP1_{drug}_24h_woPAP.rep1" for drug in ("DMSO", "DOX")]
    assert Axis.columns(long).labels == ["…DMSO_24h_woPAP.rep1", "…DOX_24h_woPAP.rep1"]
    for names in (["day_1", "day_2"], long[:1], [*long, "other"]):
        assert Axis.rows(names).labels == names


def test_samples_of_a_table_are_compared_by_its_well_counted_sites():
    deep = pd.DataFrame({"a": np.arange(100), "b": np.arange(100)})
    assert list(quality._well_counted(deep).index) == list(range(25, 100))
    assert list(quality._well_counted(deep / 10).index) == list(range(90, 100))


def test_a_factor_is_named_only_if_significant_and_singled_out():
    leaders = pd.DataFrame(
        {"family": ["AP-1", "ETS"], "factor": ["", "ELK4"], "motif": ["FOS", "ETV1"]}
    ).assign(comparison="b_vs_a", effect=[1, -1])
    assert factors._headline(leaders) == (
        "Motifs that predict the changes are those of the AP-1 family (gains in b against a) and "
        "ELK4 (losses in b against a)."
    )
    results = Results(dict.fromkeys([FACTORS]))
    results._tables = {FACTORS: leaders.assign(q_value=0.06), FACTOR_ACTIVITY: pd.DataFrame()}
    made = factors.section(results)
    assert made.headlines + made.notes == ["No motif family predicts the changes significantly."]
    results.findings = [Finding("unconfirmed_factors", "AP-1", "")]
    assert factors.section(results).notes[0].endswith("but the replicates confirm none.")


def test_a_column_needs_a_term_and_a_place_needs_its_ends():
    table = Table("toy", "Toy", pd.DataFrame({"chrom": ["chr1"], "number": [1]}), "toy.tsv")
    assert not table.term("chrom").opens
    with pytest.raises(LookupError, match="`number` of the table `toy` needs a Term"):
        table.term("number")


@pytest.mark.parametrize("steps", [1000, 7])
def test_a_window_of_coverage_has_each_step_s_highest_value(demo_results, steps):
    path = demo_results / "coverage/stem.H3K27ac.bw"
    edges, heights = read_window(path, "chr1", 70_000, 91_000, steps)
    with pybigtools.open(str(path)) as file:
        bases = np.nan_to_num(file.values("chr1", 70_000, 91_000, fillna=0))
    assert len(heights) <= steps
    assert heights == pytest.approx(np.maximum.reduceat(bases, edges[:-1] - 70_000))
    assert heights.max() > 0


def test_plot_draws_a_gene_a_site_and_a_region(demo_results, tmp_path):
    unit = read_table(demo_results / "targets/regulatory_units.tsv").iloc[0]
    region = f"{unit.chrom}:{min(unit.start, unit.tss) - 500:,}-{max(unit.end, unit.tss) + 500:,}"
    for subject in (unit.gene_name.upper(), unit.gene_id, unit.enhancer_id, region):
        main(["plot", str(demo_results), subject, f"--output={tmp_path}/f.svg", "--marks=h3k27ac"])
        text = text_of(tmp_path / "f.svg")
        assert all(word in text for word in (unit.gene_name, "neuron: H3K27ac", "Domains"))
        assert "H3K4me1" not in text
    for format, magic in {"pdf": b"%PDF", "PNG": b"\x89PNG"}.items():
        main(["plot", str(demo_results), "2:1000", f"--output={tmp_path}/new/f.{format}"])
        assert (tmp_path / f"new/f.{format}").read_bytes().startswith(magic)


@pytest.mark.parametrize(
    ("folder", "words", "message"),
    [
        (".", "Gen63 --output=f.pdf", "Genes with like names: Gene63"),
        (".", "chr9:1-500 --output=f.pdf", "no sequence chr9"),
        (".", "chr1:500-100 --output=f.pdf", "before it starts"),
        (".", "chr1:900,000,000 --output=f.pdf", "but chr1 ends at"),
        (".", "Gene63 --output=f.docx", "must end in one of"),
        (".", "Gene63 --output=f.pdf --marks=CTCF", "no coverage of CTCF"),
        ("qc", "Gene63 --output=f.pdf", "not the --outdir of a finished run"),
    ],
)
def test_plot_says_what_is_wrong(
    demo_results, tmp_path, monkeypatch, capsys, folder, words, message
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["plot", str(demo_results / folder), *words.split()])
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
