"""Answering a wave of requests through the batch API, within its limits and the caps."""

import asyncio
import json
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from time import monotonic
from typing import Any

import orjson

from empathy_audit.config.hosted_model import Batch, HttpModel
from empathy_audit.inference.claims import alone
from empathy_audit.inference.hosted.batch_api import ENDPOINT, QUEUE_FULL, BatchApi, Gone, QueueFull
from empathy_audit.inference.hosted.batch_log import BatchLog, Queued, Submission
from empathy_audit.inference.hosted.batch_results import Collector, Lost, set_aside
from empathy_audit.inference.hosted.credentials import Scrubber
from empathy_audit.inference.hosted.decoding import along
from empathy_audit.inference.hosted.error_classes import reply_or_fault
from empathy_audit.inference.hosted.faults import Fatal, Fault, Rejected, back_off, stopped
from empathy_audit.inference.hosted.http_client import HttpClient
from empathy_audit.inference.hosted.openai_format import request_body
from empathy_audit.inference.hosted.spend import Ledger, Spend, spend_on
from empathy_audit.inference.progress import duration
from empathy_audit.inference.store import Store
from empathy_audit.inference.work import Waiting, Work

log = logging.getLogger(__name__)

FIRST_POLL, LONGEST_POLL = 0.05, 60
_ENDED = ("completed", "failed", "expired", "cancelled", "gone")
# How often the queue may be too full for even one request. The waits add up to about 2 minutes.
_MAX_FULL = 10
_REPORT_SECONDS = 300


@contextmanager
def batch_calls(
    model: HttpModel, store: Store, batch_log: BatchLog, ledger: Ledger, work: Work
) -> Iterator[Callable[[list[Waiting]], None]]:
    """A function that stores a wave's replies when they come. Without `batch` it only collects."""

    async def connect() -> HttpClient:
        return HttpClient(model)

    with asyncio.Runner() as runner:
        client = runner.run(connect())
        batches = _Batches(model, BatchApi(model, client), batch_log, store, ledger, work)

        def answer(wave: list[Waiting]) -> None:
            try:
                runner.run(batches.answer(wave))
            except Fault as fault:
                remedy = getattr(fault, "remedy", "Check the provider's batch API")
                raise stopped(model.name, Scrubber(model).cause(fault), remedy) from None

        try:
            yield answer
        finally:
            runner.run(client.close())


class _Batches:
    def __init__(
        self,
        model: HttpModel,
        api: BatchApi,
        batch_log: BatchLog,
        store: Store,
        ledger: Ledger,
        work: Work,
    ) -> None:
        self._model, self._api, self._log = model, api, batch_log
        self._store, self._ledger, self._work = store, ledger, work
        self._limits = model.batch or Batch()
        self._scrub = Scrubber(model)
        self._collector = Collector(api, batch_log, store, ledger, work, self._scrub)
        self._wave: dict[str, Waiting] = {}
        self._running: list[Submission] = []
        self._failures: Counter[str] = Counter()
        self._queue = self._limits.queued_tokens / model.slots
        self._times_full = 0

    async def answer(self, wave: list[Waiting]) -> None:
        """Requests that fail and may be tried again are left for the next wave."""
        self._wave = self._collector.wave = {waiting.step.key: waiting for waiting in wave}
        running = self._running = []
        earlier = self._log.open_for(self._wave)
        # Refresh after reading the log, because another job stores a batch's replies before it
        # closes the batch.
        self._store.refresh()
        running += [each for each in earlier if await self._resume(each)]
        queued = {key for each in running for key in each.reserved}
        unsent = deque(key for key in self._wave if key not in queued and self._is_wanted(key))
        began = reported = monotonic()
        while unsent or running:
            self._ledger.waits_for(len(running))
            while unsent and await self._submit(unsent):
                pass
            # Often at first, then once a minute.
            await asyncio.sleep(min(LONGEST_POLL, max(FIRST_POLL, (monotonic() - began) / 5)))
            for submission in running.copy():
                state = {"status": "gone"}
                with suppress(Gone):
                    state = await self._api.state(str(submission.batch))
                if state["status"] in _ENDED:
                    running.remove(submission)
                    await self._collect(submission, state)
            if running and monotonic() - reported > _REPORT_SECONDS:
                reported = monotonic()
                log.info(
                    f"{self._work.label}: {sum(len(each.reserved) for each in running):,} requests "
                    f"at the provider after {duration(reported - began)}; a batch has 24 h at most"
                )
        self._ledger.waits_for(0)

    def _is_wanted(self, key: str) -> bool:
        waiting, originals = self._wave[key], self._store.originals
        if not self._model.batch or self._store.get(waiting.step):
            return False
        if kept := originals and originals.unreadable(waiting.step):
            self._failed(key, kept[1])
        return not kept

    async def _resume(self, submission: Submission) -> bool:
        """Whether a logged submission became a batch."""
        if submission.batch is None:
            submission.batch = await self._api.find(submission.file)
            if submission.batch is None:
                self._collector.settle(submission)
                return False
            self._log.started(submission)
        log.info("%s: waiting for batch %s, submitted earlier", self._work.label, submission.batch)
        return True

    async def _submit(self, unsent: deque[str]) -> bool:
        """Submit as many requests as fit, or return False to wait for room."""
        submission, lines = self._fitting(unsent)
        if not lines:
            return False
        submission.file = await self._api.upload(b"".join(lines))
        aside = Spend()
        for key in submission.reserved:
            aside.add(set_aside(submission, key))
        with alone(self._store.folder):
            calls, money = self._ledger.room()
            # Another job may have taken the room during the upload.
            if calls < aside.calls or money < aside.dollars - 1e-9:
                unsent.extendleft(submission.reserved)
                return False
            self._ledger.waits_for(len(self._running) + 1)
            self._ledger.adjust(aside)
            self._log.uploaded(submission)
        try:
            submission.batch = await self._api.create(submission.file)
        except QueueFull as fault:
            self._collector.settle(submission)
            unsent.extendleft(submission.reserved)
            await self._shrink(submission, str(fault))
            return False
        self._log.started(submission)
        self._running.append(submission)
        log.info(f"{self._work.label}: submitted {len(lines):,} requests as {submission.batch}")
        return True

    def _fitting(self, unsent: deque[str]) -> tuple[Submission, list[bytes]]:
        """Take the requests that fit the limits and, at their highest cost, the caps."""
        calls, money = self._ledger.room()
        price = self._ledger.price
        tokens = self._queue - sum(map(self._tokens, self._running))
        size, most_dollars = self._limits.megabytes * 1e6, 0.0
        submission, lines = Submission("", priced=price is not None), list[bytes]()
        while unsent and len(lines) < min(self._limits.requests, calls):
            step = self._wave[unsent[0]].step
            entry = {"custom_id": step.key, "method": "POST", "url": ENDPOINT}
            # Send no schema: a model that rejects schemas would say so only after the batch's long
            # wait.
            body = request_body(self._model, replace(step.request, schema=""))
            line = orjson.dumps({**entry, "body": body}) + b"\n"
            most = self._ledger.most(step.request)
            most_dollars = spend_on(most, price, batch=True).dollars
            tokens, size = tokens - step.request.prompt_tokens, size - len(line)
            money -= most_dollars
            # An oversized request still goes alone, or it would never be sent.
            if money < 0 or (min(tokens, size) < 0 and (lines or self._running)):
                break
            lines.append(line)
            submission.reserved[unsent.popleft()] = most_dollars
            submission.requests[step.key] = Queued(step.part, most)
        if not (lines or self._running or self._ledger.others_wait):
            if calls <= 0:
                raise self._ledger.cap_reached("max_calls")
            note = f" The next request could cost ${most_dollars:,.4f}."
            raise self._ledger.cap_reached("max_dollars", note)
        return submission, lines

    def _tokens(self, submission: Submission) -> int:
        own = (self._wave[key] for key in submission.reserved if key in self._wave)
        return sum(waiting.step.request.prompt_tokens for waiting in own)

    async def _shrink(self, refused: Submission, cause: str) -> None:
        tried = sum(map(self._tokens, [refused, *self._running]))
        self._queue = min(self._queue, tried / 2)
        log.warning("%s: the provider's queue is full, so batches shrink", self._work.label)
        if len(refused.reserved) == 1 and not self._running:
            self._times_full += 1
            if self._times_full > _MAX_FULL:
                raise Fatal(cause, "Wait for the account's other batches to end")
            await asyncio.sleep(back_off(self._times_full))

    async def _collect(self, submission: Submission, state: dict[str, Any]) -> None:
        faults = await self._collector.collect(submission, state)
        ended = f"batch {submission.batch} ended as {state['status']}"
        if state["status"] == "failed":
            cause = f"{ended}: {state.get('errors')}"
            if QUEUE_FULL in cause:
                await self._shrink(submission, cause)
                return
            faults = self._bad_lines(submission, state, cause)
        elif state["status"] == "cancelled" and faults:
            raise Fatal(ended, "If the rest should be submitted after all")
        elif len(faults) < len(submission.reserved):
            # Let the queue grow again: other jobs or users may have filled it only for a while.
            self._times_full = 0
            self._queue = min(self._queue * 1.25, self._limits.queued_tokens / self._model.slots)
        for key, fault in faults.items():
            self._failed(key, fault)

    def _bad_lines(self, submission: Submission, state: Any, cause: str) -> dict[str, Fault]:
        """The requests that made the provider refuse the whole file.

        The others are submitted again.
        """
        keys, faults = list(submission.requests), dict[str, Fault]()
        for error, last in along(state, "errors.data.*"):
            line = error.get("line") if last and isinstance(error, dict) else None
            if isinstance(line, int) and 0 < line <= len(keys) and keys[line - 1] in self._wave:
                text, request = json.dumps(error), self._wave[keys[line - 1]].step.request
                with suppress(Rejected):
                    reply_or_fault(400, text, {}, request)
                faults[keys[line - 1]] = Rejected(f"the batch was refused for this request: {text}")
        if not faults:
            raise Fatal(cause, "Check the entry and its `batch`")
        return faults

    def _failed(self, key: str, fault: Fault) -> None:
        if isinstance(fault, Fatal):
            raise fault
        self._failures[key] += 1
        tries = self._model.retries + isinstance(fault, Lost)
        if isinstance(fault, Rejected) or self._failures[key] > tries:
            self._work.give_up(self._wave[key], self._scrub.cause(fault))
