"""Dify's apps: pieces of an `answer`, which moderation may replace."""

from collections.abc import Sequence

from empathy_audit.inference.hosted.decoding import at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.openai_format import usage
from empathy_audit.inference.hosted.protocols.reading import Reading

PATHS = r"answer|data\.text"
_ANSWERS = ("message", "agent_message", "message_replace")
_OTHERS = ("agent_thought", "workflow_started", "node_started", "text_chunk", "text_replace")


def _type(event: Event) -> str:
    return text_at(event.value, "event")


def speaks(event: Event) -> bool:
    answers = _type(event) in _ANSWERS and isinstance(at(event.value, "answer"), str)
    return answers or _type(event) in _OTHERS


def read(events: Sequence[Event]) -> Reading:
    reading, by_agent = Reading(), False
    for event in events:
        kind, value = _type(event), event.value
        text = text_at(value, "answer") or text_at(value, "data", "text")
        by_agent |= kind == "agent_message"
        # An agent's closing `message` repeats its whole answer.
        if kind in ("message_replace", "text_replace") or (kind == "message" and by_agent and text):
            reading.messages.clear()
            reading.say(text)
        elif kind in ("message", "agent_message", "text_chunk"):
            reading.say(text)
        elif kind in ("message_end", "workflow_finished", "workflow_paused"):
            reading.ended = True
            if (status := at(value, "data", "status")) in ("failed", "stopped"):
                reading.error = at(value, "data", "error") or f"the workflow has {status}"
        reading.use(*usage(at(value, "metadata")))
    return reading
