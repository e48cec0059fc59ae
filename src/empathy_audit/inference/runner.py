"""Fills the store with the replies that a job lacks. A backend is imported only if it is needed."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from time import monotonic
from typing import Any

from empathy_audit.config.hosted_model import HttpModel, MeteredModel
from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import AskedModel, Inference
from empathy_audit.errors import AuditError
from empathy_audit.inference.actor import Actor
from empathy_audit.inference.claims import claim
from empathy_audit.inference.hosted.batch_log import BatchLog
from empathy_audit.inference.hosted.spend import Ledger
from empathy_audit.inference.local.backend import generate
from empathy_audit.inference.progress import Progress
from empathy_audit.inference.store import Store
from empathy_audit.inference.work import NextStep, Waiting, Work

log = logging.getLogger(__name__)

Backend = Callable[[list[Waiting]], None]


@dataclass(frozen=True)
class Caller:
    """A model, and how one job may call it."""

    model: AskedModel
    inference: Inference = field(default_factory=Inference)
    threads: int = 1
    user: AskedModel | None = None
    """The simulated user's model."""

    @contextmanager
    def actor(self) -> Iterator[Actor | None]:
        with Store(self.user) if self.user else nullcontext() as store:
            yield Actor(self.user, store) if self.user else None


def fill(
    caller: Caller,
    store: Store,
    label: str,
    chains: int,
    next_step: NextStep,
    claims: Collection[str] = (),
    user: tuple[Actor, set[str]] | None = None,
) -> None:
    """Follow each chain to its end, storing every reply as it arrives.

    `claims` are claimed in place of the chains' later requests, whose keys are not known yet.
    `user` is the actor that answers `by_user` steps, with its own claims.
    """
    work = Work(label, chains, next_step, caller.inference.max_missing)
    wave = work.wave()
    stores = [store, *([user[0].store] if user else [])]
    if any(each.starts_in_reasoning for each in stores):
        # Follow the chains again: the flag may have been set only after the first ones were read.
        wave = work.wave()
    if not wave:
        return
    if caller.inference.offline:
        if len(wave) == chains or not work.tolerates(len(wave)):
            folder = stores[wave[0].step.by_user].folder
            raise AuditError(
                f"{label}: {folder} lacks the replies to {len(wave):,} of {chains:,} "
                "requests, and inference.offline is set. Use the store with the config that made "
                "it, or unset inference.offline."
            )
        return
    with ExitStack() as held:
        keys = {step.key for _, step in wave if not step.by_user}
        jobs = [held.enter_context(claim(store.folder, keys.union(claims), label))]
        # Always claim the user's store second, so that two jobs cannot deadlock.
        jobs += [held.enter_context(claim(user[0].store.folder, user[1], label))] if user else []
        if sum(each.refresh() for each in stores) and not (wave := work.wave()):
            return
        calls = sum(waiting.step.calls_left for waiting in wave)
        # Each reply but a conversation's first follows a call to the simulated user.
        calls += (calls - sum(not step.by_user for _, step in wave)) * bool(user)
        log.info(f"{label}: {'about ' * bool(user)}{calls:,} calls to make")
        work.progress = Progress(label, calls)
        callers = [caller, *([replace(caller, model=user[0].model)] if user else [])]
        if user and isinstance(caller.model, HttpModel) and caller.model.stateful:
            # Keep few conversations open at once, because an open session can expire and is lost if
            # the job stops.
            work.limit(caller.model.concurrency)
            wave = work.wave()
        with ExitStack() as stack:
            sides = zip(callers, stores, jobs, strict=True)
            answer = [stack.enter_context(_backend(who, own, work, job)) for who, own, job in sides]
            while wave:
                # Ask the simulated user first, so that the bot's next wave is as large as possible.
                users = [waiting for waiting in wave if waiting.step.by_user]
                answer[bool(users)](users or wave)
                wave = work.wave()
        # Flush before releasing the claim: a job that waits for it may be on another machine.
        for each in stores:
            each.sync()
    work.progress.finish()


@contextmanager
def _backend(caller: Caller, store: Store, work: Work, job: str) -> Iterator[Backend]:
    model = caller.model
    if isinstance(model, LocalModel):
        kept: list[Any] = []
        yield lambda wave: _generate(model, caller.threads, kept, store, work, wave)
    else:
        with ExitStack() as stack:
            ledger = stack.enter_context(closing(Ledger(model, store.folder, job)))
            ledger.on_charge = work.progress.spend
            yield _metered(model, store, work, ledger, stack)


def _metered(
    model: MeteredModel, store: Store, work: Work, ledger: Ledger, stack: ExitStack
) -> Backend:
    batch_log = stack.enter_context(closing(BatchLog(store.folder)))

    @cache
    def live() -> Backend:
        from empathy_audit.inference.hosted.live import live_calls

        answer = stack.enter_context(live_calls(model, store, ledger, work))
        # Check the edition again, because the bot was loaded only now, perhaps after a long wait.
        store.editions.require_current()
        return answer

    @cache
    def batched() -> Backend:
        from empathy_audit.inference.hosted.batches import batch_calls

        assert isinstance(model, HttpModel)
        return stack.enter_context(batch_calls(model, store, batch_log, ledger, work))

    def answer(wave: list[Waiting]) -> None:
        # What was queued is collected first, even if the entry no longer has `batch`.
        queued = batch_log.open_for({waiting.step.key for waiting in wave})
        if batch_log.exists() and store.refresh():
            # Another job may have collected a batch that held some of these.
            by_user = wave[0].step.by_user
            wave = [waiting for waiting in work.wave() if waiting.step.by_user == by_user]
        in_batches = queued or (isinstance(model, HttpModel) and model.batch)
        (batched() if in_batches else live())(wave)

    return answer


def _generate(
    model: LocalModel, threads: int, kept: list[Any], store: Store, work: Work, wave: list[Waiting]
) -> None:
    last, requests = monotonic(), [waiting.step.request for waiting in wave]
    for index, reply in generate(model, requests, threads, kept):
        # Replies are written together, so each is credited with the time since the one before.
        last, seconds = monotonic(), monotonic() - last
        store.add(wave[index].step, reply, cost=0.0, seconds=seconds)
        work.progress.advance()
