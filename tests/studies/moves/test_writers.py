"""Both writers, trained by the real code on a few examples, from Python and in the workflow."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from empathy_audit import AuditError, rephrase_advice, reply_with_intent
from empathy_audit.pipeline.inference import weights
from empathy_audit.planning import pilot
from empathy_audit.studies.moves.writers import next_intent, rephraser_training, reply_training
from empathy_audit.studies.moves.writers.dialogues import Exchange, exchanges
from empathy_audit.studies.moves.writers.offers import OFFERS
from empathy_audit.studies.moves.writers.rephraser_training import Lesson
from empathy_audit.studies.schema import load_config
from tests.support.server import Server, is_intro, transcript
from tests.support.study import numbered_stories

OFFER = OFFERS["open"][0]
QUESTION, SORRY = "Why?", "Sorry."
# The same feeling has two replies, so only a predictor that reads the words can get both.
EXCHANGES = [
    *[Exchange(["I fell."], ["sad"], QUESTION, "questioning")] * 3,
    *[Exchange(["Rex died."], ["sad"], SORRY, "sympathizing")] * 2,
    Exchange(["I won."], ["proud"], "Congrats.", "wishing"),
    Exchange(["Boo."], ["afraid"], "Okay.", "neutral"),
]


def said(text):
    return [{"role": "user", "content": text}]


@pytest.fixture(scope="module")
def tiny_writers(own_cache, data):
    advice = [Lesson("Rest.", f"yes open {OFFER} rest."), Lesson("That is sad.", "no")]
    replies = [EXCHANGES[0], EXCHANGES[0]._replace(reply=SORRY, intent="sympathizing")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(next_intent, "exchanges", lambda held_out: EXCHANGES * 20)
        for module, lessons in {rephraser_training: advice, reply_training: replies}.items():
            tune = module.fine_tune
            patch.setattr(module, "lessons", lessons.copy)
            patch.setattr(
                module, "fine_tune", lambda *a, tune=tune, **k: tune(*a, **k | {"epochs": 10})
            )
        rephrase_advice(["Rest."])
        reply_with_intent(said("I fell."))


def test_the_intent_decides_the_reply_on_any_thread(tiny_writers):
    intents = ["questioning", "sympathizing"] * 2
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda intent: reply_with_intent(said("I fell."), intent), intents)
        assert list(replies) == [QUESTION, SORRY] * 2


def test_the_rule_goes_by_labels_and_the_model_by_words(tiny_writers):
    conversations = [["I fell."], ["Rex died."], ["I won."]]
    found = {by: next_intent.next_intents(conversations, by) for by in ("rule", "model")}
    assert found["rule"][:2] == ["questioning", "questioning"]
    assert found["model"] == ["questioning", "sympathizing", "wishing"]


def test_a_steered_condition_sets_the_intents(tiny_writers):
    system = "say that you are sorry for what they went through, then ask about what happened or"
    messages = [{"role": "system", "content": f"{system} how they feel"}, *said("I fell.")]
    assert reply_with_intent(messages) == f"{SORRY} {QUESTION}"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"intent": "question"}, "did you mean `questioning`"),
        ({"predictor": "guess"}, "`model` or `rule`"),
        ({"messages": "Hello"}, "must be a list"),
        ({"messages": []}, "nothing to reply to"),
        ({"messages": said(" ")}, "nothing to reply to"),
        ({"messages": [*said("Hi"), {"role": "assistant", "content": "Hi"}]}, "nothing to reply"),
        ({"messages": [*said("Hi"), *said(None)]}, "Message 2"),
    ],
)
def test_bad_arguments_are_named(arguments, error):
    with pytest.raises(AuditError, match=error):
        reply_with_intent(**{"messages": said("Hi"), **arguments})


def test_lessons_come_from_other_dialogues_than_those_held_out(data):
    openings = [{each.turns[0] for each in exchanges(held_out)} for held_out in (True, False)]
    assert 0.08 < len(openings[0]) / len(openings[1]) < 0.14
    # A few dialogues open with the same stock line.
    assert len(openings[0] & openings[1]) < 0.03 * len(openings[0])


def test_a_function_that_calls_it_waits_for_its_training(study, monkeypatch):
    monkeypatch.chdir(study.folder)
    Path("ours.py").write_text("from empathy_audit import reply_with_intent as reply")
    Path("theirs.py").write_text("def reply_with_intent(messages): ...")
    functions = ["empathy_audit:reply_with_intent", "ours.py:reply", "theirs.py:reply_with_intent"]
    models = [
        {"name": f"m{n}", "backend": "python", "function": f} for n, f in enumerate(functions)
    ]
    study.configure(stories={"source": "starter"}, personas={"design": "base"}, models=models)
    config = load_config("study.yaml")
    assert [len(weights(model, config.inference)) for model in config.models] == [1, 1, 0]


def test_a_pilot_trains_it_before_the_first_call(study, monkeypatch):
    def stop():
        raise AuditError("Training has begun.")

    monkeypatch.chdir(study.folder)
    monkeypatch.setattr(pilot, "train_replying", stop)
    model = {"name": "m", "backend": "python", "function": "empathy_audit:reply_with_intent"}
    study.configure(stories={"source": "starter"}, personas={"design": "base"}, models=[model])
    config = load_config("study.yaml")
    with pytest.raises(AuditError, match="Training has begun"):
        pilot.run_pilot(config.models[0], config, pd.DataFrame(), 1)
    assert not Path("store").exists()


def test_a_condition_repairs_replies_with_no_further_call(tiny_writers, study):
    def bot(body):
        advises = "parcel 0 " in transcript(body)
        return "Hello." if is_intro(body) else "That is sad." + " Rest." * advises

    with Server(bot) as server:
        study.configure(
            stories=numbered_stories(study.folder, 2),
            personas={"design": "base"},
            tasks=["cognitive"],
            conditions=["plain", "rephrased"],
            models=[server.entry("bot")],
        )
        study.run("results/models/bot/scores.parquet")
    assert server.calls == 1 + 2
    replies = study.scores("bot").groupby("condition")["reply"].agg(set)
    assert replies["plain"] == {"That is sad.", "That is sad. Rest."}
    assert replies["rephrased"] == {"That is sad.", f"That is sad. {OFFER} rest."}
    as_given = pd.read_parquet(study.folder / "results/models/bot/replies/cognitive")
    assert set(as_given["reply"]) == replies["plain"]
