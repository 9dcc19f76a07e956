"""Libraries and tables of unequal kind, depth or quality, through whole runs of four samples."""

import numpy as np
import pandas as pd
import pybigtools
import pytest

from example_files import (
    DEMO,
    GENES,
    UNITS,
    assert_nearly_the_same,
    calls,
    read,
    replace_files,
    rewrite,
    saved,
    share_found,
    sheet_of,
)
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.tracks import read_track, write_track
from regunits.track import Track
from studies import analyse

SAMPLES = ("stem_1", "stem_2", "progenitor_1", "progenitor_2")


def run_sheet(sheet, folder, **options):
    return analyse(saved(sheet, folder) | {"analyses": "crup"} | options, folder / "out")


@pytest.fixture
def reads():
    return sheet_of(*SAMPLES)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    outdir = run_sheet(sheet_of(*SAMPLES), tmp_path_factory.mktemp("clean"), **GENES)
    assert len(calls(outdir)) > 35
    return outdir


@pytest.fixture
def tracks(clean):
    return sheet_of(*SAMPLES, results=clean)


def as_bigwig(file, folder):
    """In counts per million, which also spreads each count over a fragment's length."""
    track, path = read_track(file), folder / f"{file.stem}.bw"
    values = np.convolve(track.values, [0.25, 0.5, 0.25], "same") * 1e6 / track.values.sum()
    bins = np.flatnonzero(values)
    chrom, start = track.genome.locate(bins)
    rows = zip(chrom, start.tolist(), (start + 100).tolist(), values[bins].tolist(), strict=True)
    pybigtools.open(str(path), "w").write(dict(track.genome.sizes), rows)
    return path


@pytest.mark.parametrize("samples", ["stem|progenitor", "progenitor"])
def test_scaled_bigwigs_give_the_calls_of_reads(tracks, clean, tmp_path, samples):
    def convert(file):
        return as_bigwig(file, tmp_path) if file.stem.split("_")[0] in samples else file

    assert_nearly_the_same(calls(run_sheet(replace_files(tracks, convert), tmp_path)), calls(clean))


def test_a_condition_may_be_sequenced_less_deeply(tracks, clean, tmp_path):
    rng = np.random.default_rng(1)

    def thin(file):
        track = read_track(file)
        kept = rng.binomial(track.values, 0.3 if "stem" in file.name else 1).astype(np.uint16)
        write_track(Track(track.genome, kept), tmp_path / file.name)
        return tmp_path / file.name

    found = calls(run_sheet(replace_files(tracks, thin), tmp_path))
    assert share_found(calls(clean), found) >= 0.9
    assert share_found(found, calls(clean)) >= 0.8


def test_a_draft_genome_with_odd_names_and_tiny_scaffolds(tracks, clean, tmp_path):
    names, rng = {"chr1": "007", "chr2": "NA"}, np.random.default_rng(2)
    extra = {f"{i}": 30 + i % 400 for i in range(1000, 4000)} | {"MT": 16_000, "spike_in": 9000}

    def convert(file):
        track = read_track(file)
        genome = Genome.of({names[old]: size for old, size in track.genome.sizes.items()} | extra)
        more = rng.poisson(0.4, genome.offsets()[-1] - len(track.values))
        more[-250:] = 5000
        write_track(
            Track(genome, np.r_[track.values, more].astype(np.uint16)), tmp_path / file.name
        )
        return tmp_path / file.name

    for file in ("genes.gtf", "tads.bed"):
        text = (DEMO / file).read_text()
        (tmp_path / file).write_text(text.replace("chr1", "007").replace("chr2", "NA"))
    options = GENES | {"gtf": tmp_path / "genes.gtf", "tads": tmp_path / "tads.bed"}
    sheet = replace_files(tracks, convert)
    outdir = run_sheet(sheet, tmp_path, **options, analyses="crup,serna")
    assert_nearly_the_same(calls(outdir), calls(clean).replace({"chrom": names}))
    for table in (UNITS, "serna/super_enhancers.tsv"):
        assert set(read(outdir / table)["chrom"]) == {"007", "NA"}


@pytest.mark.parametrize("assay", ["H3K27ac", "DNase"])
def test_one_mark_and_a_promoter_mark_per_condition_find_the_same(tracks, clean, tmp_path, assay):
    own = tracks.query("mark == 'H3K27ac'").assign(mark=assay)
    lent = tracks.query("mark == 'H3K4me3'").drop_duplicates("condition")
    sheet = pd.concat([own, lent.assign(sample=lent["condition"])])
    outdir = run_sheet(sheet, tmp_path, gtf=GENES["gtf"])
    assert share_found(calls(clean), calls(outdir)) > (0.9 if assay == "H3K27ac" else 0.8)
    assert share_found(calls(outdir), calls(clean)) > 0.8
    assert tuple(read(outdir / "dynamics/normalisation.tsv")["sample"]) == SAMPLES
    assert read(outdir / "qc/findings.tsv").empty


def test_without_controls_the_report_says_so(tracks, clean, tmp_path):
    outdir = run_sheet(tracks.drop(columns="control"), tmp_path)
    assert_nearly_the_same(calls(outdir), calls(clean))
    assert "no control for stem_1" in (outdir / "report.html").read_text("utf-8")
    assert set(read(outdir / "qc/samples.tsv")["has_control"]) == {"False"}


@pytest.mark.parametrize("verdict", ["failed", "swapped"])
def test_a_bad_sample_is_named_and_its_replicate_is_not_blamed(tracks, clean, tmp_path, verdict):
    files = list(tracks["file"])
    files[:3] = files[2::-1] if verdict == "swapped" else [tracks["control"][3], *files[1:3]]
    outdir = run_sheet(tracks.assign(file=files), tmp_path)
    assert_nearly_the_same(calls(outdir), calls(clean))
    acetylation = read(outdir / "qc/samples.tsv").query("mark == 'H3K27ac'").set_index("sample")
    assert acetylation["verdict"].tolist() == [verdict, "passed", "passed", "passed"]
    assert acetylation.at["stem_2", "replicate_correlation"] == ""
    summary = (outdir / "pipeline_info/summary.txt").read_text("utf-8")
    assert "stem_1" in summary
    assert "stem_2" not in summary


def test_a_file_that_lacks_a_sequence_loses_no_enhancers(tracks, clean, tmp_path):
    def first_sequence(records):
        return [record for record in records if record.reference_id == 0]

    part = rewrite(DEMO / "stem_1.H3K27ac.bam", tmp_path / "part.sam", "w", first_sequence)
    outdir = run_sheet(tracks.assign(file=[part, *tracks["file"][1:]]), tmp_path)
    assert_nearly_the_same(calls(outdir), calls(clean))
    assert "empty in 42% of the genome" in read(outdir / "qc/samples.tsv").at[0, "reason"]


def test_a_shallow_or_misnamed_column_is_pointed_out(tracks, tmp_path, caplog):
    counts = pd.read_csv(GENES["expression"], sep="\t").rename(columns={"stem_1": "stme_1"})
    counts.assign(stem_2=counts["stem_2"] // 500).to_csv(tmp_path / "x.csv", index=False)
    run_sheet(tracks, tmp_path, **GENES | {"expression": tmp_path / "x.csv"})
    assert "--expression: no column is named after stem_1" in caplog.messages
    assert "not in the sheet: stme_1" in caplog.text
    assert "usual RNA depth, so links are lost: stem_2" in caplog.text


def test_the_blacklist_removes_calls_there_and_no_others(tracks, clean, tmp_path):
    (tmp_path / "blacklist.bed").write_text("1\t0\t1500000\n")
    found = calls(run_sheet(tracks, tmp_path, blacklist=tmp_path / "blacklist.bed"))
    inside = "chrom == 'chr1' and summit < 1_500_000"
    assert found.query(inside).empty
    assert_nearly_the_same(found, calls(clean).query(f"not ({inside})"))


def test_an_empty_blacklist_is_pointed_out(tracks, tmp_path, caplog):
    (tmp_path / "blacklist.bed").touch()
    run_sheet(tracks.head(3), tmp_path, blacklist=tmp_path / "blacklist.bed")
    assert "blacklist.bed holds no regions" in caplog.text


def test_a_file_is_not_its_own_control(reads, tmp_path):
    with pytest.raises(InputError, match="line 2: the file is its own control"):
        run_sheet(reads.assign(control=reads["file"]), tmp_path)


@pytest.mark.parametrize("cell", ["{} reads", "{}TPM", "{}%", "<{}", "#VALUE!", "failed", ""])
def test_a_samples_column_without_plain_numbers_is_refused(tracks, tmp_path, cell):
    counts = read(GENES["expression"])
    counts["stem_2"] = counts["stem_2"].map(cell.format)
    counts.to_csv(tmp_path / "counts.csv", index=False)
    with pytest.raises(InputError, match=r"counts\.csv.*column stem_2 "):
        run_sheet(tracks, tmp_path, **GENES | {"expression": tmp_path / "counts.csv"})


@pytest.mark.parametrize("cell", ["{} TPM", "≈{}", "€{}"])
def test_so_is_one_of_enhancer_rna_which_no_sheet_names(tmp_path, cell):
    table = read(DEMO / "erna.tsv")
    table.assign(stem_2=table["stem_2"].map(cell.format)).to_csv(tmp_path / "erna.csv", index=False)
    with pytest.raises(InputError, match=f"line 2: column stem_2 holds '{cell.format(36)}'"):
        analyse({"erna": tmp_path / "erna.csv"}, tmp_path / "out")


def test_symbols_notes_and_normalised_values_in_an_expression_table(tracks, clean, tmp_path):
    counts = pd.read_csv(GENES["expression"], sep="\t", index_col=0)
    per_million = (counts * 1e6 / counts.sum()).rename(index=lambda i: f"Gene{int(i[4:])}")
    per_million.assign(clone="0610005C13Rik", band="1p36.33", notes="").to_csv(tmp_path / "x.csv")
    outdir = run_sheet(tracks, tmp_path, **GENES | {"expression": tmp_path / "x.csv"})
    assert not (outdir / "targets/gene_counts.tsv").exists()
    found, wanted = (read(out / UNITS)[["enhancer_id", "gene_id"]] for out in (outdir, clean))
    assert len(found.merge(wanted)) > 0.8 * len(wanted)


def test_a_sheet_of_rna_alone_gives_expression(data, tmp_path):
    folder = data / "expression/airway_paired"
    files = sorted(folder.glob("*.bam"))[:2]
    sheet = pd.DataFrame({"sample": ["a", "b"], "condition": "x", "mark": "RNA", "file": files})
    sheet.to_csv(tmp_path / "samples.csv", index=False)
    options = {"input": tmp_path / "samples.csv", "gtf": next(folder.glob("*.gtf*"))}
    counts = read(analyse(options, tmp_path / "out") / "targets/gene_counts.tsv")
    assert counts.shape == (20, 3)
    assert 6000 < counts["a"].astype(int).sum() < 7049  # the file's fragments
