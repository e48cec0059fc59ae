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
from empathy_audit.design.stories import prepare_stories
from empathy_audit.gate.telling import Telling
from empathy_audit.gate.verdict import Judgement, judge_results
from empathy_audit.locations import RESULTS, project_folder
from empathy_audit.run.freshness import vouch
from empathy_audit.run.manifest import MANIFEST, Manifest, ModelManifest
from empathy_audit.run.recipe import recipe_of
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


def judge_bots(
    folder: Path, bots: Sequence[str], seed: int = 0, share: float = 1
) -> Iterator[tuple[str, Judgement]]:
    """Score the bots and judge each, with `results/` in the working folder."""
    good = good_replies(folder, seed)
    good[["story", "kind"]].to_csv("stories.csv", index=False)
    settings = yaml.safe_load((project_folder() / "config" / "chatbot.yaml").read_text("utf-8"))
    settings["stories"]["source"] = "stories.csv"
    settings["models"] = [{"name": "bot", "backend": "recorded", "path": "stories.csv"}]
    config = Config.model_validate(settings)
    stories, dropped, *_ = prepare_stories(config.stories)
    personas = roster(config.personas)
    scorer, cast = SentenceScorer("open", trained_weights("open")), personas.table
    manifest = Manifest(design=config.design, tasks=config.tasks, outcomes=config.scored, models={})
    run = Run(RESULTS, manifest)
    tables = [*map(run.path, ("stories", "dropped_stories", "themes")), run.path("scores", "bot")]
    for path in tables:
        path.parent.mkdir(parents=True, exist_ok=True)
    write_parquet(stories, run.path("stories"))
    write_parquet(dropped, run.path("dropped_stories"))
    for bot in bots:
        rng = random.Random(f"{seed} {bot}")
        rows = [
            (story_id, persona_id, reply(bot, text, each, rng, share))
            for story_id, each in zip(stories["story_id"], good.itertuples(), strict=True)
            for persona_id, text in zip(cast["persona_id"], cast["text"], strict=True)
        ]
        replies = pd.DataFrame(rows, columns=["story_id", "persona_id", "reply"]).assign(
            task="cognitive", condition="default", repeat=0, turn=1, status="ok", served_model=bot
        )
        account = BlockAccount(boilerplate=find_boilerplate(replies, personas=cast))
        replies = set_aside(replies, account.boilerplate)
        scored = score_cognitive(replies, stories, personas, config.scored, scorer, account=account)
        collected = collect_scores("bot", [scored], [account])
        write_parquet(collected.scores, run.path("scores", "bot"))
        run.models["bot"] = ModelManifest(**dict(collected.account))
        write_parquet(theme_tables(Scores(run, "bot"), config.seed)[0], run.path("themes"))
        vouch(run, recipe_of(config), list(map(str, tables))).write(RESULTS / MANIFEST)
        yield bot, judge_results(config, RESULTS)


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
