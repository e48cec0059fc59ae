"""The Vercel AI SDK: its UI message stream and, from version 4, its data stream."""

import re
from collections import defaultdict
from collections.abc import Sequence

from empathy_audit.inference.hosted.decoding import at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.protocols.reading import Reading

PATHS = r"delta|textDelta|text"
_TYPES = re.compile(
    r"(text|reasoning)-(start|delta|end)|(start|finish|reset)-step|tool-(in|out)put-\w+|data-.+"
)
_CODES = {
    "0:": "text-delta",
    "3:": "error",
    "d:": "finish",
    "e:": "finish-step",
    "f:": "start-step",
}


def _is_coded(event: Event) -> bool:
    return bool(re.fullmatch(r"[0-9a-k]:", event.name))


def speaks(event: Event) -> bool:
    return _is_coded(event) or bool(_TYPES.fullmatch(text_at(event.value, "type")))


def read(events: Sequence[Event]) -> Reading:
    # The oldest data streams hold nothing but text.
    reading = Reading(ended=None if all(map(_is_coded, events)) else False)
    step, continued = 0, False
    parts: defaultdict[int, set[tuple[int, str]]] = defaultdict(set)
    for event in events:
        value = event.value
        kind = _CODES.get(event.name, "") if _is_coded(event) else text_at(value, "type")
        if kind == "text-delta":
            reading.begin_message(name := (step, text_at(value, "id")))
            parts[step].add(name)
            pieces = (text_at(value, field) for field in ("delta", "textDelta", "text"))
            reading.say(text_at(value) or next(filter(None, pieces), ""))
        elif kind in ("start-step", "text-start") and not continued:
            step, reading.ended = step + (kind == "start-step"), False
        elif kind == "reset-step":
            for name in parts[step]:
                reading.messages.pop(name, None)
        elif kind == "finish-step":
            continued = at(value, "isContinued") is True
        elif kind == "error":
            reading.error = value or kind
        elif kind == "finish":
            reading.ended = True
            reason = at(value, "finishReason")
            # At Google `other` is a block. Here it only means that no reason is known.
            reading.finish("unknown" if reason == "other" else reason)
            reading.use(at(value, "usage", "promptTokens"), at(value, "usage", "completionTokens"))
    return reading
