"""Correcting the replies that an older reader stored, from the responses that were kept.

Nothing is written: the store's lines stay as they are, and each job corrects those it uses.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from empathy_audit.inference.hosted.originals import READER, Original, Originals
from empathy_audit.inference.keys import Step
from empathy_audit.inference.reasoning import visible_text
from empathy_audit.inference.request import Message, Request
from empathy_audit.inference.status import FORMERLY_UNMARKED
from empathy_audit.secrecy import HIDDEN

if TYPE_CHECKING:
    from empathy_audit.inference.store import Record


class Rereading:
    def __init__(
        self,
        originals: Originals,
        key: Callable[[Request], str],
        lines: Callable[[str], Iterable["Record"]],
    ) -> None:
        """`lines` gives every whole line of a part, even where a key was stored twice."""
        self._originals, self._key, self._lines = originals, key, lines
        self._checked: dict[str, dict[str, Record]] = {}
        self._repeats: dict[str, dict[str, list[Record]]] = {}
        self._sent_as: dict[tuple[str, str], str] = {}
        """Maps (user's message, corrected reply) to the misread reply that later turns
        were sent.
        """

    def find(self, step: Step, records: dict[str, "Record"]) -> "Record | None":
        """A step's stored reply, corrected.

        A line that proves not to be a reply is removed from `records`.
        """
        if (line := records.get(step.key)) and line.reader >= READER and not self._sent_as:
            return line
        for place in self._places(step):
            while line := records.get(place.key):
                if record := self._correct(place, line):
                    self._note(step.request, record.reply, line.reply)
                    # Give it today's key, because a bundle holds only the corrected replies and
                    # their keys.
                    moved = place.request is not step.request
                    return record._replace(key=step.key) if moved else record
                del records[place.key]
                if later := self._later_lines(step.part).get(place.key):
                    records[place.key] = later.pop(0)
        return None

    def forget(self, *parts: str) -> None:
        self._originals.forget(*parts)
        for part in parts:
            self._checked.pop(part, None)
            self._repeats.pop(part, None)

    def _places(self, step: Step) -> Iterator[Step]:
        yield step
        if step.former_key:
            yield step._replace(key=step.former_key)
        if self._sent_as:
            request = replace(step.request, messages=tuple(self._as_sent(step.request)))
            if request != step.request:
                yield step._replace(key=self._key(request), request=request)

    def _as_sent(self, request: Request) -> Iterator[Message]:
        said = ""
        for message in request.messages:
            text = message["content"]
            if message["role"] == "assistant":
                text = self._sent_as.get((said, text)) or self._sent_as.get(("", text), text)
            yield Message(role=message["role"], content=text)
            said = message["content"]

    def _note(self, request: Request, right: str, stored: str) -> None:
        if right != stored or self._sent_as:
            # Also note it under "", because a revised reply follows a different message in the
            # history.
            for said in (request.messages[-1]["content"], ""):
                self._sent_as[said, visible_text(right)] = visible_text(stored)

    def _correct(self, step: Step, line: "Record") -> "Record | None":
        if line.reader >= READER:
            return line
        checked = self._checked.setdefault(step.part, {})
        if line.key in checked:
            return checked[line.key]
        kept = self._originals.outdated(step.part).get(self._originals.key(step), [])
        if (original := _source(line, kept)) is None:
            return line
        if (reply := self._originals.read(step, original)) is None:
            return None
        record = line._replace(reader=READER)
        if reply.finish_reason != FORMERLY_UNMARKED:
            record = record._replace(finish_reason=reply.finish_reason)
        # Keep a stored reply in which a secret was hidden. A secret that was split over events is
        # still in the kept response, and may no longer be in the environment to be recognised.
        if HIDDEN not in line.reply or HIDDEN in reply.text or HIDDEN.encode() in original.body:
            record = record._replace(reply=reply.text)
        checked[line.key] = record
        return record

    def _later_lines(self, part: str) -> dict[str, list["Record"]]:
        if part not in self._repeats:
            found: dict[str, list[Record]] = {}
            for line in self._lines(part):
                found.setdefault(line.key, []).append(line)
            self._repeats[part] = {key: lines[1:] for key, lines in found.items() if lines[1:]}
        return self._repeats[part]


def _source(line: "Record", kept: list[Original]) -> Original | None:
    """The response that an earlier release read a line from. It was kept just before the line."""
    if not line.reply and line.finish_reason == "content_filter":
        # It may have come as an error, whose response is not kept.
        return None
    earlier = [each for each in kept if each.time <= line.time]
    return earlier[-1] if earlier else None
