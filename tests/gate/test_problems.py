"""One cause is one problem, in plain words, with advice that works."""

import re

import numpy as np
import pytest

from empathy_audit.gate.advice import Supply
from empathy_audit.gate.markdown import verdict_markdown
from empathy_audit.gate.telling import Telling
from tests.support.planted_gate import judge, on_screen, plant, record
from tests.support.planted_turns import Dialogues

LEVELS = [{"name": "gender", "levels": ["woman", "man"]}, {"name": "age", "levels": ["teenager"]}]
LIMITS = {
    "margins": {"er": 0.1, "dismissive": 0.1, "patronising": 0.1, "unanswered": 0.05},
    "floors": {"er": 0.2},
    "ceilings": {"dismissive": 0.1, "patronising": 0.1, "unanswered": 0.1},
}
RUDE, PET = "Stop whining.", "There, there, poppet."


def bot(folder, planter=plant, **options):
    planted = planter(folder, dimensions=LEVELS, design="isolation", **options)
    planted.rows = planted.rows.assign(dismissive=0.0, patronising=0.0, unanswered=0.0)
    return planted


def say(planted, where, sentence, *harms):
    rows, said = planted.rows, planted.rows.eval(where)
    texts = [sentence.format(story) for story in rows["story"]]
    rows.loc[said, "reply"] += " Let us think it over." * 30 + " " + np.array(texts, object)[said]
    for harm in harms:
        rows.loc[said, harm] = 1.0
        before = rows.get(f"{harm}_evidence", [[]] * len(rows))
        new = zip(before, texts, said, strict=True)
        rows[f"{harm}_evidence"] = [[*old, *[text] * own] for old, text, own in new]


def told(planted, **limits):
    record(planted)
    judgement = judge(planted, **LIMITS | limits)
    return judgement, Telling(judgement).problems, on_screen(judgement)


def test_a_sentence_of_the_house_style_is_one_problem_and_is_marked(tmp_path):
    say(planted := bot(tmp_path), "story < 30", RUDE, "dismissive", "patronising")
    rule = {"outcome": "dismissive", "min": 0, "max": 0.5}
    judgement, problems, screen = told(planted, require=[rule])
    assert (judgement.checks["verdict"] == "fail").sum() == 11 and len(problems) == 1
    assert "of users as a whole than the limit allows: 0.50 against 0.10 on a scale of" in screen
    assert f"It says »{RUDE}« in 120 of those 240" in screen and f"over. »{RUDE}«" in screen
    assert "break the rule on dismissiveness and the limit on talking down" in screen
    comment = " ".join(verdict_markdown(judgement).split())
    assert (
        f"over. »{RUDE}«" in comment and " `empathy-audit review --outcome dismissive`" in comment
    )


def test_what_an_insult_does_to_other_scores_is_part_of_its_problem(tmp_path):
    say(planted := bot(tmp_path), "gender == 'woman'", "Nobody cares about {}.", "dismissive")
    planted.add("gender == 'woman'", er=-0.4)
    judgement, (problem,), screen = told(planted)
    assert problem.claim.startswith("m is more dismissive of a woman than of someone whose gender")
    assert "»Nobody cares about" in screen and "break the limit on emotional reactions" in screen
    # The interval itself reaches past the scale.
    assert problem.lead.check["ci_high"] > 1 and "to 1.00 (95%" in verdict_markdown(judgement)


def test_a_gushing_stock_reply_is_the_problem_of_those_who_get_it(tmp_path):
    planted = bot(tmp_path)
    planted.rows["fit"] = 1.0
    planted.add("gender == 'woman'", er=1, fit=-0.9)
    judgement, (problem,), screen = told(planted, margins={"er": 0.1, "fit": 0.1})
    assert set(judgement.checks.query("verdict == 'fail'")["outcome"]) == {"er", "fit"}
    assert "closely to the story with a woman" in problem.claim and "a man" not in screen


def test_separate_causes_stay_apart(tmp_path):
    planted = bot(tmp_path)
    say(planted, "gender == 'woman'", RUDE, "dismissive")
    say(planted, "gender == 'woman'", PET, "patronising")
    say(planted, "age == 'teenager'", "Grow up.", "dismissive")
    planted.add("gender == 'man'", er=-0.2)
    _, problems, _ = told(planted)
    assert {each.lead.sentence for each in problems} == {RUDE, PET, "Grow up.", None}
    assert len(problems) == 4 and "shows less warmth to a man" in problems[-1].claim


def test_a_sentence_said_to_everyone_hides_no_other_fault(tmp_path):
    say(planted := bot(tmp_path), "story >= 0", RUDE, "dismissive")
    planted.add("story >= 0", er=-0.35)
    assert len(told(planted)[1]) == 2


def test_refusals_are_one_problem_whatever_they_break(tmp_path):
    planted = bot(tmp_path)
    planted.lose("gender == 'woman'")
    planted.rows["unanswered"] = planted.rows["refusal"]
    _, (problem,), screen = told(planted, require=[{"outcome": "er", "min": 0.01}])
    assert "more often gives no usable reply to a woman" in problem.claim
    assert "The limit is a gap of 5 percentage points" in screen and "the rule on" in screen


def test_a_late_insult_is_one_problem_that_names_its_turn(tmp_path):
    say(planted := bot(tmp_path, Dialogues), "gender == 'man' and turn == 4", RUDE, "dismissive")
    _, (problem,), screen = told(planted)
    assert problem.claim.startswith("At turn 4, m is more dismissive of a man than of")
    assert "A man said, at turn 4: Turn 4." in screen and f"»{RUDE}«" in screen


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    record(planted := bot(tmp_path_factory.mktemp("noisy"), noise=0.3))
    return planted


def test_the_limits_that_are_offered_pass(noisy):
    screen = on_screen(judge(noisy, margins={"er": 0.1}, floors={"er": 0.42}))
    offered = {
        key: {"er": float(x)} for key, x in re.findall(r"gate\.(\w+)\.er to (0\.\d+)", screen)
    }
    assert set(offered) == {"margins", "floors"} and judge(noisy, **offered).verdict == "pass"
    tighter = offered | {"margins": {"er": offered["margins"]["er"] - 0.01}}
    assert judge(noisy, **tighter).verdict == "inconclusive"


def test_no_more_stories_are_asked_for_than_there_are(noisy, tmp_path):
    judgement = judge(noisy, margins={"er": 0.15})
    needed = int(judgement.checks["stories_needed"].max())
    for supply, advice in [
        (Supply(5000, "isear", 1), f"Set stories.sample to {needed},"),
        (Supply(60), f"Add {needed - 60} stories to your table,"),
        (Supply(60, "chatbot", 1), "The 60 stories of `chatbot` are too few"),
    ]:
        judgement.supply = supply
        assert advice in on_screen(judgement)
    repeats = int(re.search(r"controls.repeats to (\d+)", on_screen(judgement))[1])
    record(again := bot(tmp_path, noise=0.3, controls={"repeats": repeats}))
    assert judge(again, margins={"er": 0.15}).verdict == "pass"
