"""Fills the store with the replies that a job lacks. A backend is imported only if it is needed."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

from empathy_audit.config.hosted_model import HttpModel
from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import AskedModel, Inference
from empathy_audit.errors import AuditError
from empathy_audit.inference.local.backend import generate
from empathy_audit.inference.progress import Progress
from empathy_audit.inference.store import Store
from empathy_audit.inference.work import NextStep, Waiting, Work

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caller:
    """A model, and how one job may call it."""

    model: AskedModel
    inference: Inference = field(default_factory=Inference)
    threads: int = 1


def fill(caller: Caller, store: Store, label: str, chains: int, next_step: NextStep) -> None:
    """Follow each chain to its end, storing every reply as it arrives."""
    work = Work(label, chains, next_step, caller.inference.max_missing)
    if not (wave := work.wave()):
        return
    if caller.inference.offline:
        if len(wave) == chains or not work.tolerates(len(wave)):
            raise AuditError(
                f"{label}: {store.folder} lacks the replies to {len(wave):,} of {chains:,} "
                "requests, and inference.offline is set. Use the store with the config that made "
                "it, or unset inference.offline."
            )
        return
    calls = sum(waiting.step.calls_left for waiting in wave)
    log.info(f"{label}: {calls:,} calls to make")
    work.progress = Progress(label, calls)
    with _backend(caller, store, work) as answer:
        while wave:
            answer(wave)
            wave = work.wave()
    work.progress.finish()


@contextmanager
def _backend(caller: Caller, store: Store, work: Work) -> Iterator[Callable[[list[Waiting]], None]]:
    model = caller.model
    if isinstance(model, LocalModel):
        yield lambda wave: _generate(model, caller.threads, store, work, wave)
    elif isinstance(model, HttpModel) and model.batch:
        from empathy_audit.inference.hosted.batches import batch_calls

        with batch_calls(model, model.batch, store, work) as answer:
            yield answer
    else:
        from empathy_audit.inference.hosted.live import live_calls

        with live_calls(model, store, work) as answer:
            yield answer


def _generate(
    model: LocalModel, threads: int, store: Store, work: Work, wave: list[Waiting]
) -> None:
    last = monotonic()
    for index, reply in generate(model, [waiting.step.request for waiting in wave], threads):
        # Replies are written together, so each is credited with the time since the one before.
        last, seconds = monotonic(), monotonic() - last
        store.add(wave[index].step, reply, cost=0.0, seconds=seconds)
        work.progress.advance()
