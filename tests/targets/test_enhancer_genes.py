"""The link model: its features on made-up genes, and its accuracy on CRISPR screens."""

import json
import runpy
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from planted_links import annotation_of
from regunits.cli.run import run
from regunits.count_model import CountModel, SiteCounts
from regunits.design import Design
from regunits.genome import Genome
from regunits.io.tables import read_table, write_joined, write_table
from regunits.options.targets import Linking
from regunits.targets import activity, link_model
from regunits.targets.candidates import pairs_within, territories
from regunits.targets.contacts import PairContacts
from regunits.targets.link_model import ACCESSIBILITY, ACTIVITY, CONTACT, bundled_model
from regunits.targets.linker import Linker
from regunits.targets.promoters import Expression
from regunits.targets.study import levels_and_promoters
from regunits.targets.units import on_loops

TRAINING = Path(__file__).parents[2] / "scripts/train_link_model.py"
GENOME = Genome.of({"a": 2_000_000})
STARTS = np.arange(1, 11) * 150_000


def genes_at(tss=STARTS, strand="+", biotype=""):
    names = [f"G{i}" for i in range(len(tss))]
    table = pd.DataFrame({"gene_id": names, "gene_name": names, "chrom": "a", "tss": tss})
    return table.assign(start=table["tss"], end=table["tss"] + 1, strand=strand, biotype=biotype)


def library(peaks):
    """An even background, and 1 kb of each height at each position."""
    values = np.ones(GENOME.offsets()[-1])
    for position, height in peaks.items():
        values[position // 100 - 5 : position // 100 + 5] += height
    return values


def linker_of(sites, annotation=None, libraries=None, expression=None, inputs=(), **options):
    """`sites` is {summit: count}, in one condition."""
    annotation, summit = annotation or annotation_of(genes_at()), np.array(list(sites))
    table = pd.DataFrame(
        {"chrom": "a", "start": summit - 500, "end": summit + 500, "summit": summit}
    )
    table["kind"] = np.where(np.isin(summit, annotation.genes["tss"]), "promoter", "enhancer")
    model = CountModel.plain(np.array([list(sites.values())], float).T, np.ones(1))
    counts = SiteCounts(table, np.arange(len(table)), model, Design(["s"], ["c"]), pd.DataFrame())
    rna = Expression.of(expression, annotation.genes, {"s": "c"})
    tracks = {role: {"c": [library(peaks)]} for role, peaks in (libraries or {}).items()}
    levels, promoters = levels_and_promoters(counts, ACTIVITY, tracks, annotation, rna, GENOME)
    return Linker(
        table, levels, promoters, None, bundled_model([*levels, *inputs]), Linking(**options)
    )


def links(linker, site=0):
    pairs = linker.in_domains(np.array([site]))
    return pairs.assign(probability=linker.probability(pairs, 0)).set_index("gene")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(*[st.integers(0, 30)] * 3), max_size=8),
    st.sets(st.tuples(st.integers(0, 3), st.integers(0, 30)), min_size=1, max_size=10),
)
def test_pairs_are_each_genes_nearest_start_site_if_that_is_in_the_span(sites, starts):
    summit, left, right = np.array(sorted(sites), int).reshape(-1, 3).T
    gene, tss = np.array(sorted(starts)).T
    span = summit - left, summit + right
    nearest = {
        (site, min(np.flatnonzero(gene == g), key=lambda start: abs(tss[start] - at)))
        for site, at in enumerate(summit)
        for g in set(gene)
    }
    expected = [(s, t) for s, t in nearest if span[0][s] <= tss[t] < span[1][s]]
    found = zip(*pairs_within(summit, span, tss, territories(gene, tss)), strict=True)
    assert sorted(found) == sorted(expected)


def test_a_near_start_site_serves_unless_the_reads_show_only_another_to_be_active():
    annotation, site = annotation_of(genes_at(), [(0, 200_000)]), {205_000: 50}
    outermost = dict.fromkeys(STARTS, 40)
    unknown = links(linker_of(site, annotation)).loc[0]
    both = links(linker_of(site, annotation, {ACTIVITY: outermost | {200_000: 40}})).loc[0]
    one = links(linker_of(site, annotation, {ACTIVITY: outermost})).loc[0]
    assert (unknown["tss"], both["tss"], one["tss"]) == (200_000, 200_000, 150_000)
    assert unknown["probability"] == both["probability"] > one["probability"]


def test_reads_regions_and_expression_each_tell_a_silent_gene():
    site, others = {160_000: 50}, dict.fromkeys(STARTS[2:], 40)
    expression = genes_at()[["gene_id"]].assign(s=[0, 0, *range(3, 11)])
    usual = links(linker_of(site))["probability"][:3]
    for told in (
        linker_of(site, libraries={ACTIVITY: others}),
        linker_of(site | others),
        linker_of(site, expression=expression),
    ):
        np.testing.assert_allclose(links(told)["probability"][:3] / usual, [0.1, 0.1, 1])


def test_lists_without_promoters_and_filtered_tables_call_no_gene_silent():
    assert not linker_of({160_000: 50, STARTS[5]: 50}).promoters.silent.any()
    filtered = genes_at()[["gene_id"]].assign(s=np.arange(10) + 3.0)[:7]
    assert not linker_of({160_000: 50}, expression=filtered).promoters.silent.any()


def test_a_promoter_in_between_or_a_divergent_one_lowers_the_probability_but_only_if_it_codes():
    def of_first_gene(other, strand, biotype):
        genes = genes_at([150_000, other], ["+", strand], ["protein_coding", biotype])
        return links(linker_of({200_000: 50}, annotation_of(genes)))["probability"][0]

    alone = of_first_gene(1_900_000, "+", "protein_coding")
    beyond, between = (of_first_gene(at, "+", "protein_coding") for at in (225_000, 175_000))
    assert alone > beyond > between
    assert of_first_gene(149_800, "-", "protein_coding") < of_first_gene(
        149_800, "+", "protein_coding"
    )
    assert of_first_gene(175_000, "+", "lncRNA") == of_first_gene(149_800, "-", "lncRNA") == alone


def test_a_site_on_one_genes_promoter_is_linked_to_its_neighbours_too():
    linker = linker_of({150_000: 50}, annotation_of(genes_at([150_000, 170_000])))
    assert linker.plausible(np.arange(1))["gene"].tolist() == [0, 1]


def test_accessibility_and_contact_raise_the_probability_and_flat_accessibility_is_ignored():
    sites = {180_000: 50, 330_000: 50, 480_000: 50, 630_000: 50}
    opened = linker_of(sites, libraries={ACCESSIBILITY: {330_000: 4, 480_000: 40}})
    assert links(opened, 2)["probability"][2] > 1.5 * links(opened, 1)["probability"][1]
    assert ACCESSIBILITY not in linker_of(sites, libraries={ACCESSIBILITY: {}}).model
    mapped = linker_of(sites, inputs=[CONTACT])
    pair = links(mapped).reset_index().iloc[[1] * 4]
    contact = np.array([[300, 3, 0, 30], [100, 1, 0, 100]])
    deep, shallow, masked, low = mapped.probability(pair, 0, contact)
    assert deep > shallow > masked > low


def test_thinning_the_pairs_loses_no_link_and_keeps_each_sites_best_gene():
    rng = np.random.default_rng(0)
    sites = dict(zip(rng.choice(2_000_000, 200), rng.lognormal(3, 2, 200), strict=True))
    linker, rows = linker_of(sites, min_link_probability=0.1), np.arange(200)
    pairs, everything = linker.plausible(rows), linker.in_domains(rows)
    [(listed, _, probability)] = linker.links(
        pairs, np.ones((200, 1), bool), ["c"], PairContacts({})
    )
    everything["p"] = linker.probability(everything, 0)
    wanted = everything[
        everything["p"] >= everything.groupby("site")["p"].transform("max").clip(upper=0.1)
    ]
    assert len(listed) == len(wanted) < len(everything) / 2
    np.testing.assert_array_equal(probability, wanted["p"])


def test_the_scale_of_activity_hardly_depends_on_depth_weak_sites_or_artefacts():
    levels = np.sort(np.random.default_rng(0).lognormal(0, 1.2, 100_000))

    def strong(values):
        return activity.strong_level(
            values[:, None], pd.DataFrame({"kind": ["site"] * len(values)})
        )

    whole = strong(levels)
    assert strong(levels * 7) == pytest.approx(7 * whole)
    assert strong(np.append(levels, [1e6] * 5)) == pytest.approx(whole, rel=0.02)
    assert whole < strong(levels[-20_000:]) < 1.5 * whole  # where the median grows 4.6-fold


def test_joined_tables_are_written_as_one(tmp_path):
    left = pd.DataFrame({"id": ["=a", 'b"', ""], "x": [1.5, np.nan, 3]})
    right, rows = (
        pd.DataFrame({"name": ["-1", "+c"]}),
        (np.array([2, 0, 0, 1]), np.array([0, 1, 1, 0])),
    )
    write_joined([left, right], [rows], tmp_path / "joined")
    write_table(left.iloc[rows[0]].assign(name=right["name"].array[rows[1]]), tmp_path / "plain")
    assert (tmp_path / "joined").read_text() == (tmp_path / "plain").read_text()


def test_the_bundled_model_is_the_scripts_and_holds_on_other_chromosomes(data):
    script = runpy.run_path(str(TRAINING))
    pairs, bundled = script["tested_pairs"](data), json.loads(link_model.COEFFICIENTS.read_text())
    for inputs, least in ([ACTIVITY], 0.61), ([ACTIVITY, ACCESSIBILITY, CONTACT], 0.69):
        model, probability = script["fit"](pairs, inputs)
        assert model == pytest.approx(bundled[link_model.name_of(inputs)], abs=0.002)
        assert average_precision_score(pairs["Regulated"], probability) >= least
        assert probability.sum() == pytest.approx(pairs["Regulated"].sum(), rel=0.05)


def test_the_screens_elements_as_a_study_give_the_same_accuracy(data, tmp_path):
    [path], place = (data / "crispr").glob("*.tsv.gz"), ["chrom", "start", "end"]
    names = {"chromStart": "start", "chromEnd": "end", "measuredGeneSymbol": "gene_name"}
    tested = pd.read_csv(path, sep="\t").rename(columns=names)
    counts = tested[place].assign(K562=(30 * tested["H3K27ac.RPM.expandedRegion"]).round())
    write_table(counts.drop_duplicates(place), table := tmp_path / "counts.tsv")
    (sheet := tmp_path / "samples.csv").write_text("sample,condition\nK562,K562\n")
    genes = data / "annotation/hg38.refGene.txt.gz"
    with patch("regunits.plan.report.plan"):
        run({"input": sheet, "counts": table, "gtf": genes, "analyses": "crup"}, tmp_path / "out")
    found = read_table(tmp_path / "out/targets/enhancer_genes.tsv")
    best = found.groupby([*place, "gene_name"])["probability"].max()
    probability = tested.join(best, on=best.index.names)["probability"].fillna(0)
    assert average_precision_score(tested["Regulated"], probability) >= 0.6
    assert probability.sum() == pytest.approx(tested["Regulated"].sum(), rel=0.1)


def test_a_second_mark_without_enrichment_is_not_used():
    sites = {200_000: 100, 400_000: 50}
    flat = linker_of(sites, libraries={ACCESSIBILITY: {200_000: 0.1, 400_000: 0.3}})
    assert links(flat)["probability"].equals(links(linker_of(sites))["probability"])


@pytest.mark.parametrize(("gap", "supported"), [(2000, True), (3000, False)])
def test_a_loop_may_end_beside_the_start_site(gap, supported):
    def place(start):
        return pd.DataFrame({"chrom": "a", "start": [start], "end": start + 500})

    pairs = pd.DataFrame({"enhancer": [0], "gene": 0})
    starts, anchors = pairs.assign(chrom="a", tss=90_000), (place(1000), place(90_000 + gap))
    assert on_loops(pairs, place(1000), starts, anchors).tolist() == [supported]
