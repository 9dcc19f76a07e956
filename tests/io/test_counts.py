import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from regunits.errors import InputError
from regunits.io import counts as module
from regunits.io.counts import read_counts, read_sites

SEEDED = settings(
    derandomize=True,
    max_examples=30,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
SAMPLES = ["KO_1", "WT_1"]
# A header, a row, and whether the rows have names. `first` is the start counted from 1.
LAYOUTS = {
    "plain": ("chrom\tstart\tend\tWT_1\tKO_1", "{chrom}\t{start}\t{end}\t{wt}\t{ko}", False),
    "nf-core": (
        '# Program:featureCounts v2.0.1; Command:"featureCounts" "-F" "SAF"\n'
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tWT_H3K27ac_REP1.mLb.clN.sorted.bam\t"
        "KO_H3K27ac_REP1.mLb.clN.sorted.bam",
        "{id}\t{chrom}\t{first}\t{end}\t+\t{length}\t{wt}\t{ko}",
        True,
    ),
    "featureCounts": (
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\t/bams/WT_1/out.bam\t/bams/KO_1/out.bam",
        "{id}\t{chrom}\t{first}\t{end}\t.\t{length}.0\t{wt}\t{ko}",
        True,
    ),
    "DiffBind": ("CHR\tSTART\tEND\tWT_1\tKO_1", "{chrom}\t{first}\t{end}\t{wt}\t{ko}", False),
    "GRanges": (
        '"","seqnames","start","end","width","strand","Fold","WT.1","KO.1"',
        '"{id}","{chrom}",{first},{end},{length},"*",-1.5,{wt},{ko}',
        True,
    ),
    "deepTools": (
        "#'chr'\t'start'\t'end'\t'WT_1.bam'\t'KO_1.bam'",
        "{chrom}\t{start}\t{end}\t{wt}.0\t{ko}.0",
        False,
    ),
    "HOMER": (
        "PeakID (cmd=annotatePeaks.pl p.bed mm10 -raw -d tags/WT_1/ KO_1_tags)\tChr\tStart\tEnd\t"
        "Strand\tPeak Score\tEntrez ID\tGene Name\t"
        "tags/WT_1/ Tag Count in given bp (90.0 Total, normalization factor = 1)\t"
        "KO_1_tags Tag Count in given bp (80.0 Total, normalization factor = 1)",
        "{id}\t{chrom}\t{first}\t{end}\t+\t0\t20674\tSox2\t{wt}.00\t{ko}.00",
        True,
    ),
    "with a margin": (",id,chr,start,end,WT_1,KO_1", ",{id},{chrom},{start},{end},{wt},{ko}", True),
    "ids": ("locus;WT_1;KO_1", "{chrom}:{start}-{end};{wt};{ko}", False),
}
# The same, and whether the rows have summits.
LISTS = {
    "BED3": ("", "{chrom}\t{start}\t{end}", False, False),
    "BED6": ("track name=x", "{chrom}\t{start}\t{end}\t{id}\t0\t+", True, False),
    "narrowPeak": ("", "{chrom}\t{start}\t{end}\t{id}\t0\t.\t1\t2\t3\t0", True, True),
    "SAF": ("GeneID\tChr\tStart\tEnd\tStrand", "{id}\t{chrom}\t{first}\t{end}\t+", True, False),
    "retyped SAF": ("Chr,Strand,Start,End,Gene ID", "{chrom},+,{first},{end},{id}", True, False),
    "bare SAF": ("", "{id}\t{chrom}\t{first}\t{end}\t+", True, False),
    "MACS": (
        "# MACS\n\nchr\tstart\tend\tlength\tabs_summit\tpileup\tname",
        "{chrom}\t{first}\t{end}\t{length}\t{first}\t9.5\t{id}",
        True,
        True,
    ),
    "MACS through a spreadsheet": (
        "chr\tstart\tend\tlength\tabs_summit\tname",
        "{chrom}\t{first:,}\t{end:,}\t{length:,}\t{first:,}\t{id}",
        True,
        True,
    ),
    "reordered": ("Name,End,Start,Chrom", "{id},{end},{start},{chrom}", True, False),
    "ids": ("", "{chrom}:{start}-{end}", None, False),
}
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["chr1", "2", "X", "scaffold_7"]),
        st.integers(0, 10**9),
        st.integers(1, 5000),
        st.integers(2, 10**6),
        st.integers(2, 10**6),
    ),
    min_size=1,
    max_size=8,
)


def write(path, header, template, rows):
    cells = [
        {"id": f"p{i}", "chrom": c, "start": s, "first": s + 1, "end": s + n, "length": n}
        | {"wt": wt, "ko": ko}
        for i, (c, s, n, wt, ko) in enumerate(rows)
    ]
    path.write_text("".join(f"{x}\n" for x in [header, *map(template.format_map, cells)] if x))
    return pd.DataFrame(cells)


@pytest.mark.parametrize("layout", LAYOUTS)
@SEEDED
@given(rows=ROWS)
def test_each_tools_table_gives_the_same_counts(tmp_path, layout, rows):
    header, template, named = LAYOUTS[layout]
    truth = write(tmp_path / "t", header, template, rows)
    regions, counts = read_counts(tmp_path / "t", SAMPLES)
    expected = truth[["chrom", "start", "end"]].assign(id=truth["id"] if named else "")
    assert regions.to_dict("list") == expected.to_dict("list")
    assert counts.dtype == np.int64 and counts.tolist() == truth[["ko", "wt"]].to_numpy().tolist()


@pytest.mark.parametrize("layout", LISTS)
@SEEDED
@given(rows=ROWS)
def test_each_list_gives_the_same_sites(tmp_path, layout, rows):
    header, template, named, has_summits = LISTS[layout]
    truth = write(tmp_path / "t", header, template, rows)
    sites = read_sites(tmp_path / "t")
    for name in ("chrom", "start", "end"):
        assert sites[name].tolist() == truth[name].tolist()
    middle = (truth["start"] + truth["end"]) // 2
    assert sites["summit"].tolist() == (truth["start"] if has_summits else middle).tolist()
    if named is not None:
        assert sites["id"].tolist() == (truth["id"].tolist() if named else [""] * len(rows))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("chrom start end WT_1 KO_1|c 1 9 -0.5 2.25", "negative"),
        ("chrom start end WT_1 KO_1|c 1 9 10.37 20", "WT_1 are fractions"),
        ("chrom start end WT_1 KO_1|c 1 9 0 1|c 1 9 1 1", "only 0 and 1"),
        ("chrom start end WT_1 KO_1|c 1 9 0 7", "zero in WT_1"),
        ("chrom start end WT_1 KO_1|c 1 9 3 7|c 1 9 NA 7", "line 3.*'NA'"),
        ("chrom start end WT_1 KO_2|c 1 9 3 7", "after KO_1 .* are KO_2"),
        ("gene WT_1 KO_1|SOX2 3 7", "'SOX2' is not the place"),
        ("chrom start end WT_1 KO_1|c 9 9 3 7", "holds no base"),
    ],
)
def test_what_is_not_counts_is_refused_with_the_reason(tmp_path, text, reason):
    (path := tmp_path / "t").write_text(text.replace("|", "\n"))
    with pytest.raises(InputError, match=reason):
        read_counts(path, SAMPLES)


def test_shared_names_are_no_ids_and_overlaps_stay(tmp_path):
    (path := tmp_path / "t").write_text("c\t5\t9\tpeak\nc\t1\t7\tpeak\n")
    assert read_sites(path).to_numpy().tolist() == [["c", 5, 9, "", 7], ["c", 1, 7, "", 4]]


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAX_REGIONS", 2)
    write(path := tmp_path / "t", *LAYOUTS["plain"][:2], [("c", 1, 5, 3, 4)] * 3)
    for read in (read_sites, lambda path: read_counts(path, SAMPLES)):
        with pytest.raises(InputError, match="over 2 regions"):
            read(path)
