"""Planning and running the prediction step."""

import json

import numpy as np
import pytest

from enhancer_cases import bins_to_nearest, landscape, planted_bins, simulated
from regunits import findings
from regunits.cli.step import run_step
from regunits.enhancers.levels import library_levels
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.bed import read_bed
from regunits.io.tables import read_table
from regunits.io.tracks import read_track, write_track
from regunits.model import BUNDLED_MODEL, CORE_MARKS
from regunits.plan.enhancers import compared_mark, plan
from regunits.plan.study import Library, Sample, Study
from regunits.plan.task import File
from regunits.track import Track

OUTPUTS = ("probability", "bigwig", "peaks", "clusters", "profiles")


def sample(name, marks=CORE_MARKS, format="bam"):
    chip = {m: [Library(f"{name}.{m}", File(f"/{name}.{m}"), {"format": format})] for m in marks}
    return Sample(name, name, chip)


def planned(*samples, **options):
    texts = {name: str(value) for name, value in options.items()}
    study = Study(list(samples), Genome.of({"chr1": 10**6}), texts, options)
    plan(study)
    return study


def steps(study):
    return [task.step for task in study.tasks]


def test_the_published_model_is_converted_once_and_only_it_needs_normalising(data):
    samples = sample("a"), sample("b"), sample("rna_only", marks=())
    assert steps(planned(*samples)) == ["predict_enhancers"] * 2 + ["list_sites"]
    assert steps(planned(*samples, model=data / "crupr/model")) == [
        "import_model",
        *["normalise_sample", "predict_enhancers"] * 2,
        "list_sites",
    ]


def test_a_mark_that_a_given_model_lacks_is_shown_in_a_grid():
    samples = sample("a"), sample("b"), sample("long name", CORE_MARKS[:2])
    with pytest.raises(InputError) as error:
        planned(*samples, sample("c", format="peaks"), model=BUNDLED_MODEL)
    assert str(error.value).splitlines()[1:] == [
        "    sample     H3K27ac  H3K4me1  H3K4me3",
        "    a          yes      yes      yes",
        "    b          yes      yes      yes",
        "    long name  yes      yes      MISSING",
        "    c          peaks    peaks    peaks",
    ]


def test_peaks_are_not_compared_with_reads():
    with pytest.raises(InputError, match=r"b +peaks"):
        planned(sample("a"), sample("b", format="peaks"))


@pytest.mark.parametrize("option", ["regions", "counts"])
def test_the_user_s_own_sites_need_no_prediction(option):
    study = planned(sample("a", ["CTCF"]), sample("b", ["CTCF"]), **{option: "/x"}, analyses="crup")
    assert not study.tasks
    assert compared_mark(study) == ("CTCF" if option == "regions" else "")


def test_without_h3k4me3_or_genes_the_study_is_told_that_promoters_are_in():
    part, samples = "Telling enhancers from promoters", [sample("a", ["H3K27ac"])]
    assert "active sites" in planned(*samples).skipped[part]
    assert not planned(*samples, gtf="/genes.gtf").skipped
    assert not planned(sample("a", ["H3K27ac", "H3K4me3"])).skipped


@pytest.mark.parametrize(
    "samples",
    [
        [sample(name, format="peaks") for name in "ab"],
        [sample(name, ("H3K4me3", "CTCF")) for name in "abc"],
        [sample("rna_only", marks=())],
        [],
    ],
)
def test_studies_meant_for_other_analyses_are_skipped_unless_crup_is_requested(samples):
    study = planned(*samples)
    assert not study.tasks
    assert "H3K27ac, ATAC or DNase" in study.skipped["Enhancer prediction (CRUP)"]
    assert not planned(*samples, analyses="csre").skipped
    with pytest.raises(InputError, match="H3K27ac, ATAC or DNase"):
        planned(*samples, analyses="crup")


@pytest.fixture
def predict(tmp_path):
    words = [f"--genome={tmp_path}/genome"]
    (tmp_path / "genome").write_text("chr1\t10000000\n")
    for mark, values in simulated().items():
        write_track(Track(landscape().genome, values), tmp_path / mark)
    for mark in CORE_MARKS:
        words += [f"--tracks={mark}={tmp_path / mark}", f"--controls={mark}={tmp_path}/Input"]

    def run(*more, to="out"):
        outputs = [f"--{name}={tmp_path / to / name}" for name in OUTPUTS]
        run_step("predict_enhancers", [*words, *outputs, *more])
        return tmp_path / to

    return run


def test_outputs_agree_with_each_other_and_on_two_threads(predict):
    out, again = predict(), predict("--threads=2", to="again")
    assert all((out / name).read_bytes() == (again / name).read_bytes() for name in OUTPUTS)
    peaks, track = read_bed(out / "peaks", 7), read_track(out / "probability")
    assert set(peaks["end"] - peaks["start"]) == {1100}
    assert np.all(np.diff(peaks["start"]) >= 1100)
    at_summits = track.values[peaks["start"] // 100 + 5] * track.scale
    assert at_summits == pytest.approx(peaks["7"].astype(float))
    profile = read_table(out / "profiles").set_index(["mark", "position"])["signal"]["H3K27ac"]
    assert profile[300] > profile[0] > profile[3000]


def test_a_failed_mark_that_the_model_needs_leaves_no_calls(predict, tmp_path):
    (tmp_path / "quality").write_text(json.dumps({"failed": {"CTCF": "no enrichment"}}))
    assert len(read_bed(predict(f"--quality={tmp_path}/quality") / "peaks")) > 100
    (tmp_path / "quality").write_text(json.dumps({"failed": {"H3K4me3": "no enrichment"}}))
    out = predict(f"--quality={tmp_path}/quality")
    track = read_track(out / "probability")
    assert track.notes["failed"] == "no enrichment"
    assert not track.values.any()
    assert (out / "peaks").read_text() == (out / "clusters").read_text() == ""
    assert (out / "profiles").read_text() == "mark\tposition\tsignal\n"


def test_only_the_lent_mark_of_a_lender_counts(predict, tmp_path):
    (tmp_path / "quality").write_text(json.dumps({"failed": {"H3K4me1": "no enrichment"}}))
    assert len(read_bed(predict(f"--lent_quality=H3K4me3={tmp_path}/quality") / "peaks")) > 100
    assert read_bed(predict(f"--lent_quality=H3K4me1={tmp_path}/quality") / "peaks").empty


@pytest.mark.parametrize(("option", "noted"), [("quality", 0), ("lent_quality=H3K4me1", 1)])
def test_only_a_lender_s_failure_is_a_new_finding(predict, tmp_path, option, noted):
    (tmp_path / "quality").write_text(json.dumps({"failed": {"H3K4me1": "no enrichment"}}))
    with findings.collected() as found:
        predict(f"--{option}={tmp_path}/quality")
    assert [finding.kind for finding in found] == ["failed"] * noted


def test_a_peak_height_from_outside_shows_a_global_loss(predict, tmp_path):
    levels = library_levels(read_track(tmp_path / "H3K27ac"))
    own = levels.strong - levels.background
    (tmp_path / "heights").write_text(f"sample\tpeak_height\nsame\t{own}\nlost\t{20 * own}\n")
    found = {
        name: len(
            read_bed(predict(f"--peak_heights={tmp_path}/heights", f"--sample={name}") / "peaks")
        )
        for name in ("same", "lost", "unlisted")
    }
    assert found["same"] == found["unlisted"] > 100
    assert found["lost"] < 10


@pytest.mark.parametrize(("more", "kind"), [([], "site"), (["--h3k4me3=a=H3K4me3"], "enhancer")])
def test_listed_sites_are_disjoint_and_centred(predict, tmp_path, monkeypatch, more, kind):
    monkeypatch.chdir(predict().parent)
    words = ["--genome=genome", "--peaks=out/peaks", "--probability=a=out/probability"]
    run_step("list_sites", [*words, "--tracks=a=H3K27ac", "--sites=sites", *more])
    sites = read_table(tmp_path / "sites")
    assert list(sites) == ["chrom", "start", "end", "summit", "kind"]
    assert set(sites["kind"]) - {"weak"} == {kind}
    assert np.all(sites["start"].to_numpy()[1:] >= sites["end"].to_numpy()[:-1])
    assert np.all((sites["start"] < sites["summit"]) & (sites["summit"] < sites["end"]))
    assert np.mean(bins_to_nearest(planted_bins(), sites["summit"].to_numpy() // 100) <= 1) > 0.9
    genes = landscape().genes.query("strength > 0")["tss"].to_numpy() // 100
    tested = np.mean(bins_to_nearest(genes, sites["summit"].to_numpy() // 100) < 10)
    assert tested > 0.9 if kind == "site" else tested < 0.1


def test_the_blacklist_may_spell_sequences_otherwise(predict, tmp_path):
    (tmp_path / "blacklist").write_text("1\t0\t5000000\n")
    peaks = read_bed(predict(f"--blacklist={tmp_path}/blacklist") / "peaks")
    assert 5_000_000 <= peaks["start"].min() < 5_500_000
