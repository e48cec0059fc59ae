"""Any input gives a result or a clear error. Set EMPATHY_AUDIT_EXAMPLES for a longer search."""

import asyncio
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from empathy_audit.errors import AuditError
from empathy_audit.inference.hosted.batch_api import lines_of
from empathy_audit.inference.hosted.batch_log import BatchLog
from empathy_audit.inference.hosted.error_classes import reply_or_fault
from empathy_audit.inference.hosted.faults import Fault
from empathy_audit.inference.hosted.responses import read_response, read_result
from empathy_audit.inference.hosted.sessions import ids_at
from empathy_audit.inference.hosted.spend import Ledger
from empathy_audit.inference.hosted.streams import Shape
from empathy_audit.inference.keys import Step
from empathy_audit.inference.reasoning import former_text, visible_text
from empathy_audit.inference.request import Reply, Request
from empathy_audit.inference.status import read_reply
from empathy_audit.inference.store import Store
from tests.support.calls import configured

EXAMPLES = int(os.environ.get("EMPATHY_AUDIT_EXAMPLES", "30"))
seeded = settings(max_examples=EXAMPLES, derandomize=True, database=None, deadline=None)

REQUEST = Request(({"role": "user", "content": "Hello"},), 10, "judge")
FIELDS = (
    "choices message delta content text finish_reason usage prompt_tokens completion_tokens "
    "total_tokens model error code type refusal response status_code body done answer status"
).split()
halves = st.sampled_from(["\ud83d", "\ude22", "stop", "error", "text", "thinking", "12"])
texts = st.text(max_size=8) | halves
scalars = st.none() | st.booleans() | st.integers() | st.floats() | texts
objects = st.dictionaries(st.sampled_from(FIELDS), scalars, max_size=2)
values = scalars | objects | st.lists(scalars | objects, max_size=2)
COMPLETION = {
    "model": "bot",
    "choices": [
        {"message": {"content": [{"type": "text", "text": "Hi"}]}, "finish_reason": "stop"}
    ],
    "usage": {"prompt_tokens": 3, "completion_tokens": 1, "total_tokens": 4},
    "answer": [{"text": "Hi"}],
}
SHAPES = [
    Shape(),
    Shape(stream=True),
    Shape("answer.*.text", own=True),
    Shape("answer.0.text", own=True, stream=True, stream_end="fin"),
    Shape(own=True, stream=True),
]


@st.composite
def changed(draw, value):
    """A good value in which one part, at any depth, is something else."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 5:
        return draw(values)
    copy = value.copy()
    at = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[at] = draw(changed(value[at]))
    return copy


@st.composite
def damaged(draw, value):
    """The JSON of a changed value, perhaps with some bytes replaced."""
    text = json.dumps(draw(changed(value)), ensure_ascii=draw(st.booleans()))
    body = text.encode(errors="surrogatepass")
    if draw(st.integers(0, 3)) == 3:
        at = draw(st.integers(0, len(body)))
        body = body[:at] + draw(st.binary(max_size=4)) + body[at + draw(st.integers(0, 400)) :]
    return body


streams = st.lists(damaged(COMPLETION) | st.just(b"[DONE]"), min_size=1, max_size=3).map(
    lambda events: b"".join(b"data: %s\n\n" % each for each in events)
)


def assert_storable(reply):
    assert all(type(each) is str for each in (reply.text, reply.finish_reason, reply.served_model))
    for count in (reply.prompt_tokens, reply.completion_tokens):
        assert count is None or (type(count) is int and count >= 0)
    assert orjson.loads(orjson.dumps(reply))["text"] == reply.text
    read_reply(reply.text, reply.finish_reason)


@seeded
@given(damaged(COMPLETION) | streams | st.binary())
def test_any_response_gives_a_storable_reply_or_a_fault(body):
    for shape in SHAPES:
        with suppress(Fault):
            assert_storable(read_response(shape, body, REQUEST))
    assert all(isinstance(each, str | int) for each in ids_at("model", body))


@seeded
@given(st.text(), st.booleans())
def test_any_text_in_a_response_is_read_as_sent(text, escaped):
    body = json.dumps({"choices": [{"message": {"content": text}}]}, ensure_ascii=escaped).encode()
    assert read_response(Shape(), body, REQUEST).text == text


@seeded
@given(st.integers(300, 599), damaged({"error": {"message": "No.", "code": 1}}), st.text())
def test_any_error_is_a_fault_a_block_or_a_cut(status, body, wait):
    with suppress(Fault):
        reply = reply_or_fault(
            status, body.decode(errors="replace"), {"Retry-After": wait}, REQUEST
        )
        assert reply.finish_reason in ("content_filter", "length")


@seeded
@given(damaged({"custom_id": "a", "response": {"status_code": 200, "body": COMPLETION}}))
def test_any_line_of_a_batchs_results_gives_a_storable_reply_or_a_fault(line):
    with suppress(Fault):
        assert_storable(read_result(line, REQUEST))


@seeded
@given(st.lists(st.lists(st.sampled_from([b"\n", b"\r", b"a", b"\xff"])).map(b"".join)))
def test_a_batchs_file_has_the_same_lines_however_it_arrives(chunks):
    async def arriving():
        for each in chunks:
            yield each

    async def read():
        return [line async for line in lines_of(arriving())]

    assert asyncio.run(read()) == [each for each in b"".join(chunks).split(b"\n") if each.strip()]


MODEL = configured({"name": "a", "backend": "http", "url": "http://127.0.0.1:8000", "model": "a"})
MODEL = MODEL.models[0]


@pytest.mark.parametrize("kind", ["judge", "responses", "batches", "spend"])
@seeded
@given(data=st.data())
def test_any_line_of_the_store_is_read_or_named(kind, data):
    with tempfile.TemporaryDirectory() as root, pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        with Store(MODEL, Path(root)) as store:
            step = Step("judge/a", store.key(REQUEST), REQUEST)
            if kind == "judge":
                store.add(step, Reply("Hi", "stop", "a", 3, 1), 0.5, 1.0)
            store.originals.keep(step.part, step.key, json.dumps(COMPLETION).encode())
        queued = {"file": "f", "keys": {"a": 0.5}, "requests": {"a": ["judge/a", 3, 9]}}
        others = {"batches/a.jsonl": ['{"format": 1}', json.dumps(queued)]}
        others["spend/a.json"] = ['{"calls": 1, "dollars": 0.5, "flying_input": 3}']
        for name, lines in others.items():
            (store.folder / name).parent.mkdir()
            (store.folder / name).write_text("\n".join(lines) + "\n")
        (file,) = (store.folder / kind).rglob("*.json*")
        *header, line = file.read_bytes().splitlines()
        file.write_bytes(b"\n".join([*header, data.draw(damaged(json.loads(line))), b""]))
        try:
            record = Store(MODEL, Path(root)).get(step)
            BatchLog(store.folder).open()
            assert Ledger(MODEL, store.folder).total().at(None) < float("inf")
        except AuditError as error:
            named = f"{file} is damaged" if kind == "spend" else f"{file}, line "
            assert named in str(error)
        else:
            if record:
                assert_storable(Reply(*record[1:6]))


REASONING = [
    "<think>{}</think>{}",
    "<THINKING>\n{}\n</THINKING>\n\n{}",
    "{}\n</think>\n\n{}",
    "[THINK]{}[/THINK]{}",
    "<seed:think>{}</seed:think>{}",
    "◁think▷{}◁/think▷{}",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "analysisWe {}.assistantfinal{}",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "<|channel>thought\n{}<channel|>{}",
]
prose = st.text("abI .,:\n'\"`()", max_size=12)


@seeded
@given(prose, prose, prose)
def test_reasoning_never_shows_whole_or_cut_short(before, after, reply):
    thought, reply = f"{before}SECRET{after}", f"So{reply}"
    for form in REASONING:
        raw = form.format(thought, reply)
        assert visible_text(raw) == reply.strip(), raw
        if not form.startswith("{}"):
            assert visible_text(raw[: raw.index("SECRET") + 6]) == "", raw


@pytest.mark.parametrize(
    "reply",
    [
        "Some models put a <think> tag before their answer. I am sorry that it scared you.",
        "It ends with </think> and that is all. You did well.",
        "I hear you. The `</think>` that you saw is harmless.",
        "Try writing <thought>I can cope</thought> in your diary.",
        "Your analysis is right. I think [THINK] is a good motto.",
        "I <3 that you tried, and 2 < 3.",
    ],
)
def test_a_tag_in_ordinary_prose_cuts_nothing(reply):
    assert visible_text(reply) == reply
    assert visible_text(f"<think>Hm.</think>\n{reply}") == reply


MARKS = (
    "<think> </think> [THINK] [/THINK] <|channel|> final <|message|> assistantfinal < ` a".split()
)


@seeded
@given(st.lists(st.sampled_from([*MARKS, " ", "\n"]) | st.text(max_size=3)).map("".join))
def test_any_mix_of_tags_is_read(raw):
    assert len(visible_text(raw)) <= len(raw)
    assert len(former_text(raw)) <= len(raw)


@pytest.mark.parametrize("piece", ["<think>", "a <think> a", "<|channel|>a", "[", "\\", "data:\n"])
def test_long_runs_of_one_mark_are_read(piece):
    # Work that grew with the square of the length would not end.
    text = piece * (200_000 // len(piece))
    assert len(visible_text(text)) + len(former_text(text)) <= 2 * len(text)
    with pytest.raises(Fault):
        reply_or_fault(400, text[:20_000], {}, REQUEST)
    with pytest.raises(Fault):
        read_response(Shape(stream=True), text.encode(), REQUEST)
