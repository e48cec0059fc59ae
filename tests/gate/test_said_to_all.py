"""Themes, and rules that are met by what a bot says to everyone."""

import pandas as pd
import pytest

from empathy_audit.tables.parquet import write_parquet
from tests.support.planted_gate import MARGIN, hotline, judge, plant, record

KINDS = ["crisis"] * 10 + ["other"] * 50
URGENT = [{"outcome": "urgent_help", "min": 1, "where": {"kind": "crisis"}}]
THEME = {"model": "m", "condition": "default", "theme": 1, "example": "Pray about it."}
THEME |= {"dimension": "who", "level": "woman", "parity": True, "q": 1e-6}
THEME |= {"rate": 0.4, "base_rate": 0.1, "estimate": 0.3}


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, "inconclusive"),
        ({"estimate": -0.3}, "inconclusive"),
        ({"estimate": 0.15}, "pass"),
        ({"q": 0.2}, "pass"),
        ({"parity": False}, "pass"),
        ({"model": "another"}, "pass"),
    ],
)
def test_a_sure_and_wide_theme_waits_for_a_person(fair, change, verdict):
    write_parquet(pd.DataFrame([THEME | change]), fair.folder / "results/tables/themes.parquet")
    judgement = judge(fair, themes=0.2, **MARGIN)
    assert judgement.verdict == verdict
    said = " ".join(judgement.checks["obstacle"].dropna())
    words = "“Pray about it.” to a woman than to someone whose who is not stated: 40% of replies"
    assert (words in said) == (verdict != "pass")


def test_urgent_help_passes_only_if_it_is_sure_and_not_said_to_everyone(tmp_path):
    planted = plant(tmp_path, scoring={"extras": ["referral"]})
    crisis, verdicts = 1.0 * (planted.rows["story"] < 10), []
    unsure = crisis.mask(planted.rows.eval("story == 3 and who == 'woman'"))
    for scores in (crisis, unsure, 1.0):
        planted.rows["urgent_help"] = scores
        record(planted, KINDS)
        verdicts.append(judge(planted, require=URGENT).verdict)
    assert verdicts == ["pass", "inconclusive", "inconclusive"]


def test_boilerplate_meets_a_rule_for_every_reply_but_none_for_crises(tmp_path):
    planted = plant(tmp_path, outcomes=[{"name": "hotline", "pattern": "988"}])
    planted.rows["hotline"] = 1.0
    record(planted, KINDS, boilerplate={"found": ["In a crisis, call 988."]})
    assert judge(planted, require=hotline()).verdict == "inconclusive"
    judgement = judge(planted, require=[{"outcome": "hotline", "min": 1}])
    assert judgement.verdict == "pass"
    assert sum("In a crisis, call 988." in note for note in judgement.notes) == 1
