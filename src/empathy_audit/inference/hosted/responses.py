"""From the bytes of a successful response to its reply, or to the fault that it really is."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from empathy_audit.inference.hosted.decoding import along, as_text, at, excerpt, loads, storable
from empathy_audit.inference.hosted.error_classes import reply_or_fault, status_of
from empathy_audit.inference.hosted.events import Event, events, is_event_stream, opens_as_json
from empathy_audit.inference.hosted.faults import (
    Fault,
    NoText,
    Throttled,
    Transient,
    Unreadable,
    finished,
)
from empathy_audit.inference.hosted.openai_format import count, parse_reply
from empathy_audit.inference.hosted.protocols import kinds, own
from empathy_audit.inference.hosted.protocols.failures import error_in
from empathy_audit.inference.hosted.protocols.pieces import without_cursor
from empathy_audit.inference.hosted.protocols.reading import Reading
from empathy_audit.inference.hosted.streams import Shape, read_events, read_known
from empathy_audit.inference.request import Reply, Request

_OTHER_REPLIES = ("content", "candidates", "output", "message")
_PAGE = re.compile(r"\s*<(!doctype|html|head|body|title|\?xml)\b", re.IGNORECASE)


def read_response(shape: Shape, body: bytes, request: Request) -> Reply:
    """Whatever the bytes, this gives a reply or raises a `Fault`."""
    try:
        content = loads(body)
    except ValueError:
        if is_event_stream(body) or opens_as_json(body):
            return finished(_read_stream(shape, body, request))
        return _read_plain(shape, as_text(body))
    if shape.own and not shape.path and content is not None and not opens_as_json(body):
        return _read_plain(shape, content if isinstance(content, str) else as_text(body))
    if shape.stream and at(content, "done") is False:
        raise Transient("the stream broke off after its first event")
    return finished(_read_json(shape, content, body, request))


def read_result(line: bytes, request: Request) -> Reply:
    """A line of a batch's results."""
    try:
        result = loads(line)
        response = result["response"] or {}
        status, content = count(response.get("status_code", 200)), response.get("body")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Transient(f"a line of the results cannot be read: {excerpt(line)}") from None
    if not response:
        error = _dumps(result.get("error"))
        return reply_or_fault(status_of(error, request, 503), error, {}, request)
    if status != 200:
        return reply_or_fault(status or 500, _dumps(content), {}, request)
    return finished(_read_json(Shape(), content, line, request))


def _read_plain(shape: Shape, text: str) -> Reply:
    if shape.own and not shape.path and text.strip() and not _PAGE.match(text):
        if shape.stream:
            return Reply(storable(without_cursor(text)), "", "")
        raise Transient(f"the response is plain text, which needs `stream: true`: {text[:300]}")
    raise Transient(f"the response is not JSON: {text[:20_000]}")


def _read_json(shape: Shape, content: Any, body: bytes, request: Request) -> Reply:
    if error := error_in(content) or error_in(at(content, "choices", 0)):
        return _reported(shape, error, request)
    if not shape.path:
        with suppress(LookupError):
            return parse_reply(content)
    if (reading := _read_document(shape, content)) is not None:
        if reading.error:
            return _reported(shape, reading.error, request)
        return replace(reading.reply, finish_reason=reading.reason)
    path = shape.path or "choices.0.message.content"
    found = [value for value, last in along(content, path) if last and value]
    if not shape.own and isinstance(content, dict):
        found += [
            each for key in _OTHER_REPLIES if isinstance(each := content.get(key), list | dict)
        ]
    if any(found):
        raise Unreadable(f"the reply at `{path}` is not text, and is kept unread: {excerpt(body)}")
    if shape.own:
        raise NoText(f"no text at `{path}` in {excerpt(body)}")
    raise Transient(f"the response is not a chat completion: {excerpt(body)}")


def _read_document(shape: Shape, content: Any) -> Reading | None:
    """Read a response that is one JSON value. A list may hold a protocol's events."""
    texts = own.texts_at(content, shape.path) if shape.path else None
    values = content if isinstance(content, list) else [content]
    # A path with a negative index, or into a list of events, selects one message on purpose, so it
    # overrides protocol detection.
    picks = texts and re.search(r"-\d|^\$?[.\[]?\d", shape.path or "")
    if not picks and (shape.path or not at(content, "choices")):
        known = read_known([Event("", "", value) for value in values], shape.path)
        if known and (known.text or known.reason or known.error):
            return known
    if not shape.path:
        return None
    reading = Reading(ended=True)
    own.note(reading, content, shape.path)
    reading.say("\n\n".join(texts or ()))
    return reading if texts is not None or reading.reason or reading.error else None


def _read_stream(shape: Shape, body: bytes, request: Request) -> Reply:
    sent = list(events(body))
    reading = read_events(sent, shape)
    if reading and reading.error:
        return _reported(shape, reading.error, request)
    if reading and reading.ended is not False:
        return reading.reply
    if reading or (sent and not sent[-1].whole):
        raise Transient(f"the stream broke off: {excerpt(body[-300:])}")
    if sent and all(kinds.ends(each) or not each.data for each in sent) and kinds.ends(sent[-1]):
        return Reply("", "stop", "")
    where = f"at `{shape.path}`" if shape.path else "of a known protocol"
    raise NoText(f"no text {where} in any event of {excerpt(body)}")


def _reported(shape: Shape, error: Any, request: Request) -> Reply:
    """Handle an error inside a 200 response, as routers and chatbots send.

    It may have been billed.
    """
    code = count(error.get("code")) if isinstance(error, dict) else None
    status = code if code and 400 <= code < 600 else status_of(_dumps(error), request, 500)
    try:
        return reply_or_fault(status, _dumps(error), {}, request)
    except Fault as fault:
        cause = f"the response reports an error: {_dumps(error)}"
        # A chatbot's own codes need not mean what HTTP's do.
        raised = Transient(cause) if shape.own or isinstance(fault, Throttled) else fault
        raised.args, raised.billed = (cause,), True
        raise raised from None


def _dumps(value: Any) -> str:
    try:
        return storable(json.dumps(value, ensure_ascii=False)[:20_000])
    except RecursionError:
        return "(nested too deeply)"
