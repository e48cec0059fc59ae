"""A job's progress, warnings and error. They reach the console in a file, even from a cluster."""

import atexit
import json
import logging
import os
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from empathy_audit.hashing import digest
from empathy_audit.inference.progress import Progress
from empathy_audit.secrecy import Hider

FOLDER = "EMPATHY_AUDIT_CONSOLE"
"""The environment variable that names the folder of state files."""

_WRITE_SECONDS = 0.5
_MAX_NOTES = 20
# These modules can repeat a warning for every call or shard, each time in other words.
_RECURRING = tuple(
    f"empathy_audit.inference.{module}"
    for module in ("hosted.live", "hosted.batch", "claims", "shards", "work")
)


@dataclass
class JobState:
    calls: int = 0
    total_calls: int = 0
    dollars: float | None = None
    doing: str = ""
    notes: dict[str, str] = field(default_factory=dict)
    """The first warning of each kind."""
    error: str = ""


def state_path(folder: str | Path, job_log: str) -> Path:
    return Path(folder, digest(str(job_log)))


def read_state(path: Path) -> JobState | None:
    try:
        return JobState(**json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def tell_console(log: logging.Logger, job_log: str) -> None:
    """Keep this job's state in its file, if there is a console to read it."""
    if folder := os.environ.get(FOLDER):
        log.addHandler(teller := _Teller(state_path(folder, job_log), job_log))
        threading.Thread(target=teller.keep_writing, daemon=True).start()
        atexit.register(teller.write)


class _Teller(logging.Handler):
    def __init__(self, path: Path, job_log: str) -> None:
        super().__init__()
        self._path, self._job_log, self._state, self._written = path, job_log, JobState(), ""
        self._writing = threading.Lock()

    def emit(self, record: logging.LogRecord) -> None:
        state, text = self._state, Hider().lines(record.getMessage().strip())
        if record.levelno >= logging.ERROR:
            if record.exc_info and (error := record.exc_info[1]):
                cause = "".join(traceback.format_exception_only(error)).strip()[:500]
                text = f"Error: {text} {cause}\nThe traceback is in {self._job_log}."
            state.error = Hider().lines(text)
        # `receipts` logs a data set's terms of use at INFO, and the user must see them.
        elif record.levelno >= logging.WARNING or record.name.endswith(".receipts"):
            recurs = record.name.startswith(_RECURRING)
            if len(state.notes) < _MAX_NOTES:
                state.notes.setdefault(f"{record.name}:{record.lineno}" if recurs else text, text)
        else:
            state.doing = text

    def keep_writing(self) -> None:
        while True:
            self.write()
            time.sleep(_WRITE_SECONDS)

    def write(self) -> None:
        state, counts = self._state, Progress.begun
        # Failing to report progress must not fail the job.
        with self._writing, suppress(OSError):
            state.calls = sum(each.done for each in counts)
            state.total_calls = sum(max(each.done, each.total) for each in counts)
            priced = [each.dollars for each in counts if each.dollars is not None]
            state.dollars = sum(priced) if priced else None
            if (text := json.dumps(asdict(state))) != self._written:
                self._path.with_suffix(".new").write_text(text, "utf-8")
                self._path.with_suffix(".new").replace(self._path)
                self._written = text
