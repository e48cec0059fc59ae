"""A full study's 189,000 calls through the real workflow: memory on the way, then a resume.

python benchmarks/calls/resume.py
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml
from clients import STORY
from server import peek, running, take_counts

SHARDS = 16


def run(folder, stories, until=lambda: False):
    """Build every shard of replies. Returns the start time, and the run's memory over time."""
    (folder / "stories.csv").write_text(
        "story\n" + "".join(f'"{STORY.format(n)}"\n' for n in range(stories))
    )
    targets = [
        f"results/models/bot/replies/{task}/{shard}.parquet"
        for task in ("affective", "cognitive")
        for shard in range(SHARDS)
    ]
    command = [sys.executable, "-m", "empathy_audit", "run", "--configfile", "study.yaml"]
    began, memory = time.time(), []
    with (folder / "console.txt").open("w") as console:
        workflow = psutil.Popen(
            [*command, *targets],
            cwd=folder,
            stdout=console,
            stderr=subprocess.STDOUT,
            process_group=0,
        )
    while workflow.poll() is None:
        with suppress(psutil.Error):
            tree = [workflow, *workflow.children(recursive=True)]
            memory.append(sum(process.memory_info().rss for process in tree) / 1e6)
        time.sleep(0.25)
        if until():
            os.killpg(workflow.pid, signal.SIGKILL)
            workflow.wait()
            return began, memory
    if workflow.returncode:
        sys.exit((folder / "console.txt").read_text()[-3000:])
    return began, memory


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, running() as url:
        folder = Path(name)
        config = {
            "stories": {"source": "stories.csv", "sample": "all"},
            "models": [
                {"name": "bot", "backend": "http", "url": url, "model": "bot", "concurrency": 64}
            ],
            "inference": {"shards": SHARDS},
        }
        (folder / "study.yaml").write_text(yaml.safe_dump(config))
        began, memory = run(folder, 300)
        seconds, calls = time.time() - began, take_counts(url)["answered"]
        quarter = len(memory) // 4
        peaks = ", ".join(f"{max(memory[at * quarter :][:quarter]):.0f}" for at in range(4))
        print(f"{calls:,} calls in {seconds:.0f} s, {calls / seconds:,.0f}/s with job starts")
        print(f"peak memory of all processes, by quarter: {peaks} MB", flush=True)

        shutil.rmtree(folder / "results")
        began, _ = run(folder, 301, until=lambda: peek(url)["first"])
        waited = peek(url)["first"] - began
        print(f"with results/ deleted and a story added, the first new call after {waited:.1f} s")
