"""Effects and findings by turn."""

import pytest
from scipy.stats import false_discovery_control

from benchmarks.fair_turns import CASES, findings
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
