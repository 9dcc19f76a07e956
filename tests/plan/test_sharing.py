"""Sheets in which samples differ in their marks, or share them."""

import pytest

from regunits.errors import InputError
from regunits.findings import collected
from regunits.genome import Genome
from regunits.io.sheet import Row
from regunits.plan.design import group_samples, name_libraries
from regunits.plan.enhancers import compared_mark, plan
from regunits.plan.study import Study

SAMPLES = ("a1", "a2", "b1", "b2")


def each(mark, samples=SAMPLES):
    return [f"{name} {name[0]} {mark} {name}_{mark}" for name in samples]


def planned(*lines):
    """Lines are `sample condition mark file`."""
    rows = [Row(i, *line.split(), "") for i, line in enumerate(lines, 2)]
    header = {"format": "bam", "sequences": {}, "exact_lengths": True}
    libraries = name_libraries({row.file: header for row in rows})
    with collected() as findings:
        study = Study(group_samples(rows, libraries, "sheet"), Genome.of({"1": 10**6}), {}, {})
        plan(study)
    return study, findings


def given(study, flag):
    """For each predicted sample, the libraries that it gets for `flag`."""
    return {
        task.id: " ".join(file[7:-4] for prefix, file in task.inputs if prefix == f"--{flag}=")
        for task in study.tasks
        if task.step == "predict_enhancers"
    }


@pytest.mark.parametrize("mark", ["H3K4me3", "ATAC"])
@pytest.mark.parametrize(
    ("rows", "served"),
    [
        (["a a {} x", "b b {} y"], "xxyy"),
        (["a1 a {} x", "b2 b {} y"], "xxyy"),
        (["a1 a {} x", "a2 a {} x", "b1 b {} y", "b2 b {} y"], "xxyy"),
        (["p a {} x", "q a {} z", "r b {} y"], ["x z", "x z", "y", "y"]),
        (["pool all {} x"], "xxxx"),
        (["p all {} x", "q all {} y"], ["x y"] * 4),
        (["a2 a {} x"], "xxxx"),
        (["pool b {} x"], "xxxx"),
        ([f"{name} {name[0]} {{}} x" for name in SAMPLES], "xxxx"),
    ],
)
def test_a_mark_given_for_a_group_serves_its_samples(rows, served, mark):
    study, findings = planned(*each("H3K27ac"), *(row.format(mark) for row in rows))
    assert given(study, f"tracks={mark}") == dict(zip(SAMPLES, served, strict=True))
    assert list(study.conditions) == ["a", "b"]
    assert compared_mark(study) == "H3K27ac"
    assert not findings


@pytest.mark.parametrize(
    ("rows", "served"),
    [
        (["i a Input x", "j b Input y"], "xxyy"),
        (["a1 a Input x", "b1 b Input y"], "xxyy"),
        (["i control Input x"], "xxxx"),
        (["i a Input x"], ["x", "x", "", ""]),
        (["i all Input x", "b1 b Input y", "b2 b Input z"], "xxyz"),
    ],
)
def test_so_does_an_input(rows, served):
    study, _ = planned(*each("H3K27ac"), *rows)
    assert given(study, "controls=H3K27ac") == dict(zip(SAMPLES, served, strict=True))
    assert tuple(sample.name for sample in study.samples) == SAMPLES


@pytest.mark.parametrize("owners", [SAMPLES[:3], SAMPLES[:2]])
def test_a_mark_that_some_samples_lack_is_used_for_none(owners):
    study, _ = planned(*each("H3K27ac"), *each("H3K4me3"), *each("H3K4me1", owners))
    assert given(study, "tracks=H3K4me1") == dict.fromkeys(SAMPLES, "")
    assert all(given(study, "tracks=H3K4me3").values())


@pytest.mark.parametrize(
    "rows",
    [
        each("H3K27ac", SAMPLES[:3]),
        ["a a H3K27ac x", "b b H3K27ac y"],
        ["pool all H3K27ac x"],
        [f"{name} {name[0]} H3K27ac {name[0]}" for name in SAMPLES],
    ],
)
def test_a_shared_or_incomplete_mark_is_not_the_compared_one(rows):
    study, _ = planned(*each("ATAC"), *rows)
    assert compared_mark(study) == "ATAC"
    assert tuple(given(study, "tracks=ATAC")) == SAMPLES
    assert all("--main_mark=ATAC" in task.options for task in study.tasks)


def test_one_file_does_not_pass_for_two_replicates():
    with pytest.raises(InputError, match="a1, a2 name the same H3K27ac file"):
        planned("a1 a H3K27ac x", "a2 a H3K27ac x", *each("H3K27ac", SAMPLES[2:]))
    _, findings = planned("a1 a H3K27ac x", "b1 b H3K27ac x")
    assert [finding.kind for finding in findings] == ["same_file"]


def test_a_sample_without_the_compared_mark_is_named():
    study, findings = planned(*each("H3K27ac", SAMPLES[:3]), *each("H3K4me3"))
    assert tuple(given(study, "tracks=H3K27ac")) == SAMPLES[:3]
    assert [finding[:2] for finding in findings] == [("missing_mark", "b2")]
