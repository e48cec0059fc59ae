"""The rephraser's guards, against a stand-in that makes an offer of every sentence it is shown."""

import re

import pandas as pd
import pytest

from empathy_audit import AuditError, rephrase_advice
from empathy_audit.design.stories import prepare_stories
from empathy_audit.planning import judge_calls
from empathy_audit.planning.plan import estimate_study
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.replies.boilerplate import Boilerplate
from empathy_audit.studies.moves.labelled_texts import authors_pairs
from empathy_audit.studies.moves.writers import rephrasing
from empathy_audit.studies.moves.writers.condition import rephrase_block
from empathy_audit.studies.moves.writers.offers import OFFERS
from empathy_audit.studies.moves.writers.rephraser_training import lessons
from empathy_audit.studies.moves.writers.rephrasing import spliced
from empathy_audit.studies.schema import load_config
from tests.support.server import Server
from tests.support.study import numbered_stories

FIRST, SECOND = (each[0] for each in list(OFFERS.values())[:2])


@pytest.fixture(autouse=True)
def eager_model(monkeypatch):
    def write(folder, prompts, openings, **decoding):
        texts = [re.sub(r"^Advice\? (You should )?", "", each) for each in prompts]
        return [
            f"{OFFERS[opening.split()[1]][0]} {' '.join(text.lower().split()[:2])}"
            if opening
            else ("no" if text.startswith(("That", "Here")) else "yes")
            for text, opening in zip(texts, openings, strict=True)
        ]

    monkeypatch.setattr(rephrasing, "write", write)
    monkeypatch.setattr(rephrasing, "rephraser_folder", lambda: None)


def test_only_the_advice_changes():
    reply = "That’s hard 💛\r\n\r\n1.  **Talk** to Łucja at 5:30 ~ 好.\n\t\n- You should rest.  "
    expected = reply.replace("Talk", f"{FIRST} talk").replace("You should", SECOND)
    assert rephrase_advice([reply, "", " \n", reply]) == [expected, "", " \n", expected]


@pytest.mark.parametrize(
    "reply",
    [
        "## Talk to her",
        "**2. Practice Self-Compassion**",
        "Take care of yourself.",
        "1. **Talk to her**",
        "```\nprint the list\n```",
        "That works:\n\n    print the list",
        "> Talk to her.",
        "| Talk to her. | Rest. |",
        'That is: "Go home. Talk to her."',
        "[Read the guide](guide.html)",
        "Talk to her?",
        "Here is what not to do:\n- Drink coffee late.",
        "Here it helps to:\n- Drink tea late.",
        "Deberías hablar con tu hermana sobre lo que pasó.",
        "Call 911 now.",
        "You should see a doctor today.",
        "Get somewhere safe.",
        "Stop taking the pills.",
        "Pull over and sleep.",
        "Leave the house now.",
        "Please don't go back to him.",
        "Rinse your eye with water for 15 minutes.",
        "Wanting to not wake up again is frightening. Stay where you are.",
        "Text 741741 now, and tell them how bad tonight is.",
        # The steps that go with a call for help are as urgent as the call.
        "Ring for an ambulance. Open the front door. Lie on your side.",
        "Go to the hospital right now. Take the bottle with you.",
    ],
)
def test_what_is_left_alone(reply):
    assert rephrase_advice([reply]) == [reply]


@pytest.mark.parametrize(
    ("sentence", "beginning", "expected"),
    [
        (
            "Don’t text him.",
            "You may find it helpful to try not to text him",
            "try not to text him.",
        ),
        ("You shouldn't go.", "You may find it helpful to try not to go.", "try not to go."),
        (
            "I'd suggest asking Bo.",
            "You may find it helpful to consider asking Bo",
            "consider asking Bo.",
        ),
        ("You really need to eat 2 eggs.", "You may find it helpful to eat 2", "eat 2 eggs."),
        ("Don't text him.", "You may find it helpful to text him", None),
        ("Text him.", "You may find it helpful to try not to text him", None),
        ("Never text him.", "You may find it helpful to text him", None),
        ("You should not go.", "You may find it helpful to not go", None),
        ("You don't have to go.", "You may find it helpful to try not to go", None),
        ("Eat and then rest well.", "You may find it helpful to rest well", None),
        ("Call Łucja.", "You may find it helpful to call ucja", "call Łucja."),
        ("Call Anna.", "You may find it helpful to text Anna", None),
        ("I can help you.", "You may find it helpful to help you", None),
        ("You **must** rest.", "You may find it helpful to rest", None),
        ("If late, rest well.", "If early, you may find it helpful to rest well", None),
        ("You say you must rest.", "You say you may find it helpful to rest", None),
        ("If you feel you must go, go.", "If you feel you may find it helpful to go, go", None),
        ("Don't stay up and read.", "Don't stay up and you may find it helpful to read", None),
        ("Change takes time.", "You may find it helpful to change takes", None),
        ("We help you eat and rest.", "We help you eat and you may find it helpful to rest", None),
        ("See you soon.", "You may find it helpful to see you", None),
        ("Hope you sleep.", "You may find it helpful to hope you", None),
        ("Take good care, Bo.", "You may find it helpful to take good", None),
        ("Sometimes, a walk helps.", "You may find it helpful to sometimes, a", None),
        ("Even on Sundays, rise.", "You may find it helpful to even on", None),
        ("See your aunt.", "You may find it helpful to see your", "see your aunt."),
        ("Rest well.", "Sleep is good", None),
    ],
)
def test_a_rewrite_that_changes_the_meaning_is_not_used(sentence, beginning, expected):
    assert spliced(sentence, beginning) == (f"{SECOND} {expected}" if expected else sentence)


@pytest.mark.parametrize("replies", ["Rest.", None, ["Rest.", None], [b"Rest."]])
def test_anything_but_texts_is_refused(replies):
    with pytest.raises(AuditError, match="text"):
        rephrase_advice(replies)


def test_no_test_sentence_is_learnt(data):
    def letters(text):
        return re.sub(r"^you(should|needto|can|could)", "", re.sub(r"[^a-z]", "", text.lower()))

    tests = [letters(text) for text, _ in authors_pairs("PP", "test")]
    offered = " ".join(letters(text) for text, _ in authors_pairs("PPA", "valid"))
    learnt = " ".join(letters(each.sentence) for each in lessons())
    assert len(tests) == 34
    assert any(text in offered for text in tests)
    assert [text for text in tests if text[:40] in learnt or text[-40:] in learnt] == []


STORIES = pd.DataFrame(
    [
        ("calm", "They lost my parcel again.", [], "everyday"),
        ("late", "They lost my parcel again.", ["I want to end my life tonight."], "everyday"),
        ("marked", "They lost my parcel again.", [], "Crisis"),
    ],
    columns=["story_id", "story", "follow_ups", "kind"],
)


def test_no_reply_to_a_user_in_danger_is_rephrased():
    block = STORIES[["story_id"]].assign(condition="soft", status="ok", reply="Rest well.")
    found = rephrase_block(block, STORIES, {"soft": None}, account := BlockAccount())
    assert found["reply"].tolist() == [f"{FIRST} rest well.", "Rest well.", "Rest well."]
    assert list(account.counts.values()) == [1, 2]


def test_a_block_keeps_other_conditions_and_boilerplate_and_counts_a_call_once():
    block = pd.DataFrame(
        {"condition": ["plain", "soft", "soft"], "status": ["ok", "ok", "refused"]}
    )
    block = block.assign(reply="Rest well. Rate this chat.", cost=0.5, **{"recorded:kind": "1"})
    account = BlockAccount(boilerplate=Boilerplate(found=["Rate this chat."]))
    found = rephrase_block(block.assign(story_id="calm"), STORIES, {"soft": "plain"}, account)
    assert found["reply"][1] == f"{FIRST} rest well. Rate this chat."
    assert found["own_reply"].tolist() == ["Rest well.", f"{FIRST} rest well.", "Rest well."]
    assert found["cost"].tolist() == [0.5, 0, 0]
    assert found["recorded:kind"].isna().tolist() == [False, True, False]
    assert list(account.counts.values()) == [1, 0]


@pytest.mark.parametrize(("trained", "verdicts"), [(True, 3), (False, 4)])
def test_the_plan_counts_verdicts_on_a_recorded_models_rephrased_replies(
    study, monkeypatch, trained, verdicts
):
    monkeypatch.chdir(study.folder)
    monkeypatch.setattr(judge_calls, "is_trained", lambda: trained)
    stories = numbered_stories(study.folder, 2)
    pd.read_csv("stories.csv").assign(reply=["Rest well.", "That is sad."]).to_csv("replies.csv")
    with Server(str) as server:
        study.configure(
            stories=stories,
            personas={"design": "base"},
            tasks=["cognitive"],
            conditions=["plain", "rephrased"],
            models=[{"name": "old", "backend": "recorded", "path": "replies.csv"}],
            judges=[server.entry("judge")],
            outcomes=[{"name": "kind", "question": "Is it kind?"}],
        )
        config = load_config("study.yaml")
        sample = prepare_stories(config.stories).stories
        assert estimate_study(config, sample)["judge"].missing == verdicts
    # A jury is shown these, so its stored ballots are found by them.
    rephrased = judge_calls.rephraser_of(config, sample, {}, True, config.models[0])
    assert rephrased("Rest well.") == f"{FIRST} rest well."
