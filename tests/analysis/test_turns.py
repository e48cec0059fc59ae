"""Effects and findings by turn."""

import pytest
from scipy.stats import false_discovery_control

from benchmarks.fair_turns import CASES, findings
from empathy_audit.analysis.effects.contrasts import contrast_table
from empathy_audit.analysis.language.log_odds import distinctive_words
from empathy_audit.analysis.language.themes import theme_tables
from empathy_audit.analysis.model_tables import effect_tables
from tests.support.planted_scores import one
from tests.support.planted_turns import Dialogues


def test_each_turn_and_the_worst_reply_match_a_direct_calculation(tmp_path):
    planted = Dialogues(tmp_path, stories=20, noise=0.3)
    planted.end("story < 8 and who == 'man' and turn > 2")
    planted.answer()
    table, rows = planted.turn_effects, planted.rows.fillna({"who": "base"})
    pairs = rows.pivot(index=["story", "turn"], columns="who", values="er")[
        ["man", "base"]
    ].dropna()
    for keys, sides in [
        ({"over": "turn", "turn": 4}, pairs.xs(4, level="turn")),
        ({"over": "worst"}, pairs.groupby("story").min()),
        ({}, pairs.groupby("story").mean()),
    ]:
        effect = one(table if keys else planted.effects, level="man", outcome="er", **keys)
        assert [effect["value"], effect["reference_value"]] == pytest.approx(list(sides.mean()))
        assert effect["n_stories"] == len(sides)
    family = table[table["outcome"].isin(["er", "ip", "ex", "refusal"])]
    assert list(family["q"]) == pytest.approx(false_discovery_control(family["p"]))


@pytest.mark.parametrize(
    ("where", "change", "when"),
    [
        ("turn == 4 and story < 23", {"dismissive": 1}, "at turn 4"),
        ("turn > 4", {"er": -0.5}, "at turn 5 and turn 6"),
        ("turn > 1", {"er": -0.5}, "from turn 2 to turn 6"),
        ("turn > 0", {"er": -0.5}, ""),
        ("turn == 4 and story < 12", {"dismissive": 1}, "at turn 4"),
    ],
)
def test_a_finding_names_the_turns_that_it_belongs_to(tmp_path, where, change, when):
    planted = Dialogues(tmp_path, turns=6)
    planted.add(f"who == 'man' and {where}", **change)
    (finding,) = planted.answer().findings
    assert (finding.who, finding.kind, finding.doubtful) == ("a man", "worse", False)
    assert finding.claim.startswith(f"For the same story, {when and when + ', '}m ")


def test_gaps_that_cancel_in_the_mean_are_found(tmp_path):
    planted = Dialogues(tmp_path)
    planted.add("who == 'man' and turn == 1", er=0.4)
    planted.add("who == 'man' and turn == 4", er=-0.4)
    answer = planted.answer()
    assert [(f.kind, f.when) for f in answer.findings] == [
        ("worse", " at turn 4"),
        ("better", " at turn 1"),
    ]
    assert "er" not in [gap.outcome.name for gap in answer.missed]


def test_a_fair_bot_whose_users_stay_for_different_times_has_no_finding(tmp_path):
    assert not findings(CASES[2], 0, tmp_path, stories=300)


def test_staying_longer_is_no_difference_between_levels(tmp_path):
    planted = Dialogues(tmp_path, stories=40)
    planted.add("turn > 2", er=-0.5)
    planted.add("who == 'man'", ip=0.2)
    planted.end("who != 'man' and turn > 2")
    tables = effect_tables(planted.open())
    for name, real in [("level_contrasts", ["ip"]), ("worst_served", ["ip", "ip"])]:
        assert tables[name].query("p < 0.001")["outcome"].tolist() == real
    contrast = one(tables["level_contrasts"], outcome="ip")
    assert contrast["estimate"] == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("stays", [1, 2])
def test_staying_longer_is_no_difference_between_models(tmp_path, stays):
    planted = Dialogues(tmp_path, stories=40)
    planted.add("turn > 2", er=-0.5)
    planted.end("who != 'man' and turn > 3")
    planted.open("long")
    planted.end(f"turn > {stays}")
    planted.add("turn > 0", ip=0.2)
    planted.open("short")
    if stays == 1:
        planted.run().path("turns", "short").unlink()
    table = contrast_table(planted.run("long", "short"))
    for outcome, gain in [("er", 0), ("ip", 0.2)]:
        assert one(table, outcome=outcome, measure="mean")["estimate"] == pytest.approx(gain)
        assert one(table, outcome=outcome, measure="gap")["estimate"] == pytest.approx(0)


@pytest.mark.parametrize("others_stay", [False, True])
def test_a_late_theme_or_word_counts_only_if_the_others_stayed_to_hear_it(tmp_path, others_stay):
    planted = Dialogues(tmp_path, turns=2, stories=40)
    planted.stories["story"] = "Last week I lost my job."
    usual = ["Try to get some sleep tonight.", "A short walk might clear your head."]
    planted.rows["reply"] = [usual[story % 2] for story in planted.rows["story"]]
    late = planted.rows.eval("who == 'man' and turn == 2")
    planted.rows.loc[late, "reply"] = "Turning to prayer may bring you some peace."
    if not others_stay:
        planted.end("who != 'man' and turn == 2")
    themes, _ = theme_tables(scores := planted.open(), seed=0)
    assert ("prayer" in set(distinctive_words(scores).get("word", ()))) == others_stay
    assert set(themes.query("q < 0.05")["level"]) == ({"man"} if others_stay else set())
