"""Live calls: a fixed pool of workers, and the one layer that retries."""

import asyncio
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Protocol

from empathy_audit.config.hosted_model import HttpModel, LitellmModel, MeteredModel, PythonModel
from empathy_audit.inference.hosted.credentials import Scrubber
from empathy_audit.inference.hosted.events import is_event_stream
from empathy_audit.inference.hosted.faults import (
    Fatal,
    Fault,
    Rejected,
    Throttled,
    Transient,
    Unreachable,
    back_off,
    stopped,
)
from empathy_audit.inference.hosted.schemas import OptionalSchema
from empathy_audit.inference.hosted.sessions import Session
from empathy_audit.inference.hosted.spend import Ledger, Tokens, tokens_used
from empathy_audit.inference.hosted.throttle import Throttle
from empathy_audit.inference.keys import Step
from empathy_audit.inference.prices import cost_of
from empathy_audit.inference.request import Reply, Request
from empathy_audit.inference.status import UNMARKED
from empathy_audit.inference.store import Store
from empathy_audit.inference.work import Paused, Waiting, Work

log = logging.getLogger(__name__)

# Seconds that a job tolerates getting only 429s, and how many 429s one request may get while others
# succeed.
PATIENCE = 300
_MAX_REFUSALS = 20
# How long a job that is told to stop waits for calls in flight, which are paid for.
GRACE = 3
_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_MAX_TRACEBACKS = 3


class Client(Protocol):
    async def send(
        self, request: Request, session: Session | None, keep: Callable[[bytes], None]
    ) -> Reply:
        """Pass a successful response to `keep` before reading it."""

    async def read(self, request: Request, body: bytes) -> Reply: ...

    async def close(self) -> None: ...


@contextmanager
def live_calls(
    model: MeteredModel, store: Store, ledger: Ledger, work: Work
) -> Iterator[Callable[[list[Waiting]], None]]:
    """A function that follows each of a wave's chains to its end."""
    with asyncio.Runner() as runner:
        client: Client
        if isinstance(model, PythonModel):
            from empathy_audit.inference.hosted.python_client import PythonClient

            # Outside the loop, since a bot may start one of its own when it is imported.
            client = PythonClient(model)
        else:
            client = runner.run(_connect(model, store))
        client = OptionalSchema(client, work.label)
        pool = _Pool(model, client, store, ledger, work)

        def answer(wave: list[Waiting]) -> None:
            with _deferred_signals(lambda: pool.interrupt(runner.get_loop())):
                runner.run(pool.answer(wave))

        try:
            yield answer
        finally:
            runner.run(client.close())


async def _connect(model: HttpModel | LitellmModel, store: Store) -> Client:
    if isinstance(model, HttpModel):
        from empathy_audit.inference.hosted.http_client import HttpClient

        return HttpClient(model, store.expect_end_events)
    from empathy_audit.inference.hosted.litellm_client import LitellmClient

    return LitellmClient(model)


@contextmanager
def _deferred_signals(wind_down: Callable[[], None]) -> Iterator[None]:
    """A signal to stop first winds the calls down, and then does what it would have done."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        received.append(number)
        wind_down()

    numbers = _STOPS if threading.current_thread() is threading.main_thread() else ()
    heeded = [each for each in numbers if signal.getsignal(each) not in (signal.SIG_IGN, None)]
    before = {number: signal.signal(number, note) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])
            raise KeyboardInterrupt


class _Pool:
    def __init__(
        self, model: MeteredModel, client: Client, store: Store, ledger: Ledger, work: Work
    ) -> None:
        self._model, self._client, self._store = model, client, store
        self._ledger, self._work = ledger, work
        self._stateful = model.stateful
        self._throttle = Throttle(model)
        self._scrub = Scrubber(model)
        self._workers: list[asyncio.Task[None]] = []
        self._in_flight: set[asyncio.Task[None] | None] = set()
        self._stopping = False
        self._started = monotonic()
        self._answered: float | None = None
        self._warned = float("-inf")
        self._shown: set[str] = set()
        self._ended: set[int] = set()

    async def answer(self, wave: list[Waiting]) -> None:
        queue = iter(wave)
        errors: list[Exception] = []
        took_unmarked, self._ended = self._store.is_whole(UNMARKED), set()

        async def work_through() -> None:
            try:
                for waiting in queue:
                    if self._stopping:
                        return
                    await self._follow(waiting)
            except Exception as error:
                errors.append(error)
                self._wind_down()

        count = min(len(wave), self._throttle.ceiling)
        self._workers = [asyncio.create_task(work_through()) for _ in range(count)]
        await asyncio.gather(*self._workers, return_exceptions=True)
        if errors:
            raise errors[0]
        # If the store has just learned that this bot sends end events, some finished chains must be
        # asked again, so none is closed.
        if self._store.is_whole(UNMARKED) == took_unmarked:
            self._work.close(self._ended)

    def interrupt(self, loop: asyncio.AbstractEventLoop) -> None:
        self._stopping = True
        loop.call_soon_threadsafe(self._wind_down)
        loop.call_soon_threadsafe(loop.call_later, GRACE, self._wind_down, True)

    def _wind_down(self, at_once: bool = False) -> None:
        """Send nothing more. Calls in flight are paid for, so they may finish."""
        if self._in_flight and not self._stopping:
            log.info(f"{self._work.label}: stopping once {len(self._in_flight)} calls have ended")
        self._stopping = True
        for worker in self._workers:
            if at_once or worker not in self._in_flight:
                worker.cancel()

    async def _follow(self, waiting: Waiting) -> None:
        chain = waiting.chain
        step: Step | None = waiting.step
        session = self._new_session()
        failures = refusals = 0
        if not waiting.step.by_user and chain in self._work.paused:
            _, session, failures = self._work.paused.pop(chain)
        while step and not self._stopping:
            try:
                if not await self._read_again(step):
                    await self._call(step, session)
            except Fatal as fault:
                raise stopped(self._model.name, self._scrub.cause(fault), fault.remedy) from None
            except (Rejected, Transient) as fault:
                self._show_detail(fault)
                refusals += isinstance(fault, Throttled)
                failures += not isinstance(fault, Throttled)
                if isinstance(fault, Rejected) or self._is_hopeless(fault, failures, refusals):
                    detail = self._scrub.lines(fault.detail)
                    self._work.give_up(Waiting(chain, step), self._scrub.cause(fault), detail)
                    return
                await self._wait(fault, failures + refusals)
                if step.by_user:
                    session = self._new_session()
                elif session and not isinstance(fault, Throttled | Unreachable):
                    # The chatbot may have heard the message, and must not hear it twice.
                    step, session = self._work.next_step(chain, None), self._new_session()
            else:
                if step.by_user:
                    return
                answered, left = step, step.calls_left - 1
                # A shared turn 1 does not know how many calls follow it.
                if not left and step.request.purpose != "intro":
                    self._ended.add(chain)
                step = self._work.next_step(chain, step) if left else None
                refusals = 0
                failures = failures if session else 0
                if step and session and step.calls_left != left:
                    # This session has not been sent the turns before that step, so start again.
                    step, session = self._work.next_step(chain, None), self._new_session()
                elif step and step.by_user:
                    if session:
                        self._work.paused[chain] = Paused(answered, session, failures)
                    return

    def _new_session(self) -> Session | None:
        return Session() if self._stateful else None

    def _show_detail(self, fault: Fault) -> None:
        """Log a function's traceback, once for each place that raises."""
        place = "".join(line for line in fault.detail.splitlines() if line.startswith("  File "))
        if fault.detail and place not in self._shown and len(self._shown) < _MAX_TRACEBACKS:
            self._shown.add(place)
            trace = self._scrub.lines(fault.detail)
            log.warning("%s: the function raised an exception.\n%s", self._work.label, trace)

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

    async def _read_again(self, step: Step) -> bool:
        """Try to read a kept response that only the client can parse, so that it is not bought
        again.
        """
        if self._store.originals and (kept := self._store.originals.unreadable(step)):
            with suppress(Transient):
                self._add(step, await self._client.read(step.request, kept[0]))
                return True
        return False

    async def _call(self, step: Step, session: Session | None) -> None:
        ticket = await self._throttle.enter(step.request)
        worker, most = asyncio.current_task(), self._ledger.most(step.request)
        try:
            if self._stopping:
                raise asyncio.CancelledError
            self._ledger.begin_call(most)
            self._in_flight.add(worker)
            used: Tokens | None = most
            counted = True
            try:
                reply = await self._send(step, session)
                used = tokens_used(most, reply)
                self._answered = monotonic()
                self._add(step, reply, self._answered - ticket.time)
            except Fault as fault:
                used = tokens_used(most, fault.reply) if fault.billed else None
                # A call that was refused before it ran does not count against `max_calls`.
                counted = fault.billed or not isinstance(fault, Fatal | Throttled | Unreachable)
                if isinstance(fault, Throttled):
                    self._throttle.refused(ticket, fault.wait)
                raise
            finally:
                self._ledger.end_call(most, used, counted)
        finally:
            self._in_flight.discard(worker)
            self._throttle.leave()
        prompt = reply.prompt_tokens or step.request.prompt_tokens
        self._throttle.answered(ticket, prompt + (reply.completion_tokens or len(reply.text) // 3))

    async def _send(self, step: Step, session: Session | None) -> Reply:
        """Keeps the response, unless it is a stream whose pieces spell out a secret."""
        originals, streams = self._store.originals, list[bytes]()

        def write(body: bytes) -> None:
            if originals:
                originals.keep(step.part, originals.key(step), body)

        def keep(body: bytes) -> None:
            in_pieces = getattr(self._model, "stream", False) or is_event_stream(body)
            (streams.append if in_pieces else write)(body)

        try:
            reply = await self._client.send(step.request, session, keep)
            if streams and self._scrub.prose(reply.text) != reply.text:
                streams.clear()
            return reply
        finally:
            for body in streams:
                write(body)

    def _add(self, step: Step, reply: Reply, seconds: float | None = None) -> None:
        if not self._store.is_whole(reply.finish_reason):
            raise Transient(
                "the stream broke off before the end event that this chatbot sends (if it no "
                "longer sends one, run with --fresh)"
            )
        self._store.add(step, self._scrub.reply(reply), cost_of(reply, self._ledger.price), seconds)
        self._work.progress.advance()
