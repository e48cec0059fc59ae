"""A throwaway Slurm cluster of one node on 127.0.0.1, which reads and writes one folder only."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

PACKAGES = "slurmctld slurmd slurm-client munge"

# The node claims the cores that profiles/slurm asks for, so that the profile runs unchanged.
CONFIG = """\
ClusterName=audit
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=3600
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def slurm(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def wait_for(condition, what, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"Waited {seconds} s for {what}.")
        time.sleep(0.5)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _point_commands_at(folder):
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    # The executor drops SLURM_CONF before it calls srun inside a job, so a wrapper restores it.
    srun = folder / "bin" / "srun"
    srun.write_text(
        f'#!/bin/sh\nSLURM_CONF="{folder}/slurm.conf" exec {shutil.which("srun")} "$@"\n'
    )
    srun.chmod(0o755)
    os.environ["PATH"] = f"{srun.parent}:{os.environ['PATH']}"


@contextmanager
def _daemon(folder, *command):
    with (folder / f"{command[0]}.log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            yield
        finally:
            process.terminate()
            process.wait()


@contextmanager
def cluster(folder):
    """While this lasts, Slurm's commands talk to the new cluster and to no other."""
    if not all(map(shutil.which, ["munged", "slurmctld", "slurmd", "sbatch"])) or os.geteuid():
        sys.exit(f"Run this as root, after: apt-get install {PACKAGES}")
    host = socket.gethostname()
    # Slurm's daemons listen on the address of the host's name, whatever their own config says.
    if not socket.gethostbyname(host).startswith("127."):
        sys.exit(f"`{host}` must be a loopback name: add `127.0.0.1 {host}` to /etc/hosts.")
    for name in ("state", "spool", "bin"):
        (folder / name).mkdir(parents=True)
    ports = {"controller_port": _free_port(), "node_port": _free_port()}
    text = CONFIG.format(
        host=host.partition(".")[0], user=getpass.getuser(), folder=folder, **ports
    )
    (folder / "slurm.conf").write_text(text)
    _point_commands_at(folder)
    slurm("mungekey", f"--keyfile={folder}/munge.key")
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
    with ExitStack() as stack:
        munged = ["munged", "--foreground", f"--socket={folder}/munge.socket", *files]
        stack.enter_context(_daemon(folder, *munged))
        wait_for((folder / "munge.socket").exists, f"munged: see {folder}/munged.log", 30)
        stack.enter_context(_daemon(folder, "slurmctld", "-D"))
        stack.enter_context(_daemon(folder, "slurmd", "-D"))
        wait_for(lambda: slurm("sinfo", "-ho", "%T") == "idle\n", f"the node: see {folder}", 60)
        try:
            yield
        finally:
            slurm("scancel", "--partition=main")
            wait_for(lambda: not slurm("squeue", "-h"), "the last jobs to end", 120)
