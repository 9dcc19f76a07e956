import pytest

from regunits.cli.main import main
from regunits.draft.names import Guess, guess
from regunits.io.sheet import read_sheet


def touch(folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).touch()


def draft(tmp_path, *sources):
    main(["draft", *map(str, sources), f"--output={tmp_path / 'sheet.csv'}"])
    return [
        (
            row.sample,
            row.condition,
            row.mark,
            *(f.rpartition("/")[2] for f in (row.file, row.control)),
        )
        for row in read_sheet(tmp_path / "sheet.csv")
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("WT_H3K27ac_REP2", ("WT_2", "WT", "H3K27ac")),
        ("Condition1.h3k4me1", ("Condition1", "Condition1", "H3K4me1")),
        ("control_rep1_H3K4me3", ("control_1", "control", "H3K4me3")),
        ("control_rep1_input", ("control_1", "control", "Input")),
        ("lif_1.rna", ("lif_1", "lif", "RNA")),
        ("day10_H3K27ac", ("day10", "day10", "H3K27ac")),
        ("internal_R3", ("internal_3", "internal", "")),
    ],
)
def test_names(name, expected):
    assert guess(name) == Guess(*expected)


def test_folder_of_bams(tmp_path):
    touch(tmp_path / "bam", "a_1.H3K27ac.bam", "a_2.H3K27ac.bam", "a.input.bam", "a_1.RNA.bam")
    assert draft(tmp_path, tmp_path / "bam") == [
        ("a_1", "a", "H3K27ac", "a_1.H3K27ac.bam", "a.input.bam"),
        ("a_1", "a", "RNA", "a_1.RNA.bam", ""),
        ("a_2", "a", "H3K27ac", "a_2.H3K27ac.bam", "a.input.bam"),
    ]


def test_a_folder_per_sample(tmp_path):
    for condition in "ab":
        touch(tmp_path / "bam" / condition, "H3K27ac.bam")
    assert [row[0] for row in draft(tmp_path, tmp_path / "bam")] == ["a", "b"]


def test_chipseq(tmp_path):
    end = ".mLb.clN.sorted.bam"
    touch(tmp_path / "bwa/merged_library", f"WT_AC_REP1{end}", f"BG_REP1{end}", "x.mLb.mkD.bam")
    touch(tmp_path / "pipeline_info")
    (tmp_path / "pipeline_info/samplesheet.valid.csv").write_text(
        "sample,single_end,fastq_1,fastq_2,replicate,antibody,control\n"
        "WT_AC_REP1_T1,1,a.fq,,1,H3K27AC,BG_REP1\nBG_REP1_T1,1,b.fq,,1,,\n"
    )
    expected = ("WT_AC_1", "WT_AC", "H3K27ac", f"WT_AC_REP1{end}", f"BG_REP1{end}")
    assert draft(tmp_path, tmp_path) == [expected]


def test_chipseq_with_times_that_look_like_its_run_numbers(tmp_path):
    end, rows = ".mLb.clN.sorted.bam", ["sample,antibody,control"]
    for r in (1, 2):
        rows += [f"SPT5_{time}_REP{r}_T1,SPT5,SPT5_INPUT_REP{r}" for time in ("T0", "T15")]
        names = (f"SPT5_{name}_REP{r}{end}" for name in ("INPUT", "T0", "T15"))
        touch(tmp_path / "bwa/merged_library", *names)
    touch(tmp_path / "pipeline_info")
    (tmp_path / "pipeline_info/samplesheet.valid.csv").write_text("\n".join(rows))
    assert draft(tmp_path, tmp_path) == [
        (f"{time}_{r}", time, "SPT5", f"SPT5_{time}_REP{r}{end}", f"SPT5_INPUT_REP{r}{end}")
        for time in ("T0", "T15")
        for r in (1, 2)
    ]


def test_cutandrun(tmp_path):
    end = ".target.markdup.sorted.bam"
    names = ("ko_h3k4me3_R1", "ko_h3k4me3_R2", "igg_ctrl_R1")
    touch(tmp_path / "02_alignment/bowtie2/target/markdup", *(name + end for name in names))
    touch(tmp_path / "02_alignment/bowtie2/target/dedup", "igg_ctrl_R1.target.dedup.sorted.bam")
    touch(tmp_path / "pipeline_info")
    (tmp_path / "pipeline_info/samplesheet.valid.csv").write_text(
        "id,group,replicate,control,single_end,fastq_1,fastq_2,is_control\n"
        "ko_h3k4me3_R1_T1,ko_h3k4me3,1,igg_ctrl,0,a,b,0\n"
        "ko_h3k4me3_R2_T1,ko_h3k4me3,2,igg_ctrl,0,a,b,0\nigg_ctrl_R1_T1,igg_ctrl,1,,0,a,b,1\n"
    )
    assert draft(tmp_path, tmp_path) == [
        (f"ko_{r}", "ko", "H3K4me3", f"ko_h3k4me3_R{r}{end}", f"igg_ctrl_R1{end}") for r in (1, 2)
    ]


def test_crup_info_files(tmp_path):
    info = tmp_path / "condition1.info.txt"
    info.write_text("feature\tbam_file\tbam_file_input\nH3K4me1\tme1.bam\tin.bam\n")
    assert draft(tmp_path, info) == [("condition1", "condition1", "H3K4me1", "me1.bam", "in.bam")]


def test_a_confirmed_sheet_is_not_overwritten(tmp_path):
    touch(tmp_path, "a.H3K27ac.bam")
    (tmp_path / "sheet.csv").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        draft(tmp_path, tmp_path)
    assert (tmp_path / "sheet.csv").read_text() == "mine"


@pytest.mark.parametrize("sign", ["bwa/merged_library/ataqv", "pipeline_info/versions.yml"])
def test_atacseq(tmp_path, sign):
    names = [f"{condition}_REP1.mLb.clN.sorted.bam" for condition in ("CONTROL", "TREATED")]
    touch(tmp_path / "bwa/merged_library", *names, "CONTROL_REP1.mLb.mkD.sorted.bam")
    touch(tmp_path / "pipeline_info")
    (tmp_path / sign).write_text("Workflow:\n  nf-core/atacseq: 2.1.2\n")
    assert draft(tmp_path, tmp_path) == [
        ("CONTROL_1", "CONTROL", "ATAC", names[0], ""),
        ("TREATED_1", "TREATED", "ATAC", names[1], ""),
    ]


def test_a_condition_named_control_and_short_marks(tmp_path):
    touch(tmp_path / "chip", "Control_K27ac_rep1.bam", "Control_Input_rep1.bam", "+dox_K4me1.bam")
    touch(tmp_path / "rna", "CONTROL_REP1.markdup.sorted.bam")
    assert draft(tmp_path, tmp_path / "chip", tmp_path / "rna") == [
        ("+dox", "+dox", "H3K4me1", "+dox_K4me1.bam", ""),
        ("Control_1", "Control", "H3K27ac", "Control_K27ac_rep1.bam", "Control_Input_rep1.bam"),
        ("Control_1", "Control", "RNA", "CONTROL_REP1.markdup.sorted.bam", ""),
    ]


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("a_H3K27ac control", [("a", "H3K27ac", "control.bam")]),
        ("Control_1 KD_1", [("Control_1", "", ""), ("KD_1", "", "")]),
        ("a_H3K27ac b_input", [("a", "H3K27ac", ""), ("b", "Input", "")]),
        ("a_ATAC.mLb.clN.sorted b_RNA", [("a", "ATAC", ""), ("b", "RNA", "")]),
    ],
)
def test_no_file_vanishes(tmp_path, names, rows):
    touch(tmp_path / "bam", *(f"{name}.bam" for name in names.split()))
    assert [row[::2] for row in draft(tmp_path, tmp_path / "bam")] == rows
