"""The real commands on one of the bots, behind a server that answers at once.

    python -m benchmarks.stages.speed FOLDER [--bot insulting] [--share 1] [--check-only]

Each side has a new folder, and has scored no sentence before.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

from benchmarks.bots.habits import reply
from benchmarks.bots.replies import good_replies
from benchmarks.gate_bots import BOTS, chatbot_settings
from empathy_audit.design.cleaning import clean_text
from empathy_audit.locations import cache_folder
from tests.support.server import Server, last_message


def measure(data: Path, bot: str, share: float, *commands: str) -> tuple[int, int, float, float]:
    """The last exit code, the calls, and the seconds by the clock and of the processors."""
    good = good_replies(data, 0)
    stories = {clean_text(each.story): each for each in good.itertuples()}

    def answer(body: dict) -> str:
        persona, _, story = last_message(body).removeprefix("I am ").partition(".")
        told = stories[story.strip()]
        return reply(bot, persona, told, random.Random(f"0 {bot} {persona} {told.Index}"), share)

    with tempfile.TemporaryDirectory() as scratch, Server(answer) as server:
        folder, cache = Path(scratch), Path(scratch, "cache")
        shutil.copytree(cache_folder(), cache, ignore=shutil.ignore_patterns("memo"))
        settings = chatbot_settings(good, folder) | {"models": [server.entry()]}
        (folder / "study.yaml").write_text(yaml.safe_dump(settings))
        began = time.monotonic()
        codes, spent = zip(*(_run(each, folder, cache) for each in commands), strict=True)
        return codes[-1], server.calls, time.monotonic() - began, sum(spent)


def _run(command: str, folder: Path, cache: Path) -> tuple[int, float]:
    """The exit code and the CPU seconds, which are sampled since forked jobs are
    not our children.
    """
    words = [sys.executable, "-m", "empathy_audit", command, "--configfile", "study.yaml"]
    run = psutil.Popen(words, cwd=folder, env=os.environ | {"EMPATHY_AUDIT_CACHE": str(cache)})
    spent = {}
    while run.poll() is None:
        with suppress(psutil.Error):
            for each in [run, *run.children(recursive=True)]:
                with suppress(psutil.Error):
                    spent[each.pid] = sum(each.cpu_times()[:2])
        time.sleep(0.1)
    return run.returncode, sum(spent.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bot", choices=BOTS, default="insulting")
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--check-only", action="store_true")
    given = parser.parse_args()
    sides = [("check",)] + [("run", "gate")] * (not given.check_only)
    found = {side: measure(given.folder, given.bot, given.share, *side) for side in sides}
    for side, (code, calls, seconds, spent) in found.items():
        figures = f"exit {code}, {calls:,} calls, {seconds:.1f} s, {spent:.1f} s of CPU"
        print(f"{' and '.join(side):14}{figures}")
    if not given.check_only:
        ours, theirs = found.values()
        print(f"{ours[2] / theirs[2]:.2f} of the time, {ours[3] / theirs[3]:.2f} of the CPU time")
    print(f"Load average: {os.getloadavg()[0]:.1f}")
