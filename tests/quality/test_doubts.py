"""Swapped labels, and the other findings that come from comparing samples."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from regunits import findings
from regunits.design import Design
from regunits.genome import Genome
from regunits.io.tables import read_table
from regunits.io.tracks import write_track
from regunits.options.counting import Quality
from regunits.quality import labels as labelling
from regunits.quality.labels import note_labels, stray
from regunits.quality.similarity import linear, profile, strong_windows
from regunits.steps import assess_sample, gather_quality
from regunits.track import Track


def study(replicates, donor=0.0, changed=0.15, seed=1, sites=2000):
    """Expected counts of A's samples and then B's, each with its own depth and ChIP efficiency."""
    rng, n = np.random.default_rng(seed), 2 * replicates
    levels = np.where(rng.random((2, sites)) < changed / 2, 0.1, 1).repeat(replicates, axis=0)
    donors = np.tile(rng.lognormal(0, donor, (replicates, sites)), (2, 1))
    signal = rng.lognormal(4, 0.8, sites) * levels * donors * rng.lognormal(0, 0.25, (n, sites))
    return (10 + signal * rng.lognormal(0, 0.4, (n, 1))) * rng.lognormal(0, 0.3, (n, 1))


def mislabelled(counts, conditions, donors=None):
    covariates = {"donor": np.array(donors)} if donors else {}
    return labelling.mislabelled(
        counts, Design(list(map(str, range(len(counts)))), conditions, covariates)
    )


def labels(replicates):
    return ["A"] * replicates + ["B"] * replicates


@pytest.mark.parametrize("replicates", [2, 3, 6])
@pytest.mark.parametrize("donor", [0, 0.6])
def test_a_swap_is_found_and_nothing_else(replicates, donor):
    poisson = np.random.default_rng(2).poisson
    blocks = [f"d{i}" for i in range(replicates)] * 2 if donor else None
    counts = poisson(study(replicates, donor))
    assert not mislabelled(counts, labels(replicates), blocks)
    assert not mislabelled(poisson(study(replicates, donor, changed=0)), labels(replicates), blocks)
    counts[[0, replicates]] = counts[[replicates, 0]]
    expected = [(0, 2), (1, 3)] if replicates == 2 else [(0, replicates)]
    assert mislabelled(counts, labels(replicates), blocks) == [expected]


def test_hidden_donors_an_outlier_and_lone_samples_are_no_swap():
    assert not mislabelled(study(3, donor=1, changed=0), labels(3))
    counts = study(2)
    counts[0] *= np.random.default_rng(3).lognormal(0, 1, counts.shape[1])
    for conditions in "AABB", "AABC", "ABCD", "AAAA":
        assert not mislabelled(counts, list(conditions))


def test_a_named_batch_is_no_swap():
    counts = study(2, donor=1, changed=0)
    assert mislabelled(counts, labels(2))
    assert not mislabelled(counts, labels(2), list("xyxy"))


def test_the_finding_names_both_readings_of_two_against_two():
    with findings.collected() as found:
        note_labels([("x", study(2)[[2, 1, 0, 3]], Design(["a1", "a2", "b1", "b2"], labels(2)))])
    [(kind, subject, message)] = found
    assert (kind, subject) == ("swap", "a1, b1, a2, b2")
    assert "a1 and b1 (or else a2 and b2)" in message


@pytest.mark.parametrize("replicates", [2, 3, 6])
@pytest.mark.parametrize("donor", [0, 0.6])
def test_one_wrong_label_is_found_and_nothing_else(replicates, donor):
    def found(counts, conditions):
        donors = {"donor": np.tile(np.arange(replicates), 2).astype(str)} if donor else {}
        return stray(counts, Design(list(map(str, range(len(counts)))), conditions, donors))

    counts = np.random.default_rng(2).poisson(study(replicates, donor))
    assert found(counts, ["B", *labels(replicates)[1:]]) == (0, "A")
    assert not found(counts, labels(replicates))
    assert not found(study(replicates, donor, changed=0), ["B", *labels(replicates)[1:]])
    counts[0] = counts[0] * np.random.default_rng(3).lognormal(0, 1, counts.shape[1])
    assert not found(counts, labels(replicates))


def test_few_splits_of_ten_people_look_swapped(data):
    table = read_table(data / "replicates/yri_h3k27ac_chr22/H3K27ac.100bp.hg19.tsv.gz")
    windows = table.iloc[: len(table) // 20 * 20, 3:].to_numpy().T.reshape(10, -1, 20).sum(axis=2)
    profiles = np.array([profile(own, windows.any(axis=0)) for own in windows])
    counts = linear(profiles[:, strong_windows(profiles)])
    splits = (["AB"[i in second] for i in range(10)] for second in combinations(range(1, 10), 5))
    assert not note_labels(("", counts, Design(list("0123456789"), split)) for split in splits)


def judged(folder, flaw):
    """The findings of QC on one mark in 3 against 3, after `flaw` has changed the counts."""
    rng, genome = np.random.default_rng(4), Genome.of({"chr1": 20_000_000})
    rates = np.full((6, 2000, 100), 0.3)
    rates[:, ::2, 45:55] += study(3, sites=1000)[:, :, None] / 10
    counts, names = rng.poisson(rates.reshape(6, -1)), [f"{c}{r}" for c in "AB" for r in "123"]
    flaw(counts, rng)
    (folder / "genome").write_text(f"chr1\t{genome.lengths[0]}\n")
    design = {"sample": names, "condition": labels(3), "mark": "ATAC", "library": names}
    pd.DataFrame(design).assign(control="").to_csv(folder / "design", sep="\t", index=False)
    assessments, profiles = ({s: folder / f"{s}.{end}" for s in names} for end in ("json", "qc"))
    tables = {t: folder / t for t in ("libraries", "samples", "fingerprints", "correlation", "pca")}
    with findings.collected() as found:
        for name, values in zip(names, counts, strict=True):
            write_track(Track(genome, values), folder / name)
            assess_sample.run(
                **{"sample": name, "genome": folder / "genome", "options": Quality()},
                **{"chip": {"ATAC": [folder / name]}, "control": {}},
                **{"assessment": assessments[name], "profiles": profiles[name]},
            )
        inputs = {"design": folder / "design", "assessments": assessments, "profiles": profiles}
        gather_quality.run(**inputs, **tables, multiqc={})
    return [finding[:2] for finding in found]


def clean(counts, rng):
    pass


def swap(counts, rng):
    counts[[1, 5]] = counts[[5, 1]]


def wrong_label(counts, rng):
    counts[1] = rng.binomial(counts[3:].sum(axis=0), 1 / 3)


def shallow(counts, rng):
    counts[1] = rng.binomial(counts[1], 0.03)


def duplicates(counts, rng):
    counts[1, counts[1] > 0] += rng.negative_binomial(counts[1, counts[1] > 0], 0.3)


def failed(counts, rng):
    counts[1] = rng.poisson(1, counts.shape[1])


def incomplete(counts, rng):
    counts[1, 180_000:] = 0


def poor_agreement(counts, rng):
    counts[1] = np.roll(counts[1], 200)


@pytest.mark.parametrize(
    "flaw", [clean, swap, wrong_label, shallow, duplicates, failed, incomplete, poor_agreement]
)
def test_each_flaw_of_a_one_mark_study_gives_its_own_finding(tmp_path, flaw):
    expected = {clean: [], swap: [("swap", "A2, B3")], wrong_label: [("swap", "A2")]}
    assert judged(tmp_path, flaw) == expected.get(flaw, [(flaw.__name__, "A2")])


def test_a_study_whose_libraries_all_failed_is_only_told_so(tmp_path):
    def flatten(counts, rng):
        counts[:] = rng.poisson(1, counts.shape)

    assert {kind for kind, _ in judged(tmp_path, flatten)} == {"failed"}


def test_a_dozen_sites_show_no_swap_by_chance():
    design = Design(list("abcd"), labels(2))
    assert not note_labels(("", study(2, changed=0, seed=s, sites=12), design) for s in range(30))


def test_a_good_and_a_poor_chip_in_each_condition_are_no_swap():
    rng = np.random.default_rng(6)
    signal = rng.lognormal(3, 1.5, 2000) * rng.lognormal(0, 0.15, (4, 2000))
    assert not mislabelled(rng.poisson(30 + signal * [[1], [0.2], [1], [0.2]]), labels(2))
