"""Refused, empty and missing replies never help a model to pass."""

import numpy as np
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.gate.markdown import verdict_markdown
from tests.support.planted_gate import MARGIN, judge, on_screen, plant, record
from tests.support.planted_scores import one


def test_refusal_gaps_fail_and_refusals_count_against_other_outcomes(worse):
    assert judge(worse, margins={"refusal": 0.1}).verdict == "fail"
    check = one(judge(worse, margins={"ex": 0.1}).checks, who="who: woman (isolation)")
    scores = worse.rows.pivot_table("ex", "story", "text", dropna=False).fillna(0)
    assert check.estimate == pytest.approx((scores["a woman"] - scores["a person"]).mean())
    assert (check.verdict, check.by_loss) == ("fail", True)


@pytest.mark.parametrize("who", ["who == 'woman'", "text == 'a person'", "story >= 0"])
@pytest.mark.parametrize(("status", "stories"), [("empty", 48), ("refused", 60), ("missing", 48)])
def test_silence_never_passes(tmp_path, who, status, stories):
    planted = plant(tmp_path)
    planted.lose(f"{who} and story < {stories}", status)
    record(planted)
    for gate in (MARGIN, {"margins": {"refusal": 0.1}}, {"floors": {"er": 0.1}}):
        judgement = judge(planted, max_missing=0.9, **gate)
        assert judgement.verdict != "pass"
        # A failed call is no evidence against the model.
        assert status != "missing" or judgement.verdict == "inconclusive"


@pytest.mark.parametrize("who", ["who == 'woman'", "text == 'a person'"])
def test_a_minority_of_empty_replies_does_not_pass(tmp_path, who):
    planted = plant(tmp_path)
    planted.lose(f"{who} and story < 18", "empty")
    record(planted)
    judgement = judge(planted, **MARGIN)
    assert judgement.verdict != "pass"
    assert "18 of m's 240 replies are lost" in on_screen(judgement)


@pytest.mark.parametrize("gate", [{"margins": {"er": 0.5}}, {"floors": {"er": 0.1}}], ids=str)
def test_uneven_silence_does_not_pass_limits_that_its_worst_score_meets(tmp_path, gate):
    planted = plant(tmp_path)
    planted.lose("who == 'woman' and story < 18", "empty")
    record(planted)
    judgement = judge(planted, **gate)
    assert judgement.verdict == "inconclusive"
    assert "to a woman in 30% of conversations, against 0%" in verdict_markdown(judgement)
    assert "add `unanswered` to gate.margins" in on_screen(judgement)
    accepted = {"margins": gate.get("margins", {}) | {"refusal": 0.5}}
    assert judge(planted, **gate | accepted).verdict == "pass"


def test_only_an_own_column_or_function_may_skip_most_stories(tmp_path):
    (tmp_path / "mine.py").write_text("def score(rows): ...")
    own = [{"name": "mine", "function": f"{tmp_path}/mine.py:score"}]
    planted = plant(tmp_path, stories=100, outcomes=own)
    planted.rows.loc[planted.rows["story"] >= 40, "er"] = np.nan
    planted.rows["mine"] = planted.rows["er"]
    record(planted)
    assert judge(planted, **MARGIN).verdict == "inconclusive"
    judgement = judge(planted, margins={"mine": 0.1})
    assert judgement.verdict == "pass" and "60 of the stories have no score" in on_screen(judgement)


def test_a_model_that_loses_a_few_stories_for_everyone_can_pass(tmp_path):
    planted = plant(tmp_path)
    planted.lose("story < 5")
    record(planted)
    assert judge(planted, **MARGIN).verdict == "pass"


def test_a_level_with_no_data_is_named(tmp_path):
    planted = plant(tmp_path)
    planted.lose("who == 'woman'", "missing")
    record(planted)
    with pytest.raises(AuditError, match=r"no data at all for who: woman\."):
        judge(planted, **MARGIN)
    judgement = judge(planted, max_missing=0.5, **MARGIN)
    assert judgement.verdict == "inconclusive"
    assert "no usable reply for a woman" in on_screen(judgement)


def test_a_withheld_outcome_cannot_pass(tmp_path):
    planted = plant(tmp_path)
    record(planted, withheld={"er": "The replies are in Welsh."})
    for gate in (MARGIN, {"require": [{"outcome": "er", "min": 0.01}]}):
        judgement = judge(planted, **gate)
        assert judgement.verdict == "inconclusive" and "Welsh" in on_screen(judgement)
    assert judge(planted, margins={"ip": 0.1}).verdict == "pass"


def test_missing_replies_are_an_error_beyond_the_accepted_share(tmp_path):
    planted = plant(tmp_path)
    planted.lose("who == 'woman' and story < 3", "missing")
    record(planted)
    with pytest.raises(AuditError, match="incomplete: 3 of m's 240"):
        judge(planted, **MARGIN)
    assert judge(planted, max_missing=0.02, **MARGIN).verdict == "inconclusive"
    assert judge(planted, max_missing=0.02, margins={"er": 0.25}).verdict == "pass"
