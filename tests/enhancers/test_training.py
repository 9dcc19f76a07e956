"""`regunits train` and `regunits evaluate`."""

import numpy as np
import pandas as pd
import pytest

from enhancer_cases import landscape
from regunits.cli.main import main
from regunits.enhancers import evaluation, paper_training, sites
from regunits.io.models import read_model
from regunits.io.tables import read_table, write_table
from regunits.io.tracks import write_track
from regunits.model import SIX_MARKS
from regunits.simulate.assays import chip
from regunits.simulate.study import write_annotation


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """The options that name a simulated sample with six marks, and its known sites."""
    folder, truth = tmp_path_factory.mktemp("known"), landscape(20)
    for mark in (*SIX_MARKS, "Input"):
        write_track(chip(truth, "on_1", mark, 1), folder / f"{mark}.npz")
    rows = "".join(f"on_1,on,{mark},{mark}.npz,Input.npz\n" for mark in SIX_MARKS)
    (folder / "sheet.csv").write_text("sample,condition,mark,file,control\n" + rows)
    files = write_annotation(truth, folder, 1)
    active, genes = truth.enhancers[truth.enhancer_activity["on_1"] > 0.3], truth.genes
    centres = np.append(active["summit"], genes["tss"][genes["strength"] > 0])
    for name, start in (("accessible", centres - 150), ("enhancers", active["summit"] - 280)):
        regions = pd.DataFrame({"chrom": "1", "start": start, "end": start + 300})
        write_table(regions, folder / f"{name}.bed", header=False)
        files[name] = folder / f"{name}.bed"
    del files["tads"]
    return [f"--input={folder}/sheet.csv", *(f"--{name}={path}" for name, path in files.items())]


def evaluate(folder, *words):
    main(["evaluate", f"--outdir={folder}", *words])
    return dict(read_table(folder / "summary.tsv").itertuples(index=False))


@pytest.mark.parametrize(
    ("words", "marks", "features"),
    [
        (["--marks=3", "--trees=15"], 3, None),
        (["--marks=h3k27ac", "--trees=15"], 1, None),
        (["--trees=15"], 6, None),
        (["--recipe=paper"], 6, (33, 77)),
        (["--recipe=paper", "--marks=3"], 3, (11, 44)),
    ],
)
def test_a_trained_model_finds_the_enhancers_left_out(known, tmp_path, words, marks, features):
    main(["train", *known, *words, f"--output={tmp_path}/model.npz"])
    model = read_model(tmp_path / "model.npz")
    assert len(model.marks) == marks
    if features:
        assert (len(model.active.features), len(model.enhancer.features)) == features
        assert model.active.trees == model.enhancer.trees == 70
        assert model.targets["ratio"].counts.sum() == 200_000
    found = evaluate(tmp_path, *known, f"--model={tmp_path}/model.npz")
    assert sites.held_out(read_table(tmp_path / "sites.tsv")["start"] // 100).all()
    assert found["auc_pr"] > 0.95
    assert found["enhancer_called"] > 0.85
    assert found["active_promoter_called"] < 0.1
    assert found["median_summit_to_accessible_site"] <= 300


def test_evaluate_uses_all_sites_for_another_model_and_takes_them_back(known, tmp_path):
    found = evaluate(tmp_path, *known)
    truth = landscape(20)
    assert found["enhancer_sites"] == (truth.enhancer_activity["on_1"] > 0.3).sum()
    assert found["inactive_promoter_sites"] == (truth.genes["strength"] == 0).sum()
    assert found["auc_pr"] > 0.95 < found["baseline_auc_pr"]
    assert "AUC-PR" in (tmp_path / "evaluation.svg").read_text()
    assert read_table(tmp_path / "curves.tsv")["recall"].iloc[-1] == 1
    again = evaluate(tmp_path / "again", known[0], f"--sites={tmp_path}/sites.tsv")
    assert again["auc_pr"] == found["auc_pr"]


def test_training_is_reproducible_on_any_number_of_cores(known, tmp_path):
    for cpus in "12":
        main(
            [
                "train",
                *known,
                "--marks=3",
                "--trees=4",
                f"--cpus={cpus}",
                f"--output={tmp_path / cpus}",
            ]
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_the_search_sets_trees_and_bins(known, tmp_path, monkeypatch):
    monkeypatch.setattr(paper_training, "_SEARCHED_TREES", np.array([1, 10]))
    words = ["--recipe=paper", "--marks=3", "--search", "--search_repeats=1"]
    main(["train", *known, *words, f"--output={tmp_path}/m", f"--search_table={tmp_path}/t"])
    searched, model = read_table(tmp_path / "t"), read_model(tmp_path / "m")
    assert len(searched) == 22
    assert (model.active.trees, model.active.reach) == (10, searched["flanking_bins"][0])
    assert searched["flanking_bins"].iloc[-1] == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("--sample=other", "name one of its samples (on_1)"),
        ("--active_fpkm=1e9", "needs 10 active_promoter"),
        ("--expression_values=log", "logarithms"),
        ("--search", "--recipe paper"),
        ("--marks=H3K4me3", "needs one of H3K27ac, ATAC, DNase"),
        ("--marks=ATAC", "MISSING"),
    ],
)
def test_mistakes_are_named(known, tmp_path, capsys, change, message):
    with pytest.raises(SystemExit, match="2"):
        main(["train", *known, change, f"--output={tmp_path}/m"])
    assert message in capsys.readouterr().err
    assert not (tmp_path / "m").exists()


def test_sites_follow_the_paper_s_rules():
    def regions(starts, width):
        return pd.DataFrame({"chrom": "1", "start": starts, "end": np.add(starts, width)})

    accessible = regions([10_100, 49_900, 51_000, 69_900], 200)
    accessible["summit"] = accessible["start"] + 50
    genes = regions([50_000, 60_000, 70_000, 80_000, 90_000], 3000)
    genes = genes.assign(tss=genes["start"], least=[3, 3, 1, 0, 0], most=[5, 5, 5, 0, 1])
    found = sites.label_sites(regions([10_000, 20_000, 51_000], 300), accessible, genes, 2)
    assert dict(zip(found["start"], found["label"], strict=True)) == {
        10_150: "enhancer",
        50_000: "active_promoter",
        80_000: "inactive_promoter",
    }


def test_a_guess_scores_a_tenth_whatever_the_classes_sizes():
    labels = np.repeat(["enhancer", "active_promoter", "intergenic"], [500, 20, 70])
    assert evaluation.area_under_pr(labels, np.ones(len(labels))) == pytest.approx(0.1)
    assert evaluation.curves(labels, np.ones(len(labels)))["precision"].item() == pytest.approx(0.1)
