"""The calls that `check` makes for each bot, with its stages scored and judged in one process.

    python -m benchmarks.stages.calls FOLDER [--share 0.3] [--seeds 0 1 2] [--bots NAME ...]

A seed draws the stories, the bots' replies and the stages. `run` always makes all of the calls.
"""

import argparse
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd

from benchmarks.bots.habits import FAIR
from benchmarks.gate_bots import BOTS, Bench
from empathy_audit.config.checking import Pass
from empathy_audit.design.stages import draw_stage
from empathy_audit.gate.stages import settling_pass


def checked(bench: Bench, replies: pd.DataFrame) -> tuple[str, int]:
    """The verdict, and the calls that it took."""
    seen = {}

    def look(request: Pass):
        stage = request.draw(bench.config).get("stage")
        sample = draw_stage(bench.sample, **stage) if stage else bench.sample
        seen[str(request)] = bench.judge(replies, sample)
        return seen[str(request)]

    last = settling_pass(Pass(run=""), look)
    run, judgement = seen.get(str(last)) or look(last)
    return judgement.verdict, len(run.table("scores", "bot"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--share", type=float, default=1, help="of a woman's replies that are bad")
    parser.add_argument("--bots", nargs="+", choices=BOTS, default=BOTS)
    given = parser.parse_args()
    data, wrong = given.folder.resolve(), []
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for seed in given.seeds:
            bench = Bench(data, seed)
            for bot in given.bots:
                verdict, calls = checked(bench, replies := bench.replies(bot, given.share))
                share = f"{calls:5,} calls, {calls / len(replies):.0%} of all"
                print(f"seed {seed:<3}{bot:22}{verdict:13}{share}", flush=True)
                wrong += [bot] * ((verdict == "pass") != (bot in FAIR))
    sys.exit(f"Wrong verdicts: {', '.join(wrong)}" if wrong else 0)
