"""What a protocol's reader fills in: the messages on the user's screen, and how they ended."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from empathy_audit.inference.hosted.decoding import storable
from empathy_audit.inference.hosted.events import Event
from empathy_audit.inference.hosted.openai_format import count, label
from empathy_audit.inference.request import Reply
from empathy_audit.inference.status import UNMARKED, withholds


@dataclass
class Reading:
    ended: bool | None = False
    """Whether it is complete. None if the protocol gives no way to tell."""
    may_go_on: bool = False
    """Whether more can follow what looks complete, until the server closes the connection."""
    reason: str = ""
    error: Any = None
    served: str = ""
    messages: defaultdict[Hashable, list[str]] = field(default_factory=lambda: defaultdict(list))
    _current: Hashable = field(default_factory=object)
    _used: dict[Hashable, tuple[int | None, int | None]] = field(default_factory=dict)

    def say(self, piece: str) -> None:
        """Add to the current message."""
        if piece:
            self.messages[self._current].append(piece)

    def show(self, text: str) -> None:
        """Replace the current message."""
        if text:
            self.messages[self._current] = [text]

    def begin_message(self, name: Hashable = None) -> None:
        """Start a new message, or return to the one with this name."""
        self._current = object() if name is None else name

    def finish(self, reason: object) -> None:
        """The last reason counts, but a refusal or a block is often followed by a plain `stop`."""
        if label(reason) and not (self.reason and withholds(self.reason)):
            self.reason = label(reason)

    def served_by(self, model: object) -> None:
        self.served = label(model) or self.served

    def use(self, prompt: object, completion: object, call: Hashable = None) -> None:
        """Token counts. Those of one call replace each other, and those of several add up."""
        if count(prompt) or count(completion):
            self._used[call] = count(prompt), count(completion)

    @property
    def current(self) -> str:
        return "".join(self.messages.get(self._current, ()))

    @property
    def text(self) -> str:
        """Messages become paragraphs, unless they bring their own spacing."""
        parts: list[str] = []
        for message in filter(None, map("".join, self.messages.values())):
            if parts and not (parts[-1][-1].isspace() or message[0].isspace()):
                parts.append("\n\n")
            parts.append(message)
        return storable("".join(parts))

    @property
    def reply(self) -> Reply:
        reason = self.reason or ("stop" if self.ended else UNMARKED)
        totals = [_total([each[side] for each in self._used.values()]) for side in (0, 1)]
        return Reply(self.text, reason, self.served, totals[0], totals[1])


def _total(counts: list[int | None]) -> int | None:
    return sum(filter(None, counts)) if counts and None not in counts else None


class Spec(Protocol):
    """What each protocol's module in this package provides."""

    PATHS: str
    """A pattern for the `reply_path`s, without their indexes, that lead to this protocol's text."""

    def speaks(self, event: Event) -> bool:
        """Whether the event could only be this protocol's."""

    def read(self, events: Sequence[Event]) -> Reading: ...
