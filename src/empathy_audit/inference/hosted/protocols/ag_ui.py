"""AG-UI, which CopilotKit and several agent frameworks speak: messages by id, within a run."""

from collections.abc import Sequence

from empathy_audit.inference.hosted.decoding import at, list_at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.protocols.reading import Reading

PATHS = r"delta"


def speaks(event: Event) -> bool:
    return text_at(event.value, "type").startswith(("TEXT_MESSAGE_", "TOOL_CALL_", "RUN_STARTED"))


def read(events: Sequence[Event]) -> Reading:
    reading, name = Reading(), ""
    roles: dict[str, str] = {}
    for value in (event.value for event in events):
        kind = text_at(value, "type")
        if kind.startswith("TEXT_MESSAGE_"):
            name = text_at(value, "messageId") or name
            if roles.setdefault(name, text_at(value, "role") or "assistant") == "assistant":
                reading.begin_message(name)
                reading.say(text_at(value, "delta"))
        elif kind == "MESSAGES_SNAPSHOT":
            reading.messages.clear()
            for message in list_at(value, "messages"):
                if at(message, "role") == "user":
                    reading.messages.clear()
                elif at(message, "role") == "assistant":
                    reading.begin_message(text_at(message, "id") or None)
                    reading.show(text_at(message, "content"))
        elif kind in ("RUN_STARTED", "RUN_FINISHED"):
            reading.ended = kind == "RUN_FINISHED"
    return reading
