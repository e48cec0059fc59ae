"""Notes of what a function has read, and whether they still hold.

| Kind | Its name is | `was` is |
|---|---|---|
| `file` | A file that it imported, opened or looked for | A digest of the content, or nothing |
| `folder` | A folder that it listed | The names in it |
| `installed` | A library's file, the system's, or one that holds a key | As for `file` |
| `variable` | An environment variable that its own code read | A digest of the value, or nothing |
| `written` | A file or folder that it changes itself, whose other notes are void | |
| `unseen` | Something else that may decide what it returns, in words | |

A file's name says where to look for it, so that the notes hold in a copy of the study too:
`here:` in the working folder, `own:` from the function's folder, or `imports:` on Python's path.
An absolute path may follow, after `|`.
"""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import quote, unquote

from empathy_audit.secrecy import among

FORMAT = 1
AUDITS_OWN = ("store", "results", "logs", ".snakemake")
"""The audit's own folders in the working folder, which are not traced."""


class Note(NamedTuple):
    kind: str
    name: str
    was: str = ""


OPENED: dict[str, set[Note]] = {}
"""For each function, the notes on what it read while it produced this process's results."""


def import_path() -> list[Path]:
    """`sys.path` without the script folders, which Snakemake adds only in its jobs."""
    folders = (Path(each) for each in sys.path if Path(each).is_absolute())
    scripts = (("workflow", "scripts"), (".snakemake", "scripts"))
    return [each for each in folders if each.parts[-2:] not in scripts]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Places:
    """Names files, and finds them again."""

    def __init__(self, root: Path, of_content: Callable[[Path], str] = _sha256) -> None:
        self.root, self.here, self._of_content = root, Path.cwd(), of_content
        self._imports = [each for each in import_path() if each not in (root, self.here)]

    def name(self, path: Path, relative: bool) -> str:
        """A portable name for a file.

        `relative` means that the function opened it by a relative path.
        """
        if relative:
            return f"here:{_quoted(os.path.relpath(path, self.here))}"
        inside = path.is_relative_to(self.root)
        for folder in sorted(self._imports, key=lambda each: -len(each.parts)):
            if path.is_relative_to(folder) and (not inside or folder.is_relative_to(self.root)):
                name = f"imports:{_quoted(path.relative_to(folder))}|{_quoted(path)}"
                if self.find(name) == [path]:
                    return name
        name = f"own:{_quoted(os.path.relpath(path, self.root))}"
        return name if inside or path.is_relative_to(self.here) else f"{name}|{_quoted(path)}"

    def find(self, name: str) -> list[Path]:
        """What the name stands for today: nothing, one thing or, after a move, perhaps two."""
        start, _, rest = name.partition(":")
        path, *absolute = (unquote(each, errors="surrogateescape") for each in rest.split("|"))
        folders = {"here": [self.here], "own": [self.root], "imports": self._imports}[start]
        tried = [*(os.path.normpath(folder / path) for folder in folders), *absolute]
        found = [Path(each) for each in dict.fromkeys(tried) if os.path.exists(each)]  # noqa: PTH110
        return found[:1] if start == "imports" else found

    def now(self, kind: str, name: str) -> str:
        """What a note's `was` would be today."""
        if kind == "variable":
            return _digest(os.environ[name]) if name in os.environ else ""
        read = self._listing if kind == "folder" else self._content
        return "|".join(sorted(set(map(read, self.find(name)))))

    def changed(self, notes: Collection[Note], *kinds: str) -> Iterator[Note]:
        """The notes of these kinds that no longer hold."""
        for note in standing(notes, *kinds):
            now = self.now(note.kind, note.name)
            if now != note.was and (note.kind != "folder" or self._matters(note, now, notes)):
                yield note

    def files(self, notes: Collection[Note]) -> list[Path]:
        """The function's own files, as far as they exist."""
        found = (path for note in standing(notes, "file") for path in self.find(note.name))
        return [path for path in dict.fromkeys(found) if path.is_file()]

    def _matters(self, listed: Note, now: str, notes: Collection[Note]) -> bool:
        """Whether a change in a folder's listing can affect the function.

        A new `verdict.md` cannot, if the function reads only that folder's `*.txt`.
        """
        folders = self.find(listed.name)
        read = {
            path.suffix
            for path in self.files(notes)
            if path.suffix != ".py" and any(map(path.is_relative_to, folders))
        }
        differing = set(now.split("/")) ^ set(listed.was.split("/"))
        return not read or any(PurePath(name).suffix in {"", *read} for name in differing)

    def _content(self, path: Path) -> str:
        with suppress(OSError):
            if not path.is_file():
                return "no file"
            if not is_dotenv(path):
                return self._of_content(path)[:32]
            # Leave out API keys, so that changing one does not count as changing the bot.
            values = assignments(path.read_text("utf-8", "replace"))
            keys = {secret.name for secret in among(values)}
            return _digest({name: value for name, value in values.items() if name not in keys})
        return "unreadable"

    def _listing(self, folder: Path) -> str:
        ignored = {"__pycache__", *(AUDITS_OWN if folder == self.here else ())}
        with suppress(OSError):
            names = (each.name for each in folder.iterdir() if not each.name.startswith("."))
            return "/".join(sorted(_quoted(name) for name in names if name not in ignored))
        return "unreadable"


def standing(notes: Collection[Note], *kinds: str) -> list[Note]:
    """The notes of these kinds, except those on files that the function writes itself."""
    written = {note.name for note in notes if note.kind == "written"}
    return sorted(note for note in notes if note.kind in kinds and note.name not in written)


def shown(note: Note) -> str:
    """Its file's or variable's name, for a message."""
    return unquote(note.name.partition("|")[0].split(":", 1)[-1])


def is_dotenv(path: Path) -> bool:
    return path.name.startswith(".env") or path.suffix == ".env"


def assignments(text: str) -> dict[str, str]:
    """By name, the values in a `.env` file. Any other line is a name with no value."""
    lines = (line.strip().removeprefix("export ") for line in text.splitlines())
    pairs = (line.partition("=") for line in lines if line and not line.startswith("#"))
    return {name.strip(): value.strip().strip("\"'") for name, _, value in pairs}


def as_lines(notes: Iterable[Note], edition: str) -> bytes:
    return "".join(f"{json.dumps({'edition': edition, **n._asdict()})}\n" for n in notes).encode()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _quoted(path: str | Path) -> str:
    return quote(os.fspath(path), errors="surrogateescape")
