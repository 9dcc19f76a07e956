from dataclasses import replace
from itertools import permutations

import numpy as np
import pysam
import pytest

from dynamics_cases import SMALL, Parity
from regunits.enhancers.levels import sequenced
from regunits.genome import Genome
from regunits.io.tables import read_table
from regunits.options.counting import Quality
from regunits.quality.coverage import Coverage
from regunits.quality.swaps import MARKS
from regunits.quality.verdicts import judge
from regunits.simulate import assays
from regunits.simulate.landscape import plant
from regunits.track import Track

WITH_INPUT = ["Condition1", "Condition2", "K562", "GM12878", "parity"]
LANDSCAPE = plant(SMALL, ["A"], 1, seed=2)


def verdicts(chip, control=None, **options):
    """From values per bin: whole numbers are reads, and floats are signal."""

    def coverage(values):
        unit = "signal" if values.dtype.kind == "f" else "fragments"
        return Coverage.of(Track(Genome.of({"chr1": 100 * len(values)}), values, unit))

    marks = {mark: coverage(values) for mark, values in chip.items()}
    controls = {} if control is None else dict.fromkeys(marks, coverage(control))
    inside = sequenced(library.halves for library in (*marks.values(), *controls.values()))
    return {m: j.verdict for m, j in judge(marks, controls, inside, Quality(**options)).items()}


def simulated(landscape=LANDSCAPE, **arguments):
    return {m: assays.chip(landscape, "A_1", m, 2, **arguments).values for m in (*MARKS, "Input")}


@pytest.mark.parametrize("kept", [0.001, 0.5, 0.85])
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_file_that_ends_early_fails(kept, dtype):
    chip = simulated()
    control, chip["H3K27ac"] = chip.pop("Input"), chip["H3K27ac"].astype(dtype)
    chip["H3K27ac"][int(kept * len(control)) :] = 0
    assert verdicts(chip, control) == dict.fromkeys(MARKS, "passed") | {"H3K27ac": "failed"}
    assert "failed" not in verdicts(chip, control, min_enriched_share=0).values()


def test_slices_and_sparse_tracks_are_not_incomplete():
    chip = simulated()
    control = chip.pop("Input")
    for values in chip.values():
        values[len(values) // 2 :] = 0
    chip["CTCF"] = np.zeros(len(control), np.float32)
    chip["CTCF"][[500, 900, 9000]] = 30
    assert "failed" not in verdicts(chip, control).values()


@pytest.fixture(scope="module")
def real(data):
    """Values per 100 bp by sample and mark."""
    samples, rng = {}, np.random.default_rng(0)
    for path in sorted((data / "chip/mesc_chr4").glob("*.bam")):
        with pysam.AlignmentFile(path) as reads:
            middles = [r.pos + r.tlen // 2 for r in reads if 0 < r.tlen < 1000 and r.flag < 256]
        sample, mark = path.stem.split(".")
        bins = np.bincount(np.array(middles) // 100, minlength=1_400_000)
        samples.setdefault(sample, {})[mark] = bins[1_350_000:1_400_000]
    for cell in ("K562", "GM12878"):
        table = read_table(data / f"chip/k562_gm12878_pilot/{cell}.200bp.tsv.gz").iloc[:, 2:]
        samples[cell] = {m: rng.multinomial(table[m], [0.5, 0.5]).ravel() for m in table}
    table = read_table(data / "chip/molm13_chr22/MOLM13.100bp.tsv.gz").iloc[:, 2:]
    samples["MOLM13"] = {mark: table[mark].to_numpy(np.float32) for mark in table}
    parity = Parity.read(data)
    samples["parity"] = {m: parity.track("cond3_2", m).values for m in (*MARKS, "Input")}
    return samples


@pytest.mark.parametrize("sample", [*WITH_INPUT, "MOLM13"])
def test_good_libraries_raise_no_alarm(real, sample):
    chip = dict(real[sample])
    control = chip.pop("Input", None)
    as_signal = {mark: values * np.float32(0.037) for mark, values in chip.items()}
    for found in (verdicts(chip, control), verdicts(chip), verdicts(as_signal, control)):
        assert {found[mark] for mark in MARKS} == {"passed"}
        assert set(found.values()) <= {"passed", "not judged"}


@pytest.mark.parametrize("sample", WITH_INPUT)
def test_a_fifth_of_the_depth_raises_no_alarm(real, sample):
    rng = np.random.default_rng(1)
    thin = {mark: rng.binomial(real[sample][mark], 0.2) for mark in (*MARKS, "Input")}
    control = thin.pop("Input")
    assert set(verdicts(thin, control).values()) == {"passed"}


def test_gene_deserts_raise_no_alarm(real):
    for start in range(0, 340_000, 10_000):
        excerpt = {mark: real["MOLM13"][mark][start : start + 20_000] for mark in MARKS}
        assert set(verdicts(excerpt).values()) <= {"passed", "not judged"}


@pytest.mark.parametrize("sample", WITH_INPUT)
@pytest.mark.parametrize("flat", [*([mark] for mark in MARKS), MARKS])
def test_input_passed_off_as_chip_fails(real, sample, flat):
    control = real[sample]["Input"]
    chip = {mark: control if mark in flat else real[sample][mark] for mark in MARKS}
    expected = {mark: "failed" if mark in flat else "passed" for mark in MARKS}
    assert verdicts(chip) == verdicts(chip, control) == expected
    assert "failed" not in verdicts(chip, min_enriched_share=0).values()


def test_a_broad_mark_fails_only_if_it_equals_its_control(real):
    chip, control = {"H3K9me3": real["Condition2"]["Input"]}, real["Condition1"]["Input"]
    assert verdicts(chip, control) == {"H3K9me3": "failed"}
    assert verdicts(chip) == {"H3K9me3": "not judged"}


@pytest.mark.parametrize("sample", [*WITH_INPUT, "MOLM13"])
@pytest.mark.parametrize("files", list(permutations(MARKS))[1:])
def test_swapped_marks_are_named(real, sample, files):
    given = dict(zip(MARKS, files, strict=True))
    chip = {mark: real[sample][file] for mark, file in given.items()}
    assert verdicts(chip) == {m: "passed" if m == file else "swapped" for m, file in given.items()}
    assert set(verdicts(chip, trust_marks=True).values()) == {"passed"}


def test_amplifications_and_pile_ups_are_no_enrichment():
    rng = np.random.default_rng(3)
    rate = np.full(200_000, 0.7)
    rate[20_000:30_000] *= 6
    rate[::20_000] = 100_000
    assert verdicts({"H3K27ac": rng.poisson(rate).astype(np.uint32)}) == {"H3K27ac": "failed"}
    rate[::500] = 100
    chip, control = rng.poisson(rate, (2, len(rate)))
    assert verdicts({"H3K27ac": chip}, control) == {"H3K27ac": "failed"}


def test_losing_all_enhancers_is_no_swap():
    chip = simulated(replace(LANDSCAPE, enhancer_activity=LANDSCAPE.enhancer_activity * 0.02))
    control = chip.pop("Input")
    assert set(verdicts(chip, control).values()) == {"passed"}


def test_signal_of_peaks_alone_or_without_noise_is_no_failure():
    deep = simulated(depth=5000)
    smooth = {mark: deep[mark].astype(np.float32) for mark in MARKS}
    peaks = {mark: values * (values > 2 * np.median(values)) for mark, values in smooth.items()}
    assert set(verdicts(smooth).values()) == {"passed"}
    assert set(verdicts(peaks).values()) <= {"passed", "not judged"}


def test_an_empty_library_fails_but_a_tiny_excerpt_is_not_judged():
    chip = simulated()
    assert verdicts(chip | {"H3K4me3": chip["Input"] * 0})["H3K4me3"] == "failed"
    assert verdicts({"H3K27ac": chip["Input"][:60]}) == {"H3K27ac": "not judged"}


def test_a_missing_sex_chromosome_is_no_incomplete_file():
    rng = np.random.default_rng(5)
    rate = np.where(np.arange(500_000) % 500 < 10, 20, 1)
    chip = rng.poisson(rate) * (np.arange(len(rate)) < 490_000)
    assert verdicts({"H3K27ac": chip}, rng.poisson(1, len(rate))) == {"H3K27ac": "passed"}


def test_a_few_peaks_are_too_few_to_tell_the_marks_apart():
    chip = {mark: values[:6000] for mark, values in simulated().items()}
    chip["H3K27ac"], chip["H3K4me1"] = chip["H3K4me1"], chip["H3K27ac"]
    assert "swapped" not in verdicts(chip, chip.pop("Input")).values()
