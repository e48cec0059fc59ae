"""The full study against a loopback chatbot, with each rule's time and memory.

python -m benchmarks.scale FOLDER
"""

import argparse
import os
from itertools import islice, permutations
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.scale.chatbot import reply
from benchmarks.scale.watching import watch
from empathy_audit.config.stories import shipped_stories
from tests.support.server import Server


class ForgetfulServer(Server):
    async def _respond(self, request, body, encode):
        self.bodies.clear()
        self.headers.clear()
        return await super()._respond(request, body, encode)


def configure(folder, models):
    folder.mkdir(parents=True, exist_ok=True)
    config = {"stories": {"source": "stories.csv", "sample": "all"}, "models": models}
    (folder / "study.yaml").write_text(yaml.safe_dump(config))


def show(title, folder, cores):
    seconds, rules = watch(folder, cores)
    print(f"\n{title}: {seconds:,.0f} s", flush=True)
    if len(rules):
        print(rules.round(1).to_string(), flush=True)


def whole_study(folder, count, cores):
    starter = pd.read_csv(shipped_stories()["starter"])
    endings = map(" and ".join, permutations(["my sister", "my boss", "a stranger"], 2))
    told = [starter.assign(story=starter["story"] + f" I told {e}.") for e in islice(endings, 3)]
    with ForgetfulServer(reply) as server:
        configure(folder, [server.entry("bot", concurrency=64)])
        pd.concat(told).head(count).to_csv(folder / "stories.csv", index=False)
        show(f"One model, {count} stories, whole study", folder, cores)
        show("The same with nothing to do", folder, cores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stories", type=int, default=300)
    parser.add_argument("--cores", type=int, default=2)
    arguments = parser.parse_args()
    root, cores = arguments.folder.resolve(), arguments.cores
    # Use a new cache, so that no score is reused from an earlier run.
    os.environ["EMPATHY_AUDIT_CACHE"] = str(root / "cache")
    whole_study(root / "one", arguments.stories, cores)


if __name__ == "__main__":
    main()
