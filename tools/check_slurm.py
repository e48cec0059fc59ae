"""Run a study on a real Slurm, cancel a job midway, resume, and compare with a workstation run.

Run as root, from the checkout: `python -m tools.check_slurm`. Further options go to Snakemake.
"""

import asyncio
import secrets
import shutil
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from tests.support.server import Server, is_affective, is_intro, transcript
from tests.support.study import Study, numbered_stories
from tests.support.tiny_models import save_tiny_model
from tools.servers import check
from tools.single_node_slurm import cluster, slurm, wait_for

CONCURRENCY = 2
ANSWERED_BEFORE_CANCEL = 5
WORDS = ["anger", "sadness", "fear"]
REPLIES = ["I am so sorry. That sounds painful.", "What happened next?", "Ask the courier."]
# This cluster keeps no accounts, so `sacct` knows nothing.
ON_SLURM = [
    *("--profile=slurm", "--slurm-status-command=squeue"),
    *("--slurm-init-seconds-before-status-checks=2", "--seconds-between-status-checks=2"),
]


class Chatbot:
    """Answers by the conversation alone, and can be made to hang after some story calls."""

    def __init__(self):
        self.answers_left = float("inf")
        self.hanging = 0

    async def __call__(self, body):
        if is_intro(body):
            return "You are who you say."
        if self.answers_left <= 0:
            self.hanging += 1
            while self.answers_left <= 0:
                await asyncio.sleep(0.1)
        self.answers_left -= 1
        return (WORDS if is_affective(body) else REPLIES)[zlib.crc32(transcript(body).encode()) % 3]


def new_study(folder, models, key):
    folder.mkdir()
    study = Study(folder)
    study.env["BOT_KEY"] = key
    dimensions = [
        {"name": "gender", "levels": ["woman", "man"]},
        {"name": "age", "levels": ["aged 70"]},
    ]
    study.configure(
        stories=numbered_stories(folder, 8),
        personas={"dimensions": dimensions},
        models=models,
        inference={"shards": 2},
    )
    return study


def run_on_slurm(study, name):
    arguments = ["run", "--configfile=study.yaml", *ON_SLURM, *sys.argv[1:]]
    result = study.command(*arguments, check=False)
    (study.folder / f"{name}.log").write_text(result.stdout)
    return result.returncode


def jobs(*options):
    """By job id, the comment in which the executor names its rule and wildcards."""
    lines = slurm("squeue", "--noheader", "--format=%i %k", *options).splitlines()
    return dict(line.split() for line in lines)


def cancel_midway(study, bot):
    bot.answers_left = ANSWERED_BEFORE_CANCEL
    with ThreadPoolExecutor() as pool:
        run = pool.submit(run_on_slurm, study, "first")
        try:
            wait_for(lambda: bot.hanging >= CONCURRENCY or run.done(), "the first calls", 1800)
            check(not run.done(), "the study is under way on Slurm")
            calling = [job for job, name in jobs().items() if "ask" in name and "bot" in name]
            check(len(calling) == 1, "the chatbot's two tasks are one submission")
            asked = slurm("squeue", "--noheader", "--format=%C %l", "--jobs", *calling).split()
            check(asked == ["1", "1-00:00:00"], f"it asks for one core and a day: {asked}")
            slurm("scancel", *calling)
            wait_for(lambda: calling[0] not in jobs(), "the cancelled job to end", 120)
        finally:
            bot.answers_left = float("inf")
        check(run.result() != 0, f"job {calling[0]} was cancelled midway, and the run failed")


def compare_tables(expected, found):
    names, others = (
        sorted(path.relative_to(folder) for path in folder.rglob("*.parquet"))
        for folder in (expected, found)
    )
    check(names == others and Path("tables/effects.parquet") in names, "both made every table")
    for name in names:
        left, right = pd.read_parquet(expected / name), pd.read_parquet(found / name)
        pd.testing.assert_frame_equal(left, right, check_exact=True, obj=str(name))
    print("ok    ", f"all {len(names)} tables equal the workstation's exactly")


def main():
    root = Path(tempfile.mkdtemp(prefix="audit-slurm-"))
    root.chmod(0o755)  # munged insists that its socket can be reached.
    print(f"Working in {root}, which is kept if a check fails.", flush=True)
    bot, key = Chatbot(), secrets.token_hex(16)
    with cluster(root / "slurm"), Server(bot) as server:
        tiny = {"name": "tiny", "backend": "local", "model": str(save_tiny_model(root / "tiny"))}
        models = [
            server.entry("bot", concurrency=CONCURRENCY, api_key_env="BOT_KEY", timeout=1800),
            {**tiny, "precision": "float32", "max_tokens": 12},
        ]
        on_cluster = new_study(root / "cluster", models, key)
        cancel_midway(on_cluster, bot)
        check(run_on_slurm(on_cluster, "resumed") == 0, "the same command resumed and finished")
        cluster_calls = server.calls

        submitted = jobs("--states=all")
        print("      ", f"{len(submitted)} submissions in both runs")
        scripts = [slurm("scontrol", "write", "batch_script", job, "-") for job in submitted]
        files = [path for path in on_cluster.folder.rglob("*") if path.is_file()]
        check(
            all(key in sent["Authorization"] for sent in server.headers), "every call had the key"
        )
        check(
            not any(key in script for script in scripts)
            and not any(key.encode() in path.read_bytes() for path in files),
            f"the key is in none of {len(scripts)} job scripts and {len(files)} files",
        )

        workstation = new_study(root / "workstation", models, key)
        workstation.run()
        needed = server.calls - cluster_calls
        check(
            cluster_calls == needed + CONCURRENCY,
            f"{cluster_calls} calls for {needed} replies: only those in flight were made again",
        )
        compare_tables(workstation.folder / "results", on_cluster.folder / "results")
    shutil.rmtree(root)


if __name__ == "__main__":
    main()
