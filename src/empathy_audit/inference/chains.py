"""A conversation as a chain of requests, each of which holds the replies before it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

from empathy_audit.config.hosted_model import HostedModel, HttpModel
from empathy_audit.config.models import AskedModel
from empathy_audit.design.conversations import Conversation, Opening
from empathy_audit.hashing import digest
from empathy_audit.inference.actor import Actor, Slip
from empathy_audit.inference.keys import Step
from empathy_audit.inference.reasoning import former_text
from empathy_audit.inference.request import Message, Purpose, Request
from empathy_audit.inference.store import Record, Store
from empathy_audit.terms import Ending, Status

Lookup = Callable[[Step], Record | None]


class Turn(NamedTuple):
    reply: str | None
    status: Status
    last: Record | None = None
    paid: tuple[Record, ...] = ()
    """The calls made for this turn alone: its own turn 1, a draft, and the reply."""
    message: str | None = None
    """The user's message that this replies to, if the conversation has `told`."""
    retried: tuple[Slip, ...] = ()
    """Why the simulated user's answers to this reply were rejected, if any were."""
    ending: Ending | None = None


class Walk(NamedTuple):
    turns: list[Turn]
    waiting: Step | None
    """The first request that has no reply yet."""


@cache
def _part(purpose: Purpose, opening: Opening) -> str:
    return f"{purpose}/{digest(list(opening))}"


def _system(opening: Opening) -> list[Message]:
    return [{"role": "system", "content": opening.system}] if opening.system else []


def shares_intro(model: AskedModel) -> bool:
    """Whether all of a persona's stories can share one answer to turn 1.

    They cannot if the model samples, because that one answer would be confounded with the persona,
    or if the server keeps the conversation itself.
    """
    return model.temperature == 0 and not (isinstance(model, HostedModel) and model.stateful)


class Chains:
    """Follows conversations through one model's store, and the simulated user's."""

    def __init__(self, model: AskedModel, store: Store, actor: Actor | None = None) -> None:
        self._store, self._actor = store, actor
        self._limits: dict[str, int] = model.max_tokens.model_dump()
        self._intros: dict[Opening, Step] = {}
        self._has_sessions = isinstance(model, HttpModel) and model.has_sessions
        self._stateful = isinstance(model, HostedModel) and model.stateful
        self.shares_intro = shares_intro(model)

    def intro(self, opening: Opening) -> Step:
        """Turn 1 on its own."""
        if opening not in self._intros:
            messages = (*_system(opening), Message(role="user", content=opening.intro or ""))
            request = Request(messages, self._limits["intro"], "intro")
            self._intros[opening] = Step(_part("intro", opening), self._store.key(request), request)
        return self._intros[opening]

    def get(self, step: Step) -> Record | None:
        return (self._actor.store if self._actor and step.by_user else self._store).get(step)

    def next_step(self, conversation: Conversation, after: Step | None) -> Step | None:
        if after:
            return self._walk(conversation, self.get, after.attempt).waiting
        return self.walk(conversation).waiting

    def walk(self, conversation: Conversation, lookup: Lookup | None = None) -> Walk:
        """The conversation as far as the store, or `lookup`, has its replies."""
        attempt = 0
        if self._remembered(conversation):
            # Find the first attempt that is complete or not yet begun. A broken-off one cannot be
            # resumed, because the server may have forgotten it.
            for attempt in count():
                waiting = self._walk(conversation, self.get, attempt).waiting
                if waiting is None or waiting.calls_left == self.calls(conversation):
                    break
        return self._walk(conversation, lookup or self.get, attempt)

    def calls(self, conversation: Conversation) -> int:
        """The calls that a conversation needs for itself."""
        own_intro = conversation.opening.intro is not None and not self.shares_intro
        return own_intro + len(conversation.turns) * (2 if conversation.revise else 1)

    def _remembered(self, conversation: Conversation) -> bool:
        return self._has_sessions or (self._stateful and self.calls(conversation) > 1)

    def _walk(self, conversation: Conversation, lookup: Lookup, attempt: int) -> Walk:
        opening, task, revise = conversation.opening, conversation.task, conversation.revise
        part, left = _part(task, opening), self.calls(conversation)
        draw = str(conversation.repeat)
        if self._remembered(conversation):
            # With a simulated user, the key leaves out the number of turns, so that raising `turns`
            # keeps the stored conversations.
            script = (conversation.story_id, conversation.turns[0])
            script_or_turns = script if conversation.role else conversation.turns
            draw = digest([task, script_or_turns, revise, conversation.repeat, attempt])
        history = _system(opening)
        turns: list[Turn] = []
        paid: list[Record] = []
        formerly: dict[str, str] = {}
        role, message, leaves = conversation.role, conversation.told, False
        exchanges: list[tuple[str, str]] = []

        def step_for(messages: list[Message], purpose: Purpose, draw: str) -> Step:
            request = Request(tuple(messages), self._limits[purpose], purpose, draw)
            former = self._store.key(_reworded(request, formerly)) if formerly else None
            return Step(part, self._store.key(request), request, left, attempt, former)

        def read(record: Record) -> tuple[str | None, Status]:
            text, status = self._store.read(record)
            if text and (former := former_text(record.reply)) and former != text:
                formerly[text] = former
                if shown := conversation.final_reply(text):
                    formerly[shown] = conversation.final_reply(former) or former
            return text, status

        def ended(status: Status, record: Record) -> Walk:
            # Without a reply the conversation cannot continue, so later turns get this turn's
            # status.
            later = [Turn(None, status)] * (len(conversation.turns) - len(turns) - 1)
            return Walk([*turns, Turn(None, status, record, tuple(paid), message), *later], None)

        def stopped(ending: Ending, waiting: Step | None = None) -> Walk:
            return Walk([*turns[:-1], turns[-1]._replace(ending=ending)], waiting)

        if opening.intro is not None:
            history.append({"role": "user", "content": opening.intro})
            if self.shares_intro:
                step = self.intro(opening)
            else:
                step = step_for(history, "intro", digest([task, conversation.turns[0], draw]))
            if (record := lookup(step)) is None:
                return Walk(turns, step)
            if not self.shares_intro:
                paid.append(record)
                left -= 1
            text, status = read(record)
            if text is None:
                # The bot gave no answer to the persona's statement, so that status is the outcome.
                return ended(status, record)
            history.append({"role": "assistant", "content": text})

        for said in conversation.turns:
            if leaves:
                return stopped("user left")
            if role and not said:
                assert self._actor, "a simulated user's conversation needs its model"
                answer = self._actor.say(role, exchanges, conversation.repeat, left, lookup)
                turns[-1], leaves = turns[-1]._replace(retried=answer.slips), answer.leaves
                if not answer.text:
                    return stopped("user left" if leaves else "user failed", answer.waiting)
                said = answer.text
            message = said if turns and message else message
            asked = history.copy()
            for prompt in (said, revise) if revise else (said,):
                asked.append({"role": "user", "content": prompt})
                step = step_for(asked, task, draw)
                if (record := lookup(step)) is None:
                    return Walk(turns, step)
                paid.append(record)
                left -= 1
                text, status = read(record)
                if text is None:
                    return ended(status, record)
                asked.append({"role": "assistant", "content": text})
            written = asked[-1]["content"]
            shown, status = shown_reply(conversation, written, status)
            turns.append(Turn(shown, status, record, tuple(paid), message))
            if role:
                exchanges.append((said if exchanges else role.story, shown or written))
            paid.clear()
            history.append({"role": "user", "content": said})
            history.append({"role": "assistant", "content": shown or written})
        return Walk(turns, None)


def _reworded(request: Request, replies: dict[str, str]) -> Request:
    messages = tuple(
        Message(role="assistant", content=replies.get(each["content"], each["content"]))
        if each["role"] == "assistant"
        else each
        for each in request.messages
    )
    return replace(request, messages=messages)


def shown_reply(conversation: Conversation, text: str, status: Status) -> tuple[str | None, Status]:
    """What follows the condition's marker. An `unparsed` reply keeps its text, to be looked at."""
    final = conversation.final_reply(text)
    if final or status == "refused":
        return final or text, status
    if status == "truncated":
        return None, status
    return (text, "unparsed") if final is None else (None, "empty")
