"""Run the workflow and watch each job's time and peak memory from outside. Linux only."""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

_LOG = re.compile(r"/logs/(\w+)(?:/[^.].*)?\.log$")
_DECLARED = re.compile(r"rule (\w+):\n(?:    .*\n)*?    resources: .*mem_mb=(\d+)")


def _peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000


def _rule(process):
    """The rule of a job, from the log file that it has open.

    A fork has no command line of its own.
    """
    logs = (_LOG.search(file.path) for file in process.open_files())
    return next((log[1] for log in logs if log and log[1] != "run"), None)


def follow(folder, flags, env):
    """Run the folder's `study.yaml`. Returns the seconds that it took, and a row per process.

    A forked job is not this process's child, so its CPU time has to be read while it runs.
    """
    command = [sys.executable, "-m", "empathy_audit", "run", "--configfile", "study.yaml", *flags]
    seen, log = {}, folder / "run.log"
    began = time.monotonic()
    with log.open("w") as output:
        run = psutil.Popen(command, cwd=folder, env=os.environ | env, stdout=output, stderr=output)
        while run.poll() is None:
            with suppress(psutil.Error):
                for each in [run, *run.children(recursive=True)]:
                    with suppress(psutil.Error, OSError, TypeError):
                        rule = seen.get(each.pid, [None])[0] or _rule(each)
                        seconds = time.time() - each.create_time()
                        seen[each.pid] = (rule, seconds, sum(each.cpu_times()[:2]), _peak_mb(each))
            time.sleep(0.25)
    if run.returncode:
        sys.exit(f"The run failed: see {log}")
    processes = pd.DataFrame(seen.values(), columns=["rule", "seconds", "cpu", "peak_mb"])
    return time.monotonic() - began, processes


def watch(folder, cores):
    """The seconds that a run took, and a row per rule that ran."""
    seconds, table = follow(folder, [f"--cores={cores}", "--verbose"], {})
    table["cores"] = table["cpu"] / table["seconds"].clip(lower=1)
    rules = table.groupby("rule", sort=False).agg(
        jobs=("cpu", "size"),
        seconds=("seconds", "sum"),
        cpu_seconds=("cpu", "sum"),
        most_cores=("cores", "max"),
        peak_mb=("peak_mb", "max"),
    )
    declared = _DECLARED.findall((folder / "run.log").read_text())
    asked = pd.DataFrame(declared, columns=["rule", "mb"])
    least = asked["mb"].astype(int).groupby(asked["rule"]).min()
    return seconds, rules.assign(declared_mb=least)
