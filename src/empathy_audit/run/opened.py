"""The files that outcome functions and Python judges opened while they ran.

A job lists them in a file under `results/opened/`, which its stamp covers. Emptying that file
therefore makes the job run again.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from empathy_audit.config.functions import function_root, portable
from empathy_audit.fingerprints import of_content
from empathy_audit.hashing import digest
from empathy_audit.locations import RESULTS
from empathy_audit.user_code.notes import Note, Places, shown, standing

_FOLDER = RESULTS / "opened"

Opened = dict[str, list[Any]]
"""The notes on what each function opened, by its name."""


def write_opened(job: str, notes: Mapping[str, set[Note]]) -> list[str]:
    """Write a job's notes. Returns the file's path, or [] if there were none."""
    path = _FOLDER / f"{digest(job)}.json"
    if not notes:
        path.unlink(missing_ok=True)
        return []
    kept = {portable(name): standing(each, "file", "folder") for name, each in notes.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(kept), "utf-8")
    return [str(path)]


def void_outdated() -> None:
    for path, opened in _written():
        if any(changed_files(opened)):
            path.write_text("{}", "utf-8")


def opened_by(functions: Iterable[str]) -> Opened:
    """What these functions opened, over all jobs."""
    found: dict[str, set[Note]] = {portable(name): set() for name in functions}
    for _, opened in _written():
        for name in found.keys() & opened.keys():
            found[name].update(Note(*note) for note in opened[name])
    return {name: sorted(notes) for name, notes in found.items()}


def changed_files(opened: Opened) -> Iterator[str]:
    for name, notes in opened.items():
        yield from map(shown, _places(name).changed([Note(*n) for n in notes], "file", "folder"))


def files_of(function: str) -> list[Path]:
    return _places(function).files(opened_by([function])[portable(function)])


def _places(function: str) -> Places:
    return Places(function_root(function), of_content)


def _written() -> Iterator[tuple[Path, Opened]]:
    for path in sorted(_FOLDER.glob("*.json")):
        # Skip a damaged file. It no longer matches its stamp, so its job runs again.
        with suppress(ValueError):
            yield path, json.loads(path.read_bytes())
