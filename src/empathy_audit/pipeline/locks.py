"""Who holds Snakemake's lock on the working folder, so that a dead run's can be lifted."""

import json
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from empathy_audit.pipeline.stops import is_alive

# Snakemake empties this folder whenever it unlocks.
_FOLDER = Path(".snakemake/locks")
_UNLOCK = "run the same command once with `--unlock`, and then without."


class Holder(NamedTuple):
    host: str
    pid: int
    command: list[str]
    on_cluster: bool

    @property
    def is_here(self) -> bool:
        return self.host == socket.gethostname()

    @property
    def is_running(self) -> bool:
        """Whether the holder is running on this machine. Its process id may have been reused."""
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            same = self.is_here and self.pid != os.getpid() and process.cmdline() == self.command
            return same and is_alive(process)
        return False

    @property
    def is_over(self) -> bool:
        """Whether the run has surely ended.

        A cluster's jobs can outlive the command that sent them.
        """
        return self.is_here and not self.on_cluster and not self.is_running


@contextmanager
def holding(on_cluster: bool, unlock: Callable[[], None]) -> Iterator[None]:
    """Record this run as a holder, and lift the lock if every other holder has surely ended."""
    own = Holder(socket.gethostname(), os.getpid(), psutil.Process().cmdline(), on_cluster)
    path = _FOLDER / f"{own.host}-{own.pid}-{os.urandom(4).hex()}.run"

    def note() -> None:
        _FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(own), "utf-8")

    # Record first, so that two runs which start together do not unlock each other.
    note()
    try:
        others = _holders(but=path)
        if others and all(holder.is_over for holder in others):
            unlock()
            note()
        yield
    finally:
        path.unlink(missing_ok=True)


def why_locked() -> str:
    for holder in _holders():
        if holder.is_running:
            return (
                f"Another run is working in this folder. Wait for it, or stop it: kill {holder.pid}"
            )
        if holder.on_cluster:
            return (
                f"A run on a cluster, started on {holder.host}, has locked this folder. Its jobs "
                f"may still be running: wait for them or cancel them. Then {_UNLOCK}"
            )
        if not holder.is_here:
            return f"A run on {holder.host} has locked this folder. If it is over, {_UNLOCK}"
    return f"Another run has locked this folder. If it is over, and so are its jobs, {_UNLOCK}"


def _holders(but: Path | None = None) -> list[Holder]:
    found = []
    for path in set(_FOLDER.glob("*.run")) - {but}:
        with suppress(OSError, ValueError, TypeError):
            found.append(Holder(*json.loads(path.read_bytes())))
    return found
