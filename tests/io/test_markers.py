import pytest

from regunits.io.markers import read_markers


@pytest.mark.parametrize(
    "text",
    [
        '"","p_val","pct.1","cluster","gene"\n"SOX2",0,0.9,"0","SOX2"\n"PAX6.1",0,1,"1","PAX6"',
        "p_val\tpct.1\tcluster\tgene\nSOX2\t0\t0.9\t0\tSOX2\nPAX6.1\t0\t1\t1\tPAX6",  # Seurat
        ",group,names,scores\n7,0,SOX2,9.5\n8,1,PAX6,3.5",  # Scanpy
        "species\tofficial gene symbol\tcell type\nHs\tSOX2\t0\n\tPAX6\t1",
        "gene,logFC,day\nSOX2,1.5,0\nPAX6,,1",
        "gene\nSOX2,0\nPAX6,1",
    ],
)
def test_a_table_of_markers_gives_genes_and_groups(tmp_path, text):
    (tmp_path / "a").write_text(text)
    assert read_markers(tmp_path / "a").to_numpy().tolist() == [["SOX2", "0"], ["PAX6", "1"]]


def test_genes_may_be_row_names(tmp_path):
    (tmp_path / "a").write_text("p_val avg_log2FC pct.1\nSOX2 0 1.5 0.9\n".replace(" ", "\t"))
    assert read_markers(tmp_path / "a").to_numpy().tolist() == [["SOX2", ""]]
