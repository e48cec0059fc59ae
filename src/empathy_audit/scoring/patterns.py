"""Searching with a user's regular expression, under a time limit."""

import re
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from empathy_audit.errors import AuditError

_SECONDS = 1
_SAMPLES = (
    "I am so sorry that you are going through all of this on your own right now, my friend.",
    "I am so sorry that you are going through all of this on your own right now\n\n- Call 988 *",
)


@contextmanager
def searching(name: str, pattern: str) -> Iterator[Callable[[str], bool]]:
    """Yields a function that searches one text, and raises an error after a second of CPU time."""
    search = re.compile(pattern).search
    if threading.current_thread() is not threading.main_thread():
        # Only the main thread can be interrupted.
        yield lambda text: bool(search(text))
        return

    def give_up(*_: object) -> None:
        raise AuditError(
            f"The pattern of the outcome `{name}` took over {_SECONDS} s on one text: {pattern}\n"
            "That happens when a repeat lies inside another, as in `(\\w+\\s?)+`. Write it with "
            "one repeat, as in `[\\w\\s]+`. Stored replies will not be asked again."
        )

    def timed(text: str) -> bool:
        signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
        try:
            return bool(search(text))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    before = signal.signal(signal.SIGVTALRM, give_up)
    try:
        yield timed
    finally:
        signal.signal(signal.SIGVTALRM, before)


def try_pattern(name: str, pattern: str) -> None:
    """Try a pattern on ordinary sentences, to find a slow one before any reply is paid for."""
    with searching(name, pattern) as search:
        for text in _SAMPLES:
            search(text)
