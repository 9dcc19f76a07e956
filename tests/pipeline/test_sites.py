"""The pipeline under a site's own configuration."""

import re

import pytest

from nextflow_runs import ENVIRONMENT, ROOT, call, flags, nextflow, results, tool
from regunits.cli.outdir import new_results

# As an institutional config of nf-core might be, with a user's own lines after it.
SITE = """
params {
    config_profile_name = 'site'
    max_memory = 128.GB
    igenomes_base = '/genomes'
    outdir = 'elsewhere'
    publish_dir_mode = 'symlink'
}
process {
    beforeScript = 'echo module load apptainer'
    containerOptions = '-B /data'
    withName: COUNT_READS { afterScript = { "echo ${meta.sample}/${meta.condition}/${meta.mark}" } }
    withName: CHECK_INPUTS { ext.args = '--jobs_per_step=2' }
}
"""
# Runs the task's command outside any image.
APPTAINER = '#!/bin/bash\nwhile [[ $1 != *.sif ]]; do shift; done\nshift\nexec "$@"\n'
OFFLINE = {"NXF_OFFLINE": "true", "NXF_PLUGINS_DEFAULT": "false"}


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def run(launch, project, small):
    (launch / "apptainer").write_text(APPTAINER)
    (launch / "apptainer").chmod(0o755)
    env = {"PATH": f"{launch}:{ENVIRONMENT['PATH']}"}
    words = ("-profile", "apptainer", *flags(small[0]))
    return nextflow(launch, project, *words, config=SITE, env=env)


@pytest.fixture(scope="module")
def scripts(run, launch):
    return [script.read_text() for script in launch.glob("work/*/*/.command.run")]


def test_a_sites_parameters_raise_no_warning(run):
    assert "WARN" not in run.output


def test_an_outdir_in_a_config_gets_the_results_and_nextflows_reports(run, launch, small):
    assert results(launch / "elsewhere") == small[1]
    assert (launch / "elsewhere/report.html").is_symlink()
    assert len(list(launch.glob("elsewhere/pipeline_info/execution_*"))) == 3
    assert not (launch / "results").exists()


def test_containers_get_the_cache_beside_the_sites_own_settings(scripts, launch, project):
    assert (launch / "work/cache").is_dir()
    for words in (
        f"-B /data -B '{launch}/work/cache:/cache'",
        f"{project}/containers/regunits.sif",
    ):
        assert all(words in script for script in scripts)


def test_a_samples_libraries_share_a_job_in_a_large_study(run, scripts):
    counting = [tag for process, tag in run.tasks() if process == "COUNT_READS"]
    assert counting == ["stem_1.H3K27ac and 2 more"]
    assert sum("echo stem_1/stem/null" in script for script in scripts) == 1


def test_each_bam_is_staged_once(scripts):
    staged = re.findall(rf"ln -s {ROOT}/assets/demo/(\S+\.bam) ", "".join(scripts))
    assert sorted(staged) == [f"stem_1.{mark}.bam" for mark in ("H3K27ac", "H3K4me1", "H3K4me3")]


def test_a_folder_in_use_is_refused_with_status_2(tmp_path):
    with new_results(tmp_path / "results", [], {}):
        refused = nextflow(tmp_path, ROOT, "-profile", "test", check=False)
        assert list(tmp_path.glob("results/.regunits-scratch/*"))
    assert refused.code == 2
    assert "in use by another run" in refused.output
    assert not refused.tasks()


def test_batch_is_refused_without_a_way_to_copy_files(tmp_path):
    no_network = (tool("bwrap"), "--dev-bind", "/", "/", "--unshare-net")
    words = ("-preview", "-profile", "test,awsbatch")
    refused = nextflow(tmp_path, ROOT, *words, env=OFFLINE, under=no_network, check=False)
    assert refused.code
    assert "--aws_cli_path, or enable Fusion" in refused.output


def test_profiles_that_cannot_run_here_resolve_and_keep_the_sites_settings(tmp_path):
    site = ["aws.region = 'eu-west-2'", "aws.batch.cliPath = '/aws'", "process.queue = 'long'"]
    (tmp_path / "config").write_text("\n".join(site))
    words = ("config", "-flat", "-profile", "docker,podman,singularity,conda,awsbatch", ROOT)
    env = OFFLINE | {"NXF_HOME": str(tmp_path)}
    resolved = call(tool("nextflow"), *words, folder=tmp_path, env=env).output
    ours = [f"{engine}.enabled = true" for engine in ("docker", "podman", "singularity", "conda")]
    ours += ["autoMounts = true", "containers/environment.yml", "process.executor = 'awsbatch'"]
    assert [setting for setting in site + ours if setting not in resolved] == []
