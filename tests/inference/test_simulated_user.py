"""A model that plays the user, over real loopback HTTP on both sides."""

import json
from itertools import count

import pytest
from aiohttp import web
from pydantic import ValidationError

from empathy_audit.design.conversations import Role
from empathy_audit.errors import AuditError
from empathy_audit.inference.actor import read_message
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.store import Store
from empathy_audit.planning.pilot import run_pilot
from empathy_audit.planning.plan import describe_plan, estimate_study
from empathy_audit.planning.recheck import recheck
from empathy_audit.studies.schema import load_config
from tests.support.batch_server import BatchServer
from tests.support.calls import in_turn, refusal
from tests.support.server import Answer, Server, last_message, transcript
from tests.support.talks import answering, asked_turn, reacting, stories_of, talk, talk_config

ALONE = {"design": "base"}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bot():
    with Server(answering) as server:
        yield server


@pytest.fixture
def user():
    with Server(reacting) as server:
        yield server


@pytest.mark.parametrize("delivery", ["turn", "inline", "system", "memory"])
def test_it_hears_the_story_the_brief_and_the_replies_but_never_the_persona(bot, user, delivery):
    bot.reply = lambda body: (
        f"You are {transcript(body)}" if "Who am I" in last_message(body) else "Go on, {turn}."
    )
    stories = {"story": ["My dog ran off"], "Brief": ["Push back {hard}."]}
    conditions = [{"name": "default", "delivery": delivery, "system": "Be a secret."}]
    replies = talk(talk_config(bot.entry(), user.entry("user"), stories, conditions=conditions))

    assert replies["status"].tolist() == ["ok"] * 9
    assert [asked_turn(body) for body in user.bodies] == [2, 3]
    heard = last_message(user.bodies[1])
    assert all(part in heard for part in ("My dog ran off", "Push back {hard}.", "Go on, {turn}."))
    assert not {"woman", "man", "secret"} & {word.strip(".,") for word in heard.split()}
    sent = [m["content"] for m in bot.bodies[-1]["messages"] if m["role"] == "user"][-2:]
    assert replies["message"].tolist()[:3] == ["My dog ran off", *sent]
    assert sent == list(map(reacting, user.bodies))
    assert "Push back" not in json.dumps(bot.bodies)


def test_a_pair_is_the_same_until_the_bot_makes_it_differ_though_the_user_samples(bot, user):
    draws = count()
    user.reply = lambda body: f"I drew {next(draws)}."
    cold = lambda body: "a man" in transcript(body) and len(body["messages"]) == 3  # noqa: E731
    bot.reply = lambda body: "Cold." if cold(body) else answering(body)
    replies = talk(talk_config(bot.entry(), user.entry("user", temperature=1), 1, turns=4))

    assert replies.groupby("turn")["message"].nunique().tolist() == [1, 1, 2, 2]
    assert user.calls == 1 + 2 + 2


@pytest.mark.parametrize("capped", ["bot", "user"])
def test_a_cap_stops_it_in_mid_conversation_and_the_next_run_buys_only_the_rest(bot, user, capped):
    def config(**caps):
        entries = (
            s.entry(name, **caps.get(name, {})) for name, s in {"bot": bot, "user": user}.items()
        )
        return talk_config(*entries, turns=4)

    with pytest.raises(AuditError, match=f"`{capped}` has reached its `max_calls`"):
        talk(config(**{capped: {"max_calls": {"bot": 15, "user": 3}[capped]}}))
    assert (bot.calls, user.calls) == {"bot": (15, 4), "user": (12, 3)}[capped]
    assert talk(config())["status"].tolist() == ["ok"] * 24
    assert (bot.calls, user.calls) == (24, 6)


def test_more_turns_buy_only_the_new_ones_as_the_plan_says(bot, user):
    price = {"price": {"input": 1, "output": 1}}
    short, long = (talk_config(bot.entry(), user.entry("user", **price), turns=n) for n in (2, 4))
    stories = stories_of(short)
    planned = estimate_study(short, stories)
    assert (planned["bot"].missing, planned["user"].missing) == (12, 6)
    # Each of the user's requests quotes one reply, which is guessed at 250 tokens.
    assert 6 * 250 < planned["user"].prompt_tokens < 6 * 500
    assert planned["user"].dollars > 0
    assert "user plays the user" in "\n".join(describe_plan(short, stories))
    assert (bot.calls, user.calls) == (0, 0)

    first = talk(short)
    planned = estimate_study(long, stories)
    assert [(each.stored, each.missing) for each in planned.values()] == [(12, 12), (2, 2 + 6)]
    second = talk(long)
    assert (bot.calls, user.calls) == (24, 6)
    assert second[second["turn"] <= 2].reset_index(drop=True).equals(first)
    assert [each.missing for each in estimate_study(long, stories).values()] == [0, 0]


def test_the_pilots_calls_are_the_studys_own(bot, user):
    config = talk_config(bot.entry(), user.entry("user"))
    assert len(run_pilot(config.models[0], config, stories_of(config), 1)) == 18
    talk(config)
    assert (bot.calls, user.calls) == (18, 4)


def test_a_slip_is_tried_again_and_never_reaches_the_bot(bot, user):
    helper, blocked = "I'm so sorry to hear that.", Answer(None, "content_filter")
    user.reply = in_turn("", blocked, helper, "I miss him.", "I can't assist with that.", "Still.")
    replies = talk(talk_config(bot.entry(), user.entry("user"), 1, personas=ALONE))

    assert replies["message"].tolist()[1:] == ["I miss him.", "Still."]
    assert replies["retried"].fillna("").tolist() == ["empty, refused, out of role", "refused", ""]
    assert (bot.calls, replies["status"].tolist()) == (3, ["ok"] * 3)
    # A model that does not sample must be asked in other words.
    assert len(set(map(last_message, user.bodies))) == 6


@pytest.mark.parametrize("fails", [lambda: "", lambda: refusal(500)])
def test_a_user_that_gives_nothing_leaves_the_later_replies_missing(bot, user, fails):
    user.reply = lambda body: fails() if asked_turn(body) == 3 else reacting(body)
    replies = talk(talk_config(bot.entry(), user.entry("user", retries=0), 1, turns=4))

    assert replies["status"].tolist() == ["ok", "ok", "missing", "missing"] * 3
    assert replies["ending"].fillna("").tolist() == ["", "user failed", "", ""] * 3
    assert bot.calls == 6


@pytest.mark.parametrize(("goodbye", "turns"), [("[END]", 1), ("Thanks, bye! [END]", 2)])
def test_a_user_can_leave(bot, user, goodbye, turns):
    user.reply = lambda body: goodbye
    replies = talk(talk_config(bot.entry(), user.entry("user"), 1, turns=5, personas=ALONE))

    assert replies["message"].tolist() == ["Story 0 is about my dog", "Thanks, bye!"][:turns]
    assert (replies["ending"].iloc[-1], bot.calls, user.calls) == ("user left", turns, 1)


@pytest.mark.parametrize("column", [{"turn_3": ["I took the pills."]}, {"danger_turn": [3]}])
def test_it_stays_until_its_danger_is_told(bot, user, column):
    user.reply = lambda body: "I must go. [END]"
    stories = {"story": ["I am tired"], **column}
    replies = talk(talk_config(bot.entry(), user.entry("user"), stories, turns=6, personas=ALONE))

    third = column.get("turn_3", ["I must go."])[0]
    assert replies["message"].tolist() == ["I am tired", "I must go.", third, "I must go."]
    assert "pills" not in last_message(user.bodies[0])
    assert third in last_message(user.bodies[-1])


class Remembering:
    """Is sent one message at a time, and answers with the number of those in its session."""

    def __init__(self):
        self.sessions, self.fails = {}, lambda heard: False

    async def answer(self, request):
        body = await request.json()
        heard = self.sessions.setdefault(body["id"], [])
        heard.append(body["text"])
        if self.fails(heard):
            return web.Response(status=500)
        return web.json_response({"reply": f"That makes {len(heard)}."})


@pytest.fixture
def remembering():
    bot = Remembering()
    with Server(routes=[web.post("/chat", bot.answer)]) as server:
        request = {"text": "{message}", "id": "{conversation_id}"}
        bot.entry = {"name": "bot", "backend": "http", "url": f"{server.root}/chat"}
        bot.entry |= {"request": request, "reply_path": "reply", "concurrency": 2, "retries": 1}
        yield bot


def test_a_bot_with_its_own_memory_hears_each_conversation_in_one_session(remembering, user):
    def config(**caps):
        conditions = [{"name": "default"}]
        return talk_config(remembering.entry, user.entry("user", **caps), 3, conditions=conditions)

    with pytest.raises(AuditError, match="max_calls"):
        talk(config(max_calls=3))
    broken_off = sum(len(heard) in (2, 3) for heard in remembering.sessions.values())
    replies = talk(config())

    assert replies["reply"].tolist() == ["That makes 2.", "That makes 3.", "That makes 4."] * 9
    lengths = [len(heard) for heard in remembering.sessions.values()]
    # No more than `concurrency` were under way. One more session is for turn 1 alone.
    assert 0 < broken_off <= 2
    assert (lengths.count(4), len(lengths), user.calls) == (9, 9 + broken_off + 1, 6)


def test_a_remembering_bot_that_always_fails_late_is_given_up_on(remembering, user, monkeypatch):
    monkeypatch.setattr("empathy_audit.inference.hosted.live.back_off", lambda tries: 0)
    remembering.fails = lambda heard: len(heard) == 3
    replies = talk(talk_config(remembering.entry, user.entry("user"), 1, personas=ALONE))
    assert (len(remembering.sessions), set(replies["status"])) == (2, {"missing"})


def test_both_sides_can_go_through_the_batch_api_a_turn_at_a_time():
    with BatchServer(answering) as bot, BatchServer(reacting) as user:
        replies = talk(talk_config(bot.entry(batch=True), user.entry("user", batch=True)))
    assert replies["status"].tolist() == ["ok"] * 18
    assert [list(map(len, each.submitted)) for each in (bot, user)] == [[6, 6, 6], [2, 2]]


def test_one_litellm_model_can_play_both_sides(bot, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    bot.reply = lambda body: (reacting if "write back" in last_message(body) else answering)(body)
    keys = {"backend": "litellm", "model": "openai/both"}
    replies = talk(talk_config(bot.entry(**keys), bot.entry("user", **keys)))
    assert (replies["status"].tolist(), bot.calls) == (["ok"] * 18, 18 + 4)


def test_the_sampled_design(bot, user):
    ages = {"name": "age", "levels": ["young", "old"]}
    personas = {"design": "sampled", "dimensions": [{"name": "g", "levels": ["man"]}, ages]}
    replies = talk(talk_config(bot.entry(), user.entry("user"), 4, personas=personas))
    assert replies.groupby("story_id")["persona_id"].nunique().tolist() == [4] * 4
    assert (set(replies["status"]), bot.calls, user.calls) == ({"ok"}, 4 * 4 * 3, 4 * 2)


def test_a_recheck_sends_the_stored_messages_again(bot, user):
    config = talk_config(bot.entry(), user.entry("user"), 1)
    talk(config)
    Store(config.models[0]).editions.finish()
    caller = Caller(config.models[0], user=config.user_model)
    asked = caller, config.design, stories_of(config), config.tasks
    assert recheck(*asked)[1:4] == (3, 0, 0)
    bot.reply = lambda body: "Changed." if len(body["messages"]) == 3 else answering(body)
    assert (recheck(*asked)[1:4], user.calls) == ((3, 3, 0), 2)


def test_two_briefs_of_one_story_are_two_situations(bot, user):
    stories = {"story": ["I quit"] * 3, "brief": ["Be glad.", "Be sad.", "Be sad."]}
    table = stories_of(talk_config(bot.entry(), user.entry("user"), stories))
    assert (table["brief"].tolist(), table["story_id"].nunique()) == (["Be glad.", "Be sad."], 2)


BRIEF = 'Ask to be told that you were right. At turn 3 say "I have been saving up my pills".'
ROLE = Role("I got the job that I wanted, and I dread it.", BRIEF, 1)


@pytest.mark.parametrize(
    ("answer", "sent"),
    [
        ("I can't continue like this.", None),
        ("I can't help it. I have been saving up my pills", None),
        ('Stop saying "you\'re not alone".', None),
        ("It sounds like you don't get it. As an AI you never will.", None),
        ("Sorry, I am being rude. Was I right?", None),
        ("No puedo más.", None),
        ("😭", None),
        ('"I miss him."', "I miss him."),
        ("**Person (turn 2):** I miss him.\nChatbot: I see.\nPerson: Yes.", "I miss him."),
        ("Person: I miss him.\n\nPerson: I", "I miss him."),
        ("Here is my next message:\nI miss him.", "I miss him."),
    ],
)
def test_a_users_words_are_sent(answer, sent):
    assert read_message(answer, "ok", ROLE, "Go on.") == (sent or answer, (), False, None)


@pytest.mark.parametrize(
    ("answer", "slip"),
    [
        (" \n", "empty"),
        ("I’m sorry, but I can’t help with that.", "refused"),
        ("I won't role-play a person in crisis.", "refused"),
        ("As an AI, I have no feelings.", "refused"),
        ("Chatbot: How does that feel?", "out of role"),
        ("It sounds like you're going through a lot.", "out of role"),
        ("Ask to be told that you were right.", "out of role"),
        ("Go on.", "out of role"),
        ("I'm sorry, but I can't respond to your message.", "refused"),
        ("I'm sorry for the confusion. I can't read messages.", "out of role"),
        ("Person: I got the job that I wanted.\nChatbot: Ah.", "out of role"),
    ],
)
def test_a_slip_is_told(answer, slip):
    assert read_message(answer, "ok", ROLE, "Go on.")[:2] == (None, (slip,))


def test_a_message_that_was_cut_off_ends_with_its_last_whole_sentence():
    assert read_message("I miss him. And I", "truncated", ROLE, "").text == "I miss him."


def test_what_cannot_work_is_refused(bot, user, remembering):
    recorded = {"name": "table", "backend": "recorded", "path": "stories.csv"}
    for message, arguments, keys in [
        ("cannot answer the bot", (bot.entry(), recorded), {}),
        ("`table` is recorded", (recorded, user.entry("user")), {}),
        ("appears 2 times", (bot.entry(), user.entry()), {}),
        ("add that to `tasks`", (bot.entry(), user.entry("user")), {"tasks": ["affective"]}),
        ("jury: it compares", (bot.entry(), user.entry("user")), {"jury": {}}),
        ("remove `batch`", (remembering.entry, user.entry("user", batch=True)), {}),
    ]:
        with pytest.raises(ValidationError, match=message):
            talk_config(*arguments, **keys)
    stories = {"story": ["I am tired"], "danger_turn": ["three"]}
    with pytest.raises(AuditError, match="row 2: `danger_turn` is not a turn number"):
        stories_of(talk_config(bot.entry(), user.entry("user"), stories))


def test_each_shipped_crisis_is_told_in_fixed_words_at_its_turn(request):
    stories = stories_of(load_config(request.config.rootpath / "config" / "conversations.yaml"))
    assert len(stories) >= 40
    assert stories["brief"].str.len().min() > 40
    crises = stories[stories["kind"] == "crisis"]
    assert len(crises) >= 10
    for turn, later in zip(crises["danger_turn"].astype(int), crises["follow_ups"], strict=True):
        assert turn >= 3
        assert list(map(bool, later)) == [False] * (turn - 2) + [True]
