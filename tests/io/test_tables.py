import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regunits.io import tables
from regunits.io.columns import escape, unescape
from regunits.io.tables import read_table, write_table


@pytest.mark.parametrize("columns", [slice(None), slice(0, 1), slice(4, 5)])
@pytest.mark.parametrize("header", [True, False])
def test_the_text_is_that_of_pandas(tmp_path, monkeypatch, columns, header):
    monkeypatch.setattr(tables, "_CELLS_AT_ONCE", 20)
    table = pd.DataFrame(
        {
            "float": [1 / 3, np.nan, -0.0, np.inf, 1e-300, 1234567.0],
            "single": np.array([0.1, 2, 3, 4, 5, 1e20], np.float32),
            "int": [0, -1, 2**60, 3, 4, 5],
            "bool": [True, False] * 3,
            "text": ["a\tb", 'say "x"', "", None, "+", "100%s é"],
            "mixed": [1, 1.0, True, None, "-1.5e-07", 1 / 3],
            "nullable": pd.array([1, None, 3, 4, 5, 6], "Int64"),
            "nullable float": pd.array([1 / 3, None, 3, 4, 5, 6], "Float64"),
            7: pd.Categorical(["-", None, ".", "-", "NA", "x"]),
        }
    ).iloc[:, columns]
    write_table(table, tmp_path / "t", header)
    expected = table.to_csv(sep="\t", index=False, header=header, float_format="%.6g")
    assert (tmp_path / "t").read_text("utf-8") == expected


def test_names_stay_text_in_a_spreadsheet_and_come_back(tmp_path):
    names = ["+dox", "=x", "-/-", "@home", "'=x", "'plain", "WT", "-", "007"]
    table = pd.DataFrame({"condition": names, "=sum": -1.5, "+dox": names})
    write_table(table, path := tmp_path / "t")
    header, *rows = (line.split("\t") for line in path.read_text().splitlines())
    assert header == ["condition", "'=sum", "'+dox"]
    assert [row[0] for row in rows] == [*(f"'{name}" for name in names[:5]), *names[5:]]
    pd.testing.assert_frame_equal(read_table(path, text=["+dox"]), table)


@settings(derandomize=True, max_examples=300)
@given(st.text("'=+-@1.ex\t", max_size=5))
def test_escaping_is_undone_exactly(text):
    assert unescape(escape(text)) == text
    assert not escape(text).startswith(("=", "@", "+x", "-x"))
