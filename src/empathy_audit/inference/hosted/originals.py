"""Each successful response as it arrived, kept before it is read, so that it can be read again."""

import base64
import zlib
from collections.abc import Container, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from empathy_audit.config.hosted_model import HttpModel, LitellmModel
from empathy_audit.hashing import digest
from empathy_audit.inference.hosted.credentials import Scrubber
from empathy_audit.inference.hosted.events import is_event_stream
from empathy_audit.inference.hosted.faults import MAX_RESPONSE_BYTES, Fault, Unreadable
from empathy_audit.inference.hosted.responses import read_response, read_result
from empathy_audit.inference.hosted.streams import Shape
from empathy_audit.inference.journal import Journal, now, read_journals, typed
from empathy_audit.inference.keys import Step, request_key
from empathy_audit.inference.request import Reply


class Original(NamedTuple):
    body: bytes
    batch: bool
    time: str


class Originals:
    """They lie in `<model's folder>/responses/<digest>/<part>/`.

    That digest and their keys leave out `reply_path`, so an entry whose path was corrected finds
    the responses that it got before.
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
        self._unreadable: dict[str, tuple[bytes, Unreadable]] = {}

    @cached_property
    def _scrub(self) -> Scrubber:
        return Scrubber(self._model)

    def keep(self, part: str, key: str, body: bytes, batch: bool = False) -> None:
        body = self._scrub.body(body)
        entry: dict[str, object] = {"key": key, "batch": batch, "time": now()}
        if is_event_stream(body):
            # A stream repeats its envelope for every token.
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
            read = read_result if original.batch else partial(read_response, self._shape)
            try:
                yield self._scrub.reply(read(original.body, step.request)), original
            except Unreadable as fault:
                self._unreadable[step.key] = original.body, fault
            except Fault:
                continue

    def unreadable(self, step: Step) -> tuple[bytes, Unreadable] | None:
        """A reply to this step that was delivered and could not be read, with the reason."""
        return self._unreadable.pop(step.key, None)

    def forget(self, *parts: str) -> None:
        for part in parts:
            self._waiting.pop(part, None)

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
    original = Original(body, typed(entry["batch"], bool), typed(entry.get("time", ""), str))
    return typed(entry["key"], str), original
