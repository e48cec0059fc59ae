"""Collecting a batch that has ended: its replies into the store, and its cost into the ledger."""

import logging
import re
from typing import Any

from empathy_audit.inference.claims import alone
from empathy_audit.inference.hosted.batch_api import BatchApi, Gone
from empathy_audit.inference.hosted.batch_log import BatchLog, Queued, Submission
from empathy_audit.inference.hosted.credentials import Scrubber
from empathy_audit.inference.hosted.decoding import at
from empathy_audit.inference.hosted.faults import MAX_RESPONSE_BYTES, Fault, TooLarge, Transient
from empathy_audit.inference.hosted.openai_format import count
from empathy_audit.inference.hosted.responses import read_result
from empathy_audit.inference.hosted.spend import Ledger, Spend, Tokens, spend_on, tokens_used
from empathy_audit.inference.prices import cost_of
from empathy_audit.inference.request import Request
from empathy_audit.inference.store import Store
from empathy_audit.inference.work import Waiting, Work

log = logging.getLogger(__name__)

# Found without parsing, so that a line which is damaged elsewhere is still kept under its key.
_KEY = re.compile(rb'"custom_id"\s*:\s*"([0-9a-f]{32})"')
_UNKNOWN = Request((), 0, "judge")


class Lost(Transient):
    """The provider lost the results, which is no fault of the request."""


class Collector:
    """Collects whole batches, so that paid replies are kept even if this job no longer
    needs them.
    """

    def __init__(
        self,
        api: BatchApi,
        batch_log: BatchLog,
        store: Store,
        ledger: Ledger,
        work: Work,
        scrub: Scrubber,
    ) -> None:
        self._api, self._log, self._store = api, batch_log, store
        self._ledger, self._work, self._scrub = ledger, work, scrub
        self.wave: dict[str, Waiting] = {}

    async def collect(self, submission: Submission, state: dict[str, Any]) -> dict[str, Fault]:
        """Returns what went wrong with each of the wave's requests that got no reply."""
        requests = self._requests(submission)
        used: dict[str, Tokens | None] = {}
        faults: dict[str, Fault] = {}
        ended = f"batch {submission.batch} ended as {state['status']}"
        absent: Fault = Transient(f"{ended} without this reply")
        absent.billed = state["status"] in ("completed", "gone")

        def take(line: bytes) -> None:
            if not (found := _KEY.search(line)):
                absent.billed = True
            elif (key := found[1].decode()) in requests and (key not in used or key in faults):
                faults.pop(key, None)
                try:
                    used[key] = self._keep(key, requests[key], line)
                except Fault as fault:
                    billed = tokens_used(requests[key].most, fault.reply) if fault.billed else None
                    used[key], faults[key] = billed, fault

        for file in filter(None, (state.get("output_file_id"), state.get("error_file_id"))):
            try:
                await self._api.results(str(file), take)
            except Gone:
                state = {"status": "gone"}
        # An unfinished batch may have run, and billed, more requests than its files hold.
        completed = count(at(state, "request_counts", "completed")) or 0
        absent.billed |= completed > len(used) - len(faults)
        if state["status"] == "gone":
            absent = Lost(f"the provider no longer has the results of batch {submission.batch}")
            log.warning(f"{self._work.label}: {absent}, so they are asked for again")
        for key in requests.keys() - used.keys():
            used[key], faults[key] = requests[key].most if absent.billed else None, absent
        self._store.sync()
        self.settle(submission, used)
        return {key: fault for key, fault in faults.items() if key in self.wave}

    def settle(self, submission: Submission, used: dict[str, Tokens | None] | None = None) -> None:
        """Replace each request's reserved cost in the ledger with what it really used."""
        requests, price = self._requests(submission), self._ledger.price
        with alone(self._store.folder):
            # Another job that had requests in this batch may have done so already.
            still = self._log.open().get(submission.file)
            keys = [key for key in requests if still and key in still.reserved]
            spent, change = Spend(), Spend()
            for key in keys:
                if tokens := (used or {}).get(key):
                    spent.add(spend_on(tokens, price, batch=True, calls=1))
                change.add(set_aside(submission, key), -1)
            change.add(spent)
            if keys:
                self._log.ended(submission, keys)
                self._ledger.adjust(change)
                self._ledger.on_charge(spent.dollars if price else None)

    def _requests(self, submission: Submission) -> dict[str, Queued]:
        if submission.requests:
            return submission.requests
        steps = (self.wave[key].step for key in submission.reserved if key in self.wave)
        return {step.key: Queued(step.part, self._ledger.most(step.request)) for step in steps}

    def _keep(self, key: str, queued: Queued, line: bytes) -> Tokens:
        if len(line) > MAX_RESPONSE_BYTES:
            raise TooLarge
        step = self.wave[key].step if key in self.wave else None
        if self._store.originals:
            self._store.originals.keep(queued.part, key, line, batch=True)
        reply = read_result(line, step.request if step else _UNKNOWN)
        if step:
            cost = cost_of(reply, self._ledger.price, batch=True)
            self._store.add(step, self._scrub.reply(reply), cost, batch=True)
            self._work.progress.advance()
        return tokens_used(queued.most, reply)


def set_aside(submission: Submission, key: str) -> Spend:
    if submission.priced:
        return Spend(1, submission.reserved[key])
    return spend_on(submission.requests[key].most, None, batch=True, calls=1)
