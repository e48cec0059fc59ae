"""Each successful response as it arrived, kept before it is read, so that it can be read again."""

import base64
import zlib
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from empathy_audit.config.hosted_model import HttpModel, LitellmModel
from empathy_audit.hashing import digest
from empathy_audit.inference.hosted.credentials import Scrubber
from empathy_audit.inference.hosted.events import is_event_stream
from empathy_audit.inference.hosted.faults import MAX_RESPONSE_BYTES, Fault, Unreadable
from empathy_audit.inference.hosted.first_reader import text_at_last_false_end
from empathy_audit.inference.hosted.responses import read_response, read_result
from empathy_audit.inference.hosted.streams import Shape
from empathy_audit.inference.journal import Journal, now, read_journals, typed
from empathy_audit.inference.keys import Step, request_key
from empathy_audit.inference.request import Reply
from empathy_audit.inference.status import FORMERLY_UNMARKED, UNMARKED

READER = 2
"""The version of the code that reads responses. Replies from a lower version are read again."""


class Original(NamedTuple):
    body: bytes
    batch: bool
    time: str
    reader: int


class Originals:
    """The kept responses, in `<model's folder>/responses/<digest>/<part>/`.

    The digest and the keys leave out `reply_path`, so that an entry whose path was corrected still
    finds its responses.
    """

    def __init__(
        self,
        model: HttpModel | LitellmModel,
        identity: dict[str, Any],
        folder: Path,
        journal: Journal,
    ) -> None:
        self._model, self._shape, self._journal = model, Shape.of(model), journal
        self._digest = digest({k: v for k, v in identity.items() if k != "reply_path"}, 32)
        self._root, self._inner = folder.parent, f"responses/{self._digest[:12]}"
        self._own = folder / self._inner
        self._paths: dict[str, Path] = {}
        self._waiting: dict[str, dict[str, list[Original]]] = {}
        self._outdated: dict[str, dict[str, list[Original]]] = {}
        self._marks_ends: dict[str, bool] = {}
        self._unreadable: dict[str, tuple[bytes, Unreadable]] = {}

    @cached_property
    def _scrub(self) -> Scrubber:
        return Scrubber(self._model)

    def keep(self, part: str, key: str, body: bytes, batch: bool = False) -> None:
        body = self._scrub.body(body)
        entry: dict[str, object] = {"key": key, "batch": batch, "time": now(), "reader": READER}
        if is_event_stream(body):
            # Compress streams, which repeat their envelope for every token.
            entry |= {"encoding": "zlib", "body": base64.b64encode(zlib.compress(body)).decode()}
        else:
            try:
                entry |= {"encoding": "utf-8", "body": body.decode()}
            except UnicodeDecodeError:
                entry |= {"encoding": "latin-1", "body": body.decode("latin-1")}
        if part not in self._paths:
            self._paths[part] = self._own / part
        self._journal.append(self._paths[part], entry)

    def key(self, step: Step) -> str:
        return request_key(self._digest, step.request) if self._shape.path else step.key

    def reread(
        self, step: Step, stored: Container[str], only: Container[str] | None
    ) -> Iterator[tuple[Reply, Original]]:
        """The replies among the responses to a step, oldest first."""
        waiting = self._waiting.get(step.part)
        if waiting is None:
            waiting = self._waiting[step.part] = {}
            for folder in self.folders(step.part):
                for key, original in read_journals(folder, _parse):
                    if key not in stored and (only is None or key in only or self._shape.path):
                        waiting.setdefault(key, []).append(original)
        for original in waiting.pop(self.key(step), ()) if waiting else ():
            if reply := self.read(step, original):
                yield reply, original

    def read(self, step: Step, original: Original) -> Reply | None:
        read = read_result if original.batch else partial(read_response, self._shape)
        try:
            reply = read(original.body, step.request)
        except Fault as fault:
            if isinstance(fault, Unreadable):
                self._unreadable[step.key] = original.body, fault
            return None
        if original.reader < READER and reply.finish_reason == UNMARKED:
            before = text_at_last_false_end(self._shape, original.body)
            if before == reply.text or (before is not None and self._has_ends(step)):
                return None
            reply = replace(reply, finish_reason=FORMERLY_UNMARKED)
        return self._scrub.reply(reply)

    def _has_ends(self, step: Step) -> bool:
        """Whether any stream that was kept beside this one has a true end."""

        def has_one(body: bytes) -> bool:
            with suppress(Fault):
                return read_response(self._shape, body, step.request).finish_reason == "stop"
            return False

        if step.part not in self._marks_ends:
            kept = chain.from_iterable(self.outdated(step.part).values())
            self._marks_ends[step.part] = any(has_one(each.body) for each in kept)
        return self._marks_ends[step.part]

    def outdated(self, part: str) -> dict[str, list[Original]]:
        """By key, the responses that an earlier release kept and may have misread."""
        if part not in self._outdated:
            found = self._outdated[part] = {}
            for folder in self.folders(part) if isinstance(self._model, HttpModel) else ():
                for key, original in read_journals(folder, _parse):
                    # A provider's plain JSON is read as it always was.
                    changed = self._shape.own or is_event_stream(original.body)
                    if original.reader < READER and changed:
                        found.setdefault(key, []).append(original)
        return self._outdated[part]

    def unreadable(self, step: Step) -> tuple[bytes, Unreadable] | None:
        """A reply to this step that was delivered and could not be read, with the reason."""
        return self._unreadable.pop(step.key, None)

    def forget(self, *parts: str) -> None:
        for part in parts:
            self._waiting.pop(part, None)
            self._outdated.pop(part, None)

    def folders(self, part: str) -> list[Path]:
        return [each / part for each in dict.fromkeys([self._own, *self._others])]

    @cached_property
    def _others(self) -> list[Path]:
        return sorted(self._root.glob(f"*/{self._inner}"))


def _parse(entry: dict[str, Any]) -> tuple[str, Original]:
    text, encoding = typed(entry["body"], str), entry["encoding"]
    if encoding in ("utf-8", "latin-1"):
        body = text.encode(encoding)
    else:
        try:
            body = zlib.decompressobj().decompress(base64.b64decode(text), 2 * MAX_RESPONSE_BYTES)
        except zlib.error:
            raise ValueError from None
    time, reader = typed(entry.get("time", ""), str), typed(entry.get("reader", 1), int)
    original = Original(body, typed(entry["batch"], bool), time, reader)
    return typed(entry["key"], str), original
