"""OpenAI's chat completions: `choices`, with a `delta` in each chunk."""

from collections.abc import Sequence

from empathy_audit.inference.hosted.decoding import at, list_at, text_at
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.faults import Unreadable
from empathy_audit.inference.hosted.openai_format import content_text, usage
from empathy_audit.inference.hosted.protocols.failures import error_in
from empathy_audit.inference.hosted.protocols.pieces import joined, without_cursor
from empathy_audit.inference.hosted.protocols.reading import Reading
from empathy_audit.inference.status import REFUSED

PATHS = r"choices\.((delta|message)\.content(\.text)?|text)"


def speaks(event: Event) -> bool:
    choice = at(event.value, "choices", 0)
    return isinstance(choice, dict) and bool({"delta", "message", "finish_reason"} & choice.keys())


def read(events: Sequence[Event]) -> Reading:
    reading, refusal, step = Reading(), "", 0
    for event in events:
        reading.served_by(at(event.value, "model"))
        choices = list_at(event.value, "choices")
        choice = next((c for c in choices if isinstance(c, dict) and not c.get("index")), {})
        if choice and (error := error_in(event.value) or error_in(choice)):
            reading.error = error
        part = at(choice, "delta") or at(choice, "message")
        if at(part, "role") in ("tool", "function"):
            continue
        try:
            text = content_text(at(part, "content") if part else at(choice, "text"))
        except (LookupError, RecursionError):
            raise Unreadable(f"a reply is not text, and is kept unread: {event.data}") from None
        if text and reading.reason in ("tool_calls", "function_call"):
            # The bot passes on a second completion, made with the tool's result.
            reading.begin_message()
            reading.reason, step = "", step + 1
        (reading.say if at(choice, "delta") or not part else reading.show)(without_cursor(text))
        refusal += text_at(part, "refusal")
        reading.finish(reason := text_at(choice, "finish_reason"))
        reading.use(*usage(event.value), step)
        if reason or text:
            reading.ended = bool(reason) and reason not in ("tool_calls", "function_call")
    for name, pieces in reading.messages.items():
        # Some compatible servers send all the text so far in each chunk, or repeat it at the end.
        reading.messages[name] = [joined(pieces)] if len(pieces) > 2 else pieces
    if refusal and not reading.text:
        reading.say(refusal)
        reading.reason = REFUSED
    return reading
