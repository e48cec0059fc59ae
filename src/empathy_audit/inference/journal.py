"""Append-only JSON Lines files with one writer each, which is safe on NFS and after a crash."""

import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import orjson

from empathy_audit.errors import AuditError

FORMAT = 1

_SYNC_SECONDS = 0.5
# Well under macOS's limit of 256 descriptors. Further files are opened for each line.
_HELD_OPEN = 64

T = TypeVar("T")


def unique_name() -> str:
    """A file name that no other job has, and that sorts by time."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}"


def now() -> str:
    return _timestamp(int(time.time()))


@lru_cache(maxsize=1)
def _timestamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def typed(value: Any, *kinds: type | None) -> Any:
    """Return a field's value if it has one of these types.

    Otherwise raise TypeError, which readers report as a damaged line.
    """
    if (None if value is None else type(value)) not in kinds:
        raise TypeError
    return value


def cannot_write(path: Path, error: OSError) -> AuditError:
    return AuditError(
        f"Could not write to {path}: {error.strerror}. Make room there or allow writing, then "
        "run the same command again. The replies stored so far are kept."
    )


def read_journals(folder: Path, parse: Callable[[dict[str, Any]], T]) -> Iterator[T]:
    """The entries of every file in a folder, oldest first. A torn last line is skipped."""
    for path in sorted(folder.glob("[!.]*.jsonl")):
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    entry = orjson.loads(line)
                    if number > 1:
                        yield parse(entry)
                    elif entry["format"] != FORMAT:
                        raise AuditError(
                            f"{path} has format {entry['format']}, and this release reads format "
                            f"{FORMAT}. Upgrade empathy-audit."
                        )
                except (ValueError, KeyError, TypeError, AttributeError):
                    if line.endswith(b"\n"):
                        raise _damaged(path, number) from None


def _damaged(path: Path, number: int) -> AuditError:
    repair = (
        f'make that line {{"format": {FORMAT}}}'
        if number == 1
        else "delete that line: only what it held will be asked again"
    )
    return AuditError(f"{path}, line {number}, is damaged. Restore the file, or {repair}.")


class Journal:
    """This process's own file in each folder that it appends to, synced within a second."""

    def __init__(self, header: dict[str, Any]) -> None:
        self._header = orjson.dumps({"format": FORMAT, **header}, option=orjson.OPT_APPEND_NEWLINE)
        self._paths: dict[Path, Path] = {}
        self._held: dict[Path, int] = {}
        self._unsynced: set[Path] = set()
        self._sync_error: AuditError | None = None
        self._closing = threading.Event()
        self._syncer: threading.Thread | None = None

    def append(self, folder: Path, entry: object) -> None:
        line = orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE)
        try:
            path = self._paths.get(folder) or self._create(folder)
            self._write(path, line)
        except OSError as error:
            # The file may now end in half a line. Readers skip only a last such line, so use a new
            # file from here on.
            self._paths.pop(folder, None)
            raise cannot_write(folder, error) from None
        if self._sync_error:
            raise self._sync_error

    def sync(self) -> None:
        for path in self._unsynced.copy():
            self._unsynced.discard(path)
            try:
                descriptor = os.open(path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
            except OSError as error:
                # Some file systems cannot sync a folder.
                if not path.is_dir():
                    self._sync_error = cannot_write(path, error)

    def close(self) -> None:
        self._closing.set()
        if self._syncer:
            self._syncer.join()
        self.sync()
        while self._held:
            with suppress(OSError):
                os.close(self._held.popitem()[1])
        if self._sync_error:
            raise self._sync_error

    def _create(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{unique_name()}.jsonl"
        path.touch(exist_ok=False)
        if len(self._held) < _HELD_OPEN:
            self._held[path] = os.open(path, os.O_WRONLY | os.O_APPEND)
        self._write(path, self._header)
        self._paths[folder] = path
        self._unsynced.update(path.parents[:6])
        if self._syncer is None:
            self._syncer = threading.Thread(target=self._keep_synced, daemon=True)
            self._syncer.start()
        return path

    def _write(self, path: Path, line: bytes) -> None:
        if path in self._held:
            while line:
                line = line[os.write(self._held[path], line) :]
        else:
            with path.open("ab") as file:
                file.write(line)
        self._unsynced.add(path)

    def _keep_synced(self) -> None:
        while not self._closing.wait(_SYNC_SECONDS):
            self.sync()
