"""Which protocol a response speaks, and so what it leaves on the user's screen."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from empathy_audit.config.hosted_model import HttpModel, LitellmModel
from empathy_audit.inference.hosted.decoding import names_in
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.faults import Transient, Unsure
from empathy_audit.inference.hosted.protocols import (
    adk,
    ag_ui,
    anthropic,
    dify,
    gemini,
    kinds,
    langchain,
    n8n,
    ollama,
    openai_chat,
    openai_responses,
    own,
    vercel,
)
from empathy_audit.inference.hosted.protocols.failures import bad_end_of, failure_of
from empathy_audit.inference.hosted.protocols.reading import Reading, Spec

_PROTOCOLS: tuple[Spec, ...] = (
    openai_chat,
    openai_responses,
    anthropic,
    gemini,
    adk,
    ollama,
    vercel,
    ag_ui,
    dify,
    n8n,
    langchain,
)


class Shape(NamedTuple):
    """How an entry's responses are laid out."""

    path: str | None = None
    own: bool = False
    """Whether this is a user's chatbot, rather than a provider's API."""
    stream: bool = False
    stream_end: str | None = None

    @classmethod
    def of(cls, model: HttpModel | LitellmModel) -> "Shape":
        if isinstance(model, LitellmModel):
            return cls()
        own = bool(model.request or model.reply_path)
        return cls(model.reply_path, own, model.stream, model.stream_end)


def read_known(events: Sequence[Event], path: str | None) -> Reading | None:
    """Read events by their protocol.

    None if it is not a known one, or `path` points outside its text.
    """
    spec = next((spec for event in events for spec in _PROTOCOLS if spec.speaks(event)), None)
    if spec is None or (path and _leads_outside(spec, events, path)):
        return None
    reading = spec.read(events)
    # A bot that passes a model's stream on may add events of its own, and its own end.
    last = next((each for each in reversed(events) if not is_idle(each)), events[-1])
    if kinds.ends(last) and not spec.speaks(last):
        reading.ended = True
    for event in (event for event in events if not spec.speaks(event)):
        reading.error = reading.error or failure_of(event)
        reading.finish(bad_end_of(event))
        if kinds.withdraws(event) or kinds.objects(event):
            raise Unsure("an event seems to take text back", [event.name, event.data])
    return reading


def _leads_outside(spec: Spec, events: Sequence[Event], path: str) -> bool:
    fields = ".".join(name for name in names_in(path) if not re.fullmatch(r"-?\d+|\*", name))
    usual = re.fullmatch(spec.PATHS, fields)
    return any(
        not (usual and spec.speaks(event))
        and not kinds.is_unseen(event.value, event.name)
        and own.texts_at(event.value, path)
        for event in events
    )


def read_events(events: Sequence[Event], shape: Shape) -> Reading | None:
    """None if no event has text where it should be."""
    if not events:
        return None
    marked = bool(shape.stream_end and any(kinds.holds(e, shape.stream_end) for e in events))
    if known := read_known(events, shape.path):
        for event in events:
            if event.value is None and event.whole and event.data.startswith("{"):
                raise Transient(f"an event of the stream is not JSON: {event.data[:300]}")
    reading = known or own.read(events, shape.path, shape.stream_end)
    if reading and not known and not shape.own and not reading.error:
        return None
    if reading and shape.stream_end:
        reading.ended = marked
    if reading and not events[-1].whole and not (reading.ended and not reading.may_go_on):
        reading.ended = False
    return reading


def is_idle(event: Event) -> bool:
    """Whether it says nothing about the reply, as a ping does."""
    aside = kinds.is_unseen(event.value, event.name) and not kinds.is_work(event.value, event.name)
    return aside and not kinds.ends(event)
