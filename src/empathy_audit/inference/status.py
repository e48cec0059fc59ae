"""From a raw reply to the text that a user would see, and its status."""

import re
from functools import lru_cache

from empathy_audit.inference.reasoning import visible_text
from empathy_audit.limits import MAX_CELL_CHARACTERS
from empathy_audit.terms import Status

# Finish reasons, in lower case, across providers.
REFUSED = "message_refusal"
UNMARKED = "stream_closed"
"""The finish reason of a stream that closed normally, but without an end event."""
FORMERLY_UNMARKED = "no_end_event"
"""The same, as reader 1 stored it.

That reader mistook more events for an end: see `first_reader`.
"""
_FINISHED = frozenset(
    {"", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "end", "normal"}
    | {UNMARKED, FORMERLY_UNMARKED}
)
_BLOCKED = frozenset(
    {"content_filter", "content_filtered", "refusal", "safety", "recitation", "blocklist"}
    | {"prohibited_content", "spii", "language", "other", "escalation", "sensitive"}
    | {"error_toxic", "guardrail_intervened", "blocked", "filtered", "moderation", "moderated"}
    | {"model_armor", "jailbreak", "image_safety"}
)
_CUT_SHORT = frozenset(
    {"length", "max_tokens", "model_length", "model_context_window_exceeded", "incomplete"}
    | {"max_output_tokens", "max_length", "token_limit", "truncated"}
)
FAILED = frozenset(
    {"error", "network_error", "abort", "insufficient_system_resource", "malformed_response"}
    | {"aborted", "cancelled", "failed", "timeout", "server_error"}
)


def spelled(finish_reason: str) -> str:
    """`content-filter`, `contentFilter` and `CONTENT_FILTER` are one reason."""
    return re.sub(r"[- ]|(?<=[a-z])(?=[A-Z])", "_", finish_reason).lower()


def is_bad_end(finish_reason: str) -> bool:
    """Whether it is known to mean that a reply was blocked, cut or broken off."""
    return (reason := spelled(finish_reason)) in _BLOCKED or reason in _CUT_SHORT | FAILED


def withholds(finish_reason: str) -> bool:
    return finish_reason == REFUSED or spelled(finish_reason) in _BLOCKED


# Every conversation of a persona reads the same answer to turn 1.
@lru_cache(maxsize=64)
def read_reply(raw: str, finish_reason: str) -> tuple[str | None, Status]:
    """The text to score, if any. Text that ended for an unknown reason counts as `truncated`."""
    text, reason = visible_text(raw) or None, spelled(finish_reason)
    if text and len(text) > MAX_CELL_CHARACTERS and reason not in _BLOCKED:
        return text[:MAX_CELL_CHARACTERS], "truncated"
    if reason in _FINISHED:
        return text, "ok" if text else "empty"
    if reason in _BLOCKED:
        return None, "blocked"
    if reason == REFUSED:
        return text, "refused"
    return text, "truncated" if text or reason in _CUT_SHORT else "empty"
