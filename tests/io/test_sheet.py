import contextlib
import csv
import os
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from regunits.errors import InputError
from regunits.io.sheet import read_sheet

HEADER = "sample,condition,mark,file,control\n"


@pytest.fixture
def read(tmp_path):
    def read(text, location="/data/sheet.csv"):
        (tmp_path / "sheet.csv").write_text(text, newline="")
        return [astuple(row)[1:6] for row in read_sheet(tmp_path / "sheet.csv", location)]

    return read


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "s 1,NA,H3K27ac,a b.bam,\n",
        "\ufeff" + HEADER.replace("\n", "\r\n") + "s 1,NA,H3K27ac,a b.bam,NA\r\n,,,,\r\n\r\n",
        "Sample\tCondition\tMark\tFile\ns 1\tNA\th3k27AC\t./a b.bam",
        "My samples;;;;\n\nfile;notes;SAMPLE;mark;condition\na b.bam;x, y;s 1;H3K27Ac;NA\n",
        'sep=,\n"sample","condition", "mark","file"\n# note\n" s\xa01 ", "NA", H3K27ac , a b.bam\n',
    ],
)
def test_as_users_save_it(read, text):
    assert read(text) == [("s 1", "NA", "H3K27ac", "/data/a b.bam", "")]


def test_paths_beside_a_remote_sheet(read):
    [row] = read(HEADER + "s,c,RNA,../x/a.bam,https://host/i.bam\n", "s3://bucket/run/sheet.csv")
    assert row[3:] == ("s3://bucket/x/a.bam", "https://host/i.bam")


def test_a_sheet_may_only_give_conditions(read):
    assert read("sample,condition\n007,-/-\n") == [("007", "-/-", "", "", "")]


def test_a_mark_needs_no_file_but_a_misnamed_column_of_files_is_refused(read):
    assert read("sample,condition,mark\na,A,H3K4me3\n") == [("a", "A", "H3K4me3", "", "")]
    with pytest.raises(InputError, match="`bam` holds a file"):
        read("sample,condition,mark,bam\na,A,H3K4me3,a.bam\n")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,x,RNA,1.bam\nA,x,RNA,2.bam", "line 3.*only by case.*line 2"),
        ("a,x,RNA,1.bam\nb,X,RNA,2.bam", "line 3.*only by case.*line 2"),
        ("a,x,RNA,1.bam\na,y,RNA,2.bam", "line 3.*'y' here.*'x' on line 2"),
        ("a/b,x,RNA,1.bam", "cannot name a file"),
        ("start,x,RNA,1.bam", "name of a column"),
        ("motif,x,RNA,1.bam", "name of a column"),
        ('a,"x, y",RNA,1.bam', "comma"),
        ("#a,x,RNA,1.bam", "comment"),
        ("a,x,RNA,1.bam,,extra", "more fields"),
        ("a,,RNA,1.bam\nb,x,RNA,", "(?s)2 problems.*`condition` is empty.*`file` is empty"),
        ("", "0 rows"),
    ],
)
def test_mistakes_are_named(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(HEADER + rows)


def test_a_missing_column_is_named(read):
    with pytest.raises(InputError, match="needs one column `condition`"):
        read("sample,group,mark,file\n")


@pytest.mark.parametrize("row", ['a,A,RNA,"a.bam,', 'a,A,RNA,a.bam,"redo', '# a,"b'])
def test_a_quote_left_open_loses_no_row(read, row):
    with pytest.raises(InputError, match=r"line 2: .* Is a quote left open"):
        read(f"sample,condition,mark,file,notes\n{row}\nb,B,RNA,b.bam,\n")


def test_a_note_may_span_lines(read):
    assert len(read('sample,condition,mark,file,notes\na,A,RNA,a.bam,"low,\nso redo, soon"\n')) == 1


def test_a_sheet_may_come_through_a_pipe():
    out, into = os.pipe()
    os.write(into, f"{HEADER}a,A,RNA,/a.bam,\n".encode())
    os.close(into)
    assert [row.file for row in read_sheet(Path(f"/dev/fd/{out}"))] == ["/a.bam"]
    os.close(out)


def test_other_encodings_are_refused(tmp_path):
    (tmp_path / "sheet.csv").write_text(HEADER, "utf-16")
    with pytest.raises(InputError, match="UTF-8"):
        read_sheet(tmp_path / "sheet.csv")


seeded = settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@seeded
@given(st.text("aé1-_ ;'\"$<", min_size=1, max_size=9).filter(lambda name: name == name.strip()))
def test_names_stay_as_typed(tmp_path, name):
    with (tmp_path / "sheet.csv").open("w") as stream:
        csv.writer(stream).writerows([HEADER.strip().split(","), [name, name, "RNA", "a.bam"]])
    [row] = read_sheet(tmp_path / "sheet.csv")
    assert (row.sample, row.condition) == (name, name)


@seeded
@given(st.text('aA/~.\t\n\r ,;"#\0', max_size=60))
def test_any_text_gives_rows_or_a_message(read, text):
    with contextlib.suppress(InputError):
        assert all(sample and condition for sample, condition, *_ in read(HEADER + text))
