"""However a run is stopped, its jobs end within seconds.

Left alone, Snakemake lets running jobs finish after `kill`, and leaves them behind when it dies.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

CONTROLLER = "EMPATHY_AUDIT_CONTROLLER"
"""The variable in which Snakemake gives its process id to its jobs."""

_SIGNALS = (
    *(signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT),
    # Schedulers warn of a time limit with these.
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU),
)
# Long enough to store the calls in flight, which are paid for.
_GRACE_SECONDS = 8
_POLL_SECONDS = 0.2


def on_stop(handler: Callable[[int, Any], None]) -> dict[int, Any]:
    """Handle every signal that asks for a stop, and return the handlers that this replaces."""
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    numbers = [each for each in _SIGNALS if each != signal.SIGHUP or not under_nohup]
    return {number: signal.signal(number, handler) for number in numbers}


def is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def stop_with_controller() -> None:
    """In a job: turn any stop signal, or the death of Snakemake, into one Ctrl-C.

    Code with calls in flight then need handle only SIGINT, and has a few seconds to store them.
    """
    stopping = threading.Event()

    def stop(*_: object) -> None:
        if not stopping.is_set():
            stopping.set()
            if signal.getsignal(signal.SIGINT) is stop:
                raise KeyboardInterrupt
            signal.raise_signal(signal.SIGINT)

    def watch() -> None:
        while not stopping.wait(_POLL_SECONDS):
            if controller and not is_alive(controller):
                os.kill(os.getpid(), signal.SIGTERM)
                break
        time.sleep(_GRACE_SECONDS)
        os._exit(128 + signal.SIGTERM)

    try:
        controller = psutil.Process(int(pid)) if (pid := os.environ.get(CONTROLLER)) else None
    except psutil.NoSuchProcess:
        raise SystemExit(128 + signal.SIGTERM) from None
    on_stop(stop)
    threading.Thread(target=watch, daemon=True).start()


def stop_jobs(until: threading.Event) -> None:
    """In Snakemake: ask each job to stop, even one that starts later. Kill any that does not."""
    asked: dict[psutil.Process, float] = {}
    while not until.is_set():
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                # Stop only the jobs. Other children, such as `scancel`, must finish.
                if child not in asked and ".snakemake/scripts/" in " ".join(child.cmdline()):
                    child.terminate()
                    asked[child] = time.monotonic()
                elif child in asked and time.monotonic() - asked[child] > _GRACE_SECONDS:
                    child.kill()
        until.wait(_POLL_SECONDS)
