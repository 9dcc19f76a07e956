from regunits.genome import Genome
from regunits.plan import counting
from regunits.plan.study import Library, Sample, Study
from regunits.plan.task import File


def library(name, kind="bam"):
    return Library(name, File(f"/data/{name}.{kind}"), {"format": kind})


def planned(samples, **options):
    study = Study(samples, Genome.of({"chr1": 1000}), options, {})
    counting.plan(study)
    return study


def test_each_file_is_binned_once_with_only_its_own_options():
    control = {"H3K27ac": [library("input")]}
    kinds = ["sam", "bigwig", "bedgraph", "track", "peaks"]
    samples = [
        Sample(kind, "A", {"H3K27ac": [library(kind, kind)]}, control, [library("rna")])
        for kind in kinds
    ]
    tasks = planned(samples, min_mapq="30", rna_min_mapq="5").tasks
    assert {task.id: (task.step, task.options) for task in tasks} == {
        "sam": ("count_reads", ["--min_mapq=30"]),
        "input": ("count_reads", ["--min_mapq=30"]),
        "bigwig": ("bin_signal", []),
        "bedgraph": ("bin_signal", []),
    }
    assert [len(task.inputs) for task in tasks] == [1] * 4


def test_cram_needs_no_genome():
    cram = [library("a", "cram")]
    assert not planned([Sample("a", "A", {"H3K27ac": cram}, rna=cram)]).problems


def test_open_chromatin_is_counted_by_its_cuts():
    chip = {mark: [library(mark, "fragments")] for mark in ("ATAC", "DNase", "H3K27ac")}
    options = {task.id: task.options for task in planned([Sample("a", "A", chip)]).tasks}
    assert options == {"ATAC": ["--cut_sites=True"], "DNase": ["--cut_sites=True"], "H3K27ac": []}
