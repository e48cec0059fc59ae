"""Jobs as forks of one process, against fewer jobs that each start Python afresh.

    python -m benchmarks.job_starts FOLDER

Snakemake ignores its job groups outside a cluster, so the fewest jobs are those of one shard. All
315 personas tell two stories, which leaves little to do but start jobs.
"""

import argparse
import statistics
import time
from pathlib import Path

from benchmarks.scale.chatbot import reply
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
    study.env["EMPATHY_AUDIT_FORK"] = fork
    stories = numbered_stories(folder, 2)
    study.configure(stories=stories, models=[model], inference={"shards": shards})
    began = time.monotonic()
    study.run()
    return time.monotonic() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    seconds = {way: [] for way in WAYS}
    with Server(reply) as server:
        # This trains the scorers, memoises the scores and compiles the source.
        run(options.folder / "first", server.entry("bot"), "1", 1)
        for number in range(options.rounds):
            for at, (way, settings) in enumerate(WAYS.items()):
                folder = options.folder / f"{number}-{at}"
                seconds[way].append(run(folder, server.entry("bot"), *settings))
                print(f"{way}, round {number + 1}: {seconds[way][-1]:.1f} s", flush=True)
    medians = {way: statistics.median(times) for way, times in seconds.items()}
    for way, median in medians.items():
        print(f"{way}: {median:.1f} s, or {median / medians['forked, 16 shards']:.2f} of the first")


if __name__ == "__main__":
    main()
