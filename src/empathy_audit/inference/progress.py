"""Progress as whole lines, which stay readable beside other jobs' and in a log file."""

import logging
import time
from typing import ClassVar

log = logging.getLogger(__name__)

# The first replies wait for a model to load or a batch to fill, so a rate is shown only after this
# many.
_CALLS_FOR_A_RATE = 20


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Progress:
    begun: ClassVar[list["Progress"]] = []
    """Every `Progress` of this process. A job adds them up for the console."""

    def __init__(self, label: str, total: int) -> None:
        self._label, self.total, self.done = label, total, 0
        self._start = self._shown = time.monotonic()
        self.dollars: float | None = None
        self.begun.append(self)

    def spend(self, dollars: float | None) -> None:
        """Count what a call may have cost, whether or not it gave a reply. `None` is unknown."""
        if dollars is not None:
            self.dollars = (self.dollars or 0) + dollars

    def advance(self) -> None:
        self.done += 1
        now = time.monotonic()
        elapsed = now - self._start
        # Every 10 s at first, and less often as a job goes on.
        if now - self._shown >= min(300, max(10, elapsed / 10)):
            self._shown = now
            total, rate = max(self.total, self.done), self.done / elapsed
            line = f"{self._label}: {self.done:,} of {total:,} calls ({self.done / total:.0%})"
            if self.done >= min(_CALLS_FOR_A_RATE, total / 4):
                left = duration((total - self.done) / rate)
                line += f", {rate:,.1f} a second, about {left} left"
            log.info(line)

    def finish(self) -> None:
        self.total = self.done  # Conversations may have ended early, or shared calls.
        elapsed = duration(time.monotonic() - self._start)
        log.info(f"{self._label}: {self.done:,} calls in {elapsed}")
