"""The events of a stream: server-sent ones, JSON values in a row, or lines such as `0:"Hi"`."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from empathy_audit.inference.hosted.decoding import as_text, loads, text_at

_START = rb"(?:\xef\xbb\xbf)?\s{0,100}"
_SERVER_SENT = re.compile(_START + rb"(?:data|event|id|retry)?:")
_CODED = re.compile(_START + rb'[0-9a-k]:["\[{]')
_JSON = re.compile(_START + rb'\[?\s{0,100}\{\s{0,100}(?:"|\}\s*(?:[\]{,]|\Z)|\Z)')
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_NEXT = re.compile(r"\S")
_DECODER = json.JSONDecoder(strict=False)


class Event(NamedTuple):
    name: str
    data: str
    value: Any
    """Its data as a JSON object, list or string. None if it is plain text."""
    whole: bool = True
    """False if the stream ended within it."""

    @property
    def type(self) -> str:
        """The `type` in its data, or else its name."""
        return text_at(self.value, "type") or self.name


def is_event_stream(body: bytes) -> bool:
    return bool(_SERVER_SENT.match(body) or _CODED.match(body))


def opens_as_json(body: bytes) -> bool:
    return bool(_JSON.match(body))


def events(body: bytes) -> Iterator[Event]:
    if _SERVER_SENT.match(body):
        return _server_sent(as_text(body))
    return _coded(as_text(body)) if _CODED.match(body) else _values(as_text(body))


def _server_sent(text: str) -> Iterator[Event]:
    name, whole = "", True
    data: list[str] = []
    for match in _LINE.finditer(text):
        field, _, value = match[1].partition(":")
        if not match[1]:
            if name or data:
                yield _event(name, "\n".join(data), whole)
            name, data = "", []
        elif field == "event":
            name = value.strip()
        elif field == "data":
            data.append(value.removeprefix(" "))
        elif field in ("d", "da", "dat", "e", "ev", "eve", "even") and not match[2]:
            name = name or field
        whole = bool(match[2])


def _coded(text: str) -> Iterator[Event]:
    for match in _LINE.finditer(text):
        if line := match[1].strip():
            yield _event(line[:2], line[2:], whole=False)


def _values(text: str) -> Iterator[Event]:
    at = 0
    while start := _NEXT.search(text, at):
        try:
            value, at = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            yield Event("", text[start.start() :], None, whole=False)
            return
        yield Event("", text[start.start() : at], value)


def _event(name: str, data: str, whole: bool) -> Event:
    try:
        # An emoji's halves may come in two events.
        value = loads(data, whole=False) if data.lstrip()[:1] in ('"', "[", "{") else None
    except ValueError:
        value = None
    return Event(name, data, value, whole or value is not None)
