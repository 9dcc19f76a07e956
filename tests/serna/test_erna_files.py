import pytest

from regunits.errors import InputError
from regunits.io.erna import read_erna
from regunits.io.markers import read_markers
from regunits.serna.levels import settle_unit
from regunits.serna.samples import choose_samples


def written(tmp_path, text):
    path = tmp_path / "file.txt"
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(
    "text",
    [
        "Id\ta\tb\nchr_1:1000-4000\t1\t2\n",
        "a\tb\nchr_1:1000-4000\t1\t2\n",
        'enhancer,a,b\n"chr_1:1,000–4,000",1,2\n',
        "id;a;b\nchr_1_1000_4000;1;2\n",
        "00Annotation\ta\tb\n01STAT:MAPPED\t9\t9\nchr_1:1000..4000,+\t1\t2\n",
        "name\tregion\ta\tb\nE1\tchr_1:1000-4000\t1\t2\n",
        "#chrom\tstart\tend\tstrand\ta\tb\nchr_1\t1e+03\t4000\t+\t1\t2\n",
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\nE1\tchr_1\t1001\t4000\t+\t3000\t1\t2\n",
    ],
)
def test_ways_to_name_an_enhancer(tmp_path, text):
    enhancers, samples, values = read_erna(written(tmp_path, text))
    assert enhancers.to_numpy().tolist() == [["chr_1", 1000, 4000]]
    assert (samples, values.tolist()) == (["a", "b"], [[1, 2]])


@pytest.mark.parametrize(
    ("row", "message"),
    [("SOX2", "not the place"), ("chr1:400-100", "not the place"), ("chr1:1-9", "second time")],
)
def test_bad_rows_are_named(tmp_path, row, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read_erna(written(tmp_path, f"id\ta\nchr1:1-9\t1\n{row}\t2\n"))


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("enhancer_tpm_matrix.first_rows.hg19.txt.gz", ["chr1", 839741, 840250]),
        ("cage_peak_tpm.first_rows.hg19.osc.txt.gz", ["chr10", 100013403, 100013414]),
    ],
)
def test_fantom5_files_as_they_are(data, name, first):
    enhancers, columns, values = read_erna(data / "serna/fantom5" / name)
    assert enhancers.iloc[0].tolist() == first
    assert settle_unit(values, "auto", name) == "normalised"
    assert list(choose_samples(columns, {"CNhs14407": "a"}, True, name)["column"]) == [1]


def test_a_sheet_picks_columns_or_only_labels_them():
    columns, sheet = ["other", "X1A.2", "late_2", "b"], {"1A-2": "early", "b": "late"}
    assert list(choose_samples(columns, sheet, True, "t")["sample"]) == ["1A-2", "b"]
    labelled = choose_samples(columns, sheet | {"chip_only": "late"}, False, "t")
    assert list(labelled["column"]) == [1, 3, 2, 0]
    assert list(labelled["condition"]) == ["early", "late", "late", ""]
    with pytest.raises(InputError, match="no column for the sheet's typo"):
        choose_samples(columns, {"typo": "early"}, True, "t")


@pytest.mark.parametrize(
    "text",
    [
        "SOX2\nNA\nPAX6",
        "\ufeffMy markers\r\n\r\nGene symbol\r\n SOX2 \r\nNA\r\nPAX6\r\nSOX2\r\n",
        '# stem cells\n"SOX2";\n"NA";\n;\n"PAX6";\n',
        "SOX2, NA, PAX6\n",
        'SOX2,"stem\nNA,x\nPAX6,neural\n',
    ],
)
def test_marker_lists_as_people_type_them(tmp_path, text):
    assert list(read_markers(written(tmp_path, text))["gene"]) == ["SOX2", "NA", "PAX6"]


@pytest.mark.parametrize(
    "text",
    [
        "SOX2\tstem, early\nSOX2\tneural\n",
        'cell type,gene\n"stem, early",SOX2\nneural,SOX2\n',
        "symbol;gene_id;group\nSOX2;6657;stem, early\nSOX2;6657;neural\n",
    ],
)
def test_markers_may_have_groups(tmp_path, text):
    markers = read_markers(written(tmp_path, text))
    assert markers.to_numpy().tolist() == [["SOX2", "stem, early"], ["SOX2", "neural"]]
