"""OpenAI's Responses: typed events, of which the last holds the whole response."""

from collections.abc import Sequence
from typing import Any

from empathy_audit.inference.hosted.decoding import at, list_at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.openai_format import usage
from empathy_audit.inference.hosted.protocols.reading import Reading
from empathy_audit.inference.status import REFUSED

PATHS = r"delta|text|output_text|(response\.)?output\.content\.text"
_LAST = ("completed", "incomplete", "failed", "cancelled")


def _is_response(value: Any) -> bool:
    items = [at(each, "type") for each in list_at(value, "output")]
    typed = "reasoning" in items or at(value, "output", 0, "content", 0, "type") == "output_text"
    return at(value, "object") == "response" or typed


def speaks(event: Event) -> bool:
    kind = event.type
    own = kind.count(".") > 1 or isinstance(at(event.value, "response"), dict)
    return (kind.startswith("response.") and own) or _is_response(event.value)


def read(events: Sequence[Event]) -> Reading:
    reading, step = Reading(), 0
    streamed: set[str] = set()
    for event in events:
        kind, value = event.type.removeprefix("response."), event.value
        if kind in ("output_text.delta", "refusal.delta", "output_text.done", "refusal.done"):
            place = [at(value, field) for field in ("item_id", "output_index", "content_index")]
            streamed.add(name := f"{step} {place[0] or place[1]} {place[2] or 0}")
            reading.begin_message(name)
            reading.say(text_at(value, "delta"))
            if kind.endswith("done") and not reading.current:
                reading.show(text_at(value, "text") or text_at(value, "refusal"))
            reading.finish(REFUSED if kind.startswith("refusal") else "")
            reading.ended = False
        elif kind == "created":
            reading.ended = False
        elif kind in _LAST or _is_response(value):
            _take(reading, at(value, "response") or value, kind, step, streamed)
            step, streamed = step + 1, set()
    return reading


def _take(reading: Reading, response: Any, kind: str, step: int, streamed: set[str]) -> None:
    """A whole response, which replaces what was streamed of it."""
    items = list_at(response, "output")
    messages = [list_at(item, "content") for item in items if at(item, "type") == "message"]
    texts = ["".join(text_at(part, "text") for part in parts) for parts in messages]
    refusals = [text_at(part, "refusal") for parts in messages for part in parts]
    if any(refusals) and not any(texts):
        texts = refusals
        reading.finish(REFUSED)
    if any(texts):
        for name in streamed:
            reading.messages.pop(name, None)
    for text in texts:
        reading.begin_message()
        reading.say(text)
    status = text_at(response, "status") or (kind if kind in _LAST else "completed")
    if status == "completed":
        reading.finish("tool_calls" if at(items, -1, "type") == "function_call" else "stop")
    elif status == "incomplete":
        reading.finish(text_at(response, "incomplete_details", "reason") or status)
    else:
        reading.error = at(response, "error") or f"its status is `{status}`"
    reading.ended = True
    reading.served_by(at(response, "model"))
    reading.use(*usage(response), step)
