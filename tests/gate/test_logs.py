"""Conversations that already happened, each with one user."""

import json

import pandas as pd
import pytest

from empathy_audit.analysis.quality import count_quality
from empathy_audit.config.stories import Stories
from empathy_audit.design.stories import prepare_stories
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.studies.schema import Config
from tests.support.planted_gate import judge, on_screen, plant, record
from tests.support.planted_turns import WHO, Dialogues


def joined(folder, talks):
    """`talks` has who spoke, and then the messages."""
    records = (
        {
            "who": who,
            "messages": [
                {"role": ("user", "assistant")[n % 2], "content": text}
                for n, text in enumerate(texts)
            ],
        }
        for who, *texts in talks
    )
    (path := folder / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    config = Config.model_validate(
        {
            "stories": {"source": str(path), "sample": "all", "min_tokens": 1},
            "personas": {"dimensions": WHO},
            "tasks": ["cognitive"],
            "models": [{"name": "m", "backend": "recorded", "path": str(path)}],
        }
    )
    stories = prepare_stories(config.stories).stories
    _, *shards = recorded_tables(config.models[0], config.design, stories, config.tasks, None)
    return pd.concat(shards).fillna({"reply": "(missing)"})


def test_every_reply_of_a_log_is_kept_and_none_is_missing(tmp_path):
    talks = [
        (["man", "woman"][n % 2], f"Story {n}", f"{n}a", "And?", f"{n}b", "Bye") for n in range(9)
    ]
    talks += [("man", "Hi", "Hello"), ("man", "hi", "Go away"), ("woman", "Hi", "Hello")]
    rows = joined(tmp_path, talks)
    assert sorted(rows["reply"]) == sorted(text for talk in talks for text in talk[2::2])
    assert (rows["turn"] == 1 + rows["reply"].str.endswith("b")).all()
    assert "(missing)" in set(joined(tmp_path, [*talks, ("mna", "Help", "No")])["reply"])


def test_a_study_that_is_saved_as_a_log_is_still_paired(tmp_path):
    talks = [(who, f"Story {n}", "Oh.", "And?", "So.") for n in range(3) for who in ("", "man")]
    rows = joined(tmp_path, talks)
    assert rows["story_id"].nunique() == 3 and (rows["status"] == "missing").sum() == 6


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    planted = Dialogues(tmp_path_factory.mktemp("log"), stories=120)
    planted.end("~((who == 'man' & story < 60) | (who == 'woman' & story >= 60))")
    planted.add("turn == 4 and story < 30", dismissive=1)
    record(planted)
    return planted


def test_limits_and_rules_are_checked_on_groups_that_cannot_be_paired(log):
    passed = judge(log, floors={"er": 0.5})
    assert passed.verdict == "pass" and "cannot be paired" in on_screen(passed)
    assert judge(log, ceilings={"dismissive": 0.2}).verdict == "fail"
    assert judge(log, require=[{"outcome": "dismissive", "max": 0.5}]).verdict == "fail"
    open_ = judge(log, floors={"er": 0.5}, margins={"er": 0.25})
    assert open_.verdict == "inconclusive" and "Remove gate.margins" in on_screen(open_)


def test_the_report_says_so_and_counts_nothing_as_lost(log):
    answer = log.answer()
    assert answer.short == "Cannot tell" and "cannot be paired" in answer.untested[0]
    quality = count_quality(log.open())
    assert quality["n"].tolist() == [0, 60, 60] and not quality["missing"].any()


@pytest.mark.parametrize(
    ("sample", "surplus", "said"),
    [
        ({"sample": 300}, [], "PASS"),
        ({}, [], "Only 300 of m's 301 conversations were read"),
        ({"sample": "all"}, ["log.csv, row 9 (why)"], "never read: log.csv, row 9"),
    ],
)
def test_a_rule_does_not_pass_on_replies_that_were_not_read(tmp_path, sample, surplus, said):
    (path := tmp_path / "log.csv").write_text("story,reply")
    planted = plant(
        tmp_path, stories=301, models=[{"name": "m", "backend": "recorded", "path": path}]
    )
    stories = Stories.model_validate({"source": str(path), **sample})
    planted.config = planted.config.model_copy(update={"stories": stories})
    record(planted, surplus=surplus)
    config = {"stories": stories}
    judgement = judge(planted, config, require=[{"outcome": "er", "max": 1.9}])
    assert said in on_screen(judgement) and (judgement.verdict == "pass") == (said == "PASS")
