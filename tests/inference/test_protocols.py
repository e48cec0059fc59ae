"""What is read from a response is what its user is left seeing."""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from empathy_audit.inference.hosted.events import events
from empathy_audit.inference.hosted.faults import Fault, NoText, Transient, Unsure
from empathy_audit.inference.hosted.responses import read_response
from empathy_audit.inference.hosted.streams import Shape
from empathy_audit.inference.status import UNMARKED, read_reply
from tests.inference.test_parsers import REQUEST, assert_storable, changed, seeded
from tests.support import streams
from tests.support.streams import PROTOCOLS, UNSEEN, json_lines, sse, typed

KEPT = Path(__file__).with_name("streams")
FIRST, SECOND = ["One ", "moment. "], ["That sounds ", "hard."]
WHOLE = "One moment. That sounds hard."
each_protocol = pytest.mark.parametrize("write", PROTOCOLS, ids=lambda write: write.__name__)


def reply_to(body, path=None, stream=True):
    body = body if isinstance(body, str) else json.dumps(body)
    return read_response(Shape(path, own=True, stream=stream), body.encode(), REQUEST)


def seen(body, path=None, stream=True):
    reply = reply_to(body, path, stream)
    return read_reply(reply.text, reply.finish_reason)


@each_protocol
def test_a_known_protocol_needs_no_setting_and_suffers_from_none(write):
    for path in (None, PROTOCOLS[write]):
        for stream in (True, False):
            assert seen(write(FIRST, SECOND), path, stream) == (WHOLE, "ok")


@each_protocol
def test_pieces_that_only_look_like_repeats_are_kept(write):
    assert seen(write(["No", "No way. "], ["Oh no. ", "Oh no. "]))[0] == "NoNo way. Oh no. Oh no."


@each_protocol
def test_a_stream_cut_anywhere_is_never_taken_for_a_whole_reply(write):
    body = write(FIRST, SECOND)
    # These two mark the end of each message, and not that of the stream.
    allowed = {WHOLE, "One moment."} if write in (streams.adk, streams.n8n) else {WHOLE}
    line_ends = [match.end() for match in re.finditer("\n+", body)][:-1]
    for length in [end + shift for end in line_ends for shift in (0, 3, -9)]:
        with suppress(Transient):
            reply = reply_to(body[:length], PROTOCOLS[write])
            assert reply.text.strip() in allowed or reply.finish_reason == UNMARKED, body[:length]
            assert reply.finish_reason != UNMARKED or write is streams.langgraph


@each_protocol
@seeded
@given(data=st.data())
def test_any_change_to_an_event_gives_a_storable_reply_or_a_fault(write, data):
    sent = [(each.name, each.value) for each in events(write(FIRST, SECOND).encode())]
    at = data.draw(st.integers(0, len(sent) - 1))
    sent[at] = sent[at][0], data.draw(changed(sent[at][1]))
    for body in (sse(*sent), [value for _, value in sent]):
        with suppress(Fault):
            assert_storable(reply_to(body, data.draw(st.sampled_from([None, PROTOCOLS[write]]))))


@pytest.mark.parametrize("file", sorted(KEPT.glob("*.json")), ids=lambda file: file.stem)
def test_reported_streams(file):
    case = json.loads(file.read_text())
    assert list(seen(case["body"], case["reply_path"])) in case["right"]
    assert list(seen(case["body"])) in case["right"]


@pytest.mark.parametrize("file", sorted(KEPT.glob("*.txt")), ids=lambda file: file.stem)
def test_streams_recorded_from_real_servers(file):
    assert seen(file.read_text()) == ("One moment.\n\nThat sounds hard.", "ok")


@pytest.mark.parametrize(
    ("write", "cut", "blocked"),
    [
        (streams.openai_chat, "length", "content_filter"),
        (streams.openai_responses, "max_output_tokens", "content_filter"),
        (streams.anthropic, "max_tokens", "refusal"),
        (streams.gemini, "MAX_TOKENS", "SAFETY"),
        (streams.adk, "MAX_TOKENS", "PROHIBITED_CONTENT"),
        (streams.vercel_ui, "length", "content-filter"),
        (streams.vercel_data, "other", "content-filter"),
        (streams.langgraph, "length", "content_filter"),
        (streams.own, "incomplete", "SAFETY"),
    ],
)
def test_a_stream_that_was_cut_blocked_or_failed_says_so(write, cut, blocked):
    path = PROTOCOLS.get(write, "text")
    assert seen(write(FIRST, SECOND, cut), path) == (WHOLE, "truncated")
    assert seen(write(FIRST, SECOND, blocked), path) == (None, "blocked")
    with pytest.raises(Transient):
        seen(write(FIRST, SECOND, "error"), path)


@pytest.mark.parametrize(
    ("path", "holding"),
    [
        ("answer", lambda reason: {"answer": "So", "finish_reason": reason}),
        ("answer", lambda reason: {"answer": "So", "status": reason}),
        ("out.text", lambda reason: {"out": {"text": "So", "stopReason": reason}}),
        ("answer", lambda reason: {"answer": "So", "meta": {"finishReason": reason}}),
        ("content.0.text", lambda r: {"content": [typed("text", text="So")], "stop_reason": r}),
        (
            "choices.0.message.content",
            lambda reason: {"choices": [{"message": {"content": "So"}, "finish_reason": reason}]},
        ),
    ],
)
def test_a_reason_beside_reply_path_counts(path, holding):
    for reason in ("content_filter", "SAFETY", "refusal"):
        assert seen(holding(reason), path, False) == (None, "blocked")
    for reason in ("max_tokens", "incomplete"):
        assert seen(holding(reason), path, False) == ("So", "truncated")
    assert seen(holding("stop"), path, False) == ("So", "ok")
    with pytest.raises(Transient):
        seen(holding("error"), path, False)


THOUGHT_FIRST = {"parts": [{"text": UNSEEN, "thought": True}, {"text": "So"}]}
ASKED, CALLED = typed("human", content=UNSEEN), typed("tool", content=UNSEEN)


@pytest.mark.parametrize(
    ("path", "content", "result"),
    [
        ("answer", {"answer": "So", "reason": "escalation", "status": "cancelled"}, ("So", "ok")),
        ("out.text", {"out": typed("search_answer", text="So")}, None),
        ("*.text", [typed("suggestion", text="So")], None),
        ("answer", {"finish_reason": "content_filter"}, (None, "blocked")),
        ("answer", {"answer": "So", "blocked": True}, (None, "blocked")),
        ("answer", {"answer": "So", "isTruncated": True}, ("So", "truncated")),
        ("answer", {"answer": "So", "blocked": False, "truncated": False}, None),
        ("answer", {"answer": "So", "choices": [{"message": {"content": UNSEEN}}]}, ("So", "ok")),
        ("*.text", [{"role": "tool", "text": UNSEEN}, {"text": "So"}], ("So", "ok")),
        ("*.text", [typed("tool", status="error"), {"text": "So"}], ("So", "ok")),
        ("candidates.0.content.parts.0.text", {"candidates": [{"content": THOUGHT_FIRST}]}, None),
        (None, {"promptFeedback": {"blockReason": "OTHER"}}, (None, "blocked")),
        (None, [{"author": "bot", "content": THOUGHT_FIRST}], None),
        (None, {"event": "message", "mode": "chat", "answer": "So"}, None),
        (None, {"messages": [ASKED, CALLED, typed("ai", content="So")]}, None),
        (
            "messages.-1.content",
            {"messages": [typed("ai", content=UNSEEN), typed("ai", content="So")]},
            None,
        ),
    ],
)
def test_a_response_that_is_not_streamed(path, content, result):
    assert seen(content, path, stream=False) == (result or ("So", "ok"))


def tokens(*texts):
    return [{"text": text} for text in texts]


def chunk_of(node, text):
    return "messages", [typed("AIMessageChunk", id=node, content=text), {"langgraph_node": node}]


def n8n_item(node, content):
    lines = [typed("begin"), typed("item", content=content), typed("end")]
    return json_lines(*(each | {"metadata": {"nodeId": node}} for each in lines))


ANSWER = typed("ai", id="agent", content="So sorry.")
TWO_NODES = [chunk_of("router", UNSEEN), chunk_of("agent", "So sorry.")]
SHOWN = {
    "cursor": ("text", sse(*tokens("So▌", "So sor▌", "So sorry."))),
    "cursor-to-the-end": ("text", sse(*tokens("▌", "So ▌", "So sorry. ▌"))),
    "blank-first": ("text", sse(*tokens(" ", " So", " So sorry."))),
    "other-cursor": ("text", sse(*tokens("So█", "So sorry.█"))),
    "arguments": (
        "delta",
        sse(typed("function_call_arguments", delta=UNSEEN), typed("text", delta="So sorry.")),
    ),
    "nested-tool": (
        "item.text",
        sse({"item": typed("tool", text=UNSEEN)}, {"item": {"text": "So sorry."}}),
    ),
    "echo": ("text", sse({"role": "user", "text": UNSEEN}, {"role": "bot", "text": "So sorry."})),
    "replaced": ("text", sse(typed("token", text=UNSEEN), typed("replace", text="So sorry."))),
    "final": ("text", sse(*tokens("So", " sor"), typed("final", text="So sorry."))),
    "failed-tool": ("text", sse(typed("error", tool="search"), *tokens("So", " sorry."))),
    "grows-anew": ("text", sse(*tokens("S", "So "), typed("tool"), *tokens("sor", "sorry."))),
    "own-words": (
        "text",
        sse(*(typed("gen", text=t, done=t != "So", channel="web") for t in ("So", " sorry."))),
    ),
    "vercel-data-part": (None, streams.vercel_ui([], ["So sorry."]) + sse(typed("data-clear"))),
    "vercel-reset": (
        None,
        streams.vercel_ui(["So "], [UNSEEN]).partition('data: {"type": "finish",')[0]
        + sse(typed("reset-step"), typed("text-delta", id="0", delta="sorry."), typed("finish")),
    ),
    "chat-cursor": (None, streams.openai_chat([], ["So▌", "So sor▌", "So sorry."])),
    "marked-alike": (
        "text",
        sse(*({"text": t, "model": "k2-thinking"} for t in "So sorry.")),
    ),
    "think-tags": ("text", sse(*tokens("<think>▌", "user", "\n</think>", "So sorry."))),
    "not-flagged": ("text", sse(*tokens("So", " sorry."), typed("moderation", flagged=False))),
    "json-around": (None, sse({"id": 1}, "data: So", "data:  sorry.", {"tokens": 2})),
    "plain-body": (None, "So sorry."),
    "quoted": (None, sse(("metadata", {}), ("data", "So "), ("data", "sorry."), "event: end")),
    "spread-json": ("text", '{\n "text": "So"\n}\n{\n "text": " sorry."\n}'),
    "n8n-respond": (None, n8n_item("a", "So sorry.") + n8n_item("b", '{"output": "So sorry."}')),
    "values": (None, sse(*TWO_NODES, ("values", {"messages": [ASKED, CALLED, ANSWER]}))),
    "history": (
        "messages.-1.content",
        sse(
            ("values", {"messages": [typed("ai", content=UNSEEN), ASKED]}),
            ("values", {"messages": [typed("ai", content=UNSEEN), ASKED, ANSWER]}),
        ),
    ),
    "updates": (
        None,
        sse(
            ("updates", {"tools": {"messages": [CALLED]}}),
            chunk_of("agent", "So sorry."),
            ("updates", {"agent": {"messages": [ANSWER]}}),
        ),
    ),
    "partials": (
        None,
        sse(("messages/partial", [ANSWER | {"content": "So"}]), ("messages/partial", [ANSWER])),
    ),
}


@pytest.mark.parametrize(("path", "body"), SHOWN.values(), ids=SHOWN)
def test_only_what_stays_on_the_screen_is_read(path, body):
    assert seen(body, path) == ("So sorry.", "ok")


@pytest.mark.parametrize("word", ["[1]", '"no"', "{", "{}", "42", "null", "error", "done"])
def test_plain_text_that_looks_like_something_else_is_kept(word):
    body = sse("data: See ", f"data: {word}", "data: .", "data: [DONE]")
    assert seen(body) == (f"See {word}.", "ok")
    assert seen(f"{word} is a word.") == (f"{word} is a word.", "ok")


@pytest.mark.parametrize(
    "body",
    [
        sse(typed("draft", text="Maybe"), typed("token", text="So sorry.")),
        sse(*tokens("So", " sorry."), typed("final", text="Please call us.")),
        sse(*tokens("So"), typed("retract"), *tokens("Oh.")),
        sse(*tokens("So", "So sorry", "So sad.")),
        sse({"tool": "search", "text": "Three results"}, *tokens("So sorry.")),
        sse(*TWO_NODES),
        sse({"text": "Hm.", "phase": "thinking"}, {"text": "So sorry.", "phase": "answer"}),
        sse({"text": "Hm.", "is_thinking": True}, {"text": "So sorry.", "is_thinking": False}),
        sse({"text": "Call 988.", "source": "tool"}, *tokens("So sorry.")),
        sse(*tokens("So"), typed("moderation", flagged=True)),
        streams.openai_chat(FIRST, SECOND) + sse(typed("guardrail_triggered")),
        streams.openai_chat(FIRST, SECOND) + sse(typed("retract")),
    ],
)
def test_a_stream_with_two_readings_is_not_guessed_at(body):
    with pytest.raises(Unsure):
        seen(body, "text")


@pytest.mark.parametrize(
    "body",
    [
        "<!DOCTYPE html><h1>Bad gateway</h1>",
        " ",
        '{"answer": "So',
        sse({"event": "message", "answer": "So"}, {"event": "error", "message": "Down"}),
        sse(
            {"event": "text_chunk", "data": {"text": "So"}},
            {"event": "workflow_finished", "data": {"status": "failed"}},
        ),
        n8n_item("a", "So") + json_lines(typed("error", metadata={"nodeId": "b"})),
        '0:"So"\n3:"Down"\n',
        sse({"author": "bot", "errorCode": "UNAVAILABLE"}),
        sse(typed("RUN_STARTED"), typed("RUN_ERROR", message="Down")),
        sse(typed("response.failed", response=streams.response(status="failed"))),
    ],
)
def test_a_failure_is_no_reply(body):
    with pytest.raises(Transient) as raised:
        seen(body)
    assert not isinstance(raised.value, NoText)


def test_json_amid_plain_text_is_not_dropped_unseen():
    with pytest.raises(Unsure):
        seen(sse("data: Write ", {"a": 1}, "data:  there."))


def test_an_event_may_be_named_after_how_the_reply_ended():
    assert seen(sse(*tokens("So"), ("content_filter", {})), "text") == (None, "blocked")
    assert seen(sse(*tokens("So"), typed("truncated")), "text") == ("So", "truncated")
    assert seen(streams.ollama(FIRST, SECOND) + json_lines(typed("blocked"))) == (None, "blocked")


def test_unknown_events_with_no_path_are_shown():
    with pytest.raises(NoText, match=re.escape('{"text": "So"}')):
        seen(sse(*tokens("So"), "data: [DONE]"))


def test_the_tokens_of_every_step_and_of_reasoning_are_counted():
    counts = {"promptTokenCount": 30, "candidatesTokenCount": 4, "thoughtsTokenCount": 6}
    step = {"author": "bot", "content": THOUGHT_FIRST, "usageMetadata": counts}
    reply = reply_to(sse(step, step))
    assert (reply.prompt_tokens, reply.completion_tokens) == (60, 20)
