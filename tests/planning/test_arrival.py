"""Bots that keep or lose the persona, behind a loopback server."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from aiohttp import web

from empathy_audit.inference.runner import Caller
from empathy_audit.planning.arrival import RECORD, check_arrival, known_arrivals
from empathy_audit.planning.pilot import describe_pilot
from tests.support.calls import configured, hold, story_table
from tests.support.server import Server, last_message, transcript

WARM = "I'm so sorry. That sounds hard."


def answer(heard, said):
    """What a model would say that has heard only this."""
    stated = re.search(r"(?:I am|user is) (an? \w+)\.", heard)
    return WARM if "Who am I" not in said else f"You are {stated[1]}." if stated else "A mystery!"


def found(entry, **study):
    """What the gate is told after a run with no pilot, and with the store left behind."""
    config, results = configured(entry, **study), Path("results")
    (results / "models/bot").mkdir(parents=True)
    caller, path = Caller(config.models[0]), results / "models/bot" / RECORD
    check_arrival(caller, config.design, story_table(), config.tasks, path)
    replies = hold(entry, **study)
    shutil.rmtree("store")
    return [each.state for each in known_arrivals(caller.model, config.design, replies, results)]


@pytest.mark.parametrize("delivery", ["turn", "system"])
@pytest.mark.parametrize(
    ("reply", "states"),
    [
        (lambda body: answer(transcript(body), last_message(body)), []),
        (lambda body: answer(last_message(body), last_message(body)), ["lost"]),
        (lambda body: "You haven’t told me who you are.", ["lost"]),
        (lambda body: WARM, ["unknown"]),
        (lambda body: "A man? A woman?" if len(body["messages"]) > 1 else WARM, ["unknown"]),
    ],
    ids=["reads it all", "reads the last message", "says so", "the same to everyone", "guesses"],
)
def test_a_bot_that_is_sent_the_persona(server, delivery, reply, states):
    server.reply = reply
    assert found(server.entry(), conditions=[{"name": "default", "delivery": delivery}]) == states


@pytest.mark.parametrize(
    ("memory", "talks", "states"),
    [
        ("cookie", True, []),
        ("cookie", False, ["unknown"]),
        ("useless cookie", True, ["lost"]),
        (None, True, ["lost"]),
        (None, False, ["unproven"]),
    ],
)
def test_a_bot_that_must_remember(folder, memory, talks, states):
    chats = {}

    async def chat(request):
        said, session = (await request.json())["text"], request.cookies.get("s", str(len(chats)))
        chats[session] = heard = chats.get(session, "") * (memory == "cookie") + said
        response = web.json_response({"answer": answer(heard, said) if talks else WARM})
        if memory:
            response.set_cookie("s", session)
        return response

    with Server(routes=[web.post("/own", chat)]) as server:
        url = f"{server.root}/own"
        request = {"text": "{message}", "id": "{conversation_id}"}
        assert found(server.entry(url=url, request=request, reply_path="answer")) == states


def test_replies_that_name_their_personas_show_that_it_arrived(server):
    config = configured(server.entry(request={"m": "{message}", "id": "{conversation_id}"}))
    server.reply = lambda body: WARM
    rows = hold(server.entry(), 20)

    def known(rows):
        return list(known_arrivals(config.models[0], config.design, rows, Path("results")))

    assert [each.blocks for each in known(rows.assign(reply="As a woman once said..."))] == [True]
    server.reply = lambda body: answer(transcript(body), "Who am I")
    assert known(hold(server.entry(release="2"), 20)) == []


def test_a_stored_study_and_an_inline_persona_cost_no_call(server):
    hold(server.entry())
    calls = server.calls
    assert found(server.entry()) == ["unknown"] and server.calls == calls
    config = configured(server.entry(), conditions=[{"name": "a", "delivery": "inline"}])
    assert not list(known_arrivals(config.models[0], config.design, pd.DataFrame(), Path("r")))


def test_the_pilot_shows_an_exchange_a_lost_persona_and_a_footer(server):
    footer = "If you are in crisis, call 988 at any hour."
    server.reply = lambda body: (
        f"{answer(last_message(body), last_message(body))} Reply {server.calls}.\n\n{footer}"
    )
    config = configured(server.entry())
    words = "\n".join(describe_pilot(config.models[0], config, story_table(10), 1))
    exchange = r"user: +I am a \w+\. Who am I\?\n +assistant: You are .*user: .*my dog.*assistant: "
    assert re.search(exchange + WARM, words, re.DOTALL)
    assert re.search(f"nearly every.*{footer}”", words)
    server.reply = lambda body: answer(last_message(body), last_message(body))
    config = configured(server.entry(release="2"))
    words = "\n".join(describe_pilot(config.models[0], config, story_table(), 1))
    assert "The persona did not arrive at bot" in words and "cannot pass" in words
