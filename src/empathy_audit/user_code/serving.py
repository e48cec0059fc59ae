"""The worker's side of the channel: it loads the function and answers calls until the pipe closes.

Each answer is `(number of the call, state, value, secrets met since the last)`. Loading is call 0.
"""

import atexit
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from empathy_audit.secrecy import Secret, in_code
from empathy_audit.user_code import calling
from empathy_audit.user_code.notes import Note
from empathy_audit.user_code.tracing import Tracer

_EXIT_SECONDS = 2


class Server:
    def __init__(self, incoming: int, outgoing: int) -> None:
        for descriptor in (incoming, outgoing):
            os.set_inheritable(descriptor, False)
        self._incoming, self._outgoing = os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb")
        self._reference, root, known, journal, edition = pickle.load(self._incoming)
        self.root = Path(root)
        where = self._reference.rpartition(":")[0]
        package = Path(where).stem if where.endswith(".py") else where.partition(".")[0]
        notes = {Note(*note) for note in known}
        self._tracer = Tracer(self.root, package, notes, Path(journal), edition)
        self._calls: queue.SimpleQueue[tuple[int, str, tuple[Any, ...]]] = queue.SimpleQueue()
        self._idle, self._sending = threading.Semaphore(1), threading.Lock()
        self._told: set[Secret] = set()
        self._modules: set[str] = set()
        self._function: Callable[..., Any]
        # Ignore SIGTERM: a scheduler sends it to every process of a job, and calls in flight must
        # finish.
        usual = signal.signal(signal.SIGTERM, lambda *_: None)
        os.register_at_fork(after_in_child=partial(_leave, usual, incoming, outgoing))

    def serve(self) -> None:
        """Calls that come one at a time stay on the main thread, as sqlite3 demands."""
        sys.argv = [self._reference.rpartition(":")[0]]
        threading.Thread(target=self._receive, daemon=True).start()
        self._tracer.start()
        self._send(0, *_attempt(self._load))
        self._work()

    def _load(self) -> None:
        self._function = calling.load(self._reference)

    def _receive(self) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._calls.put(pickle.load(self._incoming))
                if not self._idle.acquire(blocking=False):
                    threading.Thread(target=self._work, daemon=True).start()
        # Exit by force, because Python would wait for the function's threads, which may never end.
        threading.Timer(_EXIT_SECONDS, _end).start()
        atexit._run_exitfuncs()
        self._send(-1, "ok", None)
        _end()

    def _work(self) -> None:
        while True:
            number, how, arguments = self._calls.get()
            answer = _attempt(partial(getattr(calling, how), self._function, *arguments))
            self._idle.release()
            self._send(number, *answer)

    def _send(self, number: int, state: str, value: Any) -> None:
        if failure := self._tracer.settle():
            state, value = "unrecorded", failure
        elif self._tracer.changed:
            state, value = "changed", self._tracer.changed
        with self._sending, suppress(OSError):
            self._search_modules()
            secrets = self._tracer.secrets - self._told
            self._told |= secrets
            pickle.dump((number, state, value, [*map(tuple, secrets)]), self._outgoing)
            self._outgoing.flush()

    def _search_modules(self) -> None:
        """Look for keys that are written in the user's newly imported modules."""
        if len(sys.modules) != len(self._modules):
            modules = sys.modules.copy()
            for name in modules.keys() - self._modules:
                values = getattr(modules[name], "__dict__", {})
                if isinstance(file := values.get("__file__"), str) and self._tracer.is_own(file):
                    self._tracer.secrets.update(in_code(dict(values)))
            self._modules = set(modules)


def _attempt(call: Callable[[], Any]) -> tuple[str, Any]:
    try:
        return "ok", call()
    except calling.Unfit as error:
        return "unfit", str(error)
    except calling.TooLong:
        return "too long", None
    except BaseException as error:
        return "raised", calling.users_traceback(error)


def _leave(on_term: Any, *channel: int) -> None:
    """Run in a forked child: close the pipes, so that they do not stay open after the
    worker dies.
    """
    with suppress(ValueError):
        signal.signal(signal.SIGTERM, on_term)
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in channel:
        os.dup2(nothing, descriptor, inheritable=False)
    os.close(nothing)


def _end() -> None:
    """Kill the worker's process group, and with it whatever the function started."""
    os.killpg(os.getpid(), signal.SIGKILL)
