"""Classifying an event or a chat bubble of an unknown protocol, by the words in its name
and type.
"""

import re
from functools import lru_cache
from typing import Any

from empathy_audit.inference.hosted.decoding import at, names_in, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.status import spelled

Kind = frozenset[str]
"""The words of an event's name and type."""

_NAMING = ("type", "event", "kind", "channel", "role")
_REASONING = re.compile(r"think|thought|reasoning|^analysis$")
_WORK = re.compile(
    r"tool|function|mcp|plugin|^(action|observation|step|node|lookup)s?$|^search|^retriev"
)
_ASIDE = re.compile(
    r"^(ping|pong|keep|keepalive|heartbeat|status|progress|typing|meta|metadata|session|usage"
    r"|debug|log|trace|title|user|human|system)$|^(source|citation|suggest)"
)
_HINTS = frozenset(
    "think thinking thought reasoning analysis tool user system hidden internal special".split()
)
ENDS = frozenset(
    "done end ended stop close eof eos final finish finished complete completed".split()
)
SPEECH = frozenset(
    "message msg token delta text chunk content answer data assistant ai bot agent model stream "
    "streaming response reply output partial chat llm new on start".split()
)
_WHOLE = (
    SPEECH | ENDS | {"run", "workflow", "turn", "result", "status", "meta", "metadata", "usage"}
)
_END_FLAGS = ("done", "finished", "final", "is_final", "isFinal", "is_finished", "end", "stop")
_TOOL_FIELDS = ("tool", "tool_name", "toolName", "tool_call_id", "toolCallId", "function")


@lru_cache(maxsize=1024)
def _words(name: str) -> Kind:
    return frozenset(re.findall(r"[^\W_]+", spelled(name[:100])))


def kind_of(value: Any, name: str = "") -> Kind:
    names = [at(value, field) for field in _NAMING] if isinstance(value, dict) else []
    return _words(name).union(*(_words(each) for each in names if isinstance(each, str)))


def is_reasoning(value: Any, name: str = "") -> bool:
    return at(value, "thought") is True or any(map(_REASONING.search, kind_of(value, name)))


def is_work(value: Any, name: str = "") -> bool:
    """Whether it is about a step on the way to the reply, such as a tool's call or its result."""
    return any(map(_WORK.search, kind_of(value, name))) or is_reasoning(value, name)


def is_unseen(value: Any, name: str = "") -> bool:
    return is_work(value, name) or any(map(_ASIDE.search, kind_of(value, name)))


def is_unseen_bubble(value: Any) -> bool:
    """Whether a bubble is hidden from the user. Most kinds are shown, suggestions included."""
    return is_work(value) or at(value, "role") in ("user", "system")


def marks(value: Any, path: str, text: str) -> Kind:
    """Hints in any other field that its `text` is not for the user, as `"phase": "thinking"` is."""
    found: set[str] = set()
    for field, item in value.items() if isinstance(value, dict) else ():
        if field in names_in(path):
            continue
        if item is True:
            found |= _words(field)
        elif isinstance(item, str) and " " not in item and item.strip() != text.strip():
            found |= set() if field.lower().endswith(("reason", "id")) else _words(item)
    return _HINTS & found


def names_a_tool(value: Any) -> bool:
    return any(at(value, field) for field in _TOOL_FIELDS)


def is_sentinel(event: Event) -> bool:
    return event.data.strip().strip('"') in ("[DONE]", "[END]", "<END>", "[EOS]", "[done]")


def holds(event: Event, marker: str) -> bool:
    return marker in f"event: {event.name}\ndata: {event.data}"


def ends(event: Event) -> bool:
    """Whether it says that the reply is complete, and not that a step of it is."""
    value = event.value
    if is_work(value, event.name) or names_a_tool(value):
        return False
    names = [_words(each) for each in (event.name, text_at(value, "type"), text_at(value, "event"))]
    done = text_at(value, "status").lower() in ENDS
    return (
        any(name & ENDS and name <= _WHOLE for name in names)
        or (done and all(name <= _WHOLE for name in names))
        or any(at(value, flag) is True for flag in _END_FLAGS)
        or is_sentinel(event)
    )


def promises_an_end(event: Event) -> bool:
    flagged = any(at(event.value, flag) is False for flag in _END_FLAGS)
    return flagged and not is_work(event.value, event.name)


def withdraws(event: Event) -> bool:
    """Whether it seems to take back text that was sent."""
    words = () if is_work(event.value, event.name) else kind_of(event.value, event.name)
    return at(event.value, "replace") is True or any(
        re.match("replace|retract|withdraw|redact|overwrite|override|reset$|clear$|restart", word)
        for word in words
    )


def objects(event: Event) -> bool:
    """Whether it is a guard's objection, after which a page may or may not keep the text."""
    words = kind_of(event.value, event.name)
    raised = at(event.value, "flagged") is True or words & {"triggered", "tripped", "violation"}
    return bool(raised and words & {"moderation", "guardrail", "safety", "policy"})
