"""Our side of the channel to a function's own process."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Collection
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple

from empathy_audit.errors import AuditError
from empathy_audit.secrecy import LEARNED, Hider, Secret
from empathy_audit.user_code.notes import Note

_WORKER = Path(__file__).with_name("worker.py")
_EXIT_SECONDS = 3


class Returned(NamedTuple):
    state: Literal["ok", "raised", "unfit", "too long", "changed", "unrecorded", "died"]
    value: Any
    """The result, or else a description of what went wrong. Secrets in text are hidden."""


class Process:
    """Runs the function that `reference` names, with `root` first on its path.

    It appends the notes that are not yet `known` to `journal`, under the name of the `edition`.
    """

    def __init__(
        self, reference: str, root: Path, known: Collection[Note], journal: Path, edition: str = ""
    ) -> None:
        self._name, self._hider = Path(reference).name, Hider()
        self._numbers, self._lock = count(1), threading.Lock()
        self._waiting: dict[int, Future[Returned]] = {0: Future()}
        self._end: Returned | None = None
        # Its output goes to a file first, so that we can hide its secrets before passing it on.
        self._printed, self._passed = tempfile.TemporaryFile("a+b"), 0  # noqa: SIM115
        (incoming, calls), (answers, outgoing) = os.pipe(), os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", _WORKER, str(incoming), str(outgoing)],
            stdin=subprocess.DEVNULL,
            stdout=self._printed,
            stderr=subprocess.STDOUT,
            pass_fds=(incoming, outgoing),
            # Ctrl-C must not reach it while calls are in flight. It exits when its pipe closes.
            start_new_session=True,
        )
        os.close(incoming)
        os.close(outgoing)
        self._calls, loaded = os.fdopen(calls, "wb"), self._waiting[0]
        self._listener = threading.Thread(target=self._listen, args=[answers], daemon=True)
        self._listener.start()
        try:
            notes = [*map(tuple, known)]
            self._send((reference, f"{root}", notes, f"{journal.absolute()}", edition))
            self._require_loaded(loaded.result())
        except BaseException:
            self.close()
            raise

    @property
    def has_ended(self) -> bool:
        return self._end is not None

    def call(self, how: Literal["reply", "scores"], *arguments: Any) -> Future[Returned]:
        future: Future[Returned] = Future()
        future.set_running_or_notify_cancel()
        with self._lock:
            if self._end:
                future.set_result(self._end)
                return future
            self._waiting[number := next(self._numbers)] = future
        self._send((number, how, arguments))
        return future

    def close(self) -> None:
        with suppress(OSError):
            self._calls.close()
        self._listener.join(_EXIT_SECONDS)
        if self._listener.is_alive():
            self._process.kill()
            self._listener.join()
        self._printed.close()

    def _require_loaded(self, answer: Returned) -> None:
        if answer.state == "unfit":
            raise AuditError(answer.value)
        if answer.state != "ok":
            raise AuditError(f"The audit could not load {self._name}.\n{why(answer)}")

    def _send(self, message: object) -> None:
        # If the worker has died, the listener says so.
        with suppress(OSError):
            pickle.dump(message, self._calls)
            self._calls.flush()

    def _listen(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb") as answers, suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, state, value, secrets = pickle.load(answers)
                if secrets:
                    LEARNED.update(Secret(*each) for each in secrets)
                    self._hider = Hider()
                self._pass_on(whole_lines=True)
                if isinstance(value, str):
                    value = self._hider.prose(value) if state == "ok" else self._hider.lines(value)
                if future := self._waiting.pop(number, None):
                    future.set_result(Returned(state, value))
        # Kill its process group before `wait`, after which the id could be reused.
        with suppress(OSError):
            if self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)
        code = self._process.wait()
        self._pass_on(whole_lines=False)
        how = f"at signal {-code}" if code < 0 else f"with exit status {code}"
        with self._lock:
            self._end = Returned("died", f"the function's process ended {how}")
        while self._waiting:
            self._waiting.popitem()[1].set_result(self._end)

    def _pass_on(self, whole_lines: bool) -> None:
        descriptor = self._printed.fileno()
        size = os.fstat(descriptor).st_size
        new = os.pread(descriptor, max(0, size - self._passed), self._passed)
        if new := new[: new.rfind(b"\n") + 1] if whole_lines else new:
            self._passed += len(new)
            with suppress(OSError, ValueError):
                sys.stderr.write(self._hider.lines(new.decode(errors="replace")))


def why(answer: Returned) -> str:
    """A description of why a call gave no result."""
    if answer.state == "changed":
        return f"{answer.value} changed during the run"
    return str(answer.value)
