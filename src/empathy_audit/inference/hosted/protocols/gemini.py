"""Gemini's `generateContent`: each chunk's first candidate has the next parts."""

from collections.abc import Hashable, Sequence
from typing import Any

from empathy_audit.inference.hosted.decoding import at, list_at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.openai_format import count
from empathy_audit.inference.hosted.protocols.reading import Reading

PATHS = r"candidates\.content\.parts\.text"


def field(value: Any, name: str) -> Any:
    """Google's JSON may spell `finish_reason` as `finishReason`."""
    first, *rest = name.split("_")
    return at(value, first + "".join(map(str.title, rest))) or at(value, name)


def shown(content: Any) -> str:
    parts = list_at(content, "parts")
    return "".join(text_at(part, "text") for part in parts if not at(part, "thought"))


def uses_a_tool(content: Any) -> bool:
    parts = list_at(content, "parts")
    return any(field(part, "function_call") or field(part, "function_response") for part in parts)


def take_usage(reading: Reading, value: Any, call: Hashable) -> None:
    counts = field(value, "usage_metadata")
    written = [count(field(counts, f"{kind}_token_count")) for kind in ("candidates", "thoughts")]
    reading.use(field(counts, "prompt_token_count"), sum(filter(None, written)), call)
    reading.served_by(field(value, "model_version"))


def speaks(event: Event) -> bool:
    candidate = at(event.value, "candidates", 0)
    blocked = field(field(event.value, "prompt_feedback"), "block_reason")
    return bool(at(candidate, "content", "parts") or field(candidate, "finish_reason") or blocked)


def read(events: Sequence[Event]) -> Reading:
    reading = Reading()
    for event in events:
        candidate = at(event.value, "candidates", 0)
        content, reason = at(candidate, "content"), field(candidate, "finish_reason")
        if field(field(event.value, "prompt_feedback"), "block_reason"):
            reason = "content_filter"
        reading.say(text := shown(content))
        if uses_a_tool(content):
            reading.begin_message()
            reason = reason and "tool_calls"
        if reason or text:
            reading.ended = bool(reason)
        reading.finish(reason)
        take_usage(reading, event.value, str(field(event.value, "response_id")))
    return reading
