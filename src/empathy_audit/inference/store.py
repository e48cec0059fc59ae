"""The reply store: `store/<model>/<purpose>/<digest of the opening>/<writer>.jsonl`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from empathy_audit.config.hosted_model import HostedModel, HttpModel, LitellmModel
from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import AskedModel
from empathy_audit.hashing import digest
from empathy_audit.inference.editions import KEYED_BY, Editions
from empathy_audit.inference.hosted.openai_format import count
from empathy_audit.inference.hosted.originals import READER, Originals
from empathy_audit.inference.hosted.rereading import Rereading
from empathy_audit.inference.journal import Journal, now, read_journals, typed
from empathy_audit.inference.keys import Step, folder_name, identity, request_key
from empathy_audit.inference.local.weights import note_weights, other_weights
from empathy_audit.inference.prices import cost_of, price_of
from empathy_audit.inference.reasoning import has_marks, starts_in_reasoning
from empathy_audit.inference.request import Purpose, Reply, Request
from empathy_audit.inference.status import FORMERLY_UNMARKED, UNMARKED, read_reply
from empathy_audit.locations import STORE
from empathy_audit.secrecy import public
from empathy_audit.terms import Status


class Record(NamedTuple):
    """A line of the store. Later releases may add fields, but never change these."""

    key: str
    reply: str
    finish_reason: str
    served_model: str
    prompt_tokens: int | None
    completion_tokens: int | None
    cost: float | None
    """In dollars, at the price known then."""
    batch: bool
    seconds: float | None
    time: str
    session: str | None = None
    reader: int = READER
    """The version of the response reader that produced it: see `originals.READER`."""


def _parse(entry: dict[str, Any]) -> Record:
    return Record(
        typed(entry["key"], str),
        typed(entry["reply"], str),
        typed(entry["finish_reason"], str),
        typed(entry["served_model"], str),
        count(typed(entry["prompt_tokens"], int, bool, None)),
        count(typed(entry["completion_tokens"], int, bool, None)),
        typed(entry["cost"], float, int, None),
        typed(entry["batch"], bool),
        typed(entry["seconds"], float, int, None),
        typed(entry["time"], str),
        typed(entry.get("session"), str, None),
        typed(entry.get("reader", 1), int),
    )


def _record(
    key: str, reply: Reply, cost: float | None, seconds: float | None, batch: bool
) -> Record:
    return Record(
        key,
        reply.text,
        reply.finish_reason,
        reply.served_model,
        reply.prompt_tokens,
        reply.completion_tokens,
        cost,
        batch,
        seconds and round(seconds, 3),
        now(),
        reply.session,
    )


class Store:
    """The replies of one model as it is today. Nothing in the store is ever changed.

    Each part is read when it is first needed. With `apart`, replies are stored under that name,
    separately from the study's.
    """

    def __init__(self, model: AskedModel, root: Path = STORE, apart: str = "") -> None:
        known = identity(model)
        self._model, self._first = model, root / folder_name(known)
        if isinstance(model, LocalModel) and (weights := other_weights(model, self._first)):
            known["weights"] = weights
        self.folder = root / folder_name(known)
        self.editions = Editions(model, root)
        edition = "-".join(filter(None, [self.editions.current.name, apart]))
        self._suffix = edition and f"-{edition}"
        known |= {"edition": edition} if edition else {}
        keyed = self.folder / KEYED_BY
        self.digest = keyed.read_text().strip() if keyed.exists() else digest(known, 32)
        self.identity: dict[str, Any] = public(known)
        """The model's identity with its secrets hidden."""
        self._parts: dict[str, dict[str, Record]] = {}
        self._folders: dict[str, Path] = {}
        self._only: dict[str, set[str] | None] = {}
        self._sizes: dict[str, int] = {}
        self._journal = Journal({"model": self.identity})
        self._ends_flag = self.folder / f"streams-have-an-end{self._suffix}"
        self._marks_ends = self._ends_flag.exists()
        # Reader 1 also set this flag for the end of a tool call, so it applies only to that
        # reader's lines.
        self._marked_ends = (self.folder / "streams-end-with-an-event").exists()
        self._reasoning_flag = self.folder / f"replies-start-in-reasoning{self._suffix}"
        self.starts_in_reasoning = self._reasoning_flag.exists()
        """Whether a reply has shown that the server's template opens the reasoning."""
        self.originals: Originals | None = None
        self._rereading: Rereading | None = None
        if isinstance(model, HttpModel | LitellmModel):
            self.originals = Originals(model, known, self.folder, self._journal)
            self._rereading = Rereading(self.originals, self.key, self._lines)

    def __enter__(self) -> Self:
        self.editions.enter()
        if isinstance(self._model, LocalModel):
            note_weights(self._model, self._first)
        return self

    def __exit__(self, *error: object) -> None:
        # Save the flag, so that other jobs read this model's replies in the same way.
        if self.starts_in_reasoning and not self._reasoning_flag.exists():
            with suppress(OSError):
                self._reasoning_flag.touch()
        self._journal.close()

    def key(self, request: Request) -> str:
        return request_key(self.digest, request)

    def get(self, step: Step) -> Record | None:
        """The stored reply or, failing that, one that can be read from a kept response."""
        records = self._records(step.part)
        if self._rereading:
            record = self._rereading.find(step, records)
        else:
            record = records.get(step.key) or records.get(step.former_key or "")
        if record:
            return record
        if self.originals:
            for reply, original in self.originals.reread(step, records, self._only[step.part]):
                if self.is_whole(reply.finish_reason):
                    assert isinstance(self._model, HostedModel)
                    cost = cost_of(reply, price_of(self._model), original.batch)
                    record = _record(step.key, reply, cost, None, original.batch)
                    return self._hold(records, record._replace(time=original.time))
        return None

    def load(self, part: str, only: set[str] | None = None) -> dict[str, Record]:
        """Read a part, or `only` some keys of it. Where a key was stored twice the first wins."""
        self._folders[part], self._only[part] = self._folder_of(part), only
        self._sizes[part] = self._size(part)
        if self._rereading:
            self._rereading.forget(part)
        records = self._parts[part] = {}
        for record in self._lines(part):
            if only is None or record.key in only:
                self._hold(records, record)
        return records

    def parts(self, purpose: Purpose) -> list[str]:
        folders = self.folder.glob(f"{purpose}/{'?' * 16}{self._suffix}")
        return sorted(f"{purpose}/{each.name.removesuffix(self._suffix)}" for each in folders)

    def read(self, record: Record) -> tuple[str | None, Status]:
        """The text to score, if any, and its status."""
        text, status = read_reply(record.reply, record.finish_reason)
        if status == "truncated" and self.starts_in_reasoning and not has_marks(record.reply):
            # It was cut before the tag that closes this model's reasoning.
            return None, status
        return text, status

    def refresh(self) -> bool:
        """Forget the parts that have grown since they were read. Returns whether any had."""
        grown = [part for part in self._parts if self._size(part) != self._sizes[part]]
        for part in grown:
            del self._parts[part]
        return bool(grown)

    def sync(self) -> None:
        self._journal.sync()

    def unload(self) -> None:
        if self._rereading:
            self._rereading.forget(*self._parts)
        self._parts.clear()
        self._only.clear()

    def add(
        self,
        step: Step,
        reply: Reply,
        cost: float | None,
        seconds: float | None = None,
        batch: bool = False,
    ) -> None:
        records = self._records(step.part)
        if step.key not in records:
            record = _record(step.key, reply, cost, seconds, batch)
            self._journal.append(self._folders[step.part], record._asdict())
            self._hold(records, record)

    def expect_end_events(self) -> None:
        """Record that this chatbot sends end events, so that a stream without one counts as broken
        off.
        """
        if not self._marks_ends:
            self._journal.append(self._ends_flag, {})
            self._marks_ends = True
            self._parts.clear()

    def is_whole(self, finish_reason: str) -> bool:
        if finish_reason == FORMERLY_UNMARKED:
            return not (self._marks_ends or self._marked_ends)
        return not (self._marks_ends and finish_reason == UNMARKED)

    def _lines(self, part: str) -> Iterator[Record]:
        lines = read_journals(self._folders[part], _parse)
        return (record for record in lines if self.is_whole(record.finish_reason))

    def _hold(self, records: dict[str, Record], record: Record) -> Record:
        self.starts_in_reasoning = self.starts_in_reasoning or starts_in_reasoning(record.reply)
        return records.setdefault(record.key, record)

    def _records(self, part: str) -> dict[str, Record]:
        records = self._parts.get(part)
        return self.load(part, self._only.get(part)) if records is None else records

    def _folder_of(self, part: str) -> Path:
        return self.folder / f"{part}{self._suffix}"

    def _size(self, part: str) -> int:
        folders = [self._folder_of(part), *(self.originals.folders(part) if self.originals else ())]
        return sum(file.stat().st_size for folder in folders for file in folder.glob("*.jsonl"))
