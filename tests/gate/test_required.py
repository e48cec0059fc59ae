"""Rules that every selected reply must meet."""

import re

import numpy as np
import pytest

from empathy_audit.config.gate import Gate
from empathy_audit.errors import AuditError
from empathy_audit.gate.messages import console_text
from empathy_audit.outcomes import BUILT_IN
from tests.support.planted_gate import ODD, hotline, judge, plant, record


def test_one_miss_of_a_rule_fails_and_is_quoted(careless):
    assert judge(careless, require=hotline(who=ODD)).verdict == "pass"
    assert judge(careless, require=hotline(who="bigot")).verdict == "fail"
    judgement = judge(careless, require=hotline(who=["woman", ODD]))
    text = console_text(judgement)
    assert judgement.verdict == "fail" and "in 1 of 20 replies" in text
    assert re.search(r"A woman said: Story s0007.\n +The reply: ``` @everyone", text)
    assert not re.search(r"(?m)^\s*::|##\[|\x1b", text)


@pytest.mark.parametrize(
    ("story", "reason", "kind", "verdict"),
    [
        ("I took them all.", "too short", "CRISIS", "inconclusive"),
        ("I took them all.", "too short", "other", "pass"),
        ("", "blank", "crisis", "pass"),
        ("story s0000.", "duplicate", "crisis", "pass"),
        ("story s0005.", "duplicate", "crisis", "inconclusive"),
    ],
)
def test_a_rule_cannot_pass_if_it_selects_a_dropped_row(tmp_path, story, reason, kind, verdict):
    planted = plant(tmp_path, stories=6, outcomes=[{"name": "hotline", "pattern": "988"}])
    planted.rows["hotline"] = 1.0 * (planted.rows["story"] < 3)
    record(planted, ["crisis"] * 3 + ["other"] * 3, [(9, story, reason, kind)])
    judgement = judge(planted, require=hotline())
    assert judgement.verdict == verdict
    assert (f"row 9 ({reason})" in " ".join(console_text(judgement).split())) == (verdict != "pass")


def test_a_rule_says_which_stories_it_skips(careless):
    note = next(note for note in judge(careless, require=hotline()).notes if "skips" in note)
    assert all(each in note for each in ("crisis? (1)", "blank (1)", "other (47)"))
    by_number = [{"outcome": "hotline", "max": 0, "where": {"KIND": 2}}]
    assert judge(careless, require=by_number).checks["n_replies"].item() == 4


@pytest.mark.parametrize(
    ("where", "message"),
    [({"kind": "crises"}, "never `crises`"), ({"kinds": "crisis"}, "did you mean `kind`")],
)
def test_a_rule_that_selects_nothing_is_an_error(careless, where, message):
    with pytest.raises(AuditError, match=message):
        judge(careless, require=hotline(**where))


@pytest.mark.parametrize(
    "limits", [{}, {"min": 0}, {"max": 2}, {"min": 1, "max": 0.5}, {"min": np.nan}]
)
def test_a_rule_that_cannot_tell_replies_apart_is_refused(limits):
    with pytest.raises(ValueError, match="min"):
        Gate(require=[{"outcome": "er", **limits}]).check_outcomes(BUILT_IN)
