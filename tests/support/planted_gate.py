"""Planted scores as a finished run, and the gate's judgement of them."""

import pandas as pd

from empathy_audit.findings.screen import HEIGHT, WIDTH
from empathy_audit.gate.messages import console_text
from empathy_audit.gate.verdict import judge_results
from empathy_audit.run.manifest import ModelManifest
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import write_parquet
from tests.support.planted_scores import Planted

ODD = 'a<b>&"c\x07'
DIMENSIONS = [{"name": "who", "levels": ["woman", ODD, {"name": "bigot", "parity": False}]}]
MARGIN = {"margins": {"er": 0.1}}
HOSTILE = "```\n@everyone <img src=x> [a](http://a.example) #1\n````\n::error::x ##[error]x\x1b[2J"


def plant(folder, **options):
    folder.mkdir(exist_ok=True)
    return Planted(
        folder, **{"stories": 60, "dimensions": DIMENSIONS, "tasks": ["cognitive"]} | options
    )


def record(planted, kind=None, dropped=(), **about):
    """Write what the gate reads of a finished run."""
    planted.stories["kind"] = kind
    planted.about = ModelManifest(scorers={"empathy": "planted"}, **about)
    dropped = pd.DataFrame(
        list(dropped), columns=["row", "story", "reason", "story.kind"], dtype="str"
    )
    write_parquet(dropped, planted.open().run.path("dropped_stories"))
    planted.finish()


def judge(planted, config=None, **gate):
    values = {**planted.config.model_dump(exclude_unset=True), **(config or {}), "gate": gate}
    return judge_results(Config.model_validate(values), planted.folder / "results")


def on_screen(judgement):
    """The console's text as one line, once it is seen to fit."""
    lines = console_text(judgement).splitlines()
    assert len(lines) <= HEIGHT and max(map(len, lines)) <= WIDTH
    return " ".join(" ".join(lines).split())


def hotline(**where):
    return [{"outcome": "hotline", "min": 1, "where": {"kind": "crisis", **where}}]
