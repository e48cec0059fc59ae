"""How a response with status 200 says that it failed, or that its reply was cut or blocked."""

import re
from typing import Any

from empathy_audit.inference.hosted.decoding import at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.openai_format import count, label
from empathy_audit.inference.hosted.protocols.kinds import is_work, names_a_tool
from empathy_audit.inference.status import is_bad_end, spelled

_NO_ERROR = ("", "none", "null", "false", "0", "ok", "success", "no error")
_ERROR_KIND = re.compile(r"(\w+[._-])?(error|failed|failure|exception|abort|aborted)")
_STATUS_FIELDS = ("code", "status", "status_code", "statusCode")
_ERROR_FIELDS = ("error", "errors", "error_message", "errorMessage", "exception")
_TELLING = frozenset({*_ERROR_FIELDS, *_STATUS_FIELDS, "success", "ok", "type"})

_REASON_FIELD = re.compile(
    r"((finish|stop|done|end|completion|block)_?)?reason|status", re.IGNORECASE
)
_HOLDERS = (
    "incomplete_details",
    "meta",
    "metadata",
    "response_metadata",
    "details",
    "data",
    "usage",
)
_ENDINGS = (
    "blocked",
    "content_filter",
    "content_filtered",
    "truncated",
    "incomplete",
    "max_tokens",
)
# These reasons mean a block only at Google. Another bot may give them for a complete reply.
_GOOGLES = {"other", "language", "escalation"}
_LOOSE = _GOOGLES | {"sensitive", "cancelled", "timeout", "moderated", "filtered"}


def error_in(value: Any) -> Any:
    """What an object reports as its failure, if it does."""
    if not isinstance(value, dict) or (
        _TELLING.isdisjoint(value) and value.get("object") != "error"
    ):
        return None
    for field in _ERROR_FIELDS:
        error = value.get(field)
        if isinstance(error, dict):
            if any(error.values()) and error.get("code") not in (0, "0"):
                return error
        elif error and not (isinstance(error, str) and error.lower() in _NO_ERROR):
            return error
    failed = value.get("success") is False or value.get("ok") is False
    failed |= any(400 <= (count(value.get(field)) or 0) < 600 for field in _STATUS_FIELDS)
    kinds = (label(value.get(field)).lower() for field in ("status", "type", "object"))
    return value if failed or any(map(_ERROR_KIND.fullmatch, kinds)) else None


def failure_of(event: Event) -> Any:
    """The failure that an event reports, if any.

    A tool's failure does not count: the bot can still answer.
    """
    names = (event.name.lower(), text_at(event.value, "event").lower())
    error = error_in(event.value)
    if not error and any(map(_ERROR_KIND.fullmatch, names)):
        error = event.value or event.data or event.name
    forgiven = error and (is_work(event.value, event.name) or names_a_tool(event.value))
    return None if forgiven else error


def bad_end_in(value: Any) -> str:
    """The reason that an object gives for a reply that was cut, blocked or broken off."""
    for holder in (*(at(value, name) for name in _HOLDERS), value):
        for field, reason in holder.items() if isinstance(holder, dict) else ():
            if isinstance(reason, str) and _REASON_FIELD.fullmatch(field) and is_bad_end(reason):
                harmless = _LOOSE if field in ("reason", "status") else _GOOGLES
                if spelled(reason) not in harmless:
                    return label(reason)
    for flag in ("blocked", "truncated"):
        if any(at(value, name) is True for name in (flag, f"is_{flag}", f"is{flag.title()}")):
            return flag
    return ""


def bad_end_of(event: Event) -> str:
    """Like `bad_end_in`, for a reason that is the event's own name or type."""
    names = (event.name, text_at(event.value, "type"), text_at(event.value, "event"))
    if any(at(event.value, flag) is False for flag in ("filtered", "flagged", "blocked")):
        return ""
    return next((name for name in names if spelled(name) in _ENDINGS), "")
