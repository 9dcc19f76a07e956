import gzip
import random
import textwrap

import pysam
import pytest

from damage import survives_damage
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io import fasta
from regunits.io.fasta import NO_GC, read_gc, read_regions, sequence_lengths


@pytest.mark.parametrize("seed", range(9))
def test_regions_equal_slices_however_the_file_is_laid_out(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(fasta, "_CHUNK", rng.choice([1, 7, 64, 4096]))
    genome = {f"chr{i}": "".join(rng.choices("ACGTacgtN", k=n)) for i, n in enumerate([300, 0, 90])}
    text = "".join(
        f">{name} a > b\n{textwrap.fill(bases, rng.choice([1, 60, 999]))} \n\n"
        for name, bases in genome.items()
    )
    path = tmp_path / ("genome.fa.gz" if seed % 3 else "genome.fa")
    with [open, gzip.open, pysam.BGZFile][seed % 3](str(path), "wb") as stream:
        stream.write(text.replace("\n", rng.choice(["\n", "\r\n"])).encode())
    regions = [
        (rng.choice("0129"), s := rng.randrange(300), s + rng.randrange(80)) for _ in range(50)
    ]
    found, held = read_regions(path, regions)
    assert found == [genome.get(f"chr{c}", "")[s:e].encode() for c, s, e in regions]
    assert held.sizes == dict(sequence_lengths(path)) == {"chr0": 300, "chr1": 0, "chr2": 90}
    assert list(tmp_path.iterdir()) == [path]


def test_an_exact_name_wins_over_an_alias(tmp_path):
    (tmp_path / "g.fa").write_text(">1\nAA\n>chr1\nCC\n>Chr1\nGG")
    assert read_regions(tmp_path / "g.fa", [("chr1", 0, 2)])[0] == [b"CC"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no sequence"), ("chr1\t500\n", "not FASTA"), (">a\nA\n>a\nC", "only one")],
)
def test_refusals_name_the_cause(tmp_path, text, cause):
    (tmp_path / "g.fa").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_regions(tmp_path / "g.fa", [])


def test_damage_gives_a_result_or_a_message(tmp_path):
    text = ">a\nACGT\nAC\n>b\nGGGG\n"
    assert survives_damage(lambda p: read_regions(p, [("a", 1, 5)]), text, tmp_path / "g.fa") > 0


@pytest.mark.parametrize("chunk", [7, 4096])
def test_gc_of_each_bin(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(fasta, "_CHUNK", chunk)
    bases = "gC" * 20 + "aT" * 30 + "N" * 50 + "G" * 10 + "A" * 40 + "n" * 51 + "G" * 49 + "CCC"
    (tmp_path / "g.fa").write_text(f">2\n{'C' * 250}\n>1\n{textwrap.fill(bases, 60)}\n")
    genome = Genome.of({"chr1": 410, "absent": 100, "chr2": 100})
    assert read_gc(tmp_path / "g.fa", genome).tolist() == [40, 20, NO_GC, NO_GC, NO_GC, 100]
