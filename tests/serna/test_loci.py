import numpy as np
import pandas as pd
import pytest

from regunits.serna.loci import at_start_sites, match_known, stitch, unshared_parts, with_genes


def regions(*rows):
    return pd.DataFrame(rows, columns=["chrom", "start", "end"])


def genes_at(*rows):
    table = regions(*rows)
    names = [f"G{i}" for i in range(len(table))]
    return table.assign(gene_id=names, gene_name=names, tss=table["start"])


def ids(enhancers, genes=None):
    return list(stitch(enhancers, 12_500, genes)[0]["id"])


def test_midpoints_decide_not_edges():
    assert ids(regions(("1", 0, 4000), ("1", 14_400, 14_600))) == ["1:0-14600"]
    assert ids(regions(("1", 0, 4000), ("1", 14_401, 14_601))) == ["1:0-4000", "1:14401-14601"]


@pytest.mark.parametrize(
    ("gene", "loci"),
    [((3000, 4000), 2), ((3000, 50_000), 2), ((0, 4000), 2), ((0, 50_000), 1), ((9500, 9900), 1)],
)
def test_no_locus_crosses_an_end_of_a_gene(gene, loci):
    assert len(ids(regions(("1", 1000, 1200), ("1", 9000, 9200)), genes_at(("1", *gene)))) == loci


def test_stitching_agrees_with_a_plain_loop_in_any_row_order():
    rng = np.random.default_rng(0)

    def scatter(number, width):
        starts = rng.choice(2_000_000, number, replace=False)
        return [(rng.choice(["1", "2"]), start, start + width) for start in starts]

    enhancers, genes = scatter(400, 300), scatter(60, 9000)
    values = rng.poisson(5, (400, 3))
    expected, last = [], None
    for row in sorted(range(400), key=enhancers.__getitem__):
        chrom, middle = enhancers[row][0], enhancers[row][1] + 150
        borders = [at for c, *span in genes if c == chrom for at in span]
        near = last and last[0] == chrom and middle - last[1] <= 12_500
        overlapping = near and middle - last[1] < 300
        if overlapping or (near and not any(last[1] < at <= middle for at in borders)):
            expected[-1] = expected[-1] + values[row]
        else:
            expected.append(values[row])
        last = chrom, middle
    loci, members = stitch(regions(*enhancers), 12_500, genes_at(*genes))
    assert np.array_equal(pd.DataFrame(values[members.row]).groupby(members.locus).sum(), expected)
    assert np.array_equal(np.bincount(members.locus), loci["enhancers"])


def test_overlapping_regions_share_a_locus_and_each_base_counts_once():
    given = regions(("1", 500, 1500), ("1", 0, 1000), ("1", 0, 100), ("1", 0, 1000), ("2", 0, 9))
    loci, members = stitch(given, 0, genes_at(("1", 700, 9000)))
    assert list(loci["id"]) == ["1:0-1500", "2:0-9"]
    assert list(unshared_parts(given.iloc[members.row])) == [1, 0, 0, 0.5, 1]


def test_promoters_hold_a_start_site_or_are_centred_near_one():
    given = regions(("1", 9000, 9100), ("1", 7000, 7100), ("1", 0, 10_001), ("2", 9000, 9100))
    found = at_start_sites(given, regions(("1", 10_000, 10_001)), 2000)
    assert list(found) == [True, False, True, False]


def test_genes_within_5_kb_or_else_the_nearest():
    loci = regions(("1", 20_000, 21_000), ("1", 90_000, 91_000), ("2", 0, 10))
    genes = genes_at(("1", 9000, 15_000), ("1", 22_000, 23_000), ("1", 26_001, 30_000))
    table = with_genes(loci, genes, 5000)
    assert list(table["proximal_genes"]) == ["G1,G0", "G2", ""]
    assert list(table["distance"][:2]) == [1000, 60_000]
    assert table["gene_name"].isna().tolist() == [False, False, True]


def test_known_loci_match_by_more_than_half_of_either():
    loci = regions(("1", 0, 1000), ("1", 5000, 6000), ("1", 10_000, 20_000))
    loci = loci.assign(id=list("abc"), is_super=True)
    known = regions(
        ("1", 500, 3000), ("1", 5499, 9000), ("1", 11_000, 11_100), ("1", 11_000, 11_100)
    )
    is_known, theirs = match_known(loci, known.assign(name=""), 0.5)
    assert list(is_known) == [False, True, True]
    assert list(theirs["super_enhancers"]) == ["", "b", "c"]
