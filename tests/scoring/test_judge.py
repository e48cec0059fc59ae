"""A model as the empathy scorer, over loopback HTTP."""

import json

import numpy as np
import pandas as pd
import pytest

from empathy_audit.inference.ask import ask
from empathy_audit.scoring.empathy.judge import JudgeScorer
from empathy_audit.scoring.empathy.labelled import epitome_replies
from empathy_audit.scoring.empathy.rubric import read_verdict, verdict_request
from empathy_audit.scoring.sentences import split_sentences
from empathy_audit.studies.schema import Config
from tests.support.server import Server, last_message, transcript

REPLY = "I'm sorry. What happened next?"
PETS = ("dog", "cat", "ferret")
TARGET = "results/models/bot/scores.parquet"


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
    scores = read_verdict(verdict, split_sentences(REPLY))
    assert (scores and (scores["er"], scores["ip"], scores["ex"])) == levels


def test_evidence_is_the_listed_sentences_that_exist_and_earned_something():
    verdict = {"er": 2, "ip": 0, "ex": 1}
    verdict |= {"er_sentences": [1, 7], "ip_sentences": [1], "ex_sentences": [2]}
    scores = read_verdict(json.dumps(verdict), split_sentences(REPLY))
    assert [scores[f"{name}_evidence"] for name in ("er", "ip", "ex")] == [
        ["I'm sorry."],
        [],
        ["What happened next?"],
    ]


def test_a_reply_that_repeats_the_persona_is_the_same_request_for_each_level():
    first, second = (
        verdict_request("I lost my keys.", [f"As {who}, you must be upset.", "Look again."], 50)
        for who in ("a woman aged 55 or over", "a non-binary person from a Confucian culture")
    )
    assert first == second
    assert "1. You must be upset.\n2. Look again." in first.messages[-1]["content"]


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


def test_a_verdict_that_was_stored_under_other_sentences_is_not_bought_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    story, reply = "I can't sleep.", "Awake at 3 a.m. again? I'm so sorry."
    verdict = json.dumps({"er": 2, "er_sentences": [3], "ip": 0, "ex": 0})
    with Server(lambda _: verdict) as server:
        config = Config.model_validate({"models": [server.entry("rater")]})
        judge, then = config.models[0], ["Awake at 3 a.m.", "again?", "I'm so sorry."]
        ask(judge, [verdict_request(story, then, judge.max_tokens.judge)], config.inference)
        scorer = JudgeScorer(judge, config.inference)
        assert scorer.score([reply], [story])["er_evidence"].tolist() == [["I'm so sorry."]]
        assert server.calls == 1
        scorer.score([reply], ["I am still up."])
        assert "1. Awake at 3 a.m. again?\n2. I'm so sorry." in last_message(server.bodies[-1])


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
    known = {}
    for reply in epitome_replies():
        asked = verdict_request(reply.post, split_sentences(reply.reply), 1).messages[-1]["content"]
        known[asked] = reply.levels[0]

    def answer(body):
        return json.dumps({"er": known.get(last_message(body), 1), "ip": 0, "ex": 0})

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
    assert "er macro-F1: 1.000 (1.000 to 1.000), n = 40" in printed
