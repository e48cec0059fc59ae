"""Replies that arrive as a stream, or in several bubbles."""

import asyncio
import json
import zlib
from base64 import b64decode
from pathlib import Path

import pytest
from aiohttp import web

from empathy_audit.errors import AuditError
from empathy_audit.inference.hosted import listening
from tests.support import streams
from tests.support.calls import INLINE, hold, in_turn, stored_records
from tests.support.server import Server
from tests.support.streams import sse, typed

OWN = {"request": {"model": "bot", "messages": "{messages}"}}


def chunk(text=None, reason=None, **delta):
    choice = {"delta": {"content": text, **delta}, "finish_reason": reason}
    return {"model": "bot-2", "choices": [choice]}


def sends(text):
    return lambda body: web.Response(text=text, content_type="text/event-stream")


def run(server, **keys):
    entry = server.entry(stream=True, concurrency=1)
    if "request" in keys:
        entry["url"] += "/chat/completions"
    return hold(entry | keys, 1, conditions=INLINE)


WHOLE = sse(
    ": keep-alive",
    chunk(role="assistant"),
    chunk(reasoning_content="Hm."),
    chunk("So sorry \ud83d"),
    chunk("\ude22"),
    chunk(reason="stop"),
    {"choices": [], "usage": {"prompt_tokens": 30, "completion_tokens": 4}},
    "data: [DONE]",
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_openais_stream_gives_the_reply_and_its_usage(server, line_end):
    server.reply = sends(WHOLE.replace("\n", line_end))
    table = run(server, price={"input": 1e6, "output": 1e6})
    assert server.bodies[0]["stream"] is True
    assert table[["reply", "status", "served_model", "cost"]].to_numpy().tolist() == 3 * [
        ["So sorry 😢", "ok", "bot-2", 34]
    ]
    assert len(stored_records()) == 3
    assert run(server, stream=False, price={"input": 1e6, "output": 1e6}).equals(table)
    assert server.calls == 3


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("token", sse({"token": "So"}, {"token": " sorry."}, "data: [DONE]")),
        ("token", sse({"token": "So"}, {"token": " sorry."})),
        ("text", sse({"text": "So"}, {"text": "So sorry."}, {"done": True})),
        ("text", sse({"text": "So"}, {"text": " sorry."}, {"text": "So sorry.", "done": True})),
        ("text", sse({"type": "thinking", "text": "Hm."}, {"text": "So sorry."}, "event: end")),
        ("text", sse('event: status\ndata: {"text": "Typing"}', {"text": "So sorry."})),
        (None, sse("data: So", "event: ping\ndata: 1", "data:  sorry.", "event: done\ndata: ")),
        (
            "message.content",
            '{"message": {"content": "So"}, "done": false}\n'
            '{"message": {"content": " sorry."}, "done": true}\n',
        ),
        (
            "delta.text",
            sse(
                {"type": "content_block_delta", "delta": {"thinking": "Hm."}},
                {"type": "content_block_delta", "delta": {"text": "So sorry."}},
                {"type": "message_stop"},
            ),
        ),
    ],
    ids="tokens no-end growing repeated thinking status plain json-lines anthropic".split(),
)
def test_a_chatbots_own_stream_is_read(server, path, text):
    server.reply = sends(text)
    assert set(run(server, **OWN, reply_path=path)["reply"]) == {"So sorry."}
    assert server.calls == 3


@pytest.mark.parametrize(
    "broken",
    [
        sse(chunk("So")),
        sse(chunk("So")) + 'data: {"choi',
        sse(chunk("So"), {"error": {"message": "Overloaded"}}, "data: [DONE]"),
        sse(chunk("So"), "event: error\ndata: Overloaded"),
        sse(chunk("So"), chunk(reason="error"), "data: [DONE]"),
        "",
    ],
)
def test_a_stream_that_breaks_off_is_no_reply(server, broken):
    server.reply = sends(broken)
    with pytest.raises(AuditError, match="max_missing"):
        run(server, retries=1)
    assert not stored_records()
    server.reply = sends(WHOLE)
    assert set(run(server)["reply"]) == {"So sorry 😢"}


@pytest.mark.parametrize("broken_at", [0, 1])
def test_a_chatbot_that_ends_its_streams_with_an_event_is_held_to_that(server, broken_at):
    answers = [sends(sse({"token": "So"}, {"token": " sorry."}, "event: done"))] * 3
    answers[broken_at] = sends(sse({"token": "So"}))
    server.reply = in_turn(*answers)
    for _ in range(2):
        assert set(run(server, **OWN, reply_path="token")["reply"]) == {"So sorry."}
        assert server.calls == 3 + 1


def test_an_end_event_of_its_own_can_be_named(server):
    whole = sse({"token": "So sorry."}, {"fin": 1})
    server.reply = in_turn(sends(sse({"token": "So"})), sends(whole))
    assert set(run(server, **OWN, reply_path="token", stream_end='"fin"')["reply"]) == {"So sorry."}


def test_a_wrong_path_into_a_stream_shows_the_events(server):
    server.reply = sends(sse({"token": "Hi"}, "data: [DONE]"))
    with pytest.raises(AuditError, match=r'no text at `text`.*"token".*\n.*reply_path'):
        run(server, **OWN, reply_path="text")


PAUSE, STAY, DROP = 0.15, "stay", "drop"
SO, SORRY, DONE = sse({"text": "So"}), sse({"text": " sorry."}), sse("event: done")
N8N = streams.n8n(["So"], [" sorry."]).splitlines(keepends=True)


@pytest.mark.parametrize(
    ("steps", "reply"),
    [
        ([SO, sse(typed("tool_call", status="completed")), PAUSE, SORRY], "So sorry."),
        ([SO, sse(typed("message_end")), PAUSE, SORRY, DONE], "So sorry."),
        ([*N8N[:3], PAUSE, PAUSE, PAUSE, PAUSE, *N8N[3:]], "So sorry."),
        ([SO, "data: [DONE]\n\n", STAY], "So"),
        ([SO, DONE, PAUSE, sse("event: ping"), STAY], "So"),
        ([SO, DONE, PAUSE, DROP], "So"),
        ([SO, PAUSE, DROP], ""),
        ([SO, sse(typed("tool_call", status="completed")), PAUSE, DROP], ""),
        ([*N8N[:3], PAUSE, DROP], ""),
        (["So", PAUSE, " sorry."], "So sorry."),
        (["So", PAUSE, DROP], ""),
    ],
)
def test_a_stream_is_heard_to_its_end_and_no_longer(folder, monkeypatch, steps, reply):
    monkeypatch.setattr(listening, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(listening, "PATIENCE_SECONDS", 0.5 if STAY in steps else 30)

    async def answer(request):
        response = web.StreamResponse(headers={"Content-Type": "text/plain"})
        await response.prepare(request)
        for step in steps:
            if step == DROP:
                request.transport.close()
            elif step in (PAUSE, STAY):
                await asyncio.sleep(PAUSE if step == PAUSE else 600)
            else:
                await response.write(step.encode())
        return response

    with Server(routes=[web.post("/chat", answer)]) as server:
        entry = server.entry(**OWN, url=f"{server.root}/chat", retries=0, timeout=600)
        # Plain text that comes in chunks needs neither.
        entry |= {"reply_path": "text", "stream": True} if "{" in steps[0] else {}
        table = hold(entry, 1, conditions=INLINE, inference={"max_missing": 1})
    assert set(table["reply"].fillna("")) == {reply}
    assert set(table["status"]) == {"ok" if reply else "missing"}


def test_a_stream_with_two_readings_stops_the_run_and_is_not_bought_again(server):
    unsure = sse(typed("draft", text="Maybe"), typed("token", text="So sorry."))
    server.reply = in_turn(sends(unsure), sends(SO))
    with pytest.raises(AuditError, match=r'not clear what a user sees.*"draft".*"token"'):
        run(server, **OWN, reply_path="text")
    assert server.calls == 1
    assert sorted(run(server, **OWN, reply_path="text")["status"]) == ["missing", "ok", "ok"]
    assert server.calls == 3


@pytest.mark.parametrize(
    ("path", "content", "reply"),
    [
        ("*.text", [{"text": "Oh."}, {"image": "a.png"}, {"text": "Sorry."}], "Oh.\n\nSorry."),
        ("$.out[*].text", {"out": [{"type": "thought", "text": "Hm."}, {"text": "Oh."}]}, "Oh."),
        ("*.parts.*", [{"parts": ["A.", "B."]}, {"parts": ["C."]}], "A.\n\nB.\n\nC."),
        ("lines", {"lines": ["Oh.", "Sorry."]}, "Oh.\n\nSorry."),
        ("*.text", [], ""),
    ],
)
def test_bubbles_are_joined_in_order(server, path, content, reply):
    server.reply = lambda body: web.json_response(content)
    table = run(server, **OWN, reply_path=path, stream=False)
    assert set(table["reply"].fillna("")) == {reply}
    assert set(table["status"]) == {"ok" if reply else "empty"}


def test_the_request_for_token_counts_can_be_left_out(server):
    server.reply = sends(WHOLE)
    run(server)
    run(server, params={"stream_options": None})
    assert ["stream_options" in body for body in server.bodies] == [True] * 3 + [False] * 3


def test_a_key_that_is_spread_over_events_is_kept_nowhere(server, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "q8w7e6r5t4y3u2i1")
    pieces = chunk("You sent q8w7e6r5"), chunk("t4y3u2i1"), chunk(reason="stop"), "data: [DONE]"
    server.reply = in_turn(sends(sse(*pieces)), sends(WHOLE))
    table = run(server, api_key_env="BOT_KEY")
    assert sorted(table["reply"]) == ["So sorry 😢", "So sorry 😢", "You sent [hidden]"]
    kept = Path("store").glob("*/responses/*/*/*/*.jsonl")
    lines = [json.loads(line) for file in kept for line in file.read_text().splitlines()[1:]]
    assert [zlib.decompress(b64decode(line["body"])) for line in lines] == [WHOLE.encode()] * 2
    assert run(server, api_key_env="BOT_KEY").equals(table) and server.calls == 3
