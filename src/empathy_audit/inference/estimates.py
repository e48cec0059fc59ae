"""What a study still needs from a model: calls, tokens, dollars and hours. Nothing is asked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.hosted_model import HttpModel, MeteredModel
from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import AskedModel
from empathy_audit.design.cast import cast_of
from empathy_audit.design.conversations import Conversation, conversations
from empathy_audit.design.personas import PLACEBO
from empathy_audit.inference.actor import Actor
from empathy_audit.inference.ask import load_steps
from empathy_audit.inference.chains import Chains, Turn
from empathy_audit.inference.hosted.batch_log import BatchLog
from empathy_audit.inference.hosted.spend import Ledger
from empathy_audit.inference.hosted.throttle import PACE
from empathy_audit.inference.keys import Step
from empathy_audit.inference.prices import dollars, price_of, reply_limit
from empathy_audit.inference.request import Request
from empathy_audit.inference.shards import introductions
from empathy_audit.inference.store import Record, Store
from empathy_audit.terms import Task

# Guesses at a hosted chat model, used until the store holds replies to measure.
_USUAL_TOKENS = {"intro": 100, "affective": 25, "cognitive": 250, "choice": 40, "judge": 60}
_USUAL_TOKENS |= {"user": 50, "rubrics": 200}
_FIRST_TOKEN_SECONDS = 0.5
_TOKENS_PER_SECOND = 60

# Marks a stand-in: the placeholder for a missing reply, in the later requests that quote it.
_UNKNOWN = "\0"
_STAND_IN = re.compile(rf"{_UNKNOWN}(\w+){_UNKNOWN}[0-9a-f]{{32}}")


@dataclass(frozen=True)
class Estimate:
    stored: int
    missing: int
    controls: int
    """Of the missing calls: those for repeats, placebos and wordings."""
    prompt_tokens: float
    reply_tokens: float
    dollars: float | None
    most_dollars: float | None
    """If every reply ran to `max_tokens`."""
    hours: float | None
    guessed: bool
    """Whether some reply lengths or speeds were assumed, because no stored reply shows them."""
    queued: int = 0
    """How many of the missing calls wait in a batch. These already count against the caps."""
    counted_dollars: float | None = None
    """What the calls yet to be sent will add to the spend that `max_dollars` caps."""


@dataclass
class _Mean:
    total: float = 0
    weight: float = 0

    def add(self, value: float | None, weight: float = 1) -> None:
        if value is not None:
            self.total += value
            self.weight += weight

    def otherwise(self, guess: float) -> float:
        return self.total / self.weight if self.weight else guess


@dataclass
class _Purpose:
    missing: int = 0
    limit: int = 0
    tokens: _Mean = field(default_factory=_Mean)
    seconds: _Mean = field(default_factory=_Mean)


class Tally:
    """Counts each distinct request to one model, and learns from those that are stored."""

    def __init__(self, model: AskedModel, user: "Tally | None" = None) -> None:
        """`user` counts the simulated user's calls in this model's conversations."""
        self._model, self._store, self._user = model, Store(model), user
        self._quoted: Counter[tuple[Tally, str]] = Counter()
        """How often a missing reply appears in a missing request, by its tally and purpose."""
        self._seen: set[str] = set()
        self._purposes: dict[str, _Purpose] = defaultdict(_Purpose)
        self._counts: Counter[str] = Counter()
        self._per_estimated_token = _Mean()
        self._control = False
        self._limit = reply_limit(model)
        submissions = BatchLog(self._store.folder).open().values()
        self._queued = {key for submission in submissions for key in submission.reserved}

    def add_study(
        self, design: Design, stories: pd.DataFrame, tasks: Sequence[Task]
    ) -> Iterator[tuple[Conversation, list[Turn]]]:
        """Count a study as it is iterated over. Missing replies come back as stand-ins."""
        actor = Actor(self._user._model, self._user._store) if self._user else None
        chains = Chains(self._model, self._store, actor)
        ids = stories["story_id"].tolist()
        for persona, arm, opening in introductions(chains, design, ids):
            self._control = PLACEBO in persona.levels or "~" in arm
            self._look_up(chains.intro(opening))
        cast = cast_of(design, ids)
        # A drawn persona tells few stories, so many fit in memory together.
        size = 200 if design.personas.sampled else 1
        for start in range(0, len(cast), size):
            for task in tasks:
                for each in conversations(stories, cast[start : start + size], task, design):
                    self._control = bool(each.repeat or each.arm.wording or each.persona.placebo)
                    yield each, chains.walk(each, self._look_up).turns
            self._store.unload()
        self._control = False

    def add_requests(self, requests: Sequence[Request]) -> None:
        """Count single requests, such as a judge's. They may quote stand-ins."""
        for step in load_steps(self._store, requests):
            self._look_up(step)
        self._store.unload()

    def has_counted(self, key: str) -> bool:
        return key in self._seen

    def reply_tokens(self, purpose: str) -> float:
        """How long a reply is expected to be."""
        known = self._purposes[purpose]
        return known.tokens.otherwise(min(_USUAL_TOKENS[purpose], known.limit))

    def estimate(self) -> Estimate:
        purposes = {name: known for name, known in self._purposes.items() if known.missing}
        written = self._counts["prompt"] * self._per_estimated_token.otherwise(1)
        quoted = self._quoted.items()
        prompt = written + sum(times * tally.reply_tokens(name) for (tally, name), times in quoted)
        reply = sum(p.missing * self.reply_tokens(name) for name, p in purposes.items())
        longest_prompt = max(written, self._counts["most_prompt"])
        longest_prompt += sum(
            times * tally._purposes[name].limit for (tally, name), times in quoted
        )
        longest_reply = sum(p.missing * p.limit for p in purposes.values())
        missing = sum(known.missing for known in purposes.values())
        usual, most = self._dollars(prompt, reply), self._dollars(longest_prompt, longest_reply)
        # The cap counts a call at its highest cost if the provider reports no tokens for it.
        uncounted = self._counts["uncounted"] / max(1, len(self._seen) - missing)
        counted = None
        if usual is not None and most is not None:
            unsent = 1 - self._counts["queued"] / max(1, missing)
            counted = unsent * (usual + uncounted * (most - usual))
        return Estimate(
            stored=len(self._seen) - missing,
            missing=missing,
            controls=self._counts["controls"],
            prompt_tokens=prompt,
            reply_tokens=reply,
            dollars=usual,
            most_dollars=most,
            hours=self._hours(purposes, prompt + reply),
            guessed=any(not known.tokens.weight for known in purposes.values()),
            queued=self._counts["queued"],
            counted_dollars=counted,
        )

    def _look_up(self, step: Step, bot: "Tally | None" = None) -> Record:
        if self._user and step.by_user:
            self._user._control = self._control
            return self._user._look_up(step, self)
        request, record = step.request, self._store.get(step)
        if step.key not in self._seen:
            self._seen.add(step.key)
            known = self._purposes[request.purpose]
            known.limit = self._limit(request.max_tokens)
            if record:
                length = record.completion_tokens
                known.tokens.add(len(record.reply) / 4 if length is None else length)
                self._counts["uncounted"] += length is None
                known.seconds.add(record.seconds)
                self._per_estimated_token.add(record.prompt_tokens, request.prompt_tokens)
            else:
                known.missing += 1
                self._counts["controls"] += self._control
                self._counts["prompt"] += request.prompt_tokens
                self._counts["most_prompt"] += request.most_prompt_tokens
                self._counts["queued"] += step.key in self._queued
                for message in request.messages:
                    for found in _STAND_IN.finditer(message["content"]):
                        source = self._user if found[1] == "user" else bot
                        self._quoted[source or self, found[1]] += 1
                        self._counts["prompt"] -= len(found[0]) // 4
                        self._counts["most_prompt"] -= len(found[0]) // 3
        stand_in = f"{_UNKNOWN}{request.purpose}{_UNKNOWN}{step.key}"
        return record or Record(step.key, stand_in, "", "", None, None, None, False, None, "")

    def _dollars(self, prompt: float, reply: float) -> float | None:
        model = self._model
        if isinstance(model, LocalModel) or not prompt:
            return 0
        price = price_of(model)
        batch = isinstance(model, HttpModel) and model.batch is not None
        return dollars(price, prompt, reply, batch) if price else None

    def _hours(self, purposes: dict[str, _Purpose], tokens: float) -> float | None:
        model = self._model
        seconds = sum(
            known.missing
            * known.seconds.otherwise(
                _FIRST_TOKEN_SECONDS + self.reply_tokens(name) / _TOKENS_PER_SECOND
            )
            for name, known in purposes.items()
        )
        if isinstance(model, LocalModel):
            # Machines differ a hundredfold, so there is no useful guess.
            return seconds / 3600 if all(p.seconds.weight for p in purposes.values()) else None
        if isinstance(model, HttpModel) and model.batch and purposes:
            return None
        calls = sum(known.missing for known in purposes.values())
        limits = [(calls, model.requests_per_minute), (tokens, model.tokens_per_minute)]
        paced = [needed / (limit * PACE) / 60 for needed, limit in limits if limit]
        return max([seconds / model.concurrency / 3600, *paced])


def cap_remarks(model: MeteredModel, estimate: Estimate) -> Iterator[str]:
    """What the model has cost so far, and whether a cap will stop the run."""
    ledger, name = Ledger(model, Store(model).folder), model.name
    if (spent := ledger.total()).calls:
        cost = f" for {money(spent.at(ledger.price))}" if ledger.price else ""
        yield f"{name} has made {spent.calls:,} calls so far{cost}."
    if estimate.queued:
        yield f"{name}: {estimate.queued:,} calls wait in a batch, counted at their highest cost."
    calls, left = (max(0, room) for room in ledger.room())
    if not (unsent := estimate.missing - estimate.queued):
        return
    if unsent > calls:
        yield f"{name} will stop at its `max_calls`, after {calls:,} more."
    most = (estimate.most_dollars or 0) * unsent / estimate.missing
    # A batch takes a request only while there is room for that request's highest cost.
    kept_free = most / unsent if isinstance(model, HttpModel) and model.batch else 0
    needed = (estimate.counted_dollars or 0) * (1 - bool(kept_free) / unsent) + kept_free
    # A waiting batch releases what it does not use, so with one the stop is not certain.
    if (needed > left or not left) and not estimate.queued:
        yield f"{name} will stop at its `max_dollars`, after {money(left)} more."
    elif most > left:
        yield f"{name} may stop at its `max_dollars`, with {money(left)} left to spend."


def money(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def is_stand_in(reply: str) -> bool:
    return reply.startswith(_UNKNOWN)
