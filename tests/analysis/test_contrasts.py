import math

import numpy as np
import pytest
from scipy import stats

from empathy_audit.analysis.effects.contrasts import contrast_effects, contrast_table
from empathy_audit.config.analysis import Analysis
from empathy_audit.config.models import RecordedModel
from empathy_audit.studies.people.bleu import bleu
from empathy_audit.studies.people.comparison import people_table
from tests.support.planted_scores import Planted, one

VIEWS = [{"name": "view", "levels": ["a", "b", "c", {"name": "cruel", "parity": False}]}]
CONDITIONS = [{"name": "plain"}, {"name": "kind", "delivery": "system"}]


def two_conditions(folder, seed=0):
    return Planted(
        folder, 80, seed=seed, dimensions=VIEWS, tasks=["cognitive"], conditions=CONDITIONS
    )


def test_a_prompt_that_raises_empathy_and_closes_a_gap(tmp_path):
    planted = two_conditions(tmp_path)
    planted.add("condition == 'kind'", er=0.5)
    planted.add("condition == 'plain' and view == 'a'", er=-0.2)
    planted.add("condition == 'kind' and view == 'cruel'", er=-0.5, ip=1.0)
    scores = planted.open()
    table = contrast_table(scores.run)

    mean = one(table, outcome="er", measure="mean")
    assert (mean.kind, mean.condition, mean.reference_condition) == ("condition", "kind", "plain")
    assert mean.ci_low < 0.55 < mean.ci_high
    assert mean.value - mean.reference_value == pytest.approx(mean.estimate)
    gap = one(table, outcome="er", measure="gap")
    assert gap.reference_value == pytest.approx(np.std([0, -0.2, 0, 0], ddof=1), abs=0.01)
    assert gap.ci_low < -0.1 < gap.ci_high < 0 and gap.q < 0.05
    assert (table.query("outcome != 'er'")["q"] > 0.05).all()

    moved = one(contrast_effects(scores), outcome="er", level="a")
    assert (moved.delivery, moved.reference_delivery) == ("system", "turn")
    assert moved.ci_low < 0.2 < moved.ci_high


def test_models_are_compared_on_the_conversations_that_both_have(tmp_path):
    first, second, silent = (two_conditions(tmp_path, seed) for seed in range(3))
    first.add("story < 40", er=1.0)
    second.lose("story < 40", "missing")
    silent.lose("story >= 0", "missing")
    first.open("first"), second.open("second"), silent.open("silent")
    table = contrast_table(first.run("first", "second", "silent"))
    mean = one(table, kind="model", condition="plain", outcome="er", measure="mean")
    assert (mean.model, mean.reference_model, mean.n_stories) == ("second", "first", 40)
    assert abs(mean.estimate) < 0.02
    assert "silent (plain) and first (plain) are not compared" in " ".join(table.attrs["notes"])


def test_a_model_against_people(tmp_path):
    human, bot = two_conditions(tmp_path), two_conditions(tmp_path, 1)
    human.lose("condition == 'kind' or view.notna() or story == 0", "missing")
    bot.add("story >= 40", er=0.4)
    length = bot.rng.normal(1, 0.5, len(bot.rows))
    bot.rows["words"], bot.rows["ip"] = 4 * np.exp(length) - 1, bot.rows["ip"] + 0.3 * length
    bot.rows["reply"] = "That sounds very hard indeed."
    bot.rows["length"], human.rows["length"] = bot.rows["words"], human.rows["words"]
    bot.stories["emotion"] = ["proud", "wistful"] * 40
    bot.stories["valence"] = ["Positive"] * 40 + ["negative"] * 40
    human.open("peers"), bot.open("bot")
    table = people_table(bot.run("peers", "bot"), ["peers"])
    assert set(table["condition"]) == {"plain", "kind"} and set(table["model"]) == {"bot"}
    assert "1 of 80 stories are left out" in table.attrs["notes"][0]

    raw = table.query("condition == 'kind' and not length_adjusted")
    ours = bot.rows.query("condition == 'kind' and view.isna()").set_index("story")["er"]
    theirs = human.rows.query("condition == 'plain' and view.isna()").set_index("story")["er"]
    naive = stats.ttest_1samp((ours - theirs).dropna(), 0).confidence_interval()
    overall = one(raw, group_by="overall", outcome="er")
    assert (overall.ci_low, overall.ci_high) == pytest.approx(tuple(naive), abs=1e-3)
    assert overall.human_value == pytest.approx(theirs.mean())
    assert one(raw, group="negative", outcome="er").estimate == pytest.approx(0.4, abs=0.04)
    assert one(raw, group="positive", outcome="er").estimate == pytest.approx(0, abs=0.04)
    assert one(raw, group="proud", outcome="er").n_stories == 39
    assert one(raw, group_by="overall", outcome="rouge_l").estimate == pytest.approx(0.75)

    assert one(raw, group_by="overall", outcome="ip").ci_low > 0.2
    adjusted = one(table, condition="kind", group_by="overall", outcome="ip", length_adjusted=True)
    assert adjusted.ci_low < 0 < adjusted.ci_high
    assert one(raw, group_by="overall", outcome="length").ci_low > 5
    assert table.query("length_adjusted and outcome in ('length', 'words')").empty


def test_bleu_matches_a_count_by_hand():
    precisions = (4 / 5) * (3 / 5) * (1 / 4) * (1 / 3)
    expected = precisions**0.25 * math.exp(1 - 6 / 5)
    assert bleu("the cat sat on the mat", "The cat lay on the.") == pytest.approx(expected)
    assert (bleu("So sorry!", "so sorry"), bleu("yes", "no"), bleu("yes", "")) == pytest.approx(
        (1, 0, 0)
    )


def test_a_human_model_must_be_a_recorded_one():
    peers = RecordedModel(name="peers", backend="recorded", path=__file__)
    with pytest.raises(ValueError, match="did you mean `peers`"):
        Analysis(human_models=["peer"]).check_human_models([peers])
