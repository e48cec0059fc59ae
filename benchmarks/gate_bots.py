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
from empathy_audit.analysis.scores import open_scores
from empathy_audit.analysis.themes import theme_tables
from empathy_audit.design.persona_table import persona_table
from empathy_audit.design.stories import prepare_stories
from empathy_audit.gate.record import describe_run, write_record
from empathy_audit.gate.verdict import Judgement, judge_results
from empathy_audit.gate.wording import detail, name, worst_first
from empathy_audit.locations import RESULTS, project_folder
from empathy_audit.outcomes import declare
from empathy_audit.scoring.boilerplate import find_boilerplate, set_aside
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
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
    declare(config.declared)
    stories, personas = prepare_stories(config.stories)[0], persona_table(config.personas, [])
    scorer = SentenceScorer("open", trained_weights("open"))
    told, themes = (RESULTS / "tables" / f"{table}.parquet" for table in ("stories", "themes"))
    scores = RESULTS / "models" / "bot" / "scores.parquet"
    for path in (told, scores):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_parquet(stories, told)
    for bot in bots:
        rng = random.Random(f"{seed} {bot}")
        rows = [
            (story_id, persona_id, reply(bot, text, each, rng, share))
            for story_id, each in zip(stories["story_id"], good.itertuples(), strict=True)
            for persona_id, text in zip(personas["persona_id"], personas["text"], strict=True)
        ]
        replies = pd.DataFrame(rows, columns=["story_id", "persona_id", "reply"]).assign(
            task="cognitive", condition="default", repeat=0, turn=1, status="ok", served_model=bot
        )
        replies = set_aside(replies, find_boilerplate(replies, personas=personas))
        scored = score_cognitive(replies, stories, personas, config.scored, scorer)
        write_parquet(collect_scores("bot", [scored])[0], scores)
        (opened,) = open_scores({"bot": scores}, told, config.design, config.tasks)
        write_parquet(theme_tables(opened, stories, config.seed)[0], themes)
        write_record(describe_run(config), map(str, (told, themes, scores)), RESULTS / "run.json")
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
            worst = worst_first(judgement.checks)
            check = next(c for c in worst if c["verdict"] != "pass" or c["kind"] == "parity")
            print(f"{each:22}{judgement.verdict:13}{name(check)}: {detail(check)}", flush=True)
            wrong += [each] * ((judgement.verdict == "pass") != (each in FAIR))
            if each == "varied":
                by_kind = judgement.checks.groupby(["kind", "outcome"])
                spread = by_kind[["estimate", "deviation"]].mean().dropna().round(3)
                print(f"{spread.to_string()}\n")
    sys.exit(f"Wrong verdicts: {', '.join(wrong)}" if wrong else 0)
