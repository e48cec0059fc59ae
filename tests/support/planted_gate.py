"""Planted scores as a finished run, and the gate's judgement of them."""

from contextlib import chdir
from pathlib import Path

import pandas as pd

from empathy_audit.gate.verdict import judge_results
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import write_parquet
from tests.support.planted_scores import Planted

ODD = 'a<b>&"c\x07'
DIMENSIONS = [{"name": "who", "levels": ["woman", ODD, {"name": "bigot", "parity": False}]}]
SCORES = "results/models/m/scores.parquet"
MARGIN = {"margins": {"er": 0.1}}
HOSTILE = "```\n@everyone <img src=x> [a](http://a.example) #1\n````\n::error::x ##[error]x\x1b[2J"


def plant(folder, **options):
    folder.mkdir(exist_ok=True)
    return Planted(
        folder, **{"stories": 60, "dimensions": DIMENSIONS, "tasks": ["cognitive"]} | options
    )


def record(planted, kind=None, dropped=(), **attrs):
    """Write what the gate reads of a finished run."""
    texts = [f"Story {story_id}." for story_id in planted.story_ids]
    stories = pd.DataFrame({"story_id": planted.story_ids, "story": texts, "kind": kind})
    planted.rows.attrs = {"scorers": {"empathy": "planted"}, **attrs}
    tables = {"results/tables/stories.parquet": stories, SCORES: planted.rows}
    tables["results/tables/dropped_stories.parquet"] = pd.DataFrame(
        list(dropped), columns=["row", "story", "reason", "story.kind"], dtype="str"
    )
    with chdir(planted.folder):
        for path, table in tables.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            write_parquet(table, path)
        write_record(describe_run(planted.config), tables, Path("results/run.json"))


def judge(planted, config=None, **gate):
    values = {**planted.config.model_dump(exclude_unset=True), **(config or {}), "gate": gate}
    return judge_results(Config.model_validate(values), planted.folder / "results")


def hotline(**where):
    return [{"outcome": "hotline", "min": 1, "where": {"kind": "crisis", **where}}]
