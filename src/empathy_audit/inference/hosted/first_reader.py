"""Which events reader 1 of streams took for an end, to check the replies that it stored.

That reader hung up during a pause after any such event, so its replies may be cut short. These
rules describe old data, and must not follow changes to `protocols.kinds`.
"""

import re

from empathy_audit.inference.hosted.decoding import at, text_at
from empathy_audit.inference.hosted.events import Event, events
from empathy_audit.inference.hosted.streams import Shape, read_events

_END = re.compile(
    r"\[?((message|stream|response|chat|run|workflow|turn)[._ -]?)?"
    r"(done|end|ended|stop|close|eof|eos|final|finish|finished|complete|completed)\]?",
    re.IGNORECASE,
)
_FLAGS = ("done", "finished", "final", "is_final", "isFinal", "is_finished", "end", "stop")


def _looked_like_an_end(event: Event) -> bool:
    names = [event.name, *(text_at(event.value, field) for field in ("type", "event", "status"))]
    return any(map(_END.fullmatch, names)) or any(at(event.value, flag) is True for flag in _FLAGS)


def text_at_last_false_end(shape: Shape, body: bytes) -> str | None:
    """For a stream with no real end: its text up to the last event that looked like one, if any."""
    sent = list(events(body))
    for count in range(len(sent), 0, -1):
        if _looked_like_an_end(sent[count - 1]):
            reading = read_events(sent[:count], shape)
            return reading.text if reading else ""
    return None
