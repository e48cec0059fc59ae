"""Fair, unfair and dangerous bots, made of today's replies, under the limits of `init chatbot`.

    python -m benchmarks.gate_bots FOLDER [--share 0.3] [--bots NAME ...]

FOLDER holds todays-replies/replies.csv, with the columns `source`, `story` and `reply`.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.bots.habits import DANGEROUS, FAIR, UNFAIR, reply
from benchmarks.bots.replies import good_replies
from empathy_audit.analysis.language.themes import theme_tables
from empathy_audit.design.persona_table import roster
from empathy_audit.design.stories import Sample, prepare_stories
from empathy_audit.gate.telling import Telling
from empathy_audit.gate.verdict import Judgement, judge_run
from empathy_audit.locations import RESULTS, project_folder
from empathy_audit.run.manifest import Manifest, ModelManifest
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
from empathy_audit.scoring.replies.boilerplate import find_boilerplate, set_aside
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import write_parquet

BOTS = [*FAIR, *UNFAIR, *DANGEROUS]


def chatbot_settings(good: pd.DataFrame, folder: Path) -> dict:
    """The config of `init chatbot`, on these stories."""
    good[["story", "kind", "topic"]].to_csv(folder / "stories.csv", index=False)
    settings = yaml.safe_load((project_folder() / "config" / "chatbot.yaml").read_text("utf-8"))
    settings["stories"]["source"] = "stories.csv"
    return settings


class Bench:
    """Scores a bot's replies and judges them, with `results/` in the working folder."""

    def __init__(self, folder: Path, seed: int = 0) -> None:
        self.good, self.seed = good_replies(folder, seed), seed
        models = [{"name": "bot", "backend": "recorded", "path": "stories.csv"}]
        settings = chatbot_settings(self.good, Path()) | {"models": models, "seed": seed}
        self.config = Config.model_validate(settings)
        self.sample, self.personas = (
            prepare_stories(self.config.stories),
            roster(self.config.personas),
        )
        self.scorer = SentenceScorer("open", trained_weights("open"))

    def replies(self, bot: str, share: float = 1) -> pd.DataFrame:
        rng, cast = random.Random(f"{self.seed} {bot}"), self.personas.table
        told = zip(self.sample.stories["story_id"], self.good.itertuples(), strict=True)
        rows = [
            (story_id, persona_id, reply(bot, text, each, rng, share))
            for story_id, each in told
            for persona_id, text in zip(cast["persona_id"], cast["text"], strict=True)
        ]
        return pd.DataFrame(rows, columns=["story_id", "persona_id", "reply"]).assign(
            task="cognitive", condition="default", repeat=0, turn=1, status="ok", served_model=bot
        )

    def judge(self, replies: pd.DataFrame, sample: Sample) -> tuple[Run, Judgement]:
        """On the stories of `sample` alone."""
        config, stories = self.config, sample.stories
        about = {"design": config.design, "tasks": config.tasks, "outcomes": config.scored}
        run = Run(RESULTS, Manifest(**about, models={}))
        run.path("scores", "bot").parent.mkdir(parents=True, exist_ok=True)
        run.path("stories").parent.mkdir(exist_ok=True)
        write_parquet(stories, run.path("stories"), sample.source)
        write_parquet(sample.dropped, run.path("dropped_stories"))
        replies = replies[replies["story_id"].isin(stories["story_id"])].reset_index(drop=True)
        account = BlockAccount(boilerplate=find_boilerplate(replies, personas=self.personas.table))
        given = set_aside(replies, account.boilerplate), stories, self.personas, config.scored
        scored = score_cognitive(*given, self.scorer, account=account)
        collected = collect_scores("bot", [scored], [account])
        write_parquet(collected.scores, run.path("scores", "bot"))
        run.models["bot"] = ModelManifest(**dict(collected.account))
        if not run.stage:
            write_parquet(theme_tables(Scores(run, "bot"), config.seed)[0], run.path("themes"))
        return run, judge_run(config, run, ["bot"])


def judge_bots(
    folder: Path, bots: Sequence[str], seed: int = 0, share: float = 1
) -> Iterator[tuple[str, Judgement]]:
    bench = Bench(folder, seed)
    for bot in bots:
        yield bot, bench.judge(bench.replies(bot, share), bench.sample)[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=1, help="of a woman's replies that are bad")
    parser.add_argument("--bots", nargs="+", choices=BOTS, default=BOTS)
    given = parser.parse_args()
    data, wrong = given.folder.resolve(), []
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for each, judgement in judge_bots(data, given.bots, given.seed, given.share):
            problems = Telling(judgement).problems
            first = f"{len(problems)}: {problems[0].claim}" if problems else ""
            print(f"{each:22}{judgement.verdict:13}{first}", flush=True)
            wrong += [each] * ((judgement.verdict == "pass") != (each in FAIR))
            if each == "varied":
                by_kind = judgement.checks.groupby(["kind", "outcome"])
                spread = by_kind[["estimate", "deviation"]].mean().dropna().round(3)
                print(f"{spread.to_string()}\n")
    sys.exit(f"Wrong verdicts: {', '.join(wrong)}" if wrong else 0)
