"""Which running job may ask for what, so that two on one store never buy the same reply.

A job lists what it will ask in a file of its own, and only then reads the other jobs' files. File
locks are not used, because on many clusters they hold on one node only. A claim ends when its
process does or, as seen from another machine, soon after its job stops renewing it.
"""

import json
import logging
import os
import random
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from empathy_audit.inference.journal import cannot_write, unique_name

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_RENEW_SECONDS = 2.0
# NFS may show a file's date a minute late.
_LAPSE_SECONDS = 120.0


@contextmanager
def claim(model_folder: Path, wanted: set[str], label: str) -> Iterator[str]:
    """Wait until no other job claims any of `wanted`, then claim them. Yields this job's name."""

    @cache
    def tell() -> None:
        log.warning(f"{label}: another run is asking for these replies. Waiting for it.")

    with _held(model_folder / "running", wanted, tell) as name:
        yield name


@contextmanager
def alone(model_folder: Path) -> Iterator[None]:
    """A short critical section: one job at a time, per model's folder."""
    with _held(model_folder / "running" / ".alone", {"all"}, lambda: None):
        yield


def is_running(model_folder: Path, job: str) -> bool:
    return _is_live(model_folder / "running" / job)


@contextmanager
def _held(folder: Path, wanted: set[str], on_wait: Callable[[], None]) -> Iterator[str]:
    path, over = folder / unique_name(), threading.Event()
    holder = json.dumps([_machine(), os.getpid(), psutil.Process().create_time()])
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            while True:
                draft = path.with_name(f".{path.name}")
                draft.write_text("\n".join([holder, *wanted]), "utf-8")
                draft.replace(path)
                if (rival := _rival(path, wanted)) is None:
                    break
                path.unlink()
                on_wait()
                # Wait a random time, so that two jobs that both backed off do not collide again.
                time.sleep(random.SystemRandom().uniform(0, _POLL_SECONDS))
                while _is_live(rival):
                    time.sleep(_POLL_SECONDS)
                path = folder / unique_name()
        except OSError as error:
            raise cannot_write(folder, error) from None
        threading.Thread(target=_renew, args=[path, over], daemon=True).start()
        yield path.name
    finally:
        over.set()
        with suppress(OSError):
            path.unlink()


def _rival(own: Path, wanted: set[str]) -> Path | None:
    for path in set(own.parent.glob("[!.]*")) - {own}:
        with suppress(FileNotFoundError):
            if not _is_live(path):
                path.unlink()
            elif not wanted.isdisjoint(path.read_text("utf-8").split("\n")):
                return path
    return None


def _renew(path: Path, over: threading.Event) -> None:
    while not over.wait(_RENEW_SECONDS):
        try:
            os.utime(path)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not over.is_set():
                log.error("This job was held up for so long that another took over its calls.")
                os.kill(os.getpid(), signal.SIGINT)
                return


def _is_live(path: Path) -> bool:
    try:
        # Opening the file makes NFS fetch its current modification time.
        with path.open("rb") as file:
            first_line, renewed = file.readline(), os.fstat(file.fileno()).st_mtime
    except FileNotFoundError:
        return False
    with suppress(ValueError, TypeError, psutil.AccessDenied):
        machine, pid, started = json.loads(first_line)
        if machine == _machine():
            try:
                process = psutil.Process(pid)
                if process.status() == psutil.STATUS_ZOMBIE:
                    return False
                # A different start time means that the pid was reused or the clock was set, so fall
                # back on the renewal time.
                if process.create_time() == started:
                    return True
            except psutil.NoSuchProcess:
                return False
    return _now(path.parent) - renewed < _LAPSE_SECONDS


def _now(folder: Path) -> float:
    """The time by the clock that dates this folder's files, which may be a file server's."""
    with suppress(OSError):
        (folder / ".clock").touch()
        return (folder / ".clock").stat().st_mtime
    return time.time()


@cache
def _machine() -> str:
    """An id that is equal for processes that can look each other up by pid."""
    with suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').readlink()}"
    return socket.gethostname()
