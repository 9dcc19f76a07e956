"""Models, bigWig and BED files."""

import shutil
from dataclasses import replace

import numpy as np
import pybigtools
import pytest

from enhancer_cases import model_at, table
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.bigwig_writer import write_bigwig
from regunits.io.marks import read_marks
from regunits.io.models import read_model, write_model
from regunits.io.sites import read_accessible, read_sites
from regunits.io.tracks import read_pooled, write_track
from regunits.model import BUNDLED_MODEL
from regunits.track import Track


def test_the_published_model_is_read_whole_and_survives_conversion(data, tmp_path):
    folder = data / "crupr/model"
    write_model(model_at(folder), tmp_path / "model.npz")
    model = read_model(tmp_path / "model.npz")
    assert (model.active.trees, len(model.active.feature)) == (100, 4778)
    assert (model.enhancer.trees, len(model.enhancer.features)) == (100, 44)
    assert model.active.features[:3] == (("H3K27ac", 0), ("H3K27ac", -1), ("H3K27ac", 1))
    ratio = table(folder / "target_distribution.tsv.gz").query("feature == 'ratio'")
    assert np.array_equal(model.targets["ratio"].values, ratio["value"])
    assert np.array_equal(model.targets["ratio"].counts, ratio["n_bins"])


def test_wrong_models_are_named(data, tmp_path):
    folder = shutil.copytree(data / "crupr/model", tmp_path / "m", copy_function=shutil.copyfile)
    with pytest.raises(InputError, match="folder that holds all three"):
        read_model(folder / "ecdf.rds")
    with pytest.raises(InputError, match=r"lacks active_vs_inactive\.rds"):
        read_model(tmp_path)
    for content in (b"<html>", (folder / "active_vs_inactive.rds").read_bytes()):
        (folder / "ecdf.rds").write_bytes(content)
        with pytest.raises(InputError, match=r"ecdf\.rds: this is not a list of ecdf"):
            read_model(folder)
    model = model_at(BUNDLED_MODEL)
    broken = replace(model.active, feature=model.active.feature[::-1])
    write_model(replace(model, active=broken), tmp_path / "broken.npz")
    with pytest.raises(InputError, match="damaged"):
        read_model(tmp_path / "broken.npz")


@pytest.mark.parametrize(
    "sizes",
    [
        {"chr2": 40_000_050, "chr10": 1234, "tiny": 50, "é": 30_000},  # a deep index of blocks
        {f"scaffold{i}": 1500 for i in range(700)},  # a deep tree of names
    ],
)
@pytest.mark.parametrize("dense", [False, True])
def test_a_bigwig_reads_back(sizes, dense, tmp_path):
    genome, rng = Genome.of(sizes), np.random.default_rng(0)
    offsets = genome.offsets()
    values = rng.integers(0, 10_000, offsets[-1], np.uint16) * (rng.random(offsets[-1]) < 0.8)
    write_bigwig(Track(genome, values, "probability", 1e-4), tmp_path / "p.bw", dense)
    with pybigtools.open(str(tmp_path / "p.bw")) as file:
        assert file.chroms() == sizes
        assert file.info()["summary"]["mean"] == pytest.approx(values.mean() / 1e4, rel=1e-4)
        for i in (0, 1, len(sizes) - 1):
            name, own = genome.names[i], values[offsets[i] : offsets[i + 1]] / 1e4
            start, end, value = np.array(list(file.records(name))).T
            assert np.allclose(np.repeat(value, (end - start).astype(int) // 100), own)
            assert len(value) == len(own) if dense else np.all(np.diff(value) != 0)
            for bases in file.zooms():
                *_, (start, end, last) = file.zoom_records(bases, name)
                assert end == len(own) * 100
                assert last["max_val"] == pytest.approx(own[start // 100 :].max())
                assert last["sum"] == pytest.approx(own[start // 100 :].sum() * 100, rel=1e-4)


@pytest.mark.parametrize("compress", [False, True])
def test_any_stretch_of_stored_tracks_equals_that_of_the_whole(tmp_path, compress):
    rng, paths = np.random.default_rng(0), [tmp_path / "a.npz", tmp_path / "b.npz"]
    ours = Genome.of({"chr1": 5000, "chr2": 3000, "absent": 700, "tiny": 40, "chr3": 2000})
    layouts = {"3": 2500, "extra": 900, "1": 5000, "2": 1000}, ours.sizes
    for path, genome in zip(paths, map(Genome.of, layouts), strict=True):
        write_track(Track(genome, rng.integers(0, 99, genome.offsets()[-1], np.uint16)), path)
        if compress:
            with np.load(path) as stored:
                members = dict(stored)
            np.savez_compressed(path, **members)
    found = read_marks(["X"], {"X": paths}, {}, ours)[0]["X"].values
    whole = read_pooled(paths, ours).values
    for start, stop in [(0, 0), (0, 500), *np.sort(rng.integers(0, 108, (50, 2))).tolist()]:
        assert found[start:stop].tolist() == whole[start:stop].tolist()


def test_a_log_ratio_is_refused_and_rare_negative_values_count_as_none(tmp_path):
    genome, values = Genome.of({"1": 10_000}), np.arange(-1, 99, dtype=np.float32)
    tracks = {"H3K27ac": [tmp_path / "t.npz"]}
    write_track(Track(genome, values, "signal"), tmp_path / "t.npz")
    assert read_marks(["H3K27ac"], tracks, {}, genome)[0]["H3K27ac"].values[:].min() == 0
    write_track(Track(genome, values - 40, "signal"), tmp_path / "t.npz")
    with pytest.raises(InputError, match="log ratio"):
        read_marks(["H3K27ac"], tracks, {}, genome)


@pytest.mark.parametrize(
    ("rest", "summit"),
    [("", 200), (" p 0 . 1 1 1 30", 130), (" p 0 . 1 1 1 -1", 200), (" p 0 + 1 1 0 1 9, 0,", 200)],
)
def test_only_narrowpeak_states_a_summit(rest, summit, tmp_path):
    (tmp_path / "a.bed").write_text(f"chr1 100 300{rest}\n".replace(" ", "\t"))
    assert read_accessible(tmp_path / "a.bed")["summit"].tolist() == [summit]


def test_labels_are_read_as_people_write_them(tmp_path):
    (tmp_path / "s.bed").write_text("chr1\t100\t300\tActive promoter\n")
    assert read_sites(tmp_path / "s.bed", ["active_promoter"])["start"].tolist() == [200]
    with pytest.raises(InputError, match="'Active promoter'"):
        read_sites(tmp_path / "s.bed", ["enhancer"])
