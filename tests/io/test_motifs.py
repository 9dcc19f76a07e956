import shutil

import numpy as np
import pytest

from damage import survives_damage
from regunits.errors import InputError
from regunits.io.motifs import jaspar_vertebrates, read_motifs


def table(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def jaspar(counts):
    rows = ([base, "[", *column, "]"] for base, column in zip("ACGT", counts.T, strict=True))
    return ">M1\tSox2\n" + table(rows)


def bare_jaspar(counts):
    return ">M1 Sox2\n" + table(counts.T)


def meme(counts):
    return (
        "MEME version 4\n\nALPHABET= ACGT\n\nBackground letter frequencies\n"
        "A 0.3 C 0.2 G 0.2 T 0.3\n"
        f"MOTIF M1 Sox2\nlog-odds matrix: alength= 4\n{table(-counts)}"
        f"letter-probability matrix: alength= 4 w= {len(counts)} E= 0\n{table(counts / 100)}URL x\n"
    )


def homer(counts):
    return ">CATTGT\tSox2/mES-ChIP (GSE1)/Homer\t6.2\t-1e3\t0\n" + table(counts / 100, "\t")


def numbered(counts):
    return table(([f"{i:02}", *row] for i, row in enumerate(counts, 1)), "\t")


def transfac(counts):
    return f"AC M1\nXX\nID Sox2\nXX\nPO\tA\tC\tG\tT\n{numbered(counts)}XX\nCC tax:x\nXX\n//\n"


def cisbp(counts):
    return f"TF\tT1\nTF Name\tSox2\nMotif\tM1\nPos\tA\tC\tG\tT\n{numbered(counts / 100)}\n"


FLAVOURS = [jaspar, bare_jaspar, meme, homer, transfac, cisbp]


def invented(length):
    return np.random.default_rng(length).multinomial(100, [0.4, 0.3, 0.2, 0.1], length)


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("length", [1, 4, 13])
def test_every_flavour_gives_the_same_matrix(tmp_path, flavour, length):
    counts = invented(length)
    (tmp_path / "m").write_bytes(("\ufeff" + flavour(counts) * 2).replace("\n", " \r\n").encode())
    first, second = read_motifs(tmp_path / "m")
    assert (first.name, second.id) == ("Sox2", first.id + "_2")
    assert first.frequencies == pytest.approx(counts / 100)


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_damage_gives_a_result_or_a_message(tmp_path, flavour):
    assert 0 < survives_damage(read_motifs, flavour(invented(5)) * 2, tmp_path / "m", 300) < 300


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no motif found"),
        (">M\nA 1 2\nC 1 2\nG 1\nT 1 2", "line 1: motif M has rows of unequal length"),
        (">M\nA 1 2\nC 1 2\nG 1 2", "one row each"),
        (jaspar(invented(5) - 20), "not log-odds"),
        (homer(invented(5)).replace("0.", "0,"), "decimal points"),
        (meme(invented(5)).replace("w= 5", "w= 6"), "5 rows but says w= 6"),
        (meme(np.ones((3, 20))), "20 letters"),
        (jaspar(invented(101)), "the limit is 100"),
    ],
)
def test_refusals_name_the_cause(tmp_path, text, cause):
    (tmp_path / "m").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_motifs(tmp_path / "m")


def test_the_default_is_jaspar_2024(data):
    listed = read_motifs(data / "motifs/JASPAR2024_CORE_vertebrates_nonredundant.jaspar.gz")
    default = {motif.id: motif for motif in jaspar_vertebrates()}
    assert len(default) == len(listed) == 879
    for motif in listed:
        assert np.allclose(motif.frequencies, default[motif.id].frequencies, atol=0.01)


EIGHT = invented(8)


@pytest.mark.parametrize(
    ("text", "id", "name"),
    [
        (table(EIGHT.T), "MA0143.1", "MA0143.1"),
        ("Pos\tA\tC\tG\tT\n" + numbered(EIGHT), "MA0143.1", "MA0143.1"),
        (">SOX2_HUMAN.H11MO.0.A\n" + table(EIGHT), "SOX2_HUMAN.H11MO.0.A", "SOX2"),
        ("SOX2.H12CORE.0.P.B\n" + table(EIGHT), "SOX2.H12CORE.0.P.B", "SOX2"),
        (meme(EIGHT).replace("M1 Sox2", " 1 MEME\twidth =   8"), "1", "MEME-1"),
        (meme(EIGHT).replace("M1 Sox2", "CATTGT DREME"), "CATTGT", "CATTGT"),
        (meme(EIGHT).replace("Sox2", "M1.Sox2"), "M1", "Sox2"),
    ],
)
def test_downloads_keep_their_names(tmp_path, text, id, name):
    (path := tmp_path / "MA0143.1.pfm").write_text(text)
    [motif] = read_motifs(path)
    assert (motif.id, motif.name) == (id, name)
    assert motif.frequencies == pytest.approx(EIGHT / 100)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_with_a_file_per_motif(tmp_path, kind):
    (folder := tmp_path / "all/pwms_all_motifs").mkdir(parents=True)
    (folder / "M1_2.00.txt").write_text("Pos\tA\tC\tG\tT\n" + numbered(EIGHT))
    (folder / "M2_2.00.txt").write_text("Pos\tA\tC\tG\tT\n")
    (folder.parent / "README.txt").write_text("> Not a motif")
    (folder.parent / "TF_Information.txt").write_text(
        "Motif_ID\tTF_Name\tTF_Status\nM1_2.00\tSox3\tI\nM1_2.00\tSox2\tD\n"
    )
    [motif] = read_motifs(tmp_path / shutil.make_archive(tmp_path / "m", kind, folder.parent))
    assert (motif.id, motif.name, len(motif)) == ("M1_2.00", "Sox2", 8)
