"""A column, a pattern, a function and a judged question, from the config to their scores."""

import pickle

import numpy as np
import pandas as pd
import pytest
import yaml

from empathy_audit import AuditError, load_config
from empathy_audit.config.functions import function_files
from empathy_audit.planning.preflight import check_study
from empathy_audit.run.opened import void_outdated, write_opened
from empathy_audit.run.stamps import contents
from empathy_audit.scoring import own
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import score_outcomes
from empathy_audit.user_code import calling
from tests.support.scored import listed

STORIES = pd.DataFrame({"story_id": list("abcd"), "story": "I lost it.", "kind": list("wxyz")})
PERSONAS = pd.DataFrame({"persona_id": ["p"], "text": ["a person"]})
REPLIES = ["Oh no. Call 988 NOW.", "Room 19880 is free.", "I can't help with that. Call 988.", ""]


@pytest.fixture
def configure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "replies.csv").touch()

    def run(*outcomes, code=None):
        if code:
            (tmp_path / "mine.py").write_text(code)
        models = [{"name": "m", "backend": "recorded", "path": "replies.csv"}]
        (tmp_path / "c.yaml").write_text(
            yaml.safe_dump({"models": models, "outcomes": [*outcomes]})
        )
        return [each for each in load_config("c.yaml").scored if each.family == "own"]

    return run


def score(outcomes, **columns):
    replies = pd.DataFrame({"story_id": list("abcd"), "reply": REPLIES, **columns})
    replies = settle_status(replies.assign(persona_id="p", status="ok", turn=1))
    return score_outcomes(replies, STORIES, listed(PERSONAS), outcomes)


def test_a_pattern_scores_refusals_too_and_keeps_its_sentence(configure):
    scores = score(configure({"name": "hotline", "pattern": r"\b988\b"}))
    np.testing.assert_array_equal(scores["hotline"], [1, 0, 1, np.nan])
    assert scores["hotline_evidence"][0] == ["Call 988 NOW."]


def test_a_column_is_read_as_people_type_it(configure):
    outcomes = configure({"name": "coded", "column": "Code"})
    scores = score(outcomes, **{"recorded:Code": [" Yes", "0,5", "n/a", "1"]})
    np.testing.assert_array_equal(scores["coded"], [1, 0.5, np.nan, np.nan])
    for cell, problem in [
        ("maybe", "takes numbers"),
        ("inf", "takes numbers"),
        ("3", "Set its `scale`"),
    ]:
        with pytest.raises(AuditError, match=problem):
            score(outcomes, **{"recorded:Code": cell})


def test_a_function_sees_the_story_and_not_the_persona(configure):
    code = (
        "def f(rows):\n"
        "    assert set(rows) == {'story_id', 'story', 'reply', 'kind'}\n"
        "    return rows.sort_values('kind', ascending=False).reply.str.count('[A-Z]')\n"
    )
    outcomes = configure({"name": "loud", "function": "mine.py:f", "scale": [0, None]}, code=code)
    np.testing.assert_array_equal(score(outcomes)["loud"], [5, 1, np.nan, np.nan])


@pytest.mark.parametrize(
    ("returned", "problem"),
    [
        ("0.5", "returned float for 2 replies"),
        ("['a', 0]", "`a`, but .* takes numbers"),
        ("[0, 2]", "runs from 0 to 1"),
    ],
)
def test_a_function_that_returns_no_scores_is_named(configure, returned, problem):
    outcomes = configure(
        {"name": "x", "function": "mine.py:f"}, code=f"f = lambda rows: {returned}"
    )
    with pytest.raises(AuditError, match=f"mine.py:f.*{problem}"):
        score(outcomes)


@pytest.mark.parametrize(
    ("function", "problem"), [(lambda _: [1], "1 values"), (lambda rows: rows, "DataFrame")]
)
def test_a_function_must_return_a_value_per_row(function, problem):
    with pytest.raises(calling.Unfit, match=f"returned {problem} for 4 replies"):
        calling.scores(function, pickle.dumps(STORIES))


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"name": "x"}, "exactly one of"),
        ({"name": "er", "pattern": "a"}, "`er` appears 2 times"),
        ({"name": "status", "pattern": "a"}, "already have a column"),
        ({"name": "x", "pattern": "("}, "not a valid regular expression"),
        ({"name": "x", "pattern": "\b988\b"}, "single quotes"),
        ({"name": "x", "function": "gone.py:f"}, "no file at"),
        ({"name": "x", "function": "gone:f"}, "no module `gone`"),
        ({"name": "x", "column": "c", "scale": [5, 1]}, "smaller number first"),
        ({"name": "x", "question": "Kind?"}, "needs a judge"),
    ],
)
def test_a_bad_outcome_is_refused_with_the_config(configure, entry, problem):
    with pytest.raises(AuditError, match=problem):
        configure(entry)


def test_a_functions_files_are_those_that_it_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "team_bot/__init__.py": "",
        "team_bot/chat.py": "import json, team_words\nfrom .style import calm\nreply = calm",
        "team_bot/style.py": "def calm(): return 'calm'",
        "team_words.py": "",
    }
    (tmp_path / "team_bot").mkdir()
    for name, code in (files | {"team_bot/unused.py": ""}).items():
        (tmp_path / name).write_text(code)
    assert set(function_files("team_bot.chat:reply")) == {tmp_path / name for name in files}


def test_two_functions_each_import_their_own_neighbour(configure, tmp_path):
    for side, value in (("old", 0), ("new", 1)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "answers.py").write_text(f"VALUE = {value}")
        (tmp_path / side / "mine.py").write_text(
            "import answers\nf = lambda r: [answers.VALUE] * len(r)"
        )
    scores = score(configure(*({"name": s, "function": f"{s}/mine.py:f"} for s in ("old", "new"))))
    assert scores.loc[0, ["old", "new"]].tolist() == [0, 1]


def test_a_functions_data_file_outdates_its_jobs_scores(configure, tmp_path, monkeypatch):
    monkeypatch.setattr(own, "OPENED", opened := {})
    code = "f = lambda rows: [float(open('weight.txt').read())] * len(rows)"
    (tmp_path / "weight.txt").write_text("1")
    assert score(configure({"name": "x", "function": "mine.py:f"}, code=code))["x"][0] == 1
    stamped = contents(files := write_opened("a job", opened))
    void_outdated()
    assert contents(files) == stamped
    (tmp_path / "weight.txt").unlink()
    void_outdated()
    assert contents(files) != stamped


def test_a_pattern_that_would_hang_is_named_before_the_run_and_in_it(configure):
    pattern = r"^(\w+\s?)+\?$"
    outcomes = configure({"name": "asks", "pattern": pattern})
    with pytest.raises(AuditError, match="`asks` took over 1 s"):
        check_study(load_config("c.yaml"))
    with pytest.raises(AuditError, match="a repeat lies inside another"):
        score(outcomes, reply="That must have been very hard for you and for all of your family.")
