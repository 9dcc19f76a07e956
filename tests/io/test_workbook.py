import openpyxl
import pytest

from regunits.errors import InputError
from regunits.io import workbook
from regunits.io.bed import read_bed
from regunits.io.counts import read_counts
from regunits.io.matrix import read_matrix
from regunits.io.sheet import read_sheet


@pytest.fixture
def save(tmp_path):
    def save(rows, **others):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.create_sheet("empty")
        for name, state in others.items():
            (sheet := book.create_sheet(name)).append(["a note"])
            sheet.sheet_state = state
        book.save(tmp_path / "staged")
        return tmp_path / "staged"

    return save


def test_a_sheet(save):
    rows = [["My study"], [], ["Sample", "Condition", "donor"], ["007", 'a "b"', 1001]]
    rows += [["NA", 24, None]]
    found = [(r.line, r.sample, r.condition, r.extra) for r in read_sheet(save(rows, x="hidden"))]
    assert found == [(4, "007", 'a "b"', {"donor": "1001"}), (5, "NA", "24", {"donor": ""})]


def test_tables_keep_their_numbers(save):
    matrix = read_matrix(save([["gene", 0, 24], ["A", 1.234, 2], ["B", 3, 12.345]]))
    assert (matrix.samples, matrix.values.tolist()) == (["0", "24"], [[1.234, 2], [3, 12.345]])
    path = save([["chrom", "start", "end", "a"], [1, 100_000_000, 100_000_500.0, 7]])
    regions, counts = read_counts(path, ["a"])
    assert regions.iloc[0, :3].tolist() == read_bed(path).iloc[0].tolist()
    assert (regions.iloc[0, :3].tolist(), counts.tolist()) == (["1", 10**8, 10**8 + 500], [[7]])


def test_refusals_name_the_cause(save, monkeypatch):
    with pytest.raises(InputError, match=r"several sheets \(Sheet, notes\)"):
        read_sheet(path := save([["sample", "condition"]], notes="visible"))
    path = save([["sample", "condition"]])
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 10)
    with pytest.raises(InputError, match="too large"):
        read_sheet(path)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="workbook or archive is cut short"):
        read_sheet(path)
