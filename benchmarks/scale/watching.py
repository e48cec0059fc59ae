"""Run the workflow and watch each job's time and peak memory from outside. Linux only."""

import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

_SCRIPT = re.compile(r"\.snakemake/scripts/\w+\.(\w+)\.py")
_DECLARED = re.compile(r"rule (\w+):\n(?:    .*\n)*?    resources: .*mem_mb=(\d+)")


def _peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000


def watch(folder, cores):
    """The seconds that a run took, and a row per rule that ran."""
    command = [sys.executable, "-m", "empathy_audit", "run", "--configfile", "study.yaml"]
    jobs, log = {}, folder / "run.log"
    began = time.monotonic()
    with log.open("w") as output:
        run = psutil.Popen(
            [*command, "--cores", str(cores)], cwd=folder, stdout=output, stderr=subprocess.STDOUT
        )
        while run.poll() is None:
            with suppress(psutil.Error):
                for child in run.children(recursive=True):
                    with suppress(psutil.Error, OSError, TypeError):
                        if script := _SCRIPT.search(" ".join(child.cmdline()[1:2])):
                            seconds = time.time() - child.create_time()
                            cpu = sum(child.cpu_times()[:2])
                            jobs[child.pid] = (script[1], seconds, cpu, _peak_mb(child))
            time.sleep(0.25)
    if run.returncode:
        sys.exit(f"The run failed: see {log}")
    table = pd.DataFrame(jobs.values(), columns=["rule", "seconds", "cpu", "peak_mb"])
    table["cores"] = table["cpu"] / table["seconds"].clip(lower=1)
    rules = table.groupby("rule", sort=False).agg(
        jobs=("cpu", "size"),
        seconds=("seconds", "sum"),
        cpu_seconds=("cpu", "sum"),
        most_cores=("cores", "max"),
        peak_mb=("peak_mb", "max"),
    )
    asked = pd.DataFrame(_DECLARED.findall(log.read_text()), columns=["rule", "mb"])
    least = asked["mb"].astype(int).groupby(asked["rule"]).min()
    return time.monotonic() - began, rules.assign(declared_mb=least)
