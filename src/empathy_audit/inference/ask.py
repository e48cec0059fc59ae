"""Single requests, such as a judge's, through the same store, limits and caps as the audit's."""

from collections.abc import Sequence
from typing import NamedTuple

from empathy_audit.config.models import AskedModel, Inference
from empathy_audit.hashing import digest
from empathy_audit.inference.keys import Step
from empathy_audit.inference.request import Request
from empathy_audit.inference.runner import Caller, fill
from empathy_audit.inference.store import Store
from empathy_audit.terms import Status


class ReplyText(NamedTuple):
    text: str | None
    status: Status


def ask(
    model: AskedModel, requests: Sequence[Request], inference: Inference, threads: int = 1
) -> list[ReplyText]:
    """Each request's visible reply and status, in order. Only those not yet stored are sent."""
    with Store(model) as store:
        steps = load_steps(store, requests)
        fill_steps(Caller(model, inference, threads), store, f"{model.name} judging", steps)
        return [
            ReplyText(*store.read(record))
            if (record := store.get(step))
            else ReplyText(None, "missing")
            for step in steps
        ]


def load_steps(store: Store, requests: Sequence[Request]) -> list[Step]:
    """A step for each request, in the store's part for its system prompt.

    Loads only their replies.
    """
    steps = []
    for request in requests:
        system = [m["content"] for m in request.messages if m["role"] == "system"]
        steps.append(Step(f"{request.purpose}/{digest(system)}", store.key(request), request))
    keys = {step.key for step in steps}
    for part in {step.part for step in steps}:
        store.load(part, keys)
    return steps


def fill_steps(caller: Caller, store: Store, label: str, steps: Sequence[Step]) -> None:
    fill(
        caller, store, label, len(steps), lambda at, _: None if store.get(steps[at]) else steps[at]
    )
