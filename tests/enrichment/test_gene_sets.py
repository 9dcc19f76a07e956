import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from regunits.enrichment.gene_sets import COLUMNS, check_match, in_symbols, over_representation
from regunits.errors import InputError
from regunits.options.enrichment import GeneSets

GENES = [f"Gene{i}" for i in range(2000)]
ANNOTATION = pd.DataFrame({"gene_id": [f"ENSG{i}.3" for i in range(2000)], "gene_name": GENES})


def sets_of(*members):
    return pd.DataFrame(
        {"id": [f"S{i}" for i in range(len(members))], "name": "", "genes": members}
    )


def test_equals_fishers_test_within_the_universe():
    sets = sets_of([*(gene.upper() for gene in GENES[:40]), "Gene0", "Elsewhere"])
    found = over_representation({"g": {*GENES[30:130], "Other"}}, GENES, sets, GeneSets()).iloc[0]
    assert found["p_value"] == pytest.approx(fisher_exact([[10, 90], [30, 1870]], "greater")[1])
    assert (found["fold"], found["genes"]) == (5, ",".join(GENES[30:40]))


def test_only_sets_of_5_to_500_genes_are_tested():
    sets = sets_of(*(GENES[:size] for size in (4, 5, 500, 501)))
    assert set(over_representation({"g": GENES[:9]}, GENES, sets, GeneSets())["id"]) == {"S1", "S2"}


def test_a_planted_set_is_found_and_random_groups_find_nothing():
    rng = np.random.default_rng(1)
    sets = sets_of(*(rng.choice(GENES, 50, False).tolist() for _ in range(200)))
    groups = {str(i): set(rng.choice(GENES, 100)) for i in range(60)}
    groups["planted"] = groups["0"] | set(sets["genes"][7][:20])
    found = over_representation(groups, GENES, sets, GeneSets()).query("q_value <= 0.05")
    assert found.query("group == 'planted'")["id"].tolist() == ["S7"]
    assert found["group"].nunique() <= 1 + 3


@pytest.mark.parametrize(
    ("groups", "universe"), [({}, GENES), ({"g": []}, GENES), ({"g": GENES}, [])]
)
def test_nothing_to_test(groups, universe):
    table = over_representation(groups, universe, sets_of(GENES[:9]), GeneSets())
    assert table.empty
    assert list(table) == COLUMNS


def placed(sites=1, spacing=1_000_000):
    columns = {"chrom": "1", "tss": np.arange(len(GENES)) * spacing, "sites": sites}
    return pd.DataFrame({"gene_name": GENES, **columns})


def both_q_values(group, members, genes):
    tables = (
        over_representation({"g": group}, GENES, sets_of(members), GeneSets(), own)
        for own in (None, genes)
    )
    return [table["q_value"][0] for table in tables]


def test_genes_with_many_sites_are_expected_among_the_targets():
    sites = np.where(np.arange(len(GENES)) < 100, 30, 1)
    drawn = np.random.default_rng(1).choice(GENES, 150, p=sites / sites.sum())
    plain, corrected = both_q_values(set(drawn), GENES[:50], placed(sites))
    assert plain < 1e-10
    assert corrected > 0.05
    assert both_q_values({*drawn, *GENES[500:510]}, GENES[500:550], placed(sites))[1] < 1e-3


def test_neighbouring_members_count_once():
    assert both_q_values(GENES[:6], GENES[:9], placed())[1] < 1e-10
    assert both_q_values(GENES[:6], GENES[:9], placed(spacing=20_000))[1] > 0.01


def test_ids_match_with_or_without_version():
    sets = in_symbols(sets_of(["ENSG1", "ENSG2.7", "GENE3", "x"]), ANNOTATION)
    assert sets["genes"][0] == ["Gene1", "Gene2", "Gene3", "x"]


def test_a_low_match_stops():
    assert check_match(sets_of(GENES[:9]), ANNOTATION, "f").startswith("9 of the gene sets' 9")
    with pytest.raises(InputError, match=r"only 1 of its 100 genes .* 1000, 1001.* Gene0"):
        check_match(sets_of(["Gene1", *map(str, range(1000, 1099))]), ANNOTATION, "f")
