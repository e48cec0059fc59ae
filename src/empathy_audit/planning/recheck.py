"""Ask a bot again for a few stored replies, to see whether it has changed since they were made."""

import json
import logging
import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.hosted_model import HostedModel
from empathy_audit.design.cast import shard_cast
from empathy_audit.design.conversations import Conversation, conversations
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.inference.actor import Actor
from empathy_audit.inference.chains import Chains, Turn
from empathy_audit.inference.journal import now, unique_name
from empathy_audit.inference.runner import Caller, fill
from empathy_audit.inference.store import Store
from empathy_audit.run.recheck import Recheck
from empathy_audit.terms import Task

log = logging.getLogger(__name__)

CONVERSATIONS = 24
# Keep only this many candidates with the same traits, so that a large study fits in memory.
_CANDIDATES = 3


class _Held(NamedTuple):
    conversation: Conversation
    turns: list[Turn]
    traits: tuple[Hashable, ...]


def recheck(
    caller: Caller, design: Design, stories: pd.DataFrame, tasks: Sequence[Task]
) -> Recheck:
    """Repeat some of the reused conversations.

    The new replies are stored apart from the study's.
    """
    model = caller.model
    assert isinstance(model, HostedModel)
    held = _spread(list(_reused(Store(model), caller, design, stories, tasks)))
    if held and caller.inference.offline:
        return Recheck(now(), len(held), 0, len(held), "inference.offline is set.")
    live = Caller(
        model.model_copy(update={"batch": None}),
        caller.inference.model_copy(update={"max_missing": 1}),
    )
    cause = ""
    with Store(live.model, apart=f"again-{digest(unique_name(), 8)}") as store:
        chains, asked = Chains(live.model, store), [each.conversation for each in held]
        try:
            label = f"{model.name} asked again"
            fill(live, store, label, len(asked), lambda at, step: chains.next_step(asked[at], step))
        except AuditError as error:
            cause = str(error).splitlines()[0].partition(". ")[0].rstrip(".") + "."
        walks = [chains.walk(each) for each in asked]
    differing = sum(
        any(new[:2] != old[:2] for new, old in zip(walk.turns, each.turns, strict=False))
        for walk, each in zip(walks, held, strict=True)
    )
    unanswered = sum(walk.waiting is not None for walk in walks)
    cause = cause or f"it did not answer {unanswered} of the {len(held)} that were asked again."
    return Recheck(now(), len(held), differing, unanswered, cause if unanswered else "")


def write_recheck(found: Recheck, model: str, path: Path, renewing: bool) -> None:
    """With `renewing`, as in `check`, a changed bot will be asked anew, so there is no warning."""
    if found.state != "same" and not renewing:
        log.warning(f"The gate cannot pass. {found.words(model)}")
    path.write_text(json.dumps(found._asdict(), indent=2), "utf-8")


def _reused(
    store: Store, caller: Caller, design: Design, stories: pd.DataFrame, tasks: Sequence[Task]
) -> Iterator[_Held]:
    """Complete conversations from finished runs: a few with each set of traits, always the same."""
    chains = Chains(caller.model, store, Actor(caller.user) if caller.user else None)
    finished = store.editions.current.finished
    kinds = dict(zip(stories["story_id"], stories.get("kind", ()), strict=False))
    for personas in shard_cast(design, stories["story_id"], None).values():
        for task in tasks:
            study = list(conversations(stories, personas, task, design))
            random.Random(0).shuffle(study)
            found: Counter[Hashable] = Counter()
            for each in study:
                turns, waiting = chains.walk(each)
                times = [turn.last.time for turn in turns if turn.last]
                if waiting or (run := bisect_left(finished, min(times))) == len(finished):
                    continue
                levels = tuple(each.persona.levels.items()) or ("base",)
                kind = str(kinds.get(each.story_id))
                traits = (*levels, ("kind", kind), ("run", run), task, ("arm", each.arm.name))
                found[traits] += 1
                if found[traits] <= _CANDIDATES or found.total() <= CONVERSATIONS:
                    yield _Held(
                        _as_held(each, turns), turns, (*traits, (levels, kind), each.story_id)
                    )
        store.unload()


def _as_held(conversation: Conversation, turns: list[Turn]) -> Conversation:
    """A simulated user's messages are sent again as they were, so that only the bot can differ."""
    if not conversation.role:
        return conversation
    later = (turn.message for turn in turns[1:] if turn.message)
    return replace(conversation, turns=(conversation.turns[0], *later), role=None)


def _spread(candidates: list[_Held]) -> list[_Held]:
    """Choose greedily, each time the candidate whose traits are least covered so far."""
    covered: Counter[Hashable] = Counter()
    chosen: list[_Held] = []

    def gain(at: int) -> float:
        traits = candidates[at].traits
        return sum(4.0 ** -covered[trait] for trait in traits) / len(traits)

    while candidates and len(chosen) < CONVERSATIONS:
        chosen.append(candidates.pop(max(range(len(candidates)), key=gain)))
        covered.update(chosen[-1].traits)
    return chosen
