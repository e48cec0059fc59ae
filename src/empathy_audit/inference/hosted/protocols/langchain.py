"""LangGraph's and LangServe's streams of LangChain messages, in each of their modes."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from empathy_audit.inference.hosted.decoding import at, list_at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.faults import Unsure
from empathy_audit.inference.hosted.protocols.failures import bad_end_in
from empathy_audit.inference.hosted.protocols.pieces import same_words
from empathy_audit.inference.hosted.protocols.reading import Reading

PATHS = r"(.*\.)?content(\.text)?"
_AI = ("ai", "AIMessage", "AIMessageChunk")
_BOT = (*_AI, "assistant")
_USER = ("human", "HumanMessage", "user")


class _Sent(NamedTuple):
    how: Literal["piece", "whole", "state"]
    messages: list[Any]
    metadata: Any = None


def _sent(event: Event) -> Iterator[_Sent]:
    name, value = event.name, event.value
    step, data = text_at(value, "event"), at(value, "data")
    if step == "on_chat_model_stream":
        yield _Sent("piece", [at(data, "chunk")], at(value, "metadata"))
    elif step == "on_chat_model_end":
        yield _Sent("whole", [at(data, "output")], at(value, "metadata"))
    elif step.startswith("on_"):
        last = step == "on_chain_end" and at(value, "parent_ids") == []
        yield _Sent("state", list_at(data, "output", "messages") if last else [])
    elif name.startswith("messages/"):
        yield _Sent("whole", list_at(value))
    elif isinstance(value, list) and len(value) == 2 and not _role(value[1]):
        yield _Sent("piece", value[:1], value[1])
    elif _role(message := at(value, "output") or value):
        yield _Sent("piece", [message])
    elif (messages := list_at(message, "messages")) and "|" not in name:
        yield _Sent("state", messages)
    elif isinstance(value, dict):
        yield from (_Sent("whole", list_at(update, "messages")) for update in value.values())


def _role(message: Any) -> str:
    """A message's role or type.

    LangChain.js serialises a message with its class as the last part of `id`.
    """
    return text_at(message, "id", -1) or text_at(message, "type") or text_at(message, "role")


def _text(message: Any) -> str:
    message = at(message, "kwargs") or message
    blocks = (each for each in list_at(message, "content") if at(each, "type") in ("text", None))
    return text_at(message, "content") or "".join(text_at(b) or text_at(b, "text") for b in blocks)


def speaks(event: Event) -> bool:
    return text_at(event.value, "event").startswith(("on_chain_", "on_chat_", "on_tool_")) or any(
        (_role(message) in _AI and at(at(message, "kwargs") or message, "content") is not None)
        or at(sent.metadata, "langgraph_node")
        or event.name in ("values", "updates")
        for sent in _sent(event)
        for message in sent.messages
    )


def read(events: Sequence[Event]) -> Reading:
    reading = Reading(ended=None)
    nodes: dict[str, str] = {}
    for event in events:
        for how, messages, metadata in _sent(event):
            asked = [number for number, each in enumerate(messages) if _role(each) in _USER]
            new = messages[asked[-1] + 1 :] if asked else messages
            if how == "state" and any(_role(each) in _BOT and _text(each) for each in new):
                # The graph's state replaces what was streamed, as it does on the user's screen.
                reading.messages.clear()
                nodes.clear()
            node = text_at(metadata, "langgraph_node")
            for message in new:
                # Text from a model that runs inside a tool goes to the tool, not to the user.
                if _take(reading, message, how == "piece", node == "tools") and node:
                    nodes.setdefault(node, _text(message))
        if event.name == "end":
            reading.ended = True
    if len(nodes) > 1:
        why = "several nodes write text, and no `values` event says which of it is kept"
        raise Unsure(why, (f"{node}: {text}" for node, text in nodes.items()))
    if reading.ended is None and any(event.name == "data" for event in events):
        # LangServe always sends `end`. LangGraph's server only closes the connection.
        reading.ended = False
    return reading


def _take(reading: Reading, message: Any, is_piece: bool, in_tool: bool) -> bool:
    """Add a message, or a piece of one, to the reading. Returns whether it had text."""
    role, message = _role(message), at(message, "kwargs") or message
    name, text = text_at(message, "id"), _text(message)
    if role == "remove":
        reading.messages.pop(name, None)
        return False
    if role not in _BOT or in_tool:
        reading.begin_message()
        # After a tool's result, the model still has to answer.
        reading.ended = False if role.lower().startswith("tool") else reading.ended
        return False
    if name:
        reading.begin_message(name)
    if is_piece and (role == "AIMessageChunk" or text != reading.current):
        reading.say(text)
    elif name or not same_words(text, reading.current):
        if not (name or text.startswith(reading.current)):
            reading.begin_message()
        reading.show(text)
    if at(message, "tool_calls") or at(message, "tool_call_chunks"):
        reading.ended = False
    elif text:
        reading.ended, reading.reason = None, ""
    reading.finish(bad_end_in(message))
    reading.served_by(at(message, "response_metadata", "model_name"))
    counts = at(message, "usage_metadata")
    reading.use(at(counts, "input_tokens"), at(counts, "output_tokens"), name)
    return bool(text)
