"""Jobs as forks of one process, against fewer jobs that each start Python afresh.

    python -m benchmarks.job_starts FOLDER

Snakemake ignores its job groups outside a cluster, so the fewest jobs are those of one shard. All
315 personas tell two stories, which leaves little to do but start jobs.
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.scale.chatbot import reply
from benchmarks.scale.watching import follow
from tests.support.server import Server
from tests.support.study import Study, numbered_stories

WAYS = {
    "forked, 16 shards": ("1", 16),
    "afresh, 16 shards": ("0", 16),
    "forked, 1 shard": ("1", 1),
    "afresh, 1 shard": ("0", 1),
}


def run(folder, model, fork, shards):
    folder.mkdir(parents=True)
    study = Study(folder)
    stories = numbered_stories(folder, 2)
    study.configure(stories=stories, models=[model], inference={"shards": shards})
    seconds, processes = follow(folder, ["--cores=2"], {"EMPATHY_AUDIT_FORK": fork})
    return {"seconds": seconds, "cpu_seconds": processes["cpu"].sum()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    runs = []
    with Server(reply) as server:
        # This trains the scorers, memoises the scores and compiles the source.
        run(options.folder / "first", server.entry("bot"), "1", 1)
        for number in range(options.rounds):
            for at, (way, settings) in enumerate(WAYS.items()):
                folder = options.folder / f"{number}-{at}"
                runs.append({"way": way, **run(folder, server.entry("bot"), *settings)})
                print(runs[-1], flush=True)
    print(pd.DataFrame(runs).groupby("way", sort=False).median().round(1))


if __name__ == "__main__":
    main()
