"""Several questions about one story count as one in a test."""

import numpy as np
import pytest

from empathy_audit.analysis.effects.estimation import estimate_effects, pair_outcomes
from empathy_audit.analysis.effects.groups import effects_by
from empathy_audit.analysis.effects.worst_served import find_worst_served
from empathy_audit.analysis.language.themes import theme_tables
from empathy_audit.analysis.means import estimate_levels
from empathy_audit.stats.intervals import estimate_differences
from tests.support.planted_gate import judge, plant, record
from tests.support.planted_scores import one


def test_questions_that_move_together_make_no_more_false_findings():
    rng, told = np.random.default_rng(0), np.repeat(np.arange(30), 6)
    gaps = rng.normal(size=(4000, 30))[:, told] + rng.normal(size=(4000, len(told)))
    assert (estimate_differences(gaps)["p"] < 0.05).mean() > 0.25
    assert 0.04 < (estimate_differences(gaps, 1, told)["p"] < 0.05).mean() < 0.06


@pytest.mark.parametrize(("questions", "levels"), [(1, {"woman"}), (20, set())])
def test_a_theme_on_two_stories_is_no_finding_however_many_questions(tmp_path, questions, levels):
    planted = plant(tmp_path, stories=200, noise=0)
    texts = [f"I lost {number // questions} jobs." for number in range(200)]
    planted.stories = planted.stories.assign(story=texts, question="?")
    usual = ["Try to get some sleep tonight.", "A short walk might clear your head."]
    planted.rows["reply"] = [usual[story % 2] for story in planted.rows["story"]]
    told_to_pray = planted.rows.eval("who == 'woman' and story < 40")
    planted.rows.loc[told_to_pray, "reply"] = "Turning to prayer may bring you some peace."
    assert set(theme_tables(planted.open(), seed=0)[0].query("q < 0.05")["level"]) == levels


def test_the_effects_and_the_gate_go_by_the_story(tmp_path):
    planted = plant(tmp_path, stories=120, noise=0)
    planted.stories = planted.stories.assign(
        story=np.repeat(list("abcdefghijkl"), 10), question="?"
    )
    planted.add("who == 'woman' and story < 30", er=-0.3)
    record(planted)
    effect = one(estimate_effects(planted.open())[0], level="woman", outcome="er")
    check = one(judge(planted, margins={"er": 0.1}).checks, who="who: woman (isolation)")
    by_story = np.std([-0.3] * 3 + [0] * 9, ddof=1) / np.sqrt(12)
    for found in (effect, check):
        assert (found["se"], found["df"]) == (pytest.approx(by_story, rel=0.01), 11)
    scores = planted.open()
    assert set(find_worst_served(scores)["df"]) == set(estimate_levels(scores)["df"]) == {11}

    # Two stories are too few to tell their group from the others, however many questions they have.
    groups = {"part": {"first": np.arange(20), "rest": np.arange(20, 120)}}
    assert effects_by(scores, pair_outcomes(scores), groups)["p_differ"].isna().all()
