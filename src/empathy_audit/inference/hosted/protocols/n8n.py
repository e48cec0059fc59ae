"""n8n's streamed webhooks: `begin`, `item`s and `end`, once for each run of a node."""

from collections import Counter
from collections.abc import Sequence

from empathy_audit.inference.hosted.decoding import at, loads, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.faults import Unsure
from empathy_audit.inference.hosted.protocols.pieces import same_words
from empathy_audit.inference.hosted.protocols.reading import Reading

PATHS = r"content"


def _node(event: Event) -> str:
    return text_at(event.value, "metadata", "nodeId") or text_at(
        event.value, "metadata", "nodeName"
    )


def speaks(event: Event) -> bool:
    kind = text_at(event.value, "type")
    is_item = kind == "item" and isinstance(at(event.value, "content"), str)
    return is_item or (kind in ("begin", "end", "error") and bool(_node(event)))


def read(events: Sequence[Event]) -> Reading:
    reading = Reading(may_go_on=True)
    runs: Counter[str] = Counter()
    running: set[str] = set()
    for event in events:
        kind, node = text_at(event.value, "type"), _node(event)
        runs[node] += kind == "begin"
        reading.begin_message((node, runs[node]))
        if kind in ("begin", "item"):
            running.add(node)
        elif kind in ("end", "error"):
            running -= {node} if node else running.copy()
        if kind == "item" and (text := text_at(event.value, "content")):
            reading.say(text)
            # A workflow that goes on after an error has dealt with it.
            reading.error = None
        elif kind == "error":
            reading.messages.pop((node, runs[node]), None)
            reading.error = event.value
    reading.ended = not running
    texts = [_unwrapped("".join(pieces)) for pieces in reading.messages.values()]
    reading.messages.clear()
    for number, text in enumerate(texts):
        # A node that responds to the webhook often repeats what the agent has streamed.
        if not (number and (same_words(text, texts[number - 1]) or same_words(text, reading.text))):
            reading.begin_message()
            reading.say(text)
    return reading


def _unwrapped(text: str) -> str:
    """The Respond to Webhook node sends its whole item, as JSON."""
    try:
        item = loads(text) if text.startswith(("{", "[{")) else None
    except ValueError:
        return text
    if not item:
        return text
    item = at(item, 0) or item
    for name in ("output", "text", "message"):
        if isinstance(at(item, name), str):
            return text_at(item, name)
    raise Unsure("a node sends JSON with no `output` or `text`", [text])
