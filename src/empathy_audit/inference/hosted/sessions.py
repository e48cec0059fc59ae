"""One conversation's session at a chatbot: its id and its cookies, which no other ever sees."""

import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from empathy_audit.inference.hosted.decoding import along, loads
from empathy_audit.inference.hosted.events import events


@dataclass
class Session:
    own_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    given_id: str | int | None = None
    """The one that the chatbot handed out."""
    cookies: dict[str, str] = field(default_factory=dict)
    opened: bool = False
    turns: int = 0
    """How many turns the chatbot has answered."""

    def take_cookies(self, set_cookie: Iterable[str]) -> None:
        """Keep every cookie.

        They go back only to this chatbot, so domains and paths are not checked.
        """
        for header in set_cookie:
            name, found, value = header.partition(";")[0].partition("=")
            if found and header.isprintable():
                self.cookies[name.strip()] = value.strip()

    def take_id(self, path: str, body: bytes, headers: Mapping[str, str]) -> None:
        found = ids_at(path, body)
        if not found and path.startswith("headers."):
            found = list(filter(None, [headers.get(path.removeprefix("headers."))]))
        self.given_id = found[0] if found else self.given_id

    @property
    def cookie_header(self) -> str:
        return "; ".join(f"{name}={value}" for name, value in self.cookies.items() if value)


def ids_at(path: str, body: bytes) -> list[str | int]:
    """The session ids at a path, in a JSON response or in the events of a stream."""
    contents: Iterable[Any] = (event.value for event in events(body))
    with suppress(ValueError):
        contents = [loads(body)]
    found = (value for content in contents for value, last in along(content, path) if last)
    return [
        each
        for each in found
        if type(each) is int or (isinstance(each, str) and each and each.isprintable())
    ]
