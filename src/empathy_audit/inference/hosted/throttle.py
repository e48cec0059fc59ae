"""One job's share of a model's limits: even pacing, and a window that backs off under 429s."""

import asyncio
from time import monotonic
from typing import NamedTuple

from empathy_audit.config.hosted_model import HostedModel
from empathy_audit.inference.request import Request

# Calls reach the server less evenly than they leave, so aim just under a limit.
PACE = 0.98
# How far behind its pace a job may fall and still catch up, in seconds.
_SLACK = 0.05
_BACK_OFF = 0.75
_REPLIES_PER_WIDENING = 50


class Ticket(NamedTuple):
    time: float
    tokens: float


class Throttle:
    def __init__(self, model: HostedModel) -> None:
        self.ceiling = max(1, model.concurrency // model.slots)
        self._window = float(self.ceiling)
        self._active = 0
        self._per_request, self._per_token = (
            60 * model.slots / (limit * PACE) if limit else 0
            for limit in (model.requests_per_minute, model.tokens_per_minute)
        )
        self._next_request = self._next_token = self._paused_until = self._narrowed = monotonic()
        self._usual_tokens: float | None = None
        self._line = asyncio.Lock()
        self._freed = asyncio.Event()

    async def enter(self, request: Request) -> Ticket:
        """Wait until a call may be sent."""
        async with self._line:
            while True:
                now = monotonic()
                wait = max(self._next_request, self._next_token, self._paused_until) - now
                if wait > 0:
                    # In short steps, since a finished call may hand tokens back.
                    await asyncio.sleep(min(wait, _SLACK))
                elif self._active >= int(self._window):
                    self._freed.clear()
                    await self._freed.wait()
                else:
                    break
        tokens = self._per_token and (
            self._usual_tokens or request.prompt_tokens + request.max_tokens
        )
        self._active += 1
        self._next_request = max(self._next_request, now - _SLACK) + self._per_request
        self._next_token = max(self._next_token, now - _SLACK) + tokens * self._per_token
        return Ticket(now, tokens)

    def leave(self) -> None:
        self._active -= 1
        self._freed.set()

    def answered(self, ticket: Ticket, tokens: int) -> None:
        self._next_token += (tokens - ticket.tokens) * self._per_token
        self._usual_tokens = 0.9 * (self._usual_tokens or tokens) + 0.1 * tokens
        self._window = min(self.ceiling, self._window + 1 / _REPLIES_PER_WIDENING)

    def refused(self, ticket: Ticket, wait: float | None) -> None:
        now = monotonic()
        self._paused_until = max(self._paused_until, now + (wait or 0))
        # Narrow once per burst: a call that was sent before the last narrowing says nothing about
        # it.
        if ticket.time >= self._narrowed:
            self._window = max(1, self._window * _BACK_OFF)
            self._narrowed = now
