"""Anthropic's Messages: blocks of content, of which only `text` is shown."""

from collections.abc import Sequence
from typing import Any

from empathy_audit.inference.hosted.decoding import at, list_at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.openai_format import count
from empathy_audit.inference.hosted.protocols.reading import Reading

PATHS = r"(delta|content|content_block)\.text"
_PROMPT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _is_message(value: Any) -> bool:
    return isinstance(at(value, "content"), list) and "stop_reason" in value


def speaks(event: Event) -> bool:
    kind = event.type
    begins = kind == "message_start" and isinstance(at(event.value, "message", "usage"), dict)
    return begins or kind.startswith("content_block_") or _is_message(event.value)


def read(events: Sequence[Event]) -> Reading:
    reading, step, prompt = Reading(), 0, None
    for event in events:
        kind, value = event.type, event.value
        if kind == "message_start" or _is_message(value):
            value, step = at(value, "message") or value, step + 1
            reading.begin_message()
            reading.served_by(at(value, "model"))
            reading.ended = kind != "message_start"
        elif kind == "message_stop":
            reading.ended = True
        for block in [*list_at(value, "content"), *filter(None, [at(value, "content_block")])]:
            if at(block, "type") == "text":
                reading.say(text_at(block, "text"))
            else:
                reading.begin_message()
        if kind == "content_block_delta" and at(value, "delta", "type") in ("text_delta", None):
            reading.say(text_at(value, "delta", "text"))
        reading.finish(at(value, "delta", "stop_reason") or at(value, "stop_reason"))
        prompt = sum(count(at(value, "usage", name)) or 0 for name in _PROMPT) or prompt
        if at(value, "usage"):
            reading.use(prompt, at(value, "usage", "output_tokens"), step)
    return reading
