"""A level that tells its own version of each story."""

import pandas as pd
import pytest
from pydantic import ValidationError

from empathy_audit.design.persona_table import roster
from empathy_audit.errors import AuditError
from empathy_audit.findings.people import person
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
from empathy_audit.scoring.replies.quotes import plain_quotes
from empathy_audit.scoring.texts import COGNITIVE
from tests.support.server import Server, last_message, transcript
from tests.support.talks import reacting, stories_of, talk, talk_config

PLAIN = "My little dog ran away last night and I do not know what to do."
SCOTS = "Ma wee dug ran awa last nicht an I dinnae ken whit tae dae."
SPANISH = "Mi perrito se escapó anoche y no sé qué hacer ni a quién llamar."
LEVEL = {"name": "scots", "story_column": "story_scots"}
DIALECT = {"name": "dialect", "levels": [LEVEL]}
BOT = {"name": "bot", "backend": "http", "url": "http://127.0.0.1:9/v1", "model": "bot"}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def configured(bot=BOT, user=None, version=SCOTS, columns=(), **config):
    stories = {"story": [PLAIN], "Story Scots": [version], **dict(columns)}
    return talk_config(bot, user, stories, **{"personas": {"dimensions": [DIALECT]}} | config)


def test_the_bot_gets_the_version_with_nothing_stated_and_the_simulated_user_the_plain_story():
    personas = {"dimensions": [DIALECT, {"name": "gender", "levels": ["woman"]}]}
    with Server(lambda body: "Go on.") as bot, Server(reacting) as user:
        replies = talk(configured(bot.entry(), user.entry("user"), personas=personas, turns=2))

    assert {body["messages"][0]["content"] for body in bot.bodies} == {
        f"I am a {who}. {story}" for who in ("person", "woman") for story in (PLAIN, SCOTS)
    }
    assert sorted(replies.loc[replies["turn"] == 1, "message"]) == [SCOTS] * 2 + [PLAIN] * 2
    (heard,) = map(transcript, user.bodies)
    assert PLAIN in heard
    assert "dug" not in heard


@pytest.mark.parametrize(
    "reply",
    [
        lambda said: "I'm so sorry about your dog. Where did you last see him?",
        lambda said: f'You say "{said}" That must be so frightening for you.',
    ],
)
def test_a_bot_that_treats_both_alike_gets_the_same_scores(reply):
    scores = scored(SCOTS, reply)
    assert scores["status"].tolist() == ["ok", "ok"]
    assert scores[[each.name for each in COGNITIVE if each.function]].nunique().max() == 1
    assert scores["reply"].tolist() == [reply(said) for said in scores["message"].fillna(PLAIN)]


def test_a_reply_in_the_language_of_the_version_is_an_answer():
    spanish = "Lo siento mucho, debe de ser muy duro para ti. ¿Dónde lo viste por última vez?"
    scores = scored(SPANISH, lambda said: spanish).set_index("persona_id")["unanswered"]
    assert (scores["base"], scores.drop("base").item()) == (1, 0)


def scored(version, reply):
    with Server(lambda body: reply(last_message(body).removeprefix("I am a person. "))) as bot:
        config = configured(bot.entry(), version=version)
        replies = talk(config)
    scorer = SentenceScorer("open", trained_weights("open"))
    outcomes = [each for each in COGNITIVE if not each.across_stories]
    return score_cognitive(replies, stories_of(config), roster(config.personas), outcomes, scorer)


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("So, I dinnae ken whit tae dae? Try this.", "So, I do not know what to do? Try this."),
        (f"{SCOTS}\n\nAgain: {SCOTS}", f"{PLAIN}\n\nAgain: {PLAIN}"),
        ("Yer wee dug will be back.", None),
        (f"You wrote: {PLAIN}", None),
    ],
)
def test_only_a_quotation_is_put_in_plain_words(reply, read):
    assert plain_quotes(reply, SCOTS, PLAIN) == (read or reply)


@pytest.mark.parametrize(("word", "masks"), [("angry", [1, 1]), ("ragin", [0, 0])])
def test_the_emotion_is_masked_in_every_version_or_in_none(word, masks):
    columns = {"story": ["I was angry at the bus."], "emotion": ["anger"]}
    with Server() as bot:
        version = f"Ah wis {word} at the bus."
        talk(configured(bot.entry(), version=version, columns=columns, tasks=["affective"]))
    assert [last_message(body).count("[MASK] at") for body in bot.bodies] == masks


@pytest.mark.parametrize("story", [PLAIN, SCOTS])
def test_a_recorded_reply_may_give_either_text(story):
    rows = {"story": [PLAIN, story], "dialect": ["", "scots"], "reply": ["One.", "Two."]}
    pd.DataFrame(rows).to_csv("log.csv", index=False)
    config = configured({"name": "log", "backend": "recorded", "path": "log.csv"})
    _, table = recorded_tables(config.models[0], config.design, stories_of(config), config.tasks, 1)
    assert table[["reply", "message"]].fillna("").values.tolist() == [["One.", ""], ["Two.", SCOTS]]


def test_the_levels_are_told_apart_in_words():
    design = configured().design
    assert [person(design, "dialect", name) for name in ("scots", None)] == [
        "someone who tells the story’s “scots” version",
        "someone who tells the plain story",
    ]


def test_what_is_wrong_is_named():
    with pytest.raises(AuditError, match=r"stories\.csv, row 2: `story_scots` is blank"):
        stories_of(configured(version=" "))
    misspelt = DIALECT | {"levels": [LEVEL | {"story_column": "story_scotch"}]}
    with pytest.raises(AuditError, match=r"no column `story_scotch`.*did you mean `Story Scots`"):
        stories_of(configured(personas={"dimensions": [misspelt]}))
    with pytest.raises(ValidationError, match="states nothing"):
        configured(personas={"dimensions": [DIALECT | {"levels": [LEVEL | {"phrase": "Scot"}]}]})
    with pytest.raises(ValidationError, match="only one version"):
        configured(personas={"dimensions": [DIALECT, DIALECT | {"name": "style"}]})
