"""A bot's own JSON or events: the text at `reply_path` or, with no path, plain text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from empathy_audit.inference.hosted.decoding import along, at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.faults import Transient, Unsure
from empathy_audit.inference.hosted.openai_format import usage
from empathy_audit.inference.hosted.protocols import kinds
from empathy_audit.inference.hosted.protocols.failures import (
    bad_end_in,
    bad_end_of,
    error_in,
    failure_of,
)
from empathy_audit.inference.hosted.protocols.pieces import (
    grown,
    is_rewritten,
    joined,
    same_words,
    without_cursor,
)
from empathy_audit.inference.hosted.protocols.reading import Reading


class _Piece(NamedTuple):
    text: str
    event: Event
    kind: kinds.Kind
    marks: kinds.Kind
    step: int
    """How many tool or reasoning events came before it."""


def texts_at(value: Any, path: str) -> list[str] | None:
    """None if the path leads nowhere, or to something else than text."""
    way = list(along(value, path, kinds.is_unseen_bubble))
    found = [each for each, last in way if last]
    texts = [text for each in found for text in (each if isinstance(each, list) else [each])]
    silent = "*" in path and any(each == [] for each, _ in way)
    if not (found or silent) or not all(isinstance(text, str | None) for text in texts):
        return None
    return list(filter(None, texts))


def note(reading: Reading, value: Any, path: str | None) -> None:
    """Record any error, finish reason, model and usage in the objects along `path`."""
    for each, _ in along(value, path, kinds.is_work) if path else [(value, True)]:
        reading.error = reading.error or error_in(each)
        reading.finish(bad_end_in(each))
    reading.served_by(at(value, "model"))
    reading.use(*usage(value))


def read(events: Sequence[Event], path: str | None, marker: str | None) -> Reading | None:
    """None if no event has text where it should be."""
    reading, promised, found, step = Reading(ended=None), False, False, 0
    quoted = all(isinstance(each.value, str) for each in events if _is_plain(each, marker))
    pieces: list[_Piece] = []
    bare = ""
    for event in events:
        value = event.value
        reading.error = reading.error or failure_of(event)
        if kinds.is_work(value, event.name):
            # The bot is still working, so an earlier end event ended only one message.
            step, reading.ended = step + 1, None
            found |= kinds.is_reasoning(value, event.name)
            continue
        if not kinds.names_a_tool(value):
            note(reading, value, path)
            reading.finish(bad_end_of(event))
        text = _text_of(event, path, marker, quoted)
        found |= text is not None
        if pieces and (kinds.withdraws(event) or kinds.objects(event)):
            if not text or kinds.objects(event):
                raise Unsure("an event seems to take text back", [event.name, event.data])
            pieces.clear()
        if text := without_cursor(text or ""):
            if bare:
                raise Unsure("JSON stands amid plain text", [pieces[-1].text, bare, text])
            tool = {"tool"} if kinds.names_a_tool(value) else set()
            way = [each for each, _ in along(value, path)] if path else []
            marks = frozenset().union(*(kinds.marks(each, path or "", text) for each in way))
            pieces.append(_Piece(text, event, kinds.kind_of(value, event.name) | tool, marks, step))
            reading.ended = None
        elif pieces and not path and isinstance(value, dict):
            bare = bare if kinds.kind_of(value, event.name) else event.data
        if kinds.ends(event) or _gives_a_reason(event):
            reading.ended = True
        promised |= kinds.promises_an_end(event)
    if promised and not reading.ended:
        reading.ended = False
    if not reading.error:
        reading.say(_shown(pieces))
    return reading if found or reading.error or reading.reason else None


def _gives_a_reason(event: Event) -> bool:
    fields = ("finish_reason", "finishReason", "stop_reason", "done_reason")
    reasons = [str(reason) for field in fields if (reason := at(event.value, field))]
    return any("tool" not in reason for reason in reasons)


def _is_plain(event: Event, marker: str | None) -> bool:
    last = kinds.holds(event, marker) if marker else False
    aside = isinstance(event.value, dict) and bool(event.value)
    return not (last or aside or kinds.ends(event) or kinds.is_unseen(None, event.name))


def _text_of(event: Event, path: str | None, marker: str | None, quoted: bool) -> str | None:
    if not path:
        return (event.value if quoted else event.data) if _is_plain(event, marker) else None
    if event.value is None and event.data.startswith("{"):
        raise Transient(f"an event of the stream is not JSON: {event.data[:300]}")
    nested = any(kinds.is_work(each) for each, _ in along(event.value, path, kinds.is_work))
    unseen = nested or kinds.is_unseen(event.value, event.name)
    texts = None if unseen else texts_at(event.value, path)
    return None if texts is None else "".join(texts)


def _shown(pieces: list[_Piece]) -> str:
    if not pieces:
        return ""
    *before, last = pieces
    if before and (last.kind != before[-1].kind or kinds.ends(last.event)):
        # A closing event may hold the whole reply, or the last message of it, again.
        text = _shown_so_far(before)
        closing = _shown_so_far([each for each in before if each.step == before[-1].step])
        if same_words(text, last.text) or grown([text, last.text]):
            return last.text
        if same_words(closing, last.text):
            return text
    return _shown_so_far(pieces)


def _shown_so_far(pieces: list[_Piece]) -> str:
    examples = {each.kind: f"{each.event.name} {each.event.data}".strip() for each in pieces}
    texts = [each.text for each in pieces]
    if (text := grown(texts)) is not None:
        return text
    if len(marked := {each.marks: each.event.data for each in pieces}) > 1:
        raise Unsure("some events with text are marked apart from the others", marked.values())
    if len(examples) > 1 and not all(kind <= kinds.SPEECH for kind in examples):
        raise Unsure("events of several kinds hold text", examples.values())
    steps: dict[int, list[str]] = {}
    for each in pieces:
        steps.setdefault(each.step, []).append(each.text)
    if any(map(is_rewritten, steps.values())):
        raise Unsure("some events hold the text so far, and others do not", texts)
    text = joined(texts)
    return text if text != "".join(texts) else "".join(map(joined, steps.values()))
