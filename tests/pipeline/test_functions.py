"""Settings for AWS Batch, modes of publishing and file headers, from one run of functions.nf."""

import json
import os
import random

import pysam
import pytest

from example_files import DEMO
from nextflow_runs import ROOT, nextflow
from regunits.errors import InputError
from regunits.io.headers import read_header

MODES = ("copy", "copyNoFollow", "link", "symlink", "rellink", "move")
CRAM_VERSIONS = ("2.1", "3.0", "3.1")
CACHE = "/var/cache/regunits:/cache"
SITE = {"region": "eu-west-2", "batch": {"cliPath": "/aws", "maxSpotAttempts": 0, "volumes": "/a"}}
GIVEN = {"aws_region": "us-east-1", "aws_cli_path": "/mine", "aws_spot_attempts": "5"}
SITES = {
    "silent": {"config": {"aws": SITE}, "params": {}},
    "given": {"config": {"aws": SITE}, "params": GIVEN},
    "fusion": {"config": {"fusion": {"enabled": True}}, "params": {}},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("functions")
    for name in ("made", "bams", "headers"):
        (folder / name).mkdir()
    (folder / "sites.json").write_text(json.dumps(SITES))
    for mode in MODES:
        (folder / "made" / mode).write_text(mode)
    whole = (DEMO / "stem_1.Input.bam").read_bytes()
    for name, content in {"whole": whole, "cut": whole[:-999], "text": b"no BAM\n"}.items():
        (folder / f"bams/{name}.bam").write_bytes(content)
    names = [f"scaffold_{random.Random(i).random()}" for i in range(20_000)]
    lengths = list(range(1, len(names) + 1))
    how = {"reference_names": names, "reference_lengths": lengths}
    pysam.AlignmentFile(folder / "bams/scaffolds.bam", "wb", **how).close()
    for version in CRAM_VERSIONS:
        options = ("-O", f"cram,no_ref,version={version}", "-o", f"{folder}/bams/{version}.cram")
        pysam.view(*options, str(DEMO / "stem_1.Input.bam"), catch_stdout=False)
    (folder / "bams/cut.cram").write_bytes((folder / "bams/3.0.cram").read_bytes()[:-999])
    (folder / "bams/bam.cram").write_bytes(whole)
    nextflow(folder, ROOT / "tests/pipeline/functions.nf")
    return folder


def test_on_batch_only_what_is_given_overrides_the_site(folder):
    fitted = json.loads((folder / "fitted.json").read_text())
    aws = {name: site["config"]["aws"] for name, site in fitted.items()}
    assert aws["silent"] == SITE | {"batch": SITE["batch"] | {"volumes": ["/a", CACHE]}}
    given = {"cliPath": "/mine", "maxSpotAttempts": 5, "volumes": ["/a", CACHE]}
    assert aws["given"] == {"region": "us-east-1", "batch": given}
    assert aws["fusion"] == {"batch": {"maxSpotAttempts": 3, "volumes": [CACHE]}}


def test_every_mode_of_publishing(folder):
    results = folder / "results"
    assert [(results / mode).read_text() for mode in MODES] == list(MODES)
    assert [mode for mode in MODES if (results / mode).is_symlink()] == ["symlink", "rellink"]
    assert [mode for mode in MODES if os.lstat(results / mode).st_nlink > 1] == ["link"]
    assert str((results / "rellink").readlink()) == "../made/rellink"
    assert [mode for mode in MODES if not (folder / "made" / mode).exists()] == ["move"]


def test_a_bams_header_is_checked_without_its_reads(folder):
    for name in ("whole.bam", "scaffolds.bam"):
        assert read_header(folder / "headers" / name) == read_header(folder / "bams" / name)
    assert (folder / "headers/whole.bam").stat().st_size < 1 << 16
    with pytest.raises(InputError, match="truncated"):
        read_header(folder / "headers/cut.bam")
    assert not (folder / "headers/text.bam").exists()


def test_a_crams_header_is_checked_without_its_reads(folder):
    for name in (f"{version}.cram" for version in CRAM_VERSIONS):
        assert read_header(folder / "headers" / name) == read_header(folder / "bams" / name)
        assert (folder / "headers" / name).stat().st_size < 1 << 14
    with pytest.raises(InputError, match="truncated"):
        read_header(folder / "headers/cut.cram")
    assert not (folder / "headers/bam.cram").exists()
