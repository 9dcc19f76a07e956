"""Reading variants, and placing them in sites."""

import gzip
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regunits.cli.run import run
from regunits.errors import InputError
from regunits.io import variants
from regunits.io.tables import read_table

HEADER = "##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
RECORDS = st.lists(
    st.tuples(
        st.sampled_from(["chr1", "2", "X", "scaffold_7"]),
        st.integers(1, 2**31),
        st.from_regex(r"rs[0-9]{1,6}|[0-9]{1,6}|\.", fullmatch=True),
        st.text("ACGTNacgt", min_size=1, max_size=6),
    ),
    max_size=8,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("variants") / "variants"


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return pd.concat(variants.variant_blocks(path)).to_numpy().tolist()


@settings(derandomize=True, deadline=None, max_examples=40)
@given(RECORDS, st.sampled_from("\t,; "), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_vcf_and_bed_give_the_same_bases_however_they_are_saved(path, records, sign, end, zipped):
    def saved(text):
        content = text.replace("\t", sign).replace("\n", end).encode()
        return gzip.compress(content) if zipped else content

    vcf = "".join(f"{c}\t{at}\t{name}\t{ref}\tT\t.\t.\t.\n" for c, at, name, ref in records)
    expected = [
        [f"{c}:{at}:{ref}>T" if name == "." else name, c, at - 1, at - 1 + len(ref)]
        for c, at, name, ref in records
    ]
    assert read(path, saved(HEADER + vcf)) == expected
    bed = "".join(f"{c}\t{start}\t{stop}\tv\n" for _, c, start, stop in expected)
    assert read(path, saved(bed)) == [["v", *row[1:]] for row in expected]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sampled_from(["", HEADER]), st.text('1290AT.<>END=;,-\t\t\t\n "#c', max_size=40))
def test_any_text_gives_intervals_or_a_message(path, header, text):
    try:
        rows = read(path, header + text)
    except InputError as error:
        rows, message = [], str(error)
        assert str(path) in message
    assert all(0 <= start < end for *_, start, end in rows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\t10\trs1\tA\tG\n", ["rs1", "1", 9, 10]),
        ("CHROM,POS,ID,REF,ALT\n1,10,77,A,G\n", ["77", "1", 9, 10]),
        (HEADER + "1\t10\td\tA\t<DEL>\t.\t.\tCIEND=5;END=90\n", ["d", "1", 9, 90]),
        (HEADER + "1\t0\tt\tN\t.[2:5[\t.\t.\t.\n", ["t", "1", 0, 1]),
        ("1\t9\t10\tA\tG\n", ["A", "1", 9, 10]),
        ("1\t9\t10\n", ["1:10", "1", 9, 10]),
        ("chr\tfrom\tto\tsnp\n1\t10\t10\trs1\n", ["rs1", "1", 9, 10]),
    ],
)
def test_forms(path, text, expected):
    assert read(path, text) == [expected]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "1\t10\t.\tA\tG\n1\t1.2E+08\t.\tA\tG\n", "4: expected VCF's"),
        (HEADER + "1\t10\t.\tA\tG\n1\t20\n", "4: expected VCF's"),
        (HEADER + "1\t20\n", "3: expected VCF's"),
        (gzip.compress(b"BCF\2\2"), "bcftools view"),
        (gzip.compress((HEADER + "1\t10\t.\tA\tG\n").encode())[:-9], "cannot be read"),
        ("rs1\nrs2\n", "VCF or BED"),
        (HEADER + "1\t10\t.\tA\tG\n" * 4, "VCF may hold 3 variants"),
        ("1\t9\t10\n" * 4, "BED may hold 3 variants"),
    ],
)
def test_refusals(path, content, message):
    limits = patch.multiple(variants, MAX_VCF_VARIANTS=3, MAX_BED_VARIANTS=3, _BLOCK=2)
    with limits, pytest.raises(InputError, match=message):
        read(path, content)


def placed(folder, text):
    (counts := folder / "counts.tsv").write_text(
        "chrom\tstart\tend\tid\ts\nchr1\t100\t200\ta\t9\nchr1\t199\t300\tb\t7\n"
    )
    (sheet := folder / "samples.csv").write_text("sample,condition\ns,c\n")
    (vcf := folder / "variants.vcf").write_text(HEADER + text)
    with patch("regunits.plan.report.plan"), patch.object(variants, "_BLOCK", 2):
        run({"input": sheet, "counts": counts, "variants": vcf, "analyses": "crup"}, folder / "out")
    return read_table(folder / "out/targets/variants.tsv", ["variant"])


def test_variants_are_placed_to_the_base_without_genes_or_a_second_condition(tmp_path):
    records = {
        "=last": (300, "A"),
        "before": (100, "A"),
        "into": (100, "AC"),
        "both": (200, "A"),
        "past": (301, "A"),
    }
    table = placed(
        tmp_path, "".join(f"1\t{at}\t{n}\t{ref}\tG\n" for n, (at, ref) in records.items())
    )
    found = table["variant"] + " " + table["enhancer_id"]
    assert found.tolist() == ["into a", "both a", "both b", "=last b"]
    assert table[["probability", "log2_fold_change"]].isna().all(axis=None)


def test_variants_of_another_genome_stop_the_run(tmp_path):
    with pytest.raises(InputError, match="one assembly"):
        placed(tmp_path, "2L\t150\t.\tA\tG\n")
    assert not (tmp_path / "out").exists()
