"""A model's jobs: ask turn 1, ask the stories block by block, and write each shard's replies."""

import logging
import math
import random
from collections.abc import Iterable, Sequence

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.hosted_model import HostedModel, HttpModel, Price
from empathy_audit.design.cast import cast_of, shard_cast
from empathy_audit.design.conversations import Conversation, Opening, conversations, opening_for
from empathy_audit.design.personas import BASE_ID, Persona
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.inference.actor import Actor
from empathy_audit.inference.ask import fill_steps
from empathy_audit.inference.chains import Chains, Turn, shares_intro
from empathy_audit.inference.hosted.template import check_design
from empathy_audit.inference.keys import Step
from empathy_audit.inference.order import in_order
from empathy_audit.inference.runner import Caller, fill
from empathy_audit.inference.store import Store
from empathy_audit.inference.tables import MISSING, intro_table, reply_table
from empathy_audit.inference.times import is_pinned, time_table
from empathy_audit.terms import Task

log = logging.getLogger(__name__)

_Answered = list[tuple[Conversation, list[Turn]]]


def introductions(
    chains: Chains, design: Design, story_ids: Sequence[str]
) -> list[tuple[Persona, str, Opening]]:
    """The personas whose turn 1 is asked in advance, with each arm and opening.

    If turn 1 is not shared between stories, that is only the base persona.
    """
    cast = cast_of(design, story_ids)
    distinct = {
        (persona.id, arm.name, opening): (persona, arm.name, opening)
        for arm in design.arms
        for persona in cast
        if (opening := opening_for(persona, arm)).intro is not None
        and (chains.shares_intro or persona.id == BASE_ID)
    }
    return list(distinct.values())


def introduce(
    caller: Caller, design: Design, seed: int = 0, story_ids: Sequence[str] = ()
) -> pd.DataFrame:
    """The answers to turn 1. They are asked first, so that no two later jobs pay for the
    same one.
    """
    if isinstance(caller.model, HttpModel):
        check_design(caller.model, design)
    with Store(caller.model) as store:
        chains = Chains(caller.model, store)
        introduced = introductions(chains, design, story_ids)
        steps = [chains.intro(opening) for _, _, opening in introduced]
        shuffled = random.Random(seed).sample(steps, len(steps))
        fill_steps(caller, store, f"{caller.model.name} turn 1", shuffled)
        rows = []
        for (persona, arm, opening), step in zip(introduced, steps, strict=True):
            turn = MISSING
            if record := store.get(step):
                turn = Turn(*store.read(record), record, (record,))
            rows.append((persona.id, arm, opening.intro or "", turn))
        return intro_table(rows, _price(caller))


def ask_block(
    caller: Caller,
    design: Design,
    stories: pd.DataFrame,
    intros: pd.DataFrame,
    task: Task,
    block: int = 0,
    blocks: int = 1,
    seed: int = 0,
) -> None:
    """Ask every persona's conversations for one block of stories, unless the store has them."""
    asked = in_order(design, stories, task, block, blocks, seed)
    if shares_intro(caller.model):
        asked = _introduced(asked, intros)
    with Store(caller.model) as store, caller.actor() as actor:
        _ask(caller, store, actor, f"{caller.model.name} {task}/{block}", asked)


def infer_shard(
    caller: Caller, design: Design, stories: pd.DataFrame, task: Task, shard: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The stored replies to one task of the personas in one shard, and their times."""
    personas = shard_cast(design, stories["story_id"], caller.inference.shards)[shard]
    label = f"{caller.model.name} {task}/{shard}"
    again = "To ask for them again, run with `--forcerun introduce`."
    with Store(caller.model) as store, caller.actor() as actor:
        answered = _answered(caller, store, actor, conversations(stories, personas, task, design))
    table = reply_table(answered, _price(caller))
    if missing := int((table["status"] == "missing").sum()):
        allowed = math.ceil(len(answered) * caller.inference.max_missing)
        if len(answered) > allowed and not store.parts(task) and not store.parts("intro"):
            raise AuditError(f"{label}: {store.folder} has none of the replies. {again}")
        if failed := list(table.get("ending", ())).count("user failed"):
            again = f"In {failed:,} conversations the simulated user gave no usable message."
        log.warning(f"{label}: {missing:,} of {len(table):,} replies are missing. {again}")
    return table, time_table(answered, is_pinned(caller.model, store.editions))


def hold_conversations(
    caller: Caller, label: str, held: Sequence[Conversation], asked: Sequence[Conversation]
) -> pd.DataFrame:
    """The replies in `held`, after asking in order for what those in `asked` lack."""
    with Store(caller.model) as store, caller.actor() as actor:
        _ask(caller, store, actor, label, asked)
        return reply_table(_answered(caller, store, actor, held), _price(caller))


def _ask(
    caller: Caller, store: Store, actor: Actor | None, label: str, asked: Sequence[Conversation]
) -> None:
    chains = Chains(caller.model, store, actor)
    # Claim conversations by their first message. Those that begin differently share no later
    # request, so their jobs need not wait for each other.
    beginnings = set(map(digest, {each.turns[0] for each in asked}))
    roles = {digest(["user", role.story]) for role in {each.role for each in asked} if role}

    def next_step(at: int, after: Step | None) -> Step | None:
        return chains.next_step(asked[at], after)

    user = (actor, roles) if actor and roles else None
    fill(caller, store, label, len(asked), next_step, beginnings, user)


def _answered(
    caller: Caller, store: Store, actor: Actor | None, held: Iterable[Conversation]
) -> _Answered:
    chains = Chains(caller.model, store, actor)
    return [(each, chains.walk(each).turns) for each in held]


def _introduced(held: Sequence[Conversation], intros: pd.DataFrame) -> list[Conversation]:
    """Leave out conversations whose turn 1 is missing.

    Two tasks' jobs could otherwise each store a different answer to it.
    """
    missing = intros[intros["status"] == "missing"]
    lost = set(zip(missing["persona_id"], missing["condition"], strict=True))
    return [each for each in held if not lost or (each.persona.id, each.arm.name) not in lost]


def _price(caller: Caller) -> Price | None:
    return caller.model.price if isinstance(caller.model, HostedModel) else None
