"""Live calls: a fixed pool of workers, and the one layer that retries."""

import asyncio
import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Protocol

from empathy_audit.config.hosted_model import HttpModel, LitellmModel
from empathy_audit.inference.hosted.credentials import Scrubber
from empathy_audit.inference.hosted.faults import (
    Fatal,
    Rejected,
    Throttled,
    TimedOut,
    Transient,
    Unreachable,
    back_off,
    check_finished,
    stopped,
)
from empathy_audit.inference.hosted.spend import CapReached, Ledger, tokens_used
from empathy_audit.inference.hosted.throttle import Throttle
from empathy_audit.inference.keys import Step
from empathy_audit.inference.request import Reply, Request
from empathy_audit.inference.store import Store
from empathy_audit.inference.work import Waiting, Work

log = logging.getLogger(__name__)

# How long a job puts up with nothing but 429s, and how many one request may get among replies.
PATIENCE = 300
_MAX_REFUSALS = 20
# How long a job that has to stop waits for calls in flight, which are paid for.
_GRACE = 5


class Client(Protocol):
    async def send(self, request: Request, conversation_id: str) -> Reply: ...

    async def close(self) -> None: ...


@contextmanager
def live_calls(
    model: HttpModel | LitellmModel, store: Store, work: Work
) -> Iterator[Callable[[list[Waiting]], None]]:
    """A function that follows each of a wave's chains to its end."""
    ledger = Ledger(model, store.folder)
    with asyncio.Runner() as runner:
        client = runner.run(_connect(model))
        pool = _Pool(model, client, store, ledger, work)
        try:
            yield lambda wave: runner.run(pool.answer(wave))
        finally:
            ledger.close()
            runner.run(client.close())


async def _connect(model: HttpModel | LitellmModel) -> Client:
    if isinstance(model, HttpModel):
        from empathy_audit.inference.hosted.http_client import HttpClient

        return HttpClient(model)
    from empathy_audit.inference.hosted.litellm_client import LitellmClient

    return LitellmClient(model)


class _Pool:
    def __init__(
        self,
        model: HttpModel | LitellmModel,
        client: Client,
        store: Store,
        ledger: Ledger,
        work: Work,
    ) -> None:
        self._model, self._client, self._store = model, client, store
        self._ledger, self._work = ledger, work
        self._stateful = isinstance(model, HttpModel) and model.stateful
        self._throttle = Throttle(model)
        self._scrub = Scrubber(model)
        self._in_flight: set[asyncio.Task[None] | None] = set()
        self._stopping = False
        self._started = monotonic()
        self._answered: float | None = None
        self._warned = float("-inf")

    async def answer(self, wave: list[Waiting]) -> None:
        queue = iter(wave)

        async def work_through() -> None:
            for waiting in queue:
                if self._stopping:
                    return
                await self._follow(waiting)

        count = min(len(wave), self._throttle.ceiling)
        workers = [asyncio.create_task(work_through()) for _ in range(count)]
        try:
            await asyncio.gather(*workers)
        except Exception as error:
            self._stopping = True
            for worker in set(workers) - self._in_flight:
                worker.cancel()
            await asyncio.wait(workers, timeout=None if isinstance(error, CapReached) else _GRACE)
            raise
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _follow(self, waiting: Waiting) -> None:
        chain = waiting.chain
        step: Step | None = waiting.step
        conversation_id = self._new_conversation()
        failures = refusals = 0
        while step and not self._stopping:
            try:
                await self._call(step, conversation_id)
            except Fatal as fault:
                raise stopped(self._model.name, self._scrub.cause(fault), fault.remedy) from None
            except (Rejected, Transient) as fault:
                refusals += isinstance(fault, Throttled)
                failures += not isinstance(fault, Throttled)
                if isinstance(fault, Rejected) or self._is_hopeless(fault, failures, refusals):
                    self._work.give_up(Waiting(chain, step), self._scrub.cause(fault))
                    return
                await self._wait(fault, failures + refusals)
                if self._stateful and not isinstance(fault, Throttled | Unreachable):
                    # The chatbot may have heard the message, and must not hear it twice.
                    step = self._work.next_step(chain, None)
                    conversation_id = self._new_conversation()
            else:
                step = self._work.next_step(chain, step) if step.calls_left > 1 else None
                refusals = 0
                failures = failures if self._stateful else 0

    def _new_conversation(self) -> str:
        return str(uuid.uuid4()) if self._stateful else ""

    def _is_hopeless(self, fault: Transient, failures: int, refusals: int) -> bool:
        """Whether to give up on the request. Raises if the fault is the whole server's."""
        if isinstance(fault, Throttled):
            silence = monotonic() - (self._answered or self._started)
            if silence > PATIENCE:
                remedy = "It refuses every call: check the account's quota or wait"
                raise stopped(self._model.name, self._scrub.cause(fault), remedy)
            return refusals > _MAX_REFUSALS and self._answered is not None and silence < 60
        # An address that has never answered is more likely wrong than briefly down.
        tries = self._model.retries if self._answered else min(2, self._model.retries)
        if isinstance(fault, Unreachable) and failures > tries:
            raise stopped(self._model.name, self._scrub.cause(fault), "Check `url` and the network")
        return failures > self._model.retries

    async def _wait(self, fault: Transient, tries: int) -> None:
        if self._stopping:
            return
        if monotonic() - self._warned > 30:
            self._warned = monotonic()
            log.warning("%s: retrying after %s", self._work.label, self._scrub.cause(fault))
        await asyncio.sleep(fault.wait or back_off(tries))

    async def _call(self, step: Step, conversation_id: str) -> None:
        ticket = await self._throttle.enter(step.request)
        worker = asyncio.current_task()
        self._in_flight.add(worker)
        try:
            self._ledger.begin_call()
            reply = await self._client.send(step.request, conversation_id)
        except (Fatal, Throttled, Unreachable) as fault:
            # Turned away at the door, so neither billed nor counted.
            self._ledger.adjust(calls=-1)
            if isinstance(fault, Throttled):
                self._throttle.refused(ticket, fault.wait)
            raise
        except TimedOut:
            self._ledger.charge(step.request, None)
            raise
        finally:
            self._in_flight.discard(worker)
            self._throttle.leave()
        self._answered = monotonic()
        self._throttle.answered(ticket, sum(tokens_used(step.request, reply)))
        cost = self._ledger.charge(step.request, reply)
        check_finished(reply)
        self._store.add(step, self._scrub.reply(reply), cost, self._answered - ticket.time)
        self._work.progress.advance()
