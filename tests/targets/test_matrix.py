import gzip

import numpy as np
import pytest

from regunits.errors import InputError
from regunits.io import matrix
from regunits.io.matrix import read_matrix

VALUES = [[1200.5, 0], [3, 22034]]
SAME_TABLE = {
    "tabs": "gene\ta\tb\nNA\t1200.5\t0\n007\t3\t22034\n",
    "mark, CRLF, padding": "\ufeffgene , a,b,,\r\n,,,,\r\nNA, 1200.5 ,0,,\r\n\r\n007,3,22034,,\r\n",
    "old Mac": "gene,a,b\rNA,1200.5,0\r007,3,22034",
    "decimal commas": "gene;a;b\nNA;1200,5;0\n007;3;22034\n",
    "quoted decimal commas": 'gene,a,b\nNA,"1200,5",0\n007,3,22034\n',
    "points in thousands": "gene;a;b\nNA;1.200,5;0\n007;3;22.034\n",
    "commas in thousands": 'gene,a,b\nNA,"1,200.5",0\n007,3,"22,034"\n',
    "spaces in thousands": "gene\ta\tb\nNA\t1\u00a0200,5\t0\n007\t3\t22 034\n",
    "write.table": '"a" "b"\n"NA" 1200.5 0\n"007" 3 22034\n',
    "write.csv": '"","a","b"\n"NA",1.2005e+03,0\n"007",3,22034\n',
    "aligned": "gene      a      b\nNA   1200.5      0\n007       3  22034\n",
    "title and note": "Table 2, by Ana,,\n,,\ngene,a,b\nNA,1200.5,0\n007,3,22034\nSee text,,\n",
    "groups above": ",wild,wild\ngene,a,b\nNA,1200.5,0\n007,3,22034\n",
    "units below": "gene,a,b\n,TPM,TPM\nNA,1200.5,0\n007,3,22034\n",
    "commented header": "# made by us\n#gene\ta\tb\nNA\t1200.5\t0\n007\t3\t22034\n",
    "totals": "gene,a,b\nN_unmapped,5,5\nNA,1200.5,0\n007,3,22034\n__ambiguous,1,1\nTotal,9,9\n",
    "header again": "gene,a,b\nNA,1200.5,0\ngene,a,b\n007,3,22034\n",
    "ids last": "a,b,gene\n1200.5,0,NA\n3,22034,007\n",
    "line break": 'gene,note,a,b\nNA,"two,\nlines",1200.5,0\n007,5" end,3,22034\n',
    "nf-core": "gene_id\tgene_name\ta\tb\nNA\tSox2\t1200.5\t0\n007\tNA\t3\t22034\n",
    "featureCounts": "# Program:featureCounts\nGeneid,Chr,Start,End,Strand,Length,a,b\n"
    "NA,1;1,5;50,9;90,+;+,46,1200.5,0\n007,2,5,9,-,5,3,22034\n",
}


def saved(tmp_path, text):
    (path := tmp_path / "table.txt").write_bytes(text.encode())
    return path


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    found = read_matrix(saved(tmp_path, SAME_TABLE[form]))
    assert found.text.iloc[:, 0].tolist() == ["NA", "007"]
    assert (found.samples, found.values.tolist()) == (["a", "b"], VALUES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("g\ta\tb\nx\t1\t2\ny\t1,200\t3\n", r"line 3: '1,200' in column a may have three decimals"),
        ("g;a;b\nx;1.200;2\ny;5;3\n", r"line 2: '1.200' in column a may have three decimals"),
        ("g;a;b\nx;1.5;2\ny;2,5;3\n", r"line 3: column a holds '2,5'"),
        ("g,a,b\nx,1,2\ny,3,#DIV/0!\nz,1,1\n", r"line 3: column b holds '#DIV/0!'"),
        ("g,a,b\nx,1,2\ny,3,NA\nz,1,1\n", r"line 3: column b holds 'NA'"),
        ("g,a,b\nx,1,2\ny,inf,1\nz,1,1\n", r"line 3: column a holds 'inf'"),
        ("g,a,b,c\nx,1,2,3\ny,1,2,3\nz,1", r"line 4: 2 fields where the other lines have 4"),
        ("g,a,b\nx,1,2\ny,1,2\nz,1,2,5\n", r"line 4: 4 fields"),
        ('g,a,b\nx,1,2\n"y,1,2\nz,1,2\n', r"line 3: a quotation mark is never closed"),
        ("g,a,a,b\nx,1,2,3\n", "several columns are named a"),
        ("x,1,2\ny,3,4\n", "no header"),
        ("g,a,b\n", "no rows of numbers"),
        ("", "it is empty"),
    ],
)
def test_errors_name_their_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(saved(tmp_path, text))


def test_samples_and_ids_may_be_numbers(tmp_path):
    found = read_matrix(saved(tmp_path, "gene,0,24\n353310,1,2\n72316,3,4\n"))
    assert (found.samples, found.text["gene"].tolist()) == (["0", "24"], ["353310", "72316"])


def test_missing_values_may_be_allowed(tmp_path):
    found = read_matrix(saved(tmp_path, "g,a,b\nx,1,\ny,NA,2\nz,3,4\n"), missing=True)
    np.testing.assert_array_equal(found.values, [[1, np.nan], [np.nan, 2], [3, 4]])


def test_blocks_join_up_and_compression_is_undone(tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "_BLOCK", 50)
    values = np.random.default_rng(0).random((200, 3))
    text = "g\ta\tb\tc\n" + "".join(f"g{i}\t{a}\t{b}\t{c}\n" for i, (a, b, c) in enumerate(values))
    (path := tmp_path / "table.tsv.gz").write_bytes(gzip.compress(text.encode()))
    found = read_matrix(path)
    np.testing.assert_array_equal(found.values, values)
    assert found.lines.tolist() == list(range(2, 202))
    np.testing.assert_array_equal(read_matrix(path, rows=7).values, values[:7])
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="cannot be read"):
        read_matrix(path)


@pytest.mark.parametrize(
    ("file", "shape", "text"),
    [
        ("serna/fantom5/enhancer_tpm_matrix.first_rows.hg19.txt.gz", (101, 1827), ["Id"]),
        ("serna/fantom5/cage_peak_tpm.first_rows.hg19.osc.txt.gz", (20, 1829), ["00Annotation"]),
        ("expression/SRP029880_counts/SRP029880.raw_counts.tsv.gz", (19719, 10), ["id", "width"]),
    ],
)
def test_real_tables(data, file, shape, text):
    found = read_matrix(data / file)
    assert (found.values.shape, list(found.text)) == (shape, text)


@pytest.mark.parametrize("name", ["chromosome_name", "gene_chr", "Chromosome/scaffold name", "LG"])
def test_a_column_of_chromosomes_is_no_sample(tmp_path, name):
    rows = [f"g{i}\t{1 if i < 90 else 'X'}\t{i}\n" for i in range(100)]
    (path := tmp_path / "t").write_text(f"gene\t{name}\ta\n" + "".join(rows))
    matrix = read_matrix(path, choose=(lambda _: ["a"]) if name == "LG" else list)
    assert (matrix.samples, matrix.values[:, 0].tolist()) == (["a"], list(range(100)))
