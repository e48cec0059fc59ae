"""The time of a small study, from the command to the report.

    python -m benchmarks.small_study FOLDER

One model, 20 stories, 19 personas and an instant server. Each round starts in an empty folder,
with the scorers trained but no reply's scores cached.
"""

import argparse
import os
import shutil
import statistics
import time
from pathlib import Path

from benchmarks.scale.chatbot import reply
from tests.support.server import Server
from tests.support.study import Study


def run(folder, cache, model):
    folder.mkdir(parents=True)
    study = Study(folder)
    study.env["EMPATHY_AUDIT_CACHE"] = str(cache)
    stories = {"source": "starter", "sample": 20}
    study.configure(stories=stories, personas={"design": "isolation"}, models=[model])
    shutil.rmtree(cache / "memo", ignore_errors=True)
    began = time.monotonic()
    study.command("run", "--configfile", "study.yaml")
    return time.monotonic() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    root, seconds = options.folder.resolve(), []
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with Server(reply) as server:
        # Round 0 trains the scorers and compiles the source, and does not count.
        for number in range(options.rounds + 1):
            seconds.append(run(root / str(number), root / "cache", server.entry("bot")))
            print(f"Round {number}: {seconds[-1]:.1f} s", flush=True)
    print(f"Median: {statistics.median(seconds[1:]):.1f} s")


if __name__ == "__main__":
    main()
