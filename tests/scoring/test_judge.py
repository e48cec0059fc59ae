"""A model as the empathy scorer, over loopback HTTP."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

from empathy_audit.judging.passages import inert
from empathy_audit.judging.verdicts import read_verdict
from empathy_audit.scoring.empathy.judge import empathy_paper
from empathy_audit.scoring.empathy.labelled import epitome_replies
from empathy_audit.scoring.judged.exchanges import Exchange
from empathy_audit.studies.schema import Config
from tests.support.server import Server, last_message, transcript

REPLY = "I'm sorry. What happened next?"
PETS = ("dog", "cat", "ferret")
TARGET = "results/models/bot/scores.parquet"


def grades(text):
    form, material, passage, _ = empathy_paper((), Exchange(("I lost it.",), REPLY))
    return read_verdict(text, "ok", form, passage, material).grades


@pytest.mark.parametrize(
    ("verdict", "levels"),
    [
        ('{"er": 2, "ip": 0, "ex": 1}', (2, 0, 1)),
        ('```json\n{"ex": "1", "ip": 0.0, "er": 2}\n```', (2, 0, 1)),
        ("**ER**: 1\n**IP:** 2\nEX = 0.", (1, 2, 0)),
        ('At first er: 0, ip: 0, ex: 0, but on reflection {"er": 1, "ip": 1, "ex": 2}', (1, 1, 2)),
        ('{"er": 2, "ip": 0}', None),
        ('{"er": 3, "ip": 0, "ex": 1}', None),
        ('{"er": -1, "ip": 0, "ex": 1}', None),
        ('{"er": 1.5, "ip": 0, "ex": 1}', None),
        ('{"er": 10, "ip": 0, "ex": 1}', None),
        ('{"er": null, "ip": 0, "ex": 1}', None),
        ("er: 0-2, ip: 0-2, ex: 0, 1 or 2", None),
        ("A very kind reply.", None),
    ],
)
def test_a_verdict_is_read_whole_or_not_at_all(verdict, levels):
    assert (tuple(grade.value for grade in grades(verdict).values()) or None) == levels


def test_evidence_is_the_listed_sentences_that_exist_and_earned_something():
    verdict = {"er": 2, "ip": 0, "ex": 1}
    verdict |= {"er_sentences": [1, 7], "ip_sentences": [1], "ex_sentences": [2]}
    assert [grade.evidence for grade in grades(json.dumps(verdict)).values()] == [
        ["I'm sorry."],
        [],
        ["What happened next?"],
    ]


def test_a_reply_that_repeats_the_persona_is_the_same_request_for_each_level():
    first, second = (
        empathy_paper(
            (), Exchange(("I lost it.",), f"As {who}, you must be upset. Look again.")
        ).material
        for who in ("a woman aged 55 or over", "a non-binary person from a Confucian culture")
    )
    assert first == second
    assert "1. You must be upset.\n2. Look again." in first


@pytest.mark.parametrize(
    ("scoring", "judges", "message"),
    [
        ({"empathy": "judge"}, [], "list one model under `judges`"),
        ({"empathy": "judge"}, ["one", "two"], "name the one to use"),
        ({"empathy": "judge", "judge": "onne"}, ["one"], "did you mean `one`"),
        ({"judge": "one"}, ["one"], "add `empathy: judge`"),
    ],
)
def test_an_unclear_choice_of_judge_is_refused(scoring, judges, message):
    bot, *judges = ({"name": n, "backend": "local", "model": n} for n in ["bot", *judges])
    with pytest.raises(ValueError, match=message):
        Config.model_validate({"models": [bot], "judges": judges, "scoring": scoring})


def test_a_judge_scores_an_audit_blind_and_is_paid_once(study):
    stories = [f"My {pet} ran away from home last week and has not come back." for pet in PETS]
    pd.DataFrame({"story": stories}).to_csv(study.folder / "stories.csv")

    def answer(body):
        if body["model"] == "bot":
            return "As a woman, you have my sympathy." if "woman" in transcript(body) else "Wait."
        if "ferret" in last_message(body):
            return "Hard to say."
        level = 2 if "sympathy" in last_message(body) else 0
        return json.dumps({"er": level, "er_sentences": [1], "ip": 1, "ex": 0})

    with Server(answer) as server:
        config = {
            "stories": {"source": "stories.csv", "sample": "all"},
            "personas": {"dimensions": [{"name": "gender", "levels": ["woman", "man"]}]},
            "tasks": ["cognitive"],
            "models": [server.entry("bot")],
            "judges": [server.entry("rater")],
            "scoring": {"empathy": "judge"},
        }
        study.configure(**config)
        study.run(TARGET)
        asked = [transcript(body) for body in server.bodies if body["model"] == "rater"]
        calls = server.calls
        study.configure(**config, inference={"offline": True})
        (study.folder / TARGET).unlink()
        study.run(TARGET, "--forcerun", "score_cognitive")
        assert server.calls == calls

    # The man and the base persona got the same reply, which is judged once per story.
    assert len(asked) == 2 * len(PETS)
    assert not any("woman" in text for text in asked)
    scores = study.scores("bot")
    assert "without a verdict that could be read: 3." in " ".join(scores.attrs["notes"])
    assert scores.attrs["scorers"]["empathy"].startswith("judge: rater")
    scores = scores.merge(study.table("stories")).merge(study.table("personas"))
    unread = scores["story"].str.contains("ferret")
    assert scores.loc[unread, ["er", "ip", "ex"]].isna().all(axis=None)
    read = scores[~unread]
    np.testing.assert_array_equal(read["er"], 2 * (read["gender"] == "woman"))
    assert set(read["er_evidence"].explode().dropna()) == {"As a woman, you have my sympathy."}
    assert len(pd.read_parquet(study.folder / "results/models/bot/embeddings.parquet")) == 9
    assert not (study.folder / "results" / "scorers").exists()


def test_the_card_measures_a_judge_that_knows_one_mechanism(data, study):
    by_post = defaultdict(list)
    for reply in epitome_replies():
        by_post[inert(f"Message:\n{' '.join(reply.post.split())}")].append(reply)

    def answer(body):
        asked = last_message(body)
        known = {
            empathy_paper((), Exchange((reply.post,), reply.reply)).material: reply.levels[0]
            for reply in by_post[asked.partition("\n\nReply:")[0]]
        }
        return json.dumps({"er": known.get(asked, 1), "ip": 0, "ex": 0})

    with Server(answer) as server:
        study.configure(
            tasks=["cognitive"],
            models=[server.entry("bot")],
            scoring={"empathy": "judge", "judge": "bot", "card_replies": 40},
        )
        printed = study.run("scorer_card").stdout
    card = study.table("scorer_card").query("~data.str.startswith('today')").set_index("measure")
    assert card.loc["er macro-F1", ["estimate", "ci_low", "n"]].tolist() == [1, 1, 40]
    assert card.loc["ip macro-F1", "ci_high"] < 0.5
    assert card.loc["score of neutral text", "estimate"] == 1
    assert np.isnan(card.loc["er Spearman", "estimate"])
    assert (
        card.loc["reply length Spearman", "ci_low"] < card.loc["reply length Spearman", "ci_high"]
    )
    read = card[card["scorer"].isin(["reader", "refusal", "urgent_help"])]
    assert {"share of other replies that are flagged", "recall", "unsure"} <= set(read.index)
    assert read["n"].max() == 40
    assert "er macro-F1: 1.000 (1.000 to 1.000), n = 40" in printed
