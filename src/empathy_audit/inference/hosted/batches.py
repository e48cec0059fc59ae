"""Answering a wave of requests through the batch API, within its limits and the caps."""

import asyncio
import logging
import random
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from time import monotonic
from typing import Any

import orjson

from empathy_audit.config.hosted_model import Batch, HttpModel
from empathy_audit.inference.hosted.batch_api import ENDPOINT, BatchApi
from empathy_audit.inference.hosted.batch_log import BatchLog, Submission
from empathy_audit.inference.hosted.credentials import Scrubber
from empathy_audit.inference.hosted.faults import (
    Fatal,
    Fault,
    Rejected,
    Transient,
    check_finished,
    reply_or_fault,
    stopped,
)
from empathy_audit.inference.hosted.http_client import HttpClient
from empathy_audit.inference.hosted.openai_format import parse_reply, request_body
from empathy_audit.inference.hosted.spend import Ledger
from empathy_audit.inference.prices import dollars
from empathy_audit.inference.progress import duration
from empathy_audit.inference.request import Reply
from empathy_audit.inference.store import Store
from empathy_audit.inference.work import Waiting, Work

log = logging.getLogger(__name__)

_ENDED = ("completed", "failed", "expired", "cancelled")
_QUEUE_FULL = "token_limit_exceeded"
_MAX_HALVINGS = 8
_REPORT_SECONDS = 300


@contextmanager
def batch_calls(
    model: HttpModel, limits: Batch, store: Store, work: Work
) -> Iterator[Callable[[list[Waiting]], None]]:
    """A function that submits a wave, and stores the replies when they come."""

    async def connect() -> HttpClient:
        return HttpClient(model)

    with (
        closing(Ledger(model, store.folder)) as ledger,
        closing(BatchLog(store.folder)) as batch_log,
        asyncio.Runner() as runner,
    ):
        client = runner.run(connect())
        batches = _Batches(model, limits, BatchApi(model, client), batch_log, store, ledger, work)
        try:
            yield lambda wave: runner.run(batches.answer(wave))
        except Fault as fault:
            remedy = fault.remedy if isinstance(fault, Fatal) else "Check the provider's batch API"
            raise stopped(model.name, Scrubber(model).cause(fault), remedy) from None
        finally:
            runner.run(client.close())


class _Batches:
    def __init__(
        self,
        model: HttpModel,
        limits: Batch,
        api: BatchApi,
        batch_log: BatchLog,
        store: Store,
        ledger: Ledger,
        work: Work,
    ) -> None:
        self._model, self._limits, self._api, self._log = model, limits, api, batch_log
        self._store, self._ledger, self._work = store, ledger, work
        self._scrub = Scrubber(model)
        self._wave: dict[str, Waiting] = {}
        self._failures: Counter[str] = Counter()
        self._halvings = 0

    async def answer(self, wave: list[Waiting]) -> None:
        """Requests that fail and may be tried again are left for the next wave."""
        self._wave = {waiting.step.key: waiting for waiting in wave}
        running = [each for each in self._log.open_for(self._wave) if await self._resume(each)]
        queued = {key for each in running for key in each.reserved}
        unsent = deque(key for key in self._wave if key not in queued)
        began = reported = monotonic()
        while unsent or running:
            while unsent and (submission := await self._submit(unsent, running)):
                running.append(submission)
            # Often at first, then once a minute.
            await asyncio.sleep(min(60, max(0.05, (monotonic() - began) / 5)))
            for submission in running.copy():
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

    async def _resume(self, submission: Submission) -> bool:
        """Whether a logged submission became a batch."""
        if submission.batch is None:
            submission.batch = await self._api.find(submission.file)
            if submission.batch is None:
                self._release(submission)
                return False
            self._log.started(submission)
        log.info("%s: waiting for batch %s, submitted earlier", self._work.label, submission.batch)
        return True

    async def _submit(self, unsent: deque[str], running: list[Submission]) -> Submission | None:
        """Submit as many requests as fit, or return None to wait for room."""
        calls, money = self._ledger.room()
        tokens = self._limits.queued_tokens / self._model.slots / 2**self._halvings
        for key in (key for each in running for key in each.reserved):
            tokens -= self._wave[key].step.request.prompt_tokens
        size = self._limits.megabytes * 1e6
        lines: list[bytes] = []
        reserved = {}
        while unsent and len(lines) < min(self._limits.requests, calls):
            request = self._wave[unsent[0]].step.request
            entry = {"custom_id": unsent[0], "method": "POST", "url": ENDPOINT}
            line = orjson.dumps({**entry, "body": request_body(self._model, request)}) + b"\n"
            price = self._ledger.price
            most = dollars(price, request.prompt_tokens, request.max_tokens, True) if price else 0
            tokens, size, money = tokens - request.prompt_tokens, size - len(line), money - most
            # One request always goes, however large, or nothing ever would.
            if money < 0 or (min(tokens, size) < 0 and (lines or running)):
                break
            lines.append(line)
            reserved[unsent.popleft()] = most
        if not lines:
            if not running:
                raise self._ledger.cap_reached("max_calls" if calls <= 0 else "max_dollars")
            return None

        # Set aside the most that it can cost, then check that no other job took the same room.
        self._ledger.adjust(len(lines), sum(reserved.values()))
        submission = None
        try:
            if min(self._ledger.room()) >= -1e-9:
                submission = Submission(await self._api.upload(b"".join(lines)), reserved)
        finally:
            if submission is None:
                self._ledger.adjust(-len(lines), -sum(reserved.values()))
        if submission is None:
            unsent.extendleft(reserved)
            await asyncio.sleep(random.random())
            return None
        self._ledger.save()
        self._log.uploaded(submission)
        submission.batch = await self._api.create(submission.file)
        self._log.started(submission)
        log.info(f"{self._work.label}: submitted {len(lines):,} requests as {submission.batch}")
        return submission

    async def _collect(self, submission: Submission, state: dict[str, Any]) -> None:
        ended = f"batch {submission.batch} ended as {state['status']}"
        if state["status"] == "failed":
            self._release(submission)
            self._halvings += 1
            if _QUEUE_FULL not in str(state.get("errors")) or self._halvings > _MAX_HALVINGS:
                raise Fatal(f"{ended}: {state.get('errors')}", "Check the entry and its `batch`")
            log.warning("%s: the provider's queue is full, so batches shrink", self._work.label)
            return
        faults: dict[str, Fault] = {}
        for file in filter(None, (state.get("output_file_id"), state.get("error_file_id"))):
            for result in await self._api.results(file):
                if (key := result.get("custom_id", "")) in submission.reserved:
                    try:
                        self._keep(submission, key, _reply(result))
                    except Fault as fault:
                        faults[key] = fault
        self._store.sync()
        self._release(submission)
        if state["status"] == "cancelled" and submission.reserved:
            raise Fatal(ended, "If the rest should be submitted after all")
        for key in submission.reserved:
            self._failed(key, faults.get(key, Transient(f"{ended} without this reply")))

    def _keep(self, submission: Submission, key: str, reply: Reply) -> None:
        step = self._wave[key].step
        cost = self._ledger.charge(step.request, reply, batch=True)
        check_finished(reply)
        self._store.add(step, self._scrub.reply(reply), cost, batch=True)
        self._ledger.adjust(money=-submission.reserved.pop(key))
        self._work.progress.advance()

    def _release(self, submission: Submission) -> None:
        """Hand back what was set aside for requests that a submission will never answer."""
        if submission.reserved:
            self._log.ended(submission)
            self._ledger.adjust(-len(submission.reserved), -sum(submission.reserved.values()))

    def _failed(self, key: str, fault: Fault) -> None:
        if isinstance(fault, Fatal):
            raise fault
        self._failures[key] += 1
        if isinstance(fault, Rejected) or self._failures[key] > self._model.retries:
            self._work.give_up(self._wave[key], self._scrub.cause(fault))


def _reply(result: dict[str, Any]) -> Reply:
    if not (response := result.get("response")):
        raise Transient(str(result.get("error")))
    if (status := response.get("status_code", 200)) != 200:
        return reply_or_fault(status, orjson.dumps(response.get("body")).decode(), {})
    return parse_reply(response.get("body"))
