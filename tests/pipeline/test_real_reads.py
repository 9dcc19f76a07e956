"""The CRUP paper's own reads."""

import pandas as pd

from nextflow_runs import briskly


def test_both_models_find_the_enhancer_gained_in_ephb2(data, project, tmp_path):
    reads = data / "chip/mesc_chr4"
    rows = [
        f"{name},{name},{mark},{reads}/{name}.{mark}.bam,{reads}/{name}.Input.bam\n"
        for name in ("Condition1", "Condition2")
        for mark in ("H3K27ac", "H3K4me1", "H3K4me3")
    ]
    (tmp_path / "samples.csv").write_text("".join(["sample,condition,mark,file,control\n", *rows]))
    for model in ([], ["--model", data / "crupr/model"]):
        words = ("--input", "samples.csv", "--analyses", "crup", "-resume", *model)
        run = briskly(tmp_path, project, *words)
        assert ("IMPORT_MODEL" in run.processes) == bool(model)
        found = pd.read_csv(tmp_path / "results/dynamics/dynamic_enhancers.tsv", sep="\t")
        there = found.query("chrom == 4 and start < 136_777_700 and end > 136_776_100")
        assert set(there["active_in"]) == {"Condition2"}
