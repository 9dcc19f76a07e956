import pytest

from regunits.errors import InputError
from regunits.io.bed import read_bed
from regunits.io.genes import read_genes
from regunits.io.gmt import read_gmt
from regunits.io.markers import read_markers
from regunits.io.matrix import read_matrix
from regunits.io.motifs import read_motifs
from regunits.io.sheet import read_sheet
from regunits.io.text import MAX_LINE

READERS = [read_bed, read_genes, read_gmt, read_markers, read_matrix, read_motifs, read_sheet]


@pytest.mark.parametrize("read", READERS)
def test_a_line_past_the_limit_is_refused(tmp_path, read):
    (tmp_path / "file").write_text("chr1\t1\t" * (MAX_LINE // 6))
    with pytest.raises(InputError, match="a line has over 10,000,000 characters"):
        read(tmp_path / "file")


def test_a_long_quoted_cell_within_it_is_read(tmp_path):
    name = "a" * 200_000
    (tmp_path / "file").write_text(f'chr1,1,2,"{name}"\n')
    assert read_bed(tmp_path / "file", 4).iat[0, 3] == name
