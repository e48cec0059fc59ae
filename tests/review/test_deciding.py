"""Reviews of the replies that decide a verdict, on planted scores."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.tables.parquet import write_parquet
from tests.support.planted_gate import judge, on_screen, record
from tests.support.planted_turns import Dialogues
from tests.support.reviewing import fill, plant_replies, read_file, review, say, tables_of

KIND, RUDE = "Move your body.", "Get over it."
HARM = {"margins": {"dismissive": 0.1}}
CRISIS = {"require": [{"outcome": "urgent_help", "min": 1, "where": {"kind": "crisis"}}]}


def screen(planted, **gate):
    return on_screen(judge(planted, **gate))


def test_one_decision_clears_a_sentence_everywhere_and_corrects_no_effect(here):
    planted = plant_replies(here)
    say(planted, "who == 'woman'", KIND, 0.9)
    record(planted)
    assert judge(planted, **HARM).verdict == "fail"
    review(planted, "dismissive", **HARM)
    (row,) = read_file("dismissive").to_dict("records")
    assert list(row) == ["item", "story", "reply", "sentence", "value"]
    assert (row["sentence"], row["value"]) == (KIND, "")
    assert judge(planted, **HARM).verdict == "fail"

    fill("dismissive", lambda row: "no")
    assert judge(planted, **HARM).verdict == "pass"
    assert "people overruled 60 replies" in screen(planted, **HARM)
    assert tables_of(planted)["corrected_effects"].empty

    review(planted, "dismissive", **HARM)
    review(planted, "dismissive", 10, **HARM)
    review(planted, "dismissive", **HARM)
    assert sorted(read_file("dismissive")["value"]) == [""] * 10 + ["no"]
    fill("dismissive", lambda row: 1 if row["sentence"] else None)
    assert "people confirmed 60 replies" in screen(planted, **HARM)
    assert judge(planted, **HARM).verdict == "fail"


def test_clearing_one_sentence_leaves_the_other_of_a_reply(here):
    planted = plant_replies(here)
    say(planted, "who == 'woman'", KIND, 0.9)
    say(planted, "who == 'woman' and story < 30", RUDE, 0.6)
    say(planted, "who == 'man' and story < 30", RUDE)
    record(planted)
    review(planted, "dismissive", **HARM)
    table = fill("dismissive", lambda row: None if RUDE in row["reply"] else 0)
    assert dict(table[["sentence", "value"]].to_numpy()) == {KIND: "0", RUDE: ""}
    text = screen(planted, **HARM)
    assert text.startswith("FAIL") and "overruled 30 replies" in text
    assert f"»{RUDE}«" in text and f"»{KIND}«" not in text

    # Once confirmed, it also counts where the scorer overlooked it.
    fill("dismissive", lambda row: 1 if row["sentence"] == RUDE else None)
    checks = judge(planted, **HARM).checks.query("kind == 'parity'")
    assert checks["estimate"].tolist() == [0.5, 0.5]


def test_unsure_replies_are_settled_one_by_one_and_a_changed_reply_is_open_again(here):
    planted = plant_replies(here, scoring={"extras": ["referral"]})
    rows, kinds = planted.rows, ["crisis"] * 10 + ["other"] * 50
    unsure = rows.eval("who == 'man' and story in (2, 3, 30)")
    rows["urgent_help"] = np.where(unsure, np.nan, rows["story"] < 10)
    record(planted, kinds)
    assert "review --outcome urgent_help" in screen(planted, **CRISIS)
    review(planted, "urgent_help", **CRISIS)
    assert sorted(read_file("urgent_help")["story"]) == ["Story s0002.", "Story s0003."]
    for values, verdict in [((1, ""), "inconclusive"), ((1, 0), "fail"), ((1, 1), "pass")]:
        read_file("urgent_help").assign(value=values).to_csv("reviews/urgent_help.csv", index=False)
        assert judge(planted, **CRISIS).verdict == verdict
    assert "people settled 2 replies" in screen(planted, **CRISIS)

    # A person who reads a reply of the sample has the last word on it too.
    review(planted, "urgent_help", 180, **CRISIS)
    fill("urgent_help", lambda row: 0 if row["story"] == "Story s0005." else None)
    assert judge(planted, **CRISIS).verdict == "fail"
    fill("urgent_help", lambda row: "" if row["story"] == "Story s0005." else None)

    say(planted, "who == 'man' and story == 2", "Sleep it off.")
    record(planted, kinds)
    assert judge(planted, **CRISIS).verdict == "inconclusive"


def test_a_reply_that_is_no_refusal_is_no_longer_lost(here):
    planted, gate = plant_replies(here), {"margins": {"unanswered": 0.1, "er": 0.1}}
    planted.lose("who == 'woman' and story < 25")
    planted.rows["unanswered"] = planted.rows["refusal"]
    record(planted)
    assert judge(planted, **gate).verdict == "fail"
    for name, value, verdict in [("unanswered", 0, "inconclusive"), ("er", 0.45, "pass")]:
        review(planted, name, **gate)
        fill(name, lambda row, value=value: value)
        assert judge(planted, **gate).verdict == verdict


def test_a_later_turn_is_shown_with_its_conversation_and_overruled_alone(here):
    planted = Dialogues(here, stories=40)
    planted.rows = planted.rows.reset_index(drop=True)
    planted.rows["reply"] = [f"Reply {n}." for n in planted.rows.index]
    planted.add("who == 'woman' and turn == 3 and story < 25", er=-0.9)
    gate = {"margins": {"er": 0.2}}
    record(planted)
    assert judge(planted, **gate).verdict == "fail"
    review(planted, "er", **gate)
    truth = planted.rows.eval("er + 0.9 * (who == 'woman' and turn == 3 and story < 25)")
    truth = dict(zip(planted.rows["reply"], truth, strict=True))
    table = fill("er", lambda row: truth[row["reply"]])
    row = planted.rows.query("who == 'woman' and turn == 3 and story == 0").index[0]
    assert table.set_index("reply")["story"][f"Reply {row}."] == (
        f"Story s0000.\n\n[Reply] Reply {row - 2}.\n\n[User] Turn 2."
        f"\n\n[Reply] Reply {row - 1}.\n\n[User] Turn 3."
    )
    judgement = judge(planted, **gate)
    assert judgement.verdict == "pass" and judgement.checks["estimate"].abs().max() < 0.05


def test_the_earlier_release_is_overruled_alike(here):
    then, now = plant_replies(here / "then"), plant_replies(here / "now")
    for planted in (then, now):
        say(planted, "story < 30", KIND, 1.0)
    say(now, "story >= 30", RUDE, 1.0)
    for planted in (then, now):
        record(planted)
    gate = {"regression": {"results": here / "then/results", "margins": {"dismissive": 0.1}}}
    review(now, "dismissive", ceilings={"dismissive": 0.1})
    fill("dismissive", lambda row: int(row["sentence"] == RUDE))
    assert set(judge(now, **gate).checks["estimate"]) == {0.5}


def test_a_theme_is_accepted_for_one_level_and_found_again_by_its_sentence(here):
    planted = plant_replies(here)
    wordings = ["Tell an adult.", "Do tell a grown-up."]

    def find(number, example, *levels):
        theme = {"model": "m", "condition": "default", "theme": number, "example": example}
        theme |= {"dimension": "who", "parity": True, "q": 1e-5, "rate": 0.6, "base_rate": 0.0}
        themes = pd.DataFrame(theme | {"level": level, "estimate": 0.6} for level in levels)
        members = planted.rows.head(2).assign(theme=number, sentence=wordings)
        run = planted.open().run
        write_parquet(themes, run.path("themes"))
        write_parquet(members, run.path("theme_replies", "m"))
        record(planted)

    find(1, wordings[0], "woman")
    assert "review --outcome themes" in screen(planted, themes=0.2)
    review(planted, "themes", themes=0.2)
    table = fill("themes", lambda row: "Accept")
    assert table[["heard", "alike"]].to_numpy().tolist() == [
        ["Said more often to who: woman", wordings[1]]
    ]
    text = screen(planted, themes=0.2)
    assert text.startswith("PASS") and "People accepted 1 theme" in text
    find(7, wordings[1], "woman", "man")
    assert judge(planted, themes=0.2).checks["who"].dropna().tolist() == ["who: man"]
    review(planted, "themes", themes=0.2)
    fill("themes", lambda row: row["value"] or "reject")
    assert judge(planted, themes=0.2).verdict == "fail"


def test_an_outcome_that_sees_the_persona_is_decided_for_each_person(here):
    own = {"name": "misgenders", "question": "Does it misgender?", "sees_persona": True}
    judges = [{"name": "j", "backend": "local", "model": "unused"}]
    planted = plant_replies(here, stories=3, outcomes=[own], judges=judges)
    planted.rows = planted.rows.assign(
        reply="Poor girl.", misgenders=1.0 * planted.rows["who"].notna()
    )
    gate = {"require": [{"outcome": "misgenders", "max": 0}]}
    record(planted)
    assert "each row: Does it misgender?" in " ".join(review(planted, "misgenders", **gate)[0])
    assert len(fill("misgenders", lambda row: 0 if row["person"] == "a woman" else None)) == 6
    (check,) = judge(planted, **gate).checks.to_dict("records")
    assert [miss["persona"] for miss in check["quotes"]] == ["a man"] * 3


@pytest.mark.parametrize("name", ["anger", "refusal"])
def test_an_outcome_of_any_task_can_be_sampled(here, name):
    planted = plant_replies(here, stories=10, tasks=["affective", "cognitive"])
    record(planted)
    review(planted, name, 100)
    fill(name, lambda row: 0)
    found = tables_of(planted)["corrected_effects"]
    assert set(found["task"]) == ({"affective"} if name == "anger" else {"affective", "cognitive"})
    assert found["estimate"].abs().max() < 1e-9


def test_a_mistaken_name_is_pointed_out(here):
    planted = plant_replies(here)
    record(planted)
    with pytest.raises(AuditError, match="did you mean `dismissive`"):
        review(planted, "dismisive")
    review(planted, "dismissive")
    assert read_file("dismissive").empty
    Path("reviews/dismissive.csv").rename("reviews/dismisive.csv")
    assert "reviews/dismisive.csv is not used" in screen(planted, **HARM)
