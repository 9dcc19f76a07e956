"""What the report step writes beside the page, and `regunits plot`."""

from pathlib import PurePath
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pybigtools
import pytest

from regunits.cli.main import main
from regunits.findings import Finding
from regunits.io.coverage import read_window
from regunits.io.tables import read_table
from regunits.plan.enrichment import FACTOR_ACTIVITY, FACTORS
from regunits.report import problems
from regunits.report.blocks import Table
from regunits.report.results import Results
from regunits.report.sections import factors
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
