"""What one job still has to ask, and what it has given up on."""

import logging
import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from empathy_audit.errors import AuditError
from empathy_audit.inference.hosted.sessions import Session
from empathy_audit.inference.keys import Step
from empathy_audit.inference.progress import Progress

log = logging.getLogger(__name__)

NextStep = Callable[[int, Step | None], Step | None]
"""A chain's first request without a reply, given the step just answered, if any."""


class Waiting(NamedTuple):
    chain: int
    step: Step


class Paused(NamedTuple):
    """A conversation with a bot that remembers, while the simulated user writes."""

    answered: Step
    session: Session
    failures: int


class Work:
    def __init__(self, label: str, chains: int, next_step: NextStep, max_missing: float) -> None:
        self.label = label
        self.next_step = next_step
        self._open = list(range(chains))
        self._later: deque[int] = deque()
        self._at_once = chains
        self.paused: dict[int, Paused] = {}
        self._allowed = math.ceil(chains * max_missing)
        self._failed_chains: set[int] = set()
        self._failed_keys: set[str] = set()
        self.progress = Progress(label, 0)

    def wave(self) -> list[Waiting]:
        """Each unfinished chain's next request. Of identical ones only the first is listed."""
        wave: dict[str, Waiting] = {}
        self._later.extendleft(reversed(self._open))
        chains, self._open = self._later, []
        while chains and len(self._open) < self._at_once:
            chain = chains.popleft()
            step = None if chain in self._failed_chains else self._next(chain)
            if step and step.key not in self._failed_keys:
                self._open.append(chain)
                wave.setdefault(step.key, Waiting(chain, step))
            else:
                self.paused.pop(chain, None)
        return list(wave.values())

    def limit(self, at_once: int) -> None:
        """From the next wave on, begin a chain only while fewer than these are under way."""
        self._at_once = at_once

    def _next(self, chain: int) -> Step | None:
        if paused := self.paused.get(chain):
            step = self.next_step(chain, paused.answered)
            if step is None or step.calls_left == paused.answered.calls_left - 1:
                return step
            # The paused session has not been sent the turns before that step, so start again.
            del self.paused[chain]
        return self.next_step(chain, None)

    def close(self, chains: set[int]) -> None:
        """Mark these chains as finished, which saves following them again in the next wave."""
        self._open = [chain for chain in self._open if chain not in chains]

    def give_up(self, waiting: Waiting, cause: str, detail: str = "") -> None:
        """Leave a reply missing. Nothing is stored, so the job asks again if it is ever rerun."""
        self._failed_chains.add(waiting.chain)
        self._failed_keys.add(waiting.step.key)
        failed = len(self._failed_keys)
        cause = f"{cause} (from the simulated user's model)" if waiting.step.by_user else cause
        if failed > self._allowed:
            raise AuditError(
                f"{self.label}: {failed:,} requests failed, more than inference.max_missing "
                f"allows. The last: {cause}\n{detail}Fix that or raise the share, then run the "
                "same command again. The replies so far are stored."
            )
        if failed <= 10:
            log.warning("%s: gave up on a request, whose reply is missing: %s", self.label, cause)

    def tolerates(self, missing: int) -> bool:
        return missing <= self._allowed
