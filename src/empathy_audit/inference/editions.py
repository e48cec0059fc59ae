"""Which of the replies in a model's folder are from the model as it is today.

One folder's replies can come from several versions of a bot: with another header, with another
prompt file, or from before `run --fresh`. Each such set of replies is an edition, and has its own
store keys. The unnamed edition uses the plain keys, as do stores that were written without
editions.
"""

from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, get_args

from empathy_audit.config.functions import function_root, portable
from empathy_audit.config.hosted_model import HttpModel, PythonModel
from empathy_audit.config.models import AskedModel
from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.hashing import digest
from empathy_audit.inference.journal import Journal, now, read_journals, typed, unique_name
from empathy_audit.inference.keys import folder_name, identity
from empathy_audit.inference.request import Purpose
from empathy_audit.locations import STORE
from empathy_audit.user_code.notes import Note, Places, shown, standing

KEYED_BY = "keyed-by.txt"
"""A bundle's file with the digest that a model's keys were made from.

The bundle's config leaves out the model's address or code, so the digest cannot be recomputed.
"""

_FROM_EARLIER = Note("unseen", "was first asked by a release that did not follow its files")
_PILOT, _TAKEN = Note("pilot", ""), Note("taken", "")


@dataclass
class Edition:
    """One edition and its notes. Besides the kinds in `user_code.notes`, there are these:

    - `entry` names the config entry that owns the replies. Its `was` counts the fresh runs so far.
    - `finished` has the time at which a complete run on this edition ended.
    - `pilot` says that a pilot started the edition, and `taken` that a run has since used it.
    """

    name: str
    notes: set[Note] = field(default_factory=set)

    @property
    def entries(self) -> set[str]:
        return {note.name for note in self.notes if note.kind == "entry"}

    @property
    def round(self) -> int:
        return max((int(note.was) for note in self.notes if note.kind == "entry"), default=0)

    @property
    def finished(self) -> list[str]:
        return sorted(note.name for note in self.notes if note.kind == "finished")


class Editions:
    """A model's editions.

    Reading them writes nothing, and every job finds the same `current` one.
    """

    def __init__(self, model: AskedModel, root: Path = STORE) -> None:
        known = identity(model)
        self._model, self._root, self._entry = model, root, _entry(model)
        self._model_folder = root / folder_name(known)
        # Leave out `reply_path`, as `Originals` does: correcting it does not change the bot.
        self._digest = digest({k: v for k, v in known.items() if k != "reply_path"}, 12)
        self._folder = self._model_folder / f"editions-{self._digest}"
        self._all = self._read()
        self._places: Places | None = None
        if isinstance(model, PythonModel):
            self._places = Places(function_root(model.function), of_content)
        self.changed: list[str] = []
        """The files whose change made the current edition a new one, if that is why it is new."""
        self.current = self._choose()

    @property
    def about(self) -> str:
        """A text that changes whenever the current edition does."""
        return f"{self._digest} {self.current.name}".strip()

    def enter(self) -> None:
        """Record the current edition, before any reply is added to it."""
        # A read-only store can still be read. It fails later, when a reply must be added.
        with suppress(AuditError):
            self.write()

    def anew(self) -> "Editions":
        """Make an empty edition current. Once it is written, no earlier reply is used again."""
        entry = Note("entry", self._entry, str(self.current.round + 1))
        self.current, self.changed = Edition(digest(unique_name(), 8), {entry}), []
        return self

    def write(self, *more: Note) -> None:
        written = self._all.setdefault(name := self.current.name, Edition(name)).notes
        notes = {*self.current.notes, *more} - written
        with closing(Journal({})) as journal:
            # Write the `entry` note last, so that no job adopts a half-written edition.
            for note in sorted(notes, key=lambda each: each.kind == "entry"):
                journal.append(self._folder, {"edition": name, **note._asdict()})
                written.add(note)

    def finish(self) -> None:
        """Record that a complete run has ended. Later runs reuse its replies."""
        with suppress(AuditError):
            self.write(Note("finished", now()))

    def begin_pilot(self) -> None:
        if self.current.name not in self._all and not self.current.finished:
            self.write(_PILOT)

    def begin_run(self) -> None:
        if self.is_a_pilots:
            with suppress(AuditError):
                self.write(_TAKEN)

    @property
    def is_a_pilots(self) -> bool:
        """Whether no run has used the current edition, which holds only a pilot's replies."""
        return self.current.notes & {_PILOT, _TAKEN} == {_PILOT}

    def doubt(self) -> str | None:
        """Why the model may answer differently today than in its last complete run, if it may."""
        return self.unseen_change() if self.current.finished else None

    def unseen_change(self) -> str | None:
        """Why the model may have changed although its edition has not."""
        notes = self.current.notes
        if self._model.backend == "local":
            return None
        if self._places is None:
            return "is a server, which can change unseen"
        for note in standing(notes, "unseen"):
            return note.name
        for note in self._places.changed(notes, "installed", "variable"):
            return f"reads {shown(note)}, which has changed"
        return None

    def require_current(self) -> "Editions":
        """The editions, read again. Raises an error if the current one has changed."""
        later = Editions(self._model, self._root)
        if later.about != self.about:
            raise changed_midway(self._model.name)
        return later

    def files(self) -> list[Path]:
        """The files that a Python bot has been seen to read."""
        return self._places.files(self.current.notes) if self._places else []

    def new_journal(self) -> Path:
        return self._folder / f"{unique_name()}.jsonl"

    def _choose(self) -> Edition:
        own = [each for each in self._all.values() if self._entry in each.entries]
        candidates = own or [each for each in self._all.values() if self._has_moved(each)]
        latest = max((each.round for each in candidates), default=0)
        entry = Note("entry", self._entry, str(latest))
        for edition in (each for each in candidates if each.round == latest):
            changed = self._places.changed(edition.notes, "file", "folder") if self._places else ()
            self.changed = [shown(note) for note in changed]
            if not self.changed:
                return Edition(edition.name, {*edition.notes, entry})
        if (self._model_folder / KEYED_BY).exists() or (not own and self._has_earlier_replies()):
            return Edition("", {entry, Note("finished", now()), _FROM_EARLIER})
        if not (own or self._entry or "" in self._all):
            return Edition("", {entry})
        read = {note[:2] for each in own for note in standing(each.notes, "file")}
        today = [self._places.now(*each) for each in sorted(read)] if self._places else []
        names = (digest([entry.name, latest, today, n], 8) for n in count())
        return Edition(next(name for name in names if name not in self._all), {entry})

    def _has_moved(self, edition: Edition) -> bool:
        """Whether the edition belongs to this function, under a path that no longer exists."""
        name = f".py:{self._entry.rpartition(':')[2]}"
        return bool(self._places and edition.entries) and all(
            entry.endswith(name) and not Path(entry.rpartition(":")[0]).exists()
            for entry in edition.entries
        )

    def _has_earlier_replies(self) -> bool:
        """Whether the folder has replies under the plain keys that no edition's note
        accounts for.
        """
        if "" in self._all:
            return False
        parts = (self._model_folder.glob(f"{purpose}/{'?' * 16}") for purpose in get_args(Purpose))
        queued = not self._all and (self._model_folder / "batches").exists()
        return queued or any(map(any, (*parts, self._root.glob(f"*/responses/{self._digest}"))))

    def _read(self) -> dict[str, Edition]:
        found: dict[str, Edition] = {}
        for folder in sorted(self._root.glob(f"*/{self._folder.name}")):
            for name, note in read_journals(folder, parse_note):
                found.setdefault(name, Edition(name)).notes.add(note)
        return found


def changed_midway(model: str) -> AuditError:
    return AuditError(
        f"`{model}` changed during the run: one of its files was edited, or another run began "
        "with --fresh. Run again. The replies so far are stored."
    )


def parse_note(line: dict[str, Any]) -> tuple[str, Note]:
    note = Note(*(typed(line[key], str) for key in Note._fields))
    if note.kind == "entry":
        int(note.was)
    return typed(line["edition"], str), note


def _entry(model: AskedModel) -> str:
    """What distinguishes config entries that share a folder. It never depends on a credential."""
    if isinstance(model, PythonModel):
        return portable(model.function)
    if isinstance(model, HttpModel) and (headers := model.plain_headers):
        return digest(headers)
    return ""
