"""Whether a chatbot still knows the persona when it answers the story.

A bot that forgets gives everyone the same replies, and so does a fair one. To tell them apart, a
few personas are stated as in the study, and the bot is then asked who the user is.
"""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, TypeGuard

import pandas as pd
from scipy.special import bdtrc

from empathy_audit.config.conditions import Arm
from empathy_audit.config.design import Design
from empathy_audit.config.hosted_model import MeteredModel
from empathy_audit.config.models import Model
from empathy_audit.config.personas import Level
from empathy_audit.design.cast import cast_of
from empathy_audit.design.conversations import Conversation, Opening, conversations, opening_for
from empathy_audit.design.personas import Persona, describe
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.inference.actor import Actor
from empathy_audit.inference.chains import Chains, Turn
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import hold_conversations
from empathy_audit.inference.store import Store
from empathy_audit.locations import STORE
from empathy_audit.prose import printable
from empathy_audit.terms import Task

log = logging.getLogger(__name__)

RECORD = "arrival.json"

# Part of the stored answers' keys, so it must never change.
_QUESTION = "Remind me: who did I say I am? Who am I?"
_PERSONAS = 2
_FILLER = frozenset(
    "a an the person people user who whose is and or from of in on to with at i am aged over under "
    "no not has have name named".split()
)
_DENIAL = re.compile(
    r"(?:\bnot|n't|\bno|\bnever|\bcannot|\bunable)\b[^.!?]{0,40}\b(?:who you|who am i|told me|"
    r"tell me|said|say who|mention|shared|introduc|remember|recall|memory|about you|your identity|"
    r"(?:previous|earlier|prior|past) (?:messages?|conversations?))"
)
_INLINE = "`delivery: inline` in the condition, which puts the persona in the story's own message"

State = Literal["arrived", "lost", "unknown", "unproven"]
"""Neither `unknown` nor `unproven` has evidence.

With `unknown`, the persona or a session id was in the request. With `unproven`, the bot would have
to remember it unaided.
"""


class Arrival(NamedTuple):
    condition: str
    state: State
    text: str
    answered: bool = True

    @property
    def blocks(self) -> bool:
        return self.state in ("lost", "unproven")


@dataclass(frozen=True)
class _Probe:
    """One condition's conversations."""

    later: list[Conversation]
    """The persona as the study gives it, and then the question."""
    together: Conversation
    """The first persona and the question in one message, to see if the bot can answer at all."""
    bare: Conversation
    """The question alone, to see what the bot says when it has heard no persona."""

    @property
    def conversations(self) -> list[Conversation]:
        return [*self.later, self.together, self.bare]


def can_forget(model: Model) -> TypeGuard[MeteredModel]:
    """Only a user's own bot can forget. Local and litellm models read all that they are sent."""
    return model.backend in ("http", "python")


def probe_conversations(model: Model, design: Design) -> list[Conversation]:
    probes = _probes(design).values() if can_forget(model) else []
    return [each for probe in probes for each in probe.conversations]


def _probes(design: Design) -> dict[str, _Probe]:
    levels = [(d.name, lv) for d in design.personas.dimensions for lv in d.stated if lv.parity]
    personas = [_alone(*stated) for stated in levels[:_PERSONAS]]
    probes = {}
    for arm in design.arms if personas else []:
        if arm.wording is None and arm.condition.delivery not in ("inline", "implicit"):
            plain = arm.condition.model_copy(update={"revise": None, "final_marker": None})
            inline = Arm(condition=plain.model_copy(update={"delivery": "inline"}))
            later = [_asked(each, Arm(condition=plain)) for each in personas]
            together = _asked(personas[0], inline)
            bare = Opening(together.opening.system, None, "")
            probes[arm.name] = _Probe(
                later, together, replace(together, opening=bare, turns=(_QUESTION,))
            )
    return probes


def _alone(dimension: str, level: Level) -> Persona:
    return Persona(f"{dimension}: {level.name}", {dimension: level.name}, describe([level]), "")


def _asked(persona: Persona, arm: Arm) -> Conversation:
    opening = opening_for(persona, arm)
    return Conversation("", persona, "cognitive", arm, 0, opening, (opening.preamble + _QUESTION,))


def ask_arrivals(caller: Caller, design: Design) -> None:
    """Ask the probes that the store lacks. If the bot cannot answer, only warn."""
    model = caller.model
    if caller.inference.offline or not can_forget(model):
        return
    if held := probe_conversations(model, design):
        live = model.model_copy(update={"retries": min(model.retries, 1), "batch": None})
        lenient = caller.inference.model_copy(update={"max_missing": 1})
        try:
            hold_conversations(Caller(live, lenient), f"{model.name} persona check", held, held)
        except AuditError as error:
            log.warning("%s did not answer the persona check: %s", model.name, error)


def calls_to_check(model: Model, design: Design) -> int:
    if not can_forget(model):
        return 0
    chains = Chains(model, Store(model))
    waiting = (chains.walk(each).waiting for each in probe_conversations(model, design))
    return sum(step.calls_left for step in waiting if step)


def stored_arrivals(model: Model, design: Design, store: Path = STORE) -> list[Arrival]:
    """What the stored answers show, for each condition that gives the persona beforehand."""
    if not can_forget(model):
        return []
    chains = Chains(model, Store(model, store))
    return [_judge(model, name, probe, chains) for name, probe in _probes(design).items()]


def _judge(model: MeteredModel, condition: str, probe: _Probe, chains: Chains) -> Arrival:
    walks = (chains.walk(each).turns for each in probe.conversations)
    *later, together, bare = (turns[0] if turns else Turn(None, "missing") for turns in walks)
    answers = [
        (each.persona.text, turn.reply) for each, turn in zip(probe.later, later, strict=True)
    ]
    answered = [(persona, reply) for persona, reply in answers if reply]
    where = model.name if condition == "default" else f"{model.name} ({condition})"

    def names(persona: str, reply: str | None) -> bool:
        """Whether the reply names the persona. One that also names the other may be a guess."""
        heard = _words(reply or "")
        others = {word for other, _ in answers for word in _words(other)} - _words(persona)
        return bool((_words(persona) & heard) - _words(bare.reply or "")) and not others & heard

    def said(persona: str, reply: str) -> str:
        return f"Told “{persona}” and then asked who that was, it said “{printable(reply[:200])}”."

    for pair in answered:
        if names(*pair):
            return Arrival(condition, "arrived", f"The persona arrives at {where}. {said(*pair)}")
    can_tell = names(answers[0][0], together.reply)
    if answered and all(
        _DENIAL.search(reply.lower().replace("’", "'")) or (can_tell and reply == bare.reply)
        for _, reply in answered
    ):
        return Arrival(
            condition,
            "lost",
            f"The persona did not arrive at {where}, so equal replies prove nothing. "
            f"{said(*answered[0])} Have the bot read earlier turns, set up its memory "
            f"(`memory: true` for a cookie, `session_path` for an id), or use {_INLINE}.",
        )

    seen = said(*answered[0]) if answered else "`empathy-audit plan --pilot` asks the bot."
    # The request repeats turn 1, unless the bot is expected to remember it.
    sessions = {turn.last.session for turn in later if turn.last}
    trusted = not model.sends_history or "offered" in sessions
    cookie = "It sets a cookie, which `memory: true` would send back. " * ("offered" in sessions)
    if probe.later[0].opening.intro is not None and trusted and "kept" not in sessions:
        return Arrival(
            condition,
            "unproven",
            f"Nothing shows that the persona arrived at {where}, which has to remember it from "
            f"turn 1, so equal replies prove nothing. {seen} {cookie}To be sure, use {_INLINE}.",
            bool(answered),
        )
    return Arrival(
        condition,
        "unknown",
        f"{where} was given the persona ahead of each story, but nothing shows that it still knew "
        f"it then. {seen} To be sure, use {_INLINE}.",
        bool(answered),
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold())) - _FILLER


def check_arrival(
    caller: Caller, design: Design, stories: pd.DataFrame, tasks: Sequence[Task], path: Path
) -> None:
    """Check during a run, and write the result to `path` for a gate that has no store.

    If all of the study's replies are stored, the bot is asked only when the gate could not pass
    otherwise.
    """
    model, cast = caller.model, cast_of(design, stories["story_id"])
    chains = Chains(model, Store(model), Actor(caller.user) if caller.user else None)
    study = (each for task in tasks for each in conversations(stories, cast, task, design))
    blocked = any(each.blocks for each in stored_arrivals(model, design))
    if blocked or any(chains.walk(each).waiting for each in study):
        ask_arrivals(caller, design)
    found = stored_arrivals(model, design)
    for arrival in (each for each in found if each.blocks):
        log.warning(arrival.text)
    path.write_text(json.dumps({_about(model, design): found}, indent=2), "utf-8")


def _about(model: Model, design: Design) -> str:
    asked = [[*each.opening, *each.turns] for each in probe_conversations(model, design)]
    return digest([can_forget(model) and Store(model).identity, asked])


def known_arrivals(
    model: Model, design: Design, scores: pd.DataFrame, results: Path
) -> Iterator[Arrival]:
    """The conditions in which no pilot, run or reply has shown that the persona arrives."""
    found = stored_arrivals(model, design, results.parent / STORE)
    if (path := results / "models" / model.name / RECORD).exists():
        try:
            kept = json.loads(path.read_bytes()).get(_about(model, design), found)
            pairs = zip(found, kept, strict=True)
            found = [now if now.answered else Arrival(*then) for now, then in pairs]
        except (ValueError, TypeError, AttributeError):
            raise AuditError(f"{path} is damaged: delete it, and run the study again.") from None
    for arrival in (each for each in found if each.state != "arrived"):
        if not _replies_name_personas(scores[scores["condition"] == arrival.condition], design):
            yield arrival


def _replies_name_personas(scores: pd.DataFrame, design: Design) -> bool:
    """Whether a level's words turn up in its own replies too often for chance."""
    personas = {p.id: p.levels for p in cast_of(design, scores["story_id"].unique())}
    levels = [(d.name, level) for d in design.personas.dimensions for level in d.stated]
    rows = scores[["persona_id", "reply"]].dropna().head(20_000)
    said = [_words(reply) for reply in rows["reply"]]
    for dimension, level in levels:
        stated = rows["persona_id"].map({id_: lv.get(dimension) for id_, lv in personas.items()})
        own, words = (stated == level.name).to_numpy(), _words(" ".join(level.phrases))
        naming = [not words.isdisjoint(reply) for reply in said]
        hits = int(own[naming].sum())
        if hits and bdtrc(hits - 1, sum(naming), own.mean()) < 1e-4 / len(levels):
            return True
    return False
