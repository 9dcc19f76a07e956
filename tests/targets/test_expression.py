import numpy as np
import pandas as pd
import pytest

from regunits.annotation import Annotation
from regunits.cli.step import run_step
from regunits.errors import InputError
from regunits.options.expression import Expression
from regunits.sample_names import condition_of, match_samples
from regunits.statistics import size_factors
from regunits.targets.expression import gene_table, log_expression
from regunits.targets.names import match_genes
from regunits.targets.vst import variance_stabilise
from regunits.value_kinds import kind_of_values

GENES = pd.DataFrame(
    {
        "gene_id": ["ENSG000001.5", "ENSG000002.1_PAR_Y", "ENSG000002.1", "ENSG000003.2", "7"],
        "gene_name": ["HLA-A", "SHOX", "SHOX", "AC01.1", "5S"],
    }
)
STARTS = pd.DataFrame(
    {"gene": [0, 0, 3], "chrom": "1", "strand": [*"++-"], "tss": [1000, 9000, 1100]}
)
ANNOTATION = Annotation(GENES, STARTS, pd.DataFrame())


def deseq2(data, name):
    return pd.read_csv(data / f"expression/deseq2/{name}.tsv.gz", sep="\t", index_col=0)


@pytest.mark.parametrize("case", ["marioni", "marioni2", "sim"])
def test_the_transformation_equals_deseq2s(data, case):
    counts = deseq2(data, f"{case}.counts").to_numpy(float)
    factors = deseq2(data, "size_factors").loc[case, "size_factor"]
    np.testing.assert_allclose(size_factors(counts), factors, rtol=1e-9)
    for genes, method in ((1000, "vst"), (0, "vst_full")):
        expected = deseq2(data, f"{case}.{method}")
        np.testing.assert_allclose(variance_stabilise(counts, genes), expected, atol=0.02)


@pytest.mark.parametrize(
    "counts",
    [
        [[5], [0], [900]],
        [[4, 4], [90, 90]],
        [[0, 7], [9, 0]],
        [[10, 200]],
        [[1, 0, 2], [0, 1, 0]] * 9,
    ],
    ids=["one sample", "no spread", "a zero in every gene", "one gene", "shallow"],
)
def test_tables_that_give_no_trend_still_transform(counts):
    counts = np.array(counts, float)
    result = variance_stabilise(counts)
    assert np.isfinite(result).all()
    assert (np.argsort(result[:, 0], stable=True) == np.argsort(counts[:, 0], stable=True)).all()


def test_counts_are_told_from_other_values(data):
    counts = deseq2(data, "marioni.counts").to_numpy(float)
    rng = np.random.default_rng(0)
    cpm, kilobases = 1e6 * counts / counts.sum(axis=0), rng.lognormal(1, 0.7, (len(counts), 1))
    shared_out = counts + rng.random(counts.shape) * (rng.random((len(counts), 1)) < 0.5)
    kinds = {
        "counts": [counts, shared_out, counts * rng.uniform(0.95, 1.05, counts.shape)],
        "normalised": [
            cpm,
            cpm.round(),
            cpm[cpm.min(axis=1) > 5],
            cpm / kilobases,
            counts / size_factors(counts),
        ],
        "log": [variance_stabilise(counts), np.log2(cpm + 1), np.log2(cpm + 0.1).round()],
    }
    for kind, tables in kinds.items():
        assert [kind_of_values(table)[0] for table in tables] == [kind] * len(tables)
    np.testing.assert_array_equal(log_expression(cpm, "normalised", 0), np.log2(cpm + 1))
    np.testing.assert_array_equal(log_expression(cpm, "log", 0), cpm)


def test_genes_match_by_id_symbol_and_accession():
    rows = {
        **{"ENSG000001": 0, "ENSG000001.9": 0, "gene:ENSG000001": 0, "ENSG000001|HLA-A": 0},
        **{"HLA-A": 0, "HLA.A": 0, "ENSG000002.1_PAR_Y": 1, "ENSG000002": 2, "SHOX": 2},
        **{"AC01.1": 3, "7": 4, "X5S": 4, "AC01.2": -1, "Shox": -1, "": -1},
    }
    assert match_genes(rows, GENES).tolist() == list(rows.values())


def test_columns_match_samples_where_that_is_unambiguous():
    found = {
        **{"X1A.2": "1A-2", "wt.rep.1": "wt.rep 1", "NA": "NA", "KO-1": "ko_1"},
        **{"/bam/ko_1/ko_10.markdup.sorted.bam": "ko_10", "X.bam.d_3.rna.bam": "d_3"},
    }
    assert match_samples([*found, "ko_100"], found.values()) == found
    assert match_samples(["Dox+", "dox-"], ["Dox-", "dox+"]) == {"Dox+": "dox+", "dox-": "Dox-"}
    with pytest.raises(InputError, match="could be a-1 or a 1"):
        match_samples(["a.1"], ["a-1", "a 1"])
    with pytest.raises(InputError, match="could each be the sample a"):
        match_samples(["a.L1.bam", "a.L2.bam"], ["a"])


def test_columns_may_be_named_after_conditions():
    conditions = ["d1", "d10", "LIF", "LIF 2i", "24h", "Dox+", "Dox-", "+/+", "-/-"]
    found = {"d10_2": "d10", "d1_rep3": "d1", "lif_RNA_b": "LIF", "LIF_2i_1": "LIF 2i"}
    found |= {"X24h": "24h", "Dox+_1": "Dox+", "Dox-_1": "Dox-", "d11": None, "LIF_off": None}
    assert {column: condition_of(column, conditions) for column in found} == found


def table_of(ids, numbers, conditions=None, **options):
    text = pd.DataFrame(ids if isinstance(ids, dict) else {"id": ids})
    numbers = pd.DataFrame(numbers, dtype=float)
    return gene_table(text, numbers, ANNOTATION, conditions or {}, False, Expression(**options))


def test_a_table_gets_the_studys_genes_and_samples():
    ids = {"row": list("wxyzv"), "symbol": ["HLA-A", "SHOX", "SHOX", "other", "5S"]}
    numbers = {"X2": [1, 2, 3, 4, np.nan], "old": 9, "ko_rna": 5, "a": [40.4, 6, 7, 8, 1]}
    found = table_of(ids, numbers, {"a": "wt", "2": "wt", "c": "ko"})
    assert list(found.values) == ["a", "2", "ko_rna"]
    assert found.values["a"].to_dict() == {"ENSG000001.5": 40, "ENSG000002.1": 13, "z": 8}
    assert (found.kind, found.matched, found.incomplete) == ("counts", 4, 1)


@pytest.mark.parametrize(
    ("ids", "numbers", "more", "message"),
    [
        (["SHOX", "Sox2", "Pax6"], {"a": [1, 2, 3]}, {}, "only 1 of its 3 genes .* Sox2, Pax6"),
        (["SHOX"], {"a": [1]}, {"conditions": {"b": "wt"}}, r"none of its columns \(a\)"),
        (["SHOX"], {"a": [1], "b": [0]}, {}, "every gene is zero in b"),
        (["SHOX"], {"a": [-1]}, {"expression_values": "counts"}, "negative"),
        (["SHOX"], {"a": [1], "b": [np.nan]}, {}, "lack a value, above all in b"),
    ],
)
def test_tables_that_do_not_fit_are_refused(ids, numbers, more, message):
    with pytest.raises(InputError, match=message):
        table_of(ids, numbers, **more)


def test_cage_peaks_add_up_on_the_gene_that_starts_there():
    peaks = ["chr1:1090..1120,+", "chr1:8500..8600,+", "chr1:990..1010,-", "chr1:5000..5010,+"]
    found = table_of(peaks, {"a": [1, 2, 4, 8]})
    assert found.values["a"].to_dict() == {"ENSG000001.5": 3, "ENSG000003.2": 4, peaks[3]: 8}


def test_an_atlas_keeps_every_column_but_the_empty_ones():
    numbers = pd.DataFrame({"z": [1.0], "empty": [0.0], "b": [2.0], "a": [3.0]})
    found = gene_table(pd.DataFrame({"id": ["g"]}), numbers, None, {"z": "wt"}, True, Expression())
    assert list(found.values) == ["z", "a", "b"]


def test_genes_match_by_ncbi_id_and_in_joined_names():
    ids, symbols = ["FBgn0031208", "A1BG", "AT1G01010"], ["CG11023", "A1BG", "NAC001"]
    genes = pd.DataFrame({"gene_id": ids, "gene_name": symbols, "ncbi_id": ["33155", "1", ""]})
    rows = {
        **{"33155": 0, "FBgn0031208_CG11023": 0, "old-name|FBgn0031208.2": 0, "AT1G01010.1": 2},
        **{"A1BG|1": 1, "?|1": 1, "A1BG (503538)": 1, "ENSG00000121410.4_A1BG": 1},
        **{"A1BG-AS1": -1, "A1BG_1": -1, "ENSG00000268895_A1BG-AS1": -1, "2": -1, "": -1},
    }
    assert match_genes(rows, genes).tolist() == list(rows.values())


def test_logarithms_of_small_counts_do_not_pass_for_counts():
    counts = np.random.default_rng(0).poisson(0.7, (500, 3))
    assert kind_of_values(np.log2(counts + 1))[0] == "log"
    assert kind_of_values(counts * 0.37)[0] == "normalised"


def test_a_sample_with_next_to_no_rna_is_named(tmp_path, caplog):
    rows = (f"g{i}\t{500 + i}\t{900 - i}\t{i % 3}\n" for i in range(100))
    (tmp_path / "rna.tsv").write_text("gene\ta\tb\tthin\n" + "".join(rows))
    run_step("transform_expression", [f"--table={tmp_path}/rna.tsv", f"--expression={tmp_path}/e"])
    assert "so links are lost: thin" in caplog.text
