"""Ollama's `/api/chat` and `/api/generate`: a piece on each line, until `done`."""

from collections.abc import Sequence

from empathy_audit.inference.hosted.decoding import at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.protocols.reading import Reading

PATHS = r"message\.content|response"


def speaks(event: Event) -> bool:
    value = event.value
    generated = isinstance(at(value, "response"), str) and (
        at(value, "created_at") or at(value, "model")
    )
    return isinstance(at(value, "done"), bool) and bool(at(value, "message", "role") or generated)


def read(events: Sequence[Event]) -> Reading:
    reading = Reading()
    for number, value in enumerate(event.value for event in events):
        if at(value, "message", "role") in ("assistant", None):
            reading.say(text_at(value, "message", "content") or text_at(value, "response"))
        if isinstance(done := at(value, "done"), bool):
            reading.ended = done
        if done or at(value, "message", "tool_calls"):
            reading.begin_message()
        reading.error = at(value, "error") or reading.error
        reading.finish(at(value, "done_reason"))
        reading.served_by(at(value, "model"))
        reading.use(at(value, "prompt_eval_count"), at(value, "eval_count"), number)
    return reading
