"""The slurm profile on a real Slurm of one node, which listens on loopback alone."""

import os
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from nextflow_runs import call, differences, flags, missing, nextflow, results, tool

CONFIG = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000
PartitionName=chip Nodes=localhost State=UP
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition):
    assert any(condition() or time.sleep(0.2) for _ in range(300))


@pytest.fixture
def slurm():
    """The folder of a running cluster."""
    if os.geteuid():
        missing("root")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        env = {"SLURM_CONF": str(folder / "slurm.conf")}
        ports = [free_port(), free_port()]
        (folder / "slurm.conf").write_text(CONFIG.format(folder=folder, ports=ports))
        (folder / "key").write_bytes(os.urandom(128))

        def start(*words):
            # A daemon binds to its host's name, so each is told that this is localhost.
            named = ["unshare", "--uts", "sh", "-c", 'hostname localhost && exec "$@"', "-"]
            daemon = stack.enter_context(subprocess.Popen([*named, *words], env=os.environ | env))
            stack.callback(daemon.terminate)

        files = {"socket": "munge.socket", "key-file": "key", "seed-file": "seed"}
        paths = [f"--{flag}={folder / name}" for flag, name in files.items()]
        start(tool("munged"), "--foreground", "--force", f"--pid-file={folder}/munge.pid", *paths)
        wait_for((folder / "munge.socket").exists)
        start(tool("slurmctld"), "-D")
        start(tool("slurmd"), "-D")
        wait_for(lambda: call(tool("sinfo"), "-ho%t", env=env, check=False).output == "idle\n")
        listening = Path("/proc/net/tcp").read_text()
        assert all(f"0100007F:{port:04X} 00000000:0000" in listening for port in ports)
        yield folder


def test_slurm_runs_every_task_with_the_cores_that_it_asks_for(slurm, project, small, tmp_path):
    options, expected = small
    config = "executor.pollInterval = '0.5s'\nprocess { withName: COUNT_READS { cpus = 16 } }"
    words = ("-profile", "slurm", "--queue", "chip", "--cluster_options=--account=lab")
    env = {"SLURM_CONF": str(slurm / "slurm.conf")}
    run = nextflow(tmp_path, project, *words, *flags(options), config=config, env=env)
    assert differences(results(tmp_path / "results"), expected) == []
    wait_for(
        lambda: (slurm / "jobs.txt").read_text().count("\n") == len(run.tasks()) - 1
    )  # SHARE_PLAN
    jobs = (slurm / "jobs.txt").read_text().splitlines()
    assert all("Partition=chip" in job and "Account=lab" in job for job in jobs)
    assert ["ProcCnt=16" in job for job in jobs if "COUNT_READS" in job] == [True] * 3
