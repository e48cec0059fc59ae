"""Google's Agent Development Kit: `partial` events, and then one that holds their whole text."""

from collections.abc import Sequence

from empathy_audit.inference.hosted.decoding import at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.protocols.gemini import field, shown, take_usage, uses_a_tool
from empathy_audit.inference.hosted.protocols.reading import Reading
from empathy_audit.inference.status import is_bad_end

PATHS = r"content\.parts\.text"


def speaks(event: Event) -> bool:
    value = event.value
    if not text_at(value, "author") and at(value, "partial") is None:
        return False
    return bool(
        at(value, "content", "parts") or field(value, "invocation_id") or field(value, "error_code")
    )


def read(events: Sequence[Event]) -> Reading:
    reading = Reading(may_go_on=True)
    # Agents that run side by side mix their events.
    unfinished: dict[str, int] = {}
    for number, value in enumerate(event.value for event in events):
        author, content = text_at(value, "author"), at(value, "content")
        text = "" if "user" in (author, at(content, "role")) else shown(content)
        reason, partial = field(value, "finish_reason"), bool(at(value, "partial"))
        if text:
            reading.begin_message(unfinished.setdefault(author, number))
            (reading.say if partial else reading.show)(text)
            reading.error, reading.reason = None, ""
            reading.ended = not partial or bool(reason)
        if uses_a_tool(content):
            # These two hand the turn back to the user. After any other tool, the agent goes on.
            skips = field(at(value, "actions"), "skip_summarization")
            reading.ended = bool(skips or field(value, "long_running_tool_ids"))
        elif reason or field(value, "turn_complete"):
            reading.ended = True
        if not partial and (text or uses_a_tool(content)):
            unfinished.pop(author, None)
        if (code := field(value, "error_code")) and code != "STOP":
            reading.ended = True
            if is_bad_end(str(code)):
                reason = code
            else:
                reading.error = {"code": code, "message": field(value, "error_message")}
        reading.finish(reason)
        if not partial:
            take_usage(reading, value, number)
    return reading
