import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from regunits.errors import InputError
from regunits.io.bed import read_bed
from regunits.io.counts import read_sites
from regunits.io.domains import read_domains


@pytest.mark.parametrize(
    "text",
    [
        "1\t100000\t200000\tNA\n",
        "\ufeff1\t100000\t200000\tNA\r\n\r\n\t\t\r\n",
        "track name=x\n# note\n1 100000  200000 NA",
        "My domains, 2024\n\nchrom;start;end;name\n1;100000;200000;NA\nTotal;100000;200000;\n",
        '"chrom","start","end","name"\n"1",1e+05,"200,000","NA"\n',
        " 1 \t 100000.0\t200000 \tNA \n",
        "1\t100 000\t200\u00a0000\tNA\n",
        "# 2024-01-15\n# Format: chr start end name\n1\t100000\t200000\tNA\n",
        "#chr,start,end\n1\t100000\t200000\tNA\n",
        "CHR\tSTART\tEND\tLABEL\n1\t100000\t200000\tNA\n",
        "chr\tstart\tend\tname\n7\t1\t100000\t200000\tNA\n",  # R's row names
        "Name,End,Start,Chrom\nNA,200000,100000,1\n",
        "seqnames start end width strand name\n1 100001 200000 100000 * NA\n",
        "#ROSE\nREGION_ID CHROM START STOP isSuper\nNA 1 100000 200000 1\nb 1 5 9 0\n",
    ],
)
def test_as_users_save_it(tmp_path, text):
    (tmp_path / "a.bed").write_text(text)
    assert read_bed(tmp_path / "a.bed", 5).values.tolist() == [["1", 100000, 200000, "NA", ""]]


@pytest.mark.parametrize("chrom", ["1", "NC_000001.11"])
@pytest.mark.parametrize(
    "text",
    [
        "{}\t100\t200\n",
        "{},100,200,peak_1_2\n",
        "{}\t100\t200\t7\t+\n",  # five columns, as SAF has
        "chr\tstart\tend\n{}\t100\t200\t7\n",
        "chr\tstart\tend\tgene_id\tscore\tstrand\n{}\t100\t200\tA\t0\t+\n",
        "gene_start,gene_end,chr,peak_start,peak_end\n5,9,{},100,200\n",
        "chr\tstart\tend\n\tbp\tbp\n{}\t100\t200\n",
        "{}:100-200\n",
        '"","log2FoldChange"\n"{}:100-200",1.5\n',
    ],
)
def test_every_option_finds_the_same_place(tmp_path, text, chrom):
    (tmp_path / "a").write_text(text.format(chrom))
    for read in (read_bed, read_sites, read_domains):
        assert read(tmp_path / "a").iloc[:, :3].values.tolist() == [[chrom, 100, 200]]


def test_text_in_another_encoding_is_shown(tmp_path):
    (tmp_path / "a").write_text("1\t1\t2\tcafé\n", "cp1252")
    with pytest.raises(InputError, match=r"not UTF-8.*caf\\xe9.*iconv"):
        read_bed(tmp_path / "a")


@pytest.mark.parametrize("row", ["a\t9\t1", "a\t-1\t5", "a\t1", "a\t1.2E+08\t2E+08", "a\t1.000\t9"])
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "a.bed").write_text(f"a\t1\t2\n{row}\n")
    with pytest.raises(InputError, match="line 2"):
        read_bed(tmp_path / "a.bed")


def test_an_empty_file_has_no_rows_but_other_text_is_refused(tmp_path):
    (tmp_path / "a.bed").write_text("")
    assert read_bed(tmp_path / "a.bed").empty
    (tmp_path / "a.bed").write_text(">chr1\nACGT\n")
    with pytest.raises(InputError, match="Is this BED"):
        read_bed(tmp_path / "a.bed")


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text('ab19.e+-\t\n\r ,;"#\0²', max_size=60))
def test_any_text_gives_intervals_or_a_message(tmp_path, text):
    (tmp_path / "a.bed").write_text("a\t1\t2\n" + text)
    with contextlib.suppress(InputError):
        table = read_bed(tmp_path / "a.bed")
        assert (table["start"] <= table["end"]).all()
