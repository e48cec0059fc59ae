"""The text of a cell that holds chat messages, as logs and data sets store them."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

_ROLES = {
    "assistant": ("assistant", "model", "ai", "gpt", "bot", "chatgpt", "bing", "bard"),
    "user": ("user", "human"),
}
# The user never sees what these say.
_UNSEEN = ("system", "developer", "tool", "function", "function_call", "observation", "ipython")
_HOLDERS = (
    *("messages", "choices", "message", "content", "parts", "text", "value", "data"),
    *("input", "query", "question", "output", "response", "answer", "completion"),
)
_WORDLESS = re.compile("thinking|reasoning|tool|function|call")
_ATTACHED = re.compile("image|audio|file|document")
# How messages look once a table that held them has been saved as CSV, or encoded again as JSON.
_WRITTEN_OUT = re.compile(
    r"""\s*"?\s*\[?\s*\{\s*\\*["'](role|content|type|messages|from)\\*["']\s*:"""
)

Exchange = tuple[str, str | None]
"""What the user said, and the reply if there is one."""


class Nested(str):
    """A cell that was an object or a list in its file, as JSON."""


def holds_messages(cell: str) -> bool:
    return isinstance(cell, Nested) or bool(_WRITTEN_OUT.match(cell))


def opened(cell: str) -> Any:
    """The value that a cell encodes, however many times over, or else the cell."""
    value: Any = cell
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        for parse in (json.loads, ast.literal_eval)[: 1 if value.lstrip()[0] == '"' else 2]:
            try:
                value = parse(value.strip())
                break
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
        else:
            break
    return value


def message_text(cell: str, role: str) -> str:
    """What `role` says in the cell. Raises ValueError, with the reason, unless that is one text."""
    value = opened(cell) if holds_messages(cell) else cell
    return cell if role == "assistant" and _names_emotion(value) else _text(value, role)


def exchanges(asked: str, answered: str | None) -> tuple[list[Exchange], bool]:
    """The turns in the cell `asked`, and whether the bot spoke first.

    `answered` is another cell with the last reply, or with the whole conversation again.
    """
    turns, greeted = _turns(_messages(_value(asked), "user"))
    if answered is None:
        return turns, greeted
    value = None if answered == "null" else _value(answered)
    value = answered if _names_emotion(value) else value
    messages = list(_messages(value, "assistant"))
    if len(whole := _turns(iter(messages))[0]) > len(turns):
        return whole, greeted
    reply = whole[-1][1] if whole else "\n\n".join(text for _, text in messages)
    return [*turns[:-1], *((said, reply or "") for said, _ in turns[-1:])], greeted


def _value(cell: str) -> Any:
    """A cell's JSON value if it holds messages, or else its text.

    A user may have typed `[1]` as text.
    """
    value = opened(cell)
    structured = (
        isinstance(value, dict | str) or holds_messages(cell) or cell.startswith(('"', "[{"))
    )
    return value if structured else cell


def _turns(messages: Iterator[tuple[str, str]]) -> tuple[list[Exchange], bool]:
    """Pair the user's messages with replies, joining consecutive messages from one side."""
    turns: list[Exchange] = []
    greeted = False
    for role, text in messages:
        if role == "user" and (not turns or turns[-1][1] is not None):
            turns.append((text, None))
        elif role == "user":
            turns[-1] = f"{turns[-1][0]}\n\n{text}", None
        elif turns:
            turns[-1] = turns[-1][0], "\n\n".join(filter(None, [turns[-1][1], text]))
        else:
            greeted = True
    return turns, greeted


def _messages(value: Any, role: str) -> Iterator[tuple[str, str]]:
    """The (role, text) of each message in a value. A text without a role gets `role`."""
    match value:
        case dict() if speaker := _speaker(value):
            if speaker in _UNSEEN:
                return
            if not (sides := [side for side, names in _ROLES.items() if speaker in names]):
                raise ValueError(f"a message from `{speaker[:30]}`, who is neither user nor bot")
            parts = next((value[key] for key in _HOLDERS if value.get(key)), None)
            kinds = " ".join(_kind(part) for part in parts) if isinstance(parts, list) else ""
            text = _text(value.get("refusal") or parts, sides[0])
            if not text and sides[0] == "user" and _ATTACHED.search(kinds):
                text = "[An attachment]"
            calls = value.get("tool_calls") or value.get("function_call") or _WORDLESS.search(kinds)
            if text or (sides[0] == "assistant" and not calls):
                yield sides[0], text
        case {"args": list(args), "kwargs": dict(named)}:  # A traced function's arguments.
            yield from _messages(args[0] if args and "messages" not in named else named, role)
        case dict() if not _kind(value) and (keys := [key for key in _HOLDERS if key in value]):
            yield from _messages(value[keys[0]], role)
        case list() if any(map(_speaker, value)) or len(value) == 1:
            for item in value:
                yield from _messages(item, role)
        case _:
            if text := _text(value, role):
                yield role, text


def _names_emotion(value: Any) -> bool:
    """Whether a value is a JSON answer to the affective task, and so is not a message."""
    return isinstance(value, dict) and any(str(key).lower() == "emotion" for key in value)


def _kind(part: Any) -> str:
    return str(part.get("type") or "") if isinstance(part, dict) else ""


def _speaker(value: Any) -> str:
    if not isinstance(value, dict):
        return ""
    typed = _kind(value) if _kind(value) in ("human", "ai", "system", "tool") else ""
    return str(value.get("role") or value.get("from") or typed).strip().lower()


def _text(value: Any, role: str) -> str:
    match value:
        case None | []:
            return ""
        case str():
            return value
        case dict() if _speaker(value) not in ("", *_ROLES[role]):
            raise ValueError(f"a message from the {_speaker(value)[:30]}, and not the {role}")
        case dict() if _WORDLESS.search(_kind(value)) or _ATTACHED.search(_kind(value)):
            return ""
        case {"refusal": str(refusal)} if refusal:
            return refusal
        case {"tool_calls": [_, *_]} if not value.get("content"):
            raise ValueError("a tool call with no text")
        case dict() if keys := [key for key in _HOLDERS if key in value]:
            return _text(value[keys[0]], role)
        case [only]:
            return _text(only, role)
        case list() if all(map(_speaker, value)):
            own = [message for message in value if _speaker(message) in _ROLES[role]]
            if len(own) != 1:
                raise ValueError(f"{len(own)} messages from the {role}")
            return _text(own[0], role)
        case list() if all(isinstance(part, dict) and {"type", "text"} & {*part} for part in value):
            return "\n".join(filter(None, (_text(part, role) for part in value)))
        case list():
            raise ValueError(f"a list of {len(value)} items")
    raise ValueError("an object or a list that has no text")
